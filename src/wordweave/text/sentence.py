"""Pairs as they are read, and sentences once they are split."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

from wordweave.errors import InputError
from wordweave.text.words import is_punctuation, split_token

MAX_WORDS = 10_000
MAX_CHARACTERS = 100_000

Side: TypeAlias = str | Sequence[str]
"""Raw text, or tokens to be used as given."""


class Pair(NamedTuple):
    """A text and its translation. A record that could not be read has two empty sides."""

    source: Side
    target: Side


class Span(NamedTuple):
    """A stretch of a text, with offsets in code points."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Sentence:
    """A text and its words. Punctuation marks count as words."""

    text: str
    words: tuple[str, ...]
    starts: tuple[int, ...]
    token_numbers: tuple[int, ...]
    """For each word, the number of the whitespace token (or given token) that it lies in."""

    @classmethod
    def split(cls, side: Side) -> Self:
        """Split raw text by Unicode's rules, or take a list of tokens as it is."""
        raw = isinstance(side, str)
        text = text_of(side)
        words, starts, numbers, position = [], [], [], 0
        for number, token in enumerate(text.split() if raw else side):
            position = text.index(token, position) if raw else position + (number > 0)
            for word in split_token(token) if raw else (token,):
                words.append(word)
                starts.append(position)
                numbers.append(number)
                position += len(word)
        return cls(text, tuple(words), tuple(starts), tuple(numbers))

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, index: int) -> Span:
        word, start = self.words[index], self.starts[index]
        return Span(word, start, start + len(word))

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """Each word's start and end."""
        return [(at, at + len(word)) for at, word in zip(self.starts, self.words, strict=True)]

    def is_tokenised(self) -> bool:
        """Whether the final full stop stands apart, as it does in no raw text."""
        return self.text.rstrip().endswith(" .")

    def is_unspaced(self) -> bool:
        """Whether some token holds three words with nothing between them, as in Chinese or Thai."""
        numbers, words = self.token_numbers, self.words
        return not self.text.isascii() and any(
            numbers[k] == numbers[k + 2] and all(word[0].isalpha() for word in words[k : k + 3])
            for k in range(len(words) - 2)
        )

    def speaking_tokens(self) -> list[int | None]:
        """Each word's token number, or None for punctuation that merely clings to a word."""
        numbers = self.token_numbers
        if not numbers or numbers[-1] == len(numbers) - 1:
            return list(numbers)
        marks = [is_punctuation(word) for word in self.words]
        spoken = {number for number, mark in zip(numbers, marks, strict=True) if not mark}
        return [
            None if mark and number in spoken else number
            for number, mark in zip(numbers, marks, strict=True)
        ]


def text_of(side: Side) -> str:
    return side if isinstance(side, str) else " ".join(side)


def check_length(side: Side) -> None:
    """Refuse a side past the limits, at a cost that the limits bound."""
    characters = len(side) if isinstance(side, str) else len(side) + sum(map(len, side))
    if characters > MAX_CHARACTERS:
        excess = f"{MAX_CHARACTERS:,} characters"
    elif characters > MAX_WORDS and len(Sentence.split(side)) > MAX_WORDS:
        excess = f"{MAX_WORDS:,} words"
    else:
        return
    raise InputError(f"a side is longer than the limit of {excess}. Split it into shorter pairs.")
