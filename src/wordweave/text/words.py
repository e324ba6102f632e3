"""Word splitting by Unicode's rules."""

import re
import unicodedata
from functools import lru_cache

from icu4py.breakers import WordBreaker

# A zero-width space parts words in Thai, Lao, Burmese and Khmer. Elsewhere it is a hint for line
# breaking, like the soft hyphen, which ICU passes over.
_LINE_BREAK_HINT = re.compile("(?<=[^\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff])\u200b")
_READ_AS_WORDS = frozenset("%‰％٪&§#@")


@lru_cache(maxsize=1 << 15)
def split_token(token: str) -> tuple[str, ...]:
    """The words and punctuation marks of a run of text without white space. Joined, they are it."""
    if token.isascii() and token.isalnum():
        return (token,)
    words, start = [], 0
    for word in WordBreaker(_LINE_BREAK_HINT.sub("\u00ad", token), ""):
        words.append(token[start : start + len(word)])
        start += len(word)
    return tuple(words)


def is_punctuation(word: str) -> bool:
    """Whether a word is only marks that nobody reads aloud."""
    return not word.isalnum() and all(
        unicodedata.category(character).startswith(("P", "Cf")) and character not in _READ_AS_WORDS
        for character in word
    )
