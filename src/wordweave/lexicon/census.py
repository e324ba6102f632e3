"""What the whole text says about each word. It is all arrays, so that workers can share it."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numba import njit

from wordweave.lexicon.arrays import Array
from wordweave.lexicon.groups import MARK
from wordweave.lexicon.vocabulary import BOUNDARY, Vocabulary


class Catalogue(NamedTuple):
    """Lines of UTF-8, each with its line feed, and where they start."""

    letters: Array
    starts: Array

    @classmethod
    def of(cls, lines: str) -> Self:
        letters = np.frombuffer(lines.encode(), np.uint8)
        return cls(letters, np.append(0, np.flatnonzero(letters == ord("\n")) + 1))

    def text(self) -> str:
        return self.letters.tobytes().decode()


class Census:
    """Words rank from 1, by side and then alphabetically."""

    def __init__(self, vocabulary: Vocabulary, text: Iterable[Array]) -> None:
        """`text` is all spellings, in parts that end at a boundary."""
        words = vocabulary.settle()
        self.keys = Catalogue.of(" \n".join([*words, ""]))
        """The word of each rank, between its side's digit and a space."""
        self.spellings = Catalogue.of("\n".join([*vocabulary.spellings, ""]))
        self.second_side = bisect_left(words, "1")
        """The first rank of the second side."""
        word_of_spelling = np.array(vocabulary.word_of_spelling, np.int32)
        rank_of_word = np.full(len(vocabulary.words), MARK, np.int32)
        rank_of_word[np.array(vocabulary.order)] = np.arange(len(words))
        self.rank_of_spelling = ranks = rank_of_word[word_of_spelling]
        self.stem_of_spelling = np.array(vocabulary.stem_of_word, np.int32)[word_of_spelling]
        counts = np.zeros((len(ranks), 3), np.int64)
        for spellings in text:
            _count(spellings, ranks, counts)
        by_rank = [np.bincount(ranks, column).astype(np.int64) for column in counts.T]
        self.frequencies, self.openings, self.closings = by_rank
        """For each rank, how often it occurs: in all, after a mark, and before one."""
        self.size = int(self.frequencies.sum())
        """The number of places."""
        self.frequencies[MARK] = 0
        # After a mark, a capital letter says little.
        self.usual_spellings = _heaviest(ranks, 1024 * counts[:, 0] - 1023 * counts[:, 1])

    @cached_property
    def words(self) -> list[str]:
        """The word of each rank, with its side's digit."""
        return self.keys.text().split(" \n")[:-1]

    def word_ranges(self, places: int) -> list[tuple[int, int]]:
        """All ranks, in ranges of one side that have about so many places each."""
        starts, size = np.append(0, self.frequencies.cumsum()), len(self.frequencies)
        step = max(places, size // 4)  # each range needs tables of all words
        cuts = np.searchsorted(starts, np.arange(step, starts[-1], step))
        ends = sorted({1, *cuts.tolist(), self.second_side, size})
        return list(pairwise(ends))


def _heaviest(groups: Array, weights: Array) -> Array:
    """For each group, the number of its heaviest member."""
    most = np.zeros(groups.max() + 1, weights.dtype)
    np.maximum.at(most, groups, weights)
    members = np.flatnonzero(weights == most[groups])
    most[groups[members]] = members
    return most


@njit(cache=True, nogil=True)
def _count(spellings: Array, rank_of_spelling: Array, counts: Array) -> None:
    previous = BOUNDARY
    for spelling in spellings:
        counts[spelling, 0] += 1
        counts[spelling, 1] += rank_of_spelling[previous] == MARK
        counts[previous, 2] += rank_of_spelling[spelling] == MARK
        previous = spelling
