"""Text as one run of numbers: boundary, sentence, boundary, translation, boundary, and so on.

A *place* is an index into that run. A link is the distance to a word's partner, so both directions
of a corpus are handled alike.
"""

from bisect import bisect_left
from functools import cached_property

import numpy as np
from numba import njit

from wordweave.lexicon.arrays import Array
from wordweave.lexicon.census import Census
from wordweave.lexicon.groups import MARK, MAX_GROUP, Groups, descend
from wordweave.lexicon.links import LINK
from wordweave.lexicon.vocabulary import BOUNDARY, Speller, Vocabulary

PLACES_A_RANGE = 60_000


class Stream:
    """A corpus, or as much of one as fits in memory."""

    def __init__(self, census: Census, spellings: Array, links: Array) -> None:
        self.census, self.spellings, self.links = census, spellings, links
        self.ranks, self._frequencies = _rank(
            spellings, census.rank_of_spelling, len(census.frequencies)
        )
        self.word_starts = np.append(0, self._frequencies.cumsum())
        """Where each rank's share of `word_places` starts, and where the last ends."""

    @classmethod
    def of_pairs(cls, pairs: list[tuple[str, str]], vocabulary: Vocabulary) -> "Stream":
        """A few tidy pairs, with no links yet."""
        spellings = np.append(np.int32(BOUNDARY), Speller(vocabulary)(pairs))
        return cls(Census(vocabulary, [spellings]), spellings, np.zeros(len(spellings), LINK))

    @cached_property
    def bounds(self) -> Array:
        return np.flatnonzero(self.spellings == BOUNDARY)

    @cached_property
    def word_places(self) -> Array:
        places = np.empty(self.word_starts[-1], np.uint32)
        _sort_by_word(self.ranks, self.word_starts.copy(), places)
        return places

    def places_in(self, ranks: tuple[int, int]) -> Array:
        return self.word_places[self.word_starts[ranks[0]] : self.word_starts[ranks[1]]]

    def repeated_units(
        self, places: Array, since: int = 0, until: int | None = None, most: int = MAX_GROUP
    ) -> Groups:
        """The repeated units that start at these places of whole words. See `descend`."""
        frequencies = self._frequencies, self.census.frequencies
        until = len(self.ranks) if until is None else until
        return Groups(*descend(self.ranks, *frequencies, places.copy(), since, until, most))

    def side_at(self, places: Array) -> int:
        """The side on which these words all stand."""
        return int(len(places) and self.ranks[places[0]] >= self.census.second_side)

    def places_of(self, side: int, words: list[str]) -> Array:
        known, words = self.census.words, [f"{side}{word}" for word in words]
        ranks = [bisect_left(known, word) for word in words]
        if [known[rank % len(known)] for rank in ranks] != words:
            return np.empty(0, np.int64)
        rarest = min(ranks, key=self._frequencies.__getitem__)
        places = self.places_in((rarest, rarest + 1)).astype(np.int64) - ranks.index(rarest)
        for step, rank in enumerate(ranks):
            places = places[self.ranks.take(places + step, mode="clip") == rank]
        return places


@njit(cache=True, nogil=True)
def _rank(spellings: Array, rank_of_spelling: Array, size: int) -> tuple[Array, Array]:
    ranks, frequencies = np.empty(len(spellings), np.int32), np.zeros(size, np.int64)
    for place, spelling in enumerate(spellings):
        ranks[place] = rank_of_spelling[spelling]
        frequencies[ranks[place]] += 1
    frequencies[MARK] = 0
    return ranks, frequencies


@njit(cache=True, nogil=True)
def _sort_by_word(ranks: Array, filled: Array, places: Array) -> None:
    for place, rank in enumerate(ranks):
        if rank != MARK:
            places[filled[rank]] = place
            filled[rank] += 1
