"""Where a tag that encloses nothing goes: a gap between two target words."""

from bisect import bisect_left
from collections.abc import Iterable

import numpy as np

from wordweave.text import Alignment

_NEIGHBOUR = 2.0  # the word that a tag touches counts for this many links
_HOLE = 4.0  # and so does a double space where the source has a placeholder between spaces


def place_point(
    alignment: Alignment, offset: int, window: tuple[int, int], taken: Iterable[tuple[int, int]]
) -> int:
    """The target offset in `window`, and inside nothing `taken`, that the fewest links cross."""
    source, target, probabilities = alignment.source, alignment.target, alignment.probabilities
    word = bisect_left(source.starts, offset)
    before, after = source.text[offset - 1 : offset], source.text[offset : offset + 1]
    leaning = probabilities[:word].sum(axis=0) - probabilities[word:].sum(axis=0)
    scores = np.concatenate([[0.0], np.cumsum(leaning)])
    if word and (after.isspace() or not before.isspace()):
        scores[1:] += _NEIGHBOUR * probabilities[word - 1]
    if word < len(source) and (before.isspace() or not after.isspace()):
        scores[:-1] += _NEIGHBOUR * probabilities[word]

    lefts = np.array([0, *(end for _, end in target.offsets)])
    rights = np.array([*target.starts, len(target.text)])
    if not before.isspace():
        offsets = lefts
    elif after.isspace():
        offsets = np.minimum(lefts + 1, rights)
        scores += _HOLE * (rights - lefts > 1)
    else:
        offsets = rights
        if after and after in ".,":
            scores[:-1] += _HOLE * ((rights > lefts)[:-1] & [w in ".," for w in target.words])
    scores[(rights < window[0]) | (lefts > window[1])] = -np.inf
    offsets = offsets.clip(*window)
    for start, end in taken:
        scores[(start < offsets) & (offsets < end)] = -np.inf
    return int(offsets[scores.argmax()])
