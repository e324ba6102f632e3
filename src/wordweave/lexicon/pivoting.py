"""Joins two languages through the units of a third."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeAlias

from wordweave.lexicon.entry import Entry, Example
from wordweave.lexicon.pages import ALTERNATIVES

Onward: TypeAlias = Callable[[str], Iterable[Entry]]
"""From a unit of the shared language to its entries in the target language."""


def join(
    routes: Iterable[tuple[Iterable[Entry], Onward]], key: Callable[[str], str]
) -> list[Entry]:
    """One unit's entries. Its ways to the same translation add up, and the surest one is shown."""
    best: dict[str, Entry] = {}
    for entries, onward in routes:
        ways = defaultdict(list)
        for first in entries:
            for second in onward(first.translation):
                ways[key(second.translation)].append((first, second))
        for translation, legs in ways.items():
            confidence = min(sum(a.confidence * b.confidence for a, b in legs), 1.0)
            if translation not in best or confidence > best[translation].confidence:
                first, second = max(legs, key=lambda leg: leg[0].confidence * leg[1].confidence)
                best[translation] = _joined(first, second, round(confidence, 4))
    return sorted(best.values(), key=lambda entry: -entry.confidence)[:ALTERNATIVES]


def _joined(first: Entry, second: Entry, confidence: float) -> Entry:
    examples = tuple(
        Example(a.source, b.target, a.source_span, b.target_span)
        for a, b in zip(first.examples, second.examples, strict=False)
    )
    count = min(first.count, second.count)
    via = first.translation
    return Entry(first.unit, second.translation, confidence, count, first.frequency, via, examples)
