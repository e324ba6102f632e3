"""Reading a corpus from one language into the other, and joining two corpora through a third."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import TypeAlias

from wordweave.errors import InputError, UsageError
from wordweave.lexicon import evidence
from wordweave.lexicon.derived import Derived
from wordweave.lexicon.entry import Entry, Example
from wordweave.lexicon.lookup import Found, look_up
from wordweave.lexicon.pages import ALTERNATIVES
from wordweave.lexicon.store import Store
from wordweave.lexicon.units import language_pair, query_key, unit_key

Legs: TypeAlias = tuple[Found, Found]
"""An entry into the shared language, and one that goes on from there."""


@dataclass(frozen=True)
class Direct:
    derived: Derived
    side: int

    @property
    def languages(self) -> tuple[str, str]:
        languages = self.derived.corpus.languages
        return languages[self.side], languages[1 - self.side]

    def lookup(self, unit: str) -> list[Entry]:
        return [found.complete() for found in self.find(unit)]

    def find(self, unit: str) -> list[Found]:
        key = query_key(unit, self.languages[0])
        return look_up(self.derived, self.side, key) if key else []

    def keyed(self, min_confidence: float) -> Iterator[tuple[str, Entry]]:
        return self.derived.pages.keyed(self.side, min_confidence)

    def entries(self, min_confidence: float) -> Iterator[Entry]:
        return map(itemgetter(1), self.keyed(min_confidence))


@dataclass(frozen=True)
class Pivoted:
    routes: list[tuple[Direct, Direct]]
    """One for each shared language."""

    @property
    def languages(self) -> tuple[str, str]:
        first, second = self.routes[0]
        return first.languages[0], second.languages[1]

    def lookup(self, unit: str) -> list[Entry]:
        return self._join(
            (found, onward)
            for first, second in self.routes
            for found in first.find(unit)
            for onward in second.find(found.entry.translation)
        )

    def entries(self, min_confidence: float) -> Iterator[Entry]:
        ways = (self._ways(*route, min_confidence) for route in self.routes)
        for _, of_unit in groupby(heapq.merge(*ways, key=itemgetter(0)), itemgetter(0)):
            joined = self._join(map(itemgetter(1), of_unit))
            yield from (entry for entry in joined if entry.confidence >= min_confidence)

    @staticmethod
    def _ways(first: Direct, second: Direct, min_confidence: float) -> Iterator[tuple[str, Legs]]:
        shared, onward = second.languages[0], defaultdict(list)
        for key, entry in second.keyed(min_confidence):
            onward[key[1:]].append(Found(entry, tuple))
        for key, entry in first.keyed(min_confidence):
            for following in onward.get(unit_key(entry.translation, shared), ()):
                yield key[1:], (Found(entry, tuple), following)

    def _join(self, ways: Iterable[Legs]) -> list[Entry]:
        """One unit's entries. Of several ways to a translation, the surest counts."""
        entries: dict[str, Entry] = {}
        for first, second in sorted(ways, key=_confidence, reverse=True):
            key = unit_key(second.entry.translation, self.languages[1])
            if key not in entries and len(entries) < ALTERNATIVES:
                entries[key] = _joined((first, second))
        return list(entries.values())


def _confidence(legs: Legs) -> float:
    return legs[0].entry.confidence * legs[1].entry.confidence


def _joined(legs: Legs) -> Entry:
    first, second = legs[0].entry, legs[1].entry
    examples = zip(legs[0].examples(), legs[1].examples(), strict=False)
    return Entry(
        first.unit,
        second.translation,
        round(_confidence(legs), 4),
        min(first.count, second.count),
        first.frequency,
        first.length,
        first.translation,
        tuple(Example(a.source, b.target, a.source_span, b.target_span) for a, b in examples),
    )


def direction(store: Store, languages: tuple[str, str] | None) -> Direct | Pivoted:
    """The corpus of two languages or, failing that, the corpora that join them."""
    corpora = evidence.corpora(store)
    if not corpora:
        raise InputError(f"{store.name} is empty. Add text with `wordweave lexicon add`.")
    held = ", ".join(dict.fromkeys(" ".join(s.languages) for s in evidence.sources(store)))
    if languages is None and len(corpora) > 1:
        raise UsageError(f"{store.name} holds {held}. Choose two with --languages.")
    source, target = language_pair(languages or evidence.sources(store)[0].languages)
    legs = {
        (corpus.languages[side], corpus.languages[1 - side]): (corpus, side)
        for corpus in corpora
        for side in (0, 1)
    }

    def direct(start: str, end: str) -> Direct:
        corpus, side = legs[start, end]
        return Direct(Derived.current(corpus), side)

    if (source, target) in legs:
        return direct(source, target)
    shared = [via for start, via in legs if start == source and (via, target) in legs]
    if not shared:
        raise InputError(
            f"{store.name} has no text in {source} and {target}, and no language that joins them. "
            f"It holds {held}. Check --languages."
        )
    return Pivoted([(direct(source, via), direct(via, target)) for via in shared])
