"""Numbers for the spellings, words and stems of two languages."""

from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from wordweave.lexicon.units import fold, is_word, split_pieces, visible

Numbers: TypeAlias = NDArray[np.int32]

STEM_LETTERS = 5
BOUNDARY = 0
"""The spelling, word and stem that stands between two sentences."""


class Vocabulary:
    """Grows as it reads. Spellings and words start with their side's digit; stems are shared.

    A spelling ends in a space unless the next word clings to it, as in Chinese.
    """

    def __init__(self, languages: tuple[str, str]) -> None:
        self.languages = languages
        self.spellings, self.words, self.stems = {"": BOUNDARY}, {"": BOUNDARY}, {"": BOUNDARY}
        self.word_of_spelling, self.stem_of_word = [BOUNDARY], [BOUNDARY]
        self.order = [BOUNDARY]

    def alphabetical(self) -> list[int]:
        """The boundary and then the words, without marks, by side and key."""
        self.order.sort(key=list(self.words).__getitem__)
        return self.order

    def number(self, piece: str, side: int, ending: str = " ") -> int:
        spelling = f"{side}{piece}{ending}"
        number = self.spellings.setdefault(spelling, len(self.spellings))
        if number == len(self.word_of_spelling):
            key = fold(piece, self.languages[side])
            word = f"{side}{key}"
            self.word_of_spelling.append(self.words.setdefault(word, len(self.words)))
            if len(self.words) > len(self.stem_of_word):
                if is_word(key):
                    self.order.append(len(self.stem_of_word))
                stem = key[:STEM_LETTERS]
                self.stem_of_word.append(self.stems.setdefault(stem, len(self.stems)))
        return number

    def encode(self, pairs: list[tuple[str, str]]) -> Numbers:
        """The spellings of tidy pairs in one run, with a boundary after each sentence."""
        first, second = (side.__getitem__ for side in self._tokens)
        boundary, parts = np.int32(BOUNDARY).tobytes(), []
        for one, other in pairs:
            parts += map(first, one.split())
            parts.append(boundary)
            parts += map(second, other.split())
            parts.append(boundary)
        return np.frombuffer(b"".join(parts), np.int32)

    @cached_property
    def _tokens(self) -> tuple["_Tokens", "_Tokens"]:
        return _Tokens(self, 0), _Tokens(self, 1)


class _Tokens(dict[str, bytes]):
    """The packed spellings of each whitespace token. A known token runs no Python code."""

    def __init__(self, vocabulary: Vocabulary, side: int) -> None:
        self.number, self.side = vocabulary.number, side

    def __missing__(self, token: str) -> bytes:
        pieces = split_pieces(token)
        if not token.isprintable():
            pieces = [shown for shown in map(visible, pieces) if shown]
        packed = b""
        for after, piece in enumerate(pieces, 1):
            clings = after < len(pieces) and is_word(pieces[after]) and is_word(piece)
            packed += self.number(piece, self.side, "" if clings else " ").to_bytes(4, "little")
        self[token] = packed
        return packed
