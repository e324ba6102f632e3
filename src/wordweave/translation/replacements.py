"""A lexicon's confident entries, in a form that finds them in running text quickly."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from wordweave.errors import InputError
from wordweave.lexicon.units import fold, is_word, piece_spans

if TYPE_CHECKING:
    from wordweave.lexicon import Lexicon

Piece: TypeAlias = tuple[str, int, int, bool]
"""A word or mark: its folded form, its length, the way to the next piece, and if it is a word."""

_TOKENS_REMEMBERED = 1 << 17


class Replacement(NamedTuple):
    text: str
    language: str
    unit_is_lower: bool
    """If so, a capital in the text comes from its place there, and passes to the translation."""


class Splitter(dict[str, tuple[Piece, ...]]):
    """Splits text as the lexicon does. A token that was seen before runs no Python code."""

    def __init__(self, language: str) -> None:
        self.language = language.lower().replace("_", "-")

    def split(self, text: str) -> list[Piece]:
        return list(chain.from_iterable(map(self.__getitem__, text.split(" "))))

    def __missing__(self, token: str) -> tuple[Piece, ...]:
        spans = piece_spans(token)
        starts = [*(span.start for span in spans), len(token) + 1]
        pieces = [("", 0, starts[0], False)] if starts[0] else []  # white space to step over
        for (text, start, end), following in zip(spans, starts[1:], strict=True):
            pieces.append(
                (fold(text, self.language), end - start, following - start, is_word(text))
            )
        if len(self) >= _TOKENS_REMEMBERED:
            self.clear()
        if len(token) < 100:  # longer ones, such as a sentence of Chinese, do not recur
            self[token] = tuple(pieces)
        return tuple(pieces)


def load_replacements(
    lexicon: "Lexicon", splitter: Splitter, into: Sequence[str], min_confidence: float | None
) -> dict[str, tuple[Replacement, ...]]:
    """Each unit's best translation into each language. A unit's beginnings are keys too."""
    table: dict[str, tuple[Replacement, ...]] = {}
    limit = {} if min_confidence is None else {"min_confidence": min_confidence}
    for language in into:
        seen, usable = set(), False
        for entry in lexicon.entries(languages=(splitter.language, language), **limit):
            unit, translation = entry.unit, entry.translation
            if unit in seen:
                continue
            seen.add(unit)
            if unit.casefold() == translation.casefold():  # a name or a number switches nothing
                continue
            key = ""
            for piece in splitter.split(unit):
                key = f"{key} {piece[0]}" if key else piece[0]
                known = table.setdefault(key, ())
            table[key] = (*known, Replacement(translation, language, not unit[0].isupper()))
            usable = True
        if not usable:
            raise InputError(
                f"The lexicon has no confident entry from {splitter.language} to {language}. "
                "Mine it from more text, or lower --min-confidence."
            )
    return table
