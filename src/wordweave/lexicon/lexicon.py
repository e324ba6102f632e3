"""The lexicon as its users see it."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple, Self, get_args

from wordweave.errors import InputError, UsageError
from wordweave.formats import PathLike
from wordweave.lexicon import evidence
from wordweave.lexicon.derived import Derived
from wordweave.lexicon.entry import Entry
from wordweave.lexicon.evidence import Corpus, Method, Source
from wordweave.lexicon.lookup import look_up
from wordweave.lexicon.pivoting import join
from wordweave.lexicon.store import Store
from wordweave.lexicon.units import language_pair, query_key, unit_key
from wordweave.text import Side

DEFAULT_CONFIDENCE = 0.3


class Direction(NamedTuple):
    derived: Derived
    side: int

    @property
    def target(self) -> str:
        return self.derived.corpus.languages[1 - self.side]

    def lookup(self, unit: str) -> list[Entry]:
        key = query_key(unit, self.derived.corpus.languages[self.side])
        return look_up(self.derived, self.side, key) if key else []

    def entries(self, min_confidence: float) -> Iterator[Entry]:
        return self.derived.pages.entries(self.side, min_confidence)


class Lexicon:
    """Words and phrases with their translations, mined from parallel text and kept in one file.

    With `create=False`, a missing file is an error. Threads may share a lexicon, and take turns.
    """

    def __init__(self, path: PathLike, *, create: bool = True) -> None:
        self._store = Store(path, create)
        self.path = self._store.path

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    @property
    def languages(self) -> tuple[str, ...]:
        """The languages that it holds, in alphabetical order."""
        return tuple(sorted({tag for source in self.sources() for tag in source.languages}))

    def sources(self) -> list[Source]:
        """What went in, oldest first."""
        with self._store.reading():
            return evidence.sources(self._store)

    def add(
        self,
        pairs: Iterable[tuple[Side, Side]],
        languages: tuple[str, str],
        *,
        method: Method | None = None,
        name: str = "unnamed pairs",
    ) -> Source:
        """Add pairs of raw text or of tokens, and bring the entries up to date: all or nothing.

        `method` stays with these two languages. The default is the one they have, or statistical.
        """
        from wordweave.lexicon.mining import mine

        given = language_pair(languages)
        with self._store.writing():
            corpus = _with_method(evidence.corpus_of(self._store, given), method)
            source, digests = corpus.record(pairs, name, swapped=given != corpus.languages)
            mine(corpus, digests)
        return source

    def remove(self, source: int | str) -> Source:
        """Take out a source, by its number or name. Pairs that another source holds stay."""
        from wordweave.lexicon.mining import mine

        with self._store.writing():
            found = evidence.source_called(self._store, source)
            corpus = evidence.corpus_of(self._store, found.languages)
            if corpus.forget(found):
                mine(corpus)
            else:
                Derived(corpus).clear()
        return found

    def rebuild(self, *, method: Method | None = None) -> None:
        """Rank everything anew, as if all text had been added at once."""
        from wordweave.lexicon.mining import mine

        with self._store.writing():
            for corpus in evidence.corpora(self._store):
                mine(_with_method(corpus, method))

    def lookup(self, unit: str, languages: tuple[str, str]) -> list[Entry]:
        """A unit's translations from the first language into the second, best first."""
        with self._store.reading():
            routes = _routes(self._store, languages)
            if len(routes[0]) == 1:
                return routes[0][0].lookup(unit)
            key = partial(unit_key, language=languages[1])
            return join([(first.lookup(unit), second.lookup) for first, second in routes], key)

    def entries(
        self, languages: tuple[str, str], *, min_confidence: float = DEFAULT_CONFIDENCE
    ) -> Iterator[Entry]:
        """All entries, without examples: units in alphabetical order, each one's best first."""
        if not 0 <= min_confidence <= 1:
            raise UsageError(f"--min-confidence must be from 0 to 1, not {min_confidence}.")
        with self._store.reading():
            _routes(self._store, languages)  # fail now, not at the first entry
        return self._entries(languages, min_confidence)

    def _entries(self, languages: tuple[str, str], min_confidence: float) -> Iterator[Entry]:
        # A connection of its own leaves this lexicon free while the caller iterates.
        with closing(Store(self.path, create=False)) as store, store.reading():
            routes = _routes(store, languages)
            if len(routes[0]) == 1:
                yield from routes[0][0].entries(min_confidence)
            else:
                yield from (
                    e for e in _pivoted(routes, languages) if e.confidence >= min_confidence
                )


def _pivoted(routes: list[tuple[Direction, ...]], languages: tuple[str, str]) -> Iterator[Entry]:
    def units(first: Direction, second: Direction) -> Iterator[tuple[str, list[Entry], object]]:
        onward = defaultdict(list)
        for unit, entries in groupby(second.entries(0), attrgetter("unit")):
            onward[unit_key(unit, first.target)] += entries
        for unit, entries in groupby(first.entries(0), attrgetter("unit")):
            yield (
                unit_key(unit, languages[0]),
                list(entries),
                lambda via: onward.get(unit_key(via, first.target), ()),
            )

    key = cache(partial(unit_key, language=languages[1]))
    merged = heapq.merge(*(units(*route) for route in routes), key=itemgetter(0))
    for _, ways in groupby(merged, itemgetter(0)):
        yield from join([way[1:] for way in ways], key)


def _with_method(corpus: Corpus, method: Method | None) -> Corpus:
    """A change of method leaves nothing derived that could be built on."""
    if method not in (None, *get_args(Method)):
        raise UsageError(f"--method must be one of {', '.join(get_args(Method))}, not {method!r}.")
    return (
        replace(corpus, method=method, derivation=0)
        if method and method != corpus.method
        else corpus
    )


def _routes(store: Store, languages: tuple[str, str]) -> list[tuple[Direction, ...]]:
    """The corpus of two languages or, failing that, the two corpora through each shared one."""
    source, target = language_pair(languages)
    corpora = evidence.corpora(store)
    held = {
        (c.languages[side], c.languages[1 - side]): (c, side) for c in corpora for side in (0, 1)
    }
    paths = (
        [[(source, target)]]
        if (source, target) in held
        else [
            [(source, via), (via, target)]
            for start, via in held
            if start == source and (via, target) in held
        ]
    )
    if not paths:
        pairs = ", ".join(" ".join(corpus.languages) for corpus in corpora)
        raise InputError(
            f"{store.name} has no text in {source} and {target}, and no language that joins them. "
            + (
                f"It holds: {pairs}. Check --languages."
                if pairs
                else "It is empty: add text first."
            )
        )
    return [
        tuple(Direction(Derived.current(held[leg][0]), held[leg][1]) for leg in path)
        for path in paths
    ]
