"""Long pairs are decided in tiles along the band where links lie, so that cost stays linear."""

from collections.abc import Callable, Iterator

import numpy as np

from wordweave.encoders import Encoded
from wordweave.text import Matrix, Tile

MAX_UNTILED_WORDS = 128
_ROWS = 24
"""The words of the longer side that one tile decides."""
_MARGIN = 24
"""The words before and after them that it also sees."""
_SLACK = 6
_STRAYING_COST = 0.03


def decide_in_tiles(
    decide: Callable[[Encoded, Encoded], Matrix], source: Encoded, target: Encoded
) -> Iterator[Tile]:
    """Cover the pair with tiles that do not overlap. Beyond them there are no links."""
    rows, columns = len(source.words), len(target.words)
    if max(rows, columns) <= MAX_UNTILED_WORDS:
        yield Tile(0, 0, decide(source, target))
    elif rows < columns:
        turned = decide_in_tiles(lambda a, b: decide(b, a).swapaxes(0, 1), target, source)
        for row, column, values in turned:
            yield Tile(column, row, values.swapaxes(0, 1))
    else:
        source_vectors, target_vectors, last_middle = _vectors(source), _vectors(target), 0.0
        for row in range(0, rows, _ROWS):
            top = max(0, min(row - _MARGIN, rows - _ROWS - 2 * _MARGIN))
            bottom = top + _ROWS + 2 * _MARGIN
            width = max(1, round((bottom - top) * columns / rows))
            expected = last_middle + _ROWS * columns / rows - width / 2 if row else 0
            left = _counterpart(source_vectors[top:bottom] @ target_vectors.T, width, expected)
            last_middle = left + width / 2
            left, right = max(0, left - _SLACK), left + width + _SLACK
            values = decide(source.part(top, bottom), target.part(left, right))
            yield Tile(row, left, values[row - top :][:_ROWS].copy())


def _vectors(side: Encoded) -> Matrix:
    """A unit vector for each word, less what all words of this side share."""
    vectors = np.add.reduceat(side.states[:, -1], side.bounds[:-1]) / np.diff(side.bounds)[:, None]
    vectors = (vectors - vectors.mean(axis=0)).astype(np.float32)
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)  # type: ignore[no-any-return]


def _counterpart(cosines: Matrix, width: int, expected: float) -> int:
    """The first of the `width` columns in which the rows find their best matches."""
    from scipy.ndimage import maximum_filter1d

    lefts = np.arange(cosines.shape[1] - width + 1)
    fit = maximum_filter1d(cosines, width, axis=1)[:, lefts + width // 2].mean(axis=0)
    # Text that repeats fits in many places. The nearest wins, yet a moved passage is still found.
    return int(np.argmax(fit - _STRAYING_COST * np.minimum(abs(lefts - expected) / width, 1)))
