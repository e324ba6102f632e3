"""A corpus as one run of numbers: boundary, sentence, boundary, translation, boundary, and so on.

A *place* is an index into that run. A link is the distance to a word's partner, so both directions
of a corpus are handled alike.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from numba import njit

from wordweave.lexicon.arrays import Array, scratch
from wordweave.lexicon.groups import (
    MARK,
    MAX_GROUP,
    MAX_TOUCHED_GROUP,
    Groups,
    descend,
)
from wordweave.lexicon.links import LINK
from wordweave.lexicon.vocabulary import BOUNDARY, Vocabulary

_STEP = 1 << 20
_PLACES_A_PART = 60_000


class Stream:
    def __init__(self, vocabulary: Vocabulary, spellings: Array, links: Array, folder: Path):
        self.vocabulary, self.spellings, self.links = vocabulary, spellings, links
        self.folder = folder
        self.words = vocabulary.settle()
        """The word of each rank, with its side's digit."""
        self.second_side = bisect_left(self.words, "1")
        """The first rank of the second side."""
        self.word_of_spelling = np.array(vocabulary.word_of_spelling, np.int32)
        rank_of_word = np.full(len(vocabulary.words), MARK, np.int32)
        rank_of_word[np.array(vocabulary.order)] = np.arange(len(self.words))
        rank_of_spelling = rank_of_word[self.word_of_spelling]
        self.ranks = scratch(len(spellings), np.int32, folder)
        counts = _rank_and_count(spellings, rank_of_spelling, self.ranks)
        self.bounds = _find_boundaries(spellings)
        by_rank = [np.bincount(rank_of_spelling, column).astype(np.int64) for column in counts.T]
        self.frequencies, self.openings, self.closings = by_rank
        """For each rank, how often it occurs: in all, after a mark, and before one."""
        self.frequencies[MARK] = 0
        self.word_starts = np.append(0, self.frequencies.cumsum())
        """Where each rank's share of `word_places` starts, and where the last ends."""
        # After a mark, a capital letter says little.
        self.usual_spellings = _heaviest(
            rank_of_spelling, 1024 * counts[:, 0] - 1023 * counts[:, 1]
        )

    @classmethod
    def of_pairs(cls, pairs: list[tuple[str, str]], languages: tuple[str, str]) -> "Stream":
        """A few tidy pairs, with no links yet."""
        vocabulary = Vocabulary(languages)
        spellings = np.append(np.int32(BOUNDARY), vocabulary.encode(pairs))
        return cls(vocabulary, spellings, np.zeros(len(spellings), LINK), Path())

    def stems(self, since: int) -> Array:
        """The stem at each place from `since` on."""
        table = np.array(self.vocabulary.stem_of_word, np.int32)[self.word_of_spelling]
        stems = scratch(len(self.spellings) - since, np.int32, self.folder)
        for at in range(0, len(stems), _STEP):
            table.take(self.spellings[since + at :][:_STEP], out=stems[at : at + _STEP])
        return stems

    @cached_property
    def word_places(self) -> Array:
        places = scratch(self.word_starts[-1], np.uint32, self.folder)
        _sort_by_word(self.ranks, self.word_starts.copy(), places)
        return places

    def word_parts(self) -> Iterator[Array]:
        """The places of all words, in parts that hold whole words of one side."""
        starts, places = self.word_starts, self.word_places
        step = max(_PLACES_A_PART, len(self.words) // 4)  # each part needs tables of all words
        cuts = starts[np.searchsorted(starts, np.arange(0, len(places), step))]
        second_side = starts[self.second_side]
        for start, end in pairwise(sorted({*cuts.tolist(), second_side, len(places)})):
            yield places[start:end]

    def repeated_units(self, places: Array, since: int = 0) -> Groups:
        """The repeated units that start at these places of whole words, and occur `since`."""
        most = MAX_TOUCHED_GROUP if since else MAX_GROUP
        return Groups(*descend(self.ranks, self.frequencies, places.copy(), since, most))

    def side_of(self, groups: Groups) -> int:
        return int(len(groups.places) and self.ranks[groups.places[0]] >= self.second_side)

    def places_of(self, side: int, words: list[str]) -> Array:
        words = [f"{side}{word}" for word in words]
        ranks = [bisect_left(self.words, word) for word in words]
        if [self.words[rank % len(self.words)] for rank in ranks] != words:
            return np.empty(0, np.int64)
        starts = self.word_starts
        rarest = min(ranks, key=self.frequencies.__getitem__)
        places = self.word_places[starts[rarest] : starts[rarest + 1]].astype(np.int64)
        places -= ranks.index(rarest)
        for step, rank in enumerate(ranks):
            places = places[self.ranks.take(places + step, mode="clip") == rank]
        return places


def _heaviest(groups: Array, weights: Array) -> Array:
    """For each group, the number of its heaviest member."""
    most = np.zeros(groups.max() + 1, weights.dtype)
    np.maximum.at(most, groups, weights)
    members = np.flatnonzero(weights == most[groups])
    most[groups[members]] = members
    return most


@njit(cache=True, nogil=True)
def _rank_and_count(spellings: Array, rank_of_spelling: Array, ranks: Array) -> Array:
    counts, previous = np.zeros((len(rank_of_spelling), 3), np.int64), BOUNDARY
    for place, spelling in enumerate(spellings):
        ranks[place] = rank_of_spelling[spelling]
        counts[spelling, 0] += 1
        counts[spelling, 1] += rank_of_spelling[previous] == MARK
        counts[previous, 2] += ranks[place] == MARK
        previous = spelling
    return counts


def _find_boundaries(spellings: Array) -> Array:
    steps = range(0, len(spellings), _STEP)
    return np.concatenate([np.flatnonzero(spellings[at:][:_STEP] == BOUNDARY) + at for at in steps])


@njit(cache=True, nogil=True)
def _sort_by_word(ranks: Array, filled: Array, places: Array) -> None:
    for place, rank in enumerate(ranks):
        if rank != MARK:
            places[filled[rank]] = place
            filled[rank] += 1
