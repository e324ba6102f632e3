"""A glossary: the units that stand on their own, ranked by termhood. It needs no word lists."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

import numpy as np

from wordweave.lexicon.arrays import Array
from wordweave.lexicon.directions import Direct, Pivoted
from wordweave.lexicon.entry import Entry
from wordweave.lexicon.groups import MARK
from wordweave.lexicon.rendering import Renderer
from wordweave.lexicon.stream import Stream
from wordweave.lexicon.units import unit_key

_MAX_WORDS = 5
_LEAST_FREE_SHARE = 0.15


def glossary(direction: Direct | Pivoted, entries: Iterable[Entry]) -> list[Entry]:
    """Each term with its best translation that is no fragment either."""
    first, last = (direction, direction) if isinstance(direction, Direct) else direction.routes[0]
    source, target = direction.languages
    stream = first.derived.read_stream()
    termhoods = _termhoods(stream, first.side)
    stream = stream if last is first else last.derived.read_stream()
    functional = np.flatnonzero(_function_words(stream, 1 - last.side))
    loose_ends = {stream.words[rank][1:] for rank in functional}
    terms = []
    for unit, alternatives in groupby(entries, attrgetter("unit")):
        if termhood := termhoods.get(unit_key(unit, source)):
            for entry in alternatives:
                words = unit_key(entry.translation, target).split()
                if loose_ends.isdisjoint((words[0], words[-1])):
                    # Names and code that stay as they are need a glossary least.
                    weight = 0.5 if unit.casefold() == entry.translation.casefold() else 1
                    terms.append((-termhood * entry.confidence * weight, entry))
                    break
    return [entry for _, entry in sorted(terms, key=lambda term: term[0])]


def _letters(stream: Stream) -> Array:
    """A Chinese or Japanese sign, or a Korean syllable, counts for two letters."""
    return np.array([len(word[1:]) * (1 + (word[-1:] >= "\u2e80")) for word in stream.words])


def _function_words(stream: Stream, side: int) -> Array:
    """For each rank, whether it is a mark, or a word that is frequent, short and seldom last."""
    own = np.array([word[:1] == str(side) for word in stream.words])
    counts, letters = stream.frequencies * own, _letters(stream)
    closings, shares = stream.closings * own, counts / counts.sum()
    seldom_last = closings / counts.clip(1) < 0.3 * closings.sum() / counts.sum()
    frequent = shares > 1 / 6000 * 2.0 ** (letters.clip(3, 20) - 3)
    for rank in np.flatnonzero(frequent & seldom_last):
        # The first word of a fixed term is seldom last either, but few words follow it.
        places = stream.word_places[stream.word_starts[rank] :][: min(counts[rank], 1000)]
        seldom_last[rank] = np.bincount(stream.ranks[places + 1]).max() < 0.7 * len(places)
    functional = frequent & (seldom_last | (letters <= 2)) | (letters <= 3) & (shares > 1 / 400)
    numeric = np.array([not any(map(str.isalpha, word[1:])) for word in stream.words])
    return np.asarray(functional | numeric | (own & (letters == 1)))


def _termhoods(stream: Stream, side: int) -> dict[str, float]:
    """A term is often *free*: a function word or a mark stands on each side of it."""
    functional, letters = _function_words(stream, side), _letters(stream)
    ranks, renderer = stream.ranks, Renderer(stream)
    termhoods: dict[str, float] = {}
    for places in stream.word_parts():
        if not stream.words[ranks[places[0]]].startswith(str(side)):
            continue
        groups = stream.repeated_units(places[~functional[ranks[places]]])
        if not len(groups.lengths):
            continue
        sizes, starts = np.diff(groups.starts), groups.places[groups.starts[:-1]]
        after = ranks[groups.places + np.repeat(groups.lengths, sizes)]
        bounded = functional[ranks[groups.places - 1]] & functional[after]
        free = np.add.reduceat(bounded, groups.starts[:-1], dtype=int)
        last = np.add.reduceat(after == MARK, groups.starts[:-1], dtype=int)
        # The ranks of each unit's words, padded with marks.
        steps = np.arange(_MAX_WORDS)
        words = ranks.take(starts[:, None] + steps, mode="clip") * (steps < groups.lengths[:, None])
        inner = (functional[words] & (words != MARK)).sum(axis=1)
        is_term = (
            (groups.lengths <= _MAX_WORDS)
            & ~functional[ranks[starts + groups.lengths - 1]]
            & (inner <= 1)
            & (free >= np.maximum(2, _LEAST_FREE_SHARE * sizes))
        )
        scores = (
            np.log1p(free * groups.frequencies / sizes)
            * np.log1p(letters[words].sum(axis=1))
            * np.sqrt(free / sizes * np.minimum((last + 0.2) / (sizes + 1), 0.2))
            * np.where(groups.lengths > 1, 1.5, 1)
            / (1 + inner)
        )
        keys = renderer.keys(starts[is_term], groups.lengths[is_term])
        termhoods.update(zip((key[1:] for key in keys), scores[is_term].tolist(), strict=True))
    return termhoods
