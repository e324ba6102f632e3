"""Punctuation at a span's edges, where links say little: it follows the source."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import TypeAlias

from wordweave.text import Sentence, is_punctuation

Words: TypeAlias = tuple[int, int]
"""A first word, and the word after the last."""

_QUOTES = frozenset('"“”„‟«»‹›‚‘「」『』')
_STOPS = frozenset(".!?…。！？।؟۔¿¡")


def tidy_edges(
    source: Sequence[str], target: Sentence, run: Words, is_free: Callable[[int], bool]
) -> Words:
    """Keep a mark at an edge only if the source span has one there, or if its partner is inside."""
    first, last = run
    words = target.words
    while last - first > 1 and is_punctuation(words[first]) and not is_punctuation(source[0]):
        first += 1
    while last - first > 1 and is_punctuation(words[last - 1]) and not is_punctuation(source[-1]):
        last -= 1

    def takes(at: int, own: str, edge: str) -> bool:
        kind = _kind(words[at]) if 0 <= at < len(words) and is_free(at) else None
        if kind is None:
            return False
        inside = [_kind(word) for word in words[first:last]]
        if kind == "quote" and inside.count(kind) % 2:
            closes = sum(word in _QUOTES for word in words[:at]) % 2 == 1
            return closes == (at == last)
        if kind == ("open" if at < first else "close"):
            return inside.count(kind) < inside.count("close" if at < first else "open") or (
                kind == _kind(own) != _kind(edge)
            )
        return kind == _kind(own) != _kind(edge)

    for _ in range(2):  # as in `("a").`
        last += takes(last, source[-1], words[last - 1])
        first -= takes(first - 1, source[0], words[first])
    return first, last


def _kind(word: str) -> str | None:
    """Marks of one kind translate each other."""
    if len(word) != 1 or not is_punctuation(word):
        return None
    if word in _QUOTES:
        return "quote"
    if word in _STOPS:
        return "stop"
    kinds = {"Ps": "open", "Pe": "close", "Pd": "dash"}
    return kinds.get(unicodedata.category(word), unicodedata.normalize("NFKC", word))
