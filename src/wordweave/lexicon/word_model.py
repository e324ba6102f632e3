"""Learns which stems translate each other: co-occurrence first, then rounds of linking."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numba import njit

from wordweave.lexicon.arrays import Array, scratch
from wordweave.lexicon.linking import WHOLE_LINK, Table, link_pairs, link_weight, tabulate
from wordweave.lexicon.links import CERTAIN
from wordweave.lexicon.workers import map_parts

_ROUNDS = 3
_FIRST_PRIOR = 0.8
_PAIRS_A_PART = 8_000
_STEMS_A_PART = 2_000
_PAIRS_A_STEM = 2_000
_LEAST_DICE = 0.02
_CHANCE_PRIOR = 50  # in a handful of pairs, nothing could beat chance
_MAX_UNSUMMED = 20_000_000


class Counts(NamedTuple):
    """Weights of pairs of stems. A key holds the first side's stem in its upper half.

    A key may be repeated: its weights add up.
    """

    keys: Array
    weights: Array

    @classmethod
    def empty(cls) -> Self:
        return cls(np.empty(0, np.int64), np.empty(0, np.int64))

    @classmethod
    def joined(cls, parts: Iterable["Counts"]) -> Self:
        return cls(*map(np.concatenate, zip(cls.empty(), *parts, strict=True)))

    def summed(self, presorted: bool = False) -> "Counts":
        order = np.argsort(self.keys, kind="stable" if presorted else None)
        keys = self.keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        return Counts(keys[starts], np.add.reduceat(self.weights[order], starts))


class WordModel(NamedTuple):
    counts: Counts
    frequencies: Array
    """For each side and stem, how often it occurs."""

    @classmethod
    def empty(cls) -> Self:
        return cls(Counts.empty(), np.zeros((2, 0), np.int64))

    def widened(self, stem_count: int) -> "WordModel":
        spare = stem_count - self.frequencies.shape[1]
        return WordModel(self.counts, np.pad(self.frequencies, ((0, 0), (0, spare))))

    def table(self) -> Table:
        shares = np.maximum(self.frequencies, 1) / self.frequencies.sum(1, keepdims=True).clip(1)
        return tabulate(*self.counts, (1 / shares).astype(np.float32))

    def learn(self, stems: Array, bounds: Array, links: Array, folder: Path) -> "WordModel":
        """Link the new pairs between `bounds`, and give the model that includes them."""
        frequencies = np.zeros_like(self.frequencies)
        _count_stems(stems, bounds, frequencies)
        counts = _associate(stems, bounds, frequencies, folder)
        frequencies += self.frequencies
        step = 2 * _PAIRS_A_PART
        parts = [bounds[at : at + step + 1] for at in range(0, len(bounds) - 1, step)]
        prior = _FIRST_PRIOR
        for _ in range(_ROUNDS):
            table = WordModel(Counts.joined([self.counts, counts]), frequencies).table()
            counts = _sum(map_parts(partial(_link_part, stems, links, table, prior), parts))
            prior = (links["trust"][bounds[:-1:2] + 1].mean() / CERTAIN).clip(0.05, 0.95)
        return WordModel(Counts.joined([self.counts, counts]), frequencies)


def _link_part(stems: Array, links: Array, table: Table, prior: float, bounds: Array) -> Counts:
    link_pairs(stems, bounds, links, table, prior)
    return Counts(*_linked_stems(stems, links, bounds[0], bounds[-1])).summed()


def _sum(parts: Iterable[Counts]) -> Counts:
    waiting = [Counts.empty()]
    for part in parts:
        waiting.append(part)
        if sum(len(counts.keys) for counts in waiting[1:]) > _MAX_UNSUMMED:
            waiting = [Counts.joined(waiting).summed(presorted=True)]
    return Counts.joined(waiting).summed(presorted=True)


def _associate(stems: Array, bounds: Array, frequencies: Array, folder: Path) -> Counts:
    """A first guess, from stems that meet more often than chance would have them."""
    starts = np.append(0, frequencies[0].cumsum())
    pairs = scratch(starts[-1], np.int32, folder)
    _sort_pairs_by_stem(stems, bounds, starts.copy(), pairs)
    present = np.flatnonzero(frequencies[0] > 1)
    parts = (present[at : at + _STEMS_A_PART] for at in range(0, len(present), _STEMS_A_PART))
    step = partial(_meetings, stems, bounds, frequencies, starts, pairs)
    return Counts.joined(Counts(*part) for part in map_parts(step, parts))


@njit(cache=True, nogil=True)
def _count_stems(stems: Array, bounds: Array, frequencies: Array) -> None:
    for sentence in range(len(bounds) - 1):
        for place in range(bounds[sentence] + 1, bounds[sentence + 1]):
            frequencies[sentence & 1, stems[place]] += 1


@njit(cache=True, nogil=True)
def _sort_pairs_by_stem(stems: Array, bounds: Array, filled: Array, pairs: Array) -> None:
    for pair in range(len(bounds) // 2):
        for place in range(bounds[2 * pair] + 1, bounds[2 * pair + 1]):
            pairs[filled[stems[place]]] = pair
            filled[stems[place]] += 1


@njit(cache=True, nogil=True, error_model="numpy")
def _meetings(
    stems: Array, bounds: Array, frequencies: Array, starts: Array, pairs: Array, firsts: Array
) -> tuple[Array, Array]:
    size, pair_count = frequencies.shape[1], len(bounds) // 2
    meetings, latest, met = (
        np.zeros(size, np.int32),
        np.zeros(size, np.int32),
        np.empty(size, np.int32),
    )
    room = len(firsts) * int(4 / _LEAST_DICE)
    keys, weights, count, visit = np.empty(room, np.int64), np.empty(room, np.int64), 0, 0
    for first in firsts:
        sample, distinct, visited = min(frequencies[0, first], _PAIRS_A_STEM), 0, 0
        for k in range(starts[first], starts[first] + sample):
            if k > starts[first] and pairs[k] == pairs[k - 1]:
                continue
            visit, visited = visit + 1, visited + 1
            for place in range(bounds[2 * pairs[k] + 1] + 1, bounds[2 * pairs[k] + 2]):
                second = stems[place]
                met[distinct] = second
                distinct += meetings[second] == 0
                meetings[second] += latest[second] != visit
                latest[second] = visit
        for second in met[:distinct]:
            # One meeting proves nothing: every word meets its neighbour's translation too.
            chance = visited * frequencies[1, second] / (pair_count + _CHANCE_PRIOR)
            excess = (meetings[second] - 1 - chance) * frequencies[0, first] / sample
            dice = 2 * excess / (frequencies[0, first] + frequencies[1, second])
            if dice > _LEAST_DICE and count < room:
                keys[count], weights[count] = first << 32 | second, excess * dice * WHOLE_LINK
                count += 1
            meetings[second] = 0
    return keys[:count].copy(), weights[:count].copy()


@njit(cache=True, nogil=True)
def _linked_stems(stems: Array, links: Array, start: int, end: int) -> tuple[Array, Array]:
    keys, weights, count = np.empty(end - start, np.int64), np.empty(end - start, np.int64), 0
    for place in range(start, end):
        weights[count], partner = link_weight(links[place]), place + links[place]["offset"]
        keys[count] = np.int64(stems[min(place, partner)]) << 32 | stems[max(place, partner)]
        count += weights[count] > 0
    return keys[:count], weights[:count]
