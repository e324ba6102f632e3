"""The statistical ranking: votes, pooled over inflections, with a leaning to the citation form."""

from typing import NamedTuple, Self

import numpy as np
from numba import njit

from wordweave.lexicon.arrays import Array
from wordweave.lexicon.candidates import search
from wordweave.lexicon.groups import Groups
from wordweave.lexicon.pages import ALTERNATIVES
from wordweave.lexicon.stream import Stream

_CANDIDATES = 10
_FAMILY_LETTERS = 4
_FAMILY = 0.3
_OPENING = 0.4
_BREVITY = 0.3
_DOUBT = 1.0


class Ranked(NamedTuple):
    """Candidates by group, and within a group by falling confidence."""

    candidates: Array
    confidences: Array


def best_first(candidates: Array, confidences: Array) -> Ranked:
    """Order each group, and keep its few best."""
    groups = candidates["group"]
    order = np.argsort(groups - confidences / 2, kind="stable")
    runs = np.flatnonzero(np.diff(groups, prepend=-1))
    positions = np.arange(len(groups)) - np.repeat(runs, np.diff(runs, append=len(groups)))
    order = order[positions < ALTERNATIVES]
    return Ranked(candidates.take(order), confidences[order])


class VoteRanking(NamedTuple):
    stream: Stream
    families: Array
    """For each rank, a number shared by the words that start alike."""
    letters: Array
    openings: Array
    """For each rank, the logarithm of how often it follows a mark. Inflected forms seldom do."""

    @classmethod
    def of(cls, stream: Stream) -> Self:
        starts = np.array(stream.words, f"U{1 + _FAMILY_LETTERS}")
        families = np.cumsum(np.append(False, starts[1:] != starts[:-1]))
        letters = np.fromiter(map(len, stream.words), np.int64, len(stream.words)) - 1
        openings = stream.count_beside_marks(-1)
        shares = (openings + 0.5) / (np.diff(stream.word_starts) + 3)
        return cls(stream, families, letters, np.log(shares))

    def __call__(self, groups: Groups, least: int = 2) -> Ranked:
        found = search(self.stream, groups, _CANDIDATES, linked=True, least=least)
        forms = (self.families, self.letters, self.openings)
        return best_first(found, _confidences(found, self.stream.ranks, *forms))


@njit(cache=True, nogil=True, error_model="numpy")
def _confidences(found, ranks, families, letters, openings):
    confidences, first = np.empty(len(found)), 0
    family, form = np.empty(_CANDIDATES, np.int64), np.empty(_CANDIDATES)
    while first < len(found):
        size = 0
        while first + size < len(found) and found[first + size]["group"] == found[first]["group"]:
            start, length = np.int64(found[first + size]["start"]), found[first + size]["length"]
            family[size], form[size] = 0, _OPENING * openings[ranks[start]]
            for word in range(start, start + length):
                family[size] = family[size] * 0x2545F4914F6CDD1D + families[ranks[word]]
                form[size] -= _BREVITY * letters[ranks[word]]
            size += 1
        best, support = 0.0, 0.0
        for k in range(size):
            votes, exact, usual_form = 1e-9, 0.0, 1e-9 * form[k]
            for other in range(size):
                if family[other] == family[k]:
                    votes += found[first + other]["votes"]
                    exact += found[first + other]["exact"]
                    usual_form += found[first + other]["votes"] * form[other]
            # The form only chooses among inflections, so it is measured against theirs.
            leaning = min(max(form[k] - usual_form / votes, -1.5), 1.5)
            own = found[first + k]["votes"] + 1e-9
            confidences[first + k] = own * (votes / own) ** _FAMILY * np.exp(leaning)
            if confidences[first + k] > best:
                best, support = confidences[first + k], exact
        support = min(support / (found[first]["voters"] + _DOUBT), 1.0)
        for k in range(first, first + size):
            confidences[k] *= support / best
        first += size
    return confidences
