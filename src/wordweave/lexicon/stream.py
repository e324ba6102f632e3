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

from wordweave.lexicon.arrays import Array, scratch
from wordweave.lexicon.groups import MARK, Groups, descend, sort_by_word
from wordweave.lexicon.links import LINK
from wordweave.lexicon.vocabulary import BOUNDARY, Vocabulary

_STEP = 1 << 20
_PLACES_A_PART = 60_000


class Stream:
    def __init__(self, vocabulary: Vocabulary, spellings: Array, links: Array, folder: Path):
        self.vocabulary, self.spellings, self.links = vocabulary, spellings, links
        self.folder = folder
        self.bounds = np.concatenate(
            [np.flatnonzero(spellings[part] == BOUNDARY) + part.start for part in self._parts()]
        )
        self.words = vocabulary.settle()
        """The word of each rank, with its side's digit."""
        self._word_of_spelling = np.array(vocabulary.word_of_spelling, np.int32)
        rank_of_word = np.full(len(vocabulary.words), MARK, np.int32)
        rank_of_word[vocabulary.order] = np.arange(len(self.words))
        self._rank_of_spelling = rank_of_word[self._word_of_spelling]
        self.second_side = bisect_left(self.words, "1")
        """The first rank of the second side."""

    @classmethod
    def of_pairs(cls, pairs: list[tuple[str, str]], languages: tuple[str, str]) -> "Stream":
        """A few tidy pairs, with no links yet."""
        vocabulary = Vocabulary(languages)
        spellings = np.append(np.int32(BOUNDARY), vocabulary.encode(pairs))
        return cls(vocabulary, spellings, np.zeros(len(spellings), LINK), Path())

    @cached_property
    def ranks(self) -> Array:
        return self._translated(self._rank_of_spelling)

    def stems(self) -> Array:
        stem_of_word = np.array(self.vocabulary.stem_of_word, np.int32)
        return self._translated(stem_of_word[self._word_of_spelling])

    @cached_property
    def word_starts(self) -> Array:
        """Where each rank's share of `word_places` starts, and where the last ends."""
        counts = np.zeros(len(self.words) + 1, np.int64)
        for part in self._parts():
            counts[1:] += np.bincount(self.ranks[part], minlength=len(self.words))
        counts[1 + MARK] = 0
        return counts.cumsum()

    @cached_property
    def word_places(self) -> Array:
        places = scratch(self.word_starts[-1], np.uint32, self.folder)
        sort_by_word(self.ranks, self.word_starts, places)
        return places

    @cached_property
    def usual_spellings(self) -> Array:
        """Each rank's commonest spelling. After a mark, a capital letter says little."""
        weights = np.zeros(len(self._rank_of_spelling))
        for part in self._parts():
            spellings = self.spellings[part.start + 1 : part.stop + 1]
            inside = self.ranks[part][: len(spellings)] != MARK
            weights += np.bincount(spellings, inside + 1 / 1024, len(weights))
        most = np.zeros(len(self.words))
        np.maximum.at(most, self._rank_of_spelling, weights)
        commonest = np.flatnonzero(weights == most[self._rank_of_spelling])
        usual = np.zeros(len(self.words), np.int32)
        usual[self._rank_of_spelling[commonest]] = commonest
        return usual

    def word_parts(self) -> Iterator[Array]:
        """The places of all words, in parts that hold whole words of one side."""
        starts, places = self.word_starts, self.word_places
        cuts = starts[np.searchsorted(starts, np.arange(0, len(places), _PLACES_A_PART))]
        second_side = starts[self.second_side]
        for start, end in pairwise(sorted({*cuts.tolist(), second_side, len(places)})):
            yield places[start:end]

    def repeated_units(self, places: Array, since: int = 0) -> Groups:
        """The repeated units that start at `places` and also occur from `since` on."""
        return Groups(*descend(self.ranks, len(self.words), places.astype(np.int64), since))

    def side_of(self, groups: Groups) -> int:
        return int(len(groups.places) and self.ranks[groups.places[0]] >= self.second_side)

    def places_of(self, side: int, words: list[str]) -> Array:
        words = [f"{side}{word}" for word in words]
        ranks = [bisect_left(self.words, word) for word in words]
        if [self.words[rank % len(self.words)] for rank in ranks] != words:
            return np.empty(0, np.int64)
        starts = self.word_starts
        rarest = min(ranks, key=lambda rank: starts[rank + 1] - starts[rank])
        places = self.word_places[starts[rarest] : starts[rarest + 1]].astype(np.int64)
        places -= ranks.index(rarest)
        for step, rank in enumerate(ranks):
            places = places[self.ranks.take(places + step, mode="clip") == rank]
        return places

    def count_beside_marks(self, step: int) -> Array:
        """For each rank, how often a mark stands before it (-1) or after it (1)."""
        counts = np.zeros(len(self.words), np.int64)
        for part in self._parts():
            marks = np.flatnonzero(self.ranks[part] == MARK) + part.start
            counts += np.bincount(self.ranks.take(marks - step, mode="clip"), minlength=len(counts))
        return counts

    def _translated(self, table: Array) -> Array:
        result = scratch(len(self.spellings), table.dtype, self.folder)
        for part in self._parts():
            table.take(self.spellings[part], out=result[part], mode="clip")
        return result

    def _parts(self) -> Iterator[slice]:
        return (slice(at, at + _STEP) for at in range(0, len(self.spellings), _STEP))
