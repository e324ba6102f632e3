"""What a word and a unit are, and the folded form under which they are matched."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, repeat

import regex

from wordweave.errors import UsageError
from wordweave.formats.languages import normal_tag
from wordweave.text import Span, split_token

MAX_UNIT_WORDS = 8
"""Of a stored unit."""
MAX_SPAN_WORDS = 12
"""Of a translation, and of a unit that is sought in the text."""
MAX_SIDE_WORDS = 2_000

_HYPHENS = frozenset("-\u2010\u2011\u05be")
# Most tokens are Latin, Greek or Cyrillic letters between marks, and need no word breaker.
_LETTERS = "[A-Za-zÀ-ÖØ-öø-ʯΑ-Ρά-ϵЀ-ҁḀ-ỿ]+"
_PLAIN_TOKEN = re.compile(f'([("„“«»]*)({_LETTERS}(?:-{_LETTERS})*)([.,;:!?)"“”«»]*)')
_INVISIBLE = regex.compile(r"(?V1)[\p{Cf}--[\u200c\u200d]]")  # the two joiners shape letters
_PLAIN_FORMS = str.maketrans("’ʼ\u2010", "''-", "\u200c\u200d ")
_TURKIC = str.maketrans("Iİ", "ıi")
_LANGUAGE_TAG = re.compile(r"[a-z]{2,8}(-[a-z0-9]{1,8}){0,5}")


def language_pair(languages: tuple[str, str]) -> tuple[str, str]:
    """Two different language tags, in lower case and with hyphens."""
    tags = list(map(normal_tag, languages))
    if len(tags) != 2 or tags[0] == tags[1] or not all(map(_LANGUAGE_TAG.fullmatch, tags)):
        raise UsageError(
            f"--languages needs two different language tags, such as en de, not {languages!r}."
        )
    return tags[0], tags[1]


def tidy(text: str) -> str:
    """The text as it is stored, so that spacing and Unicode form make no second copy of it."""
    if not text.isprintable() or "  " in text:
        text = " ".join(text.replace("\u00ad", "").split())
    return unicodedata.normalize("NFC", text.strip())


def is_word(piece: str) -> bool:
    return piece.isalnum() or any(map(str.isalnum, piece))


def visible(piece: str) -> str:
    return piece if piece.isprintable() else _INVISIBLE.sub("", piece)


def split_pieces(token: str) -> list[str]:
    """The words and marks of a run of text without white space. Hyphens do not part a word."""
    if plain := _PLAIN_TOKEN.fullmatch(token):
        return [*plain[1], plain[2], *plain[3]]
    pieces: list[str] = []
    for piece in split_token(token):
        if len(pieces) > 1 and pieces[-1] in _HYPHENS and is_word(pieces[-2]) and is_word(piece):
            pieces[-2:] = [pieces[-2] + pieces[-1] + piece]
        else:
            pieces.append(piece)
    return pieces


def piece_spans(text: str) -> list[Span]:
    """Every visible word and mark of a text."""
    return [Span(text[start:end], start, end) for start, end in _piece_offsets(text)]


def marked(text: str, first: int, length: int) -> Span:
    """The span of `length` words from word number `first` on."""
    offsets = list(islice(_piece_offsets(text), first, first + length))
    start, end = offsets[0][0], offsets[-1][1]
    return Span(text[start:end], start, end)


def _piece_offsets(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    for token in text.split():
        end = text.index(token, end)
        for piece in (token,) if token.isascii() and token.isalpha() else split_pieces(token):
            start, end = end, end + len(piece)
            if visible(piece):
                yield start, end


def fold(piece: str, language: str) -> str:
    dotless_i = language[:3] in ("tr", "tr-", "az", "az-", "tur", "aze")
    if piece.isascii() and not dotless_i:
        return piece.lower()
    piece = unicodedata.normalize("NFKC", visible(piece))
    if dotless_i:
        piece = piece.translate(_TURKIC)
    piece = unicodedata.normalize("NFKC", piece.casefold().replace("i\u0307", "i"))
    return piece if piece.isalpha() else piece.translate(_PLAIN_FORMS)


def unit_key(unit: str, language: str) -> str:
    """The form under which a word or a unit is matched: its folded words, parted by spaces."""
    return " ".join(filter(None, map(_token_key, tidy(unit).split(), repeat(language))))


@lru_cache(maxsize=1 << 17)
def _token_key(token: str, language: str) -> str:
    language = normal_tag(language)
    return " ".join([fold(piece, language) for piece in split_pieces(token) if visible(piece)])


def query_key(unit: str, language: str) -> str:
    """The key of a unit as somebody typed it: marks around it do not count."""
    pieces = unit_key(unit.encode(errors="replace").decode(), language).split()
    words = [number for number, piece in enumerate(pieces) if is_word(piece)]
    if len(words) > MAX_SPAN_WORDS:
        raise UsageError(f"A unit has at most {MAX_SPAN_WORDS} words. Look up a part of it.")
    return " ".join(pieces[words[0] : words[-1] + 1]) if words else ""
