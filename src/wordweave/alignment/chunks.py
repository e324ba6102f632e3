"""Cuts a stream of pairs into the pieces that one core takes at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, TypeVar

from wordweave.jobs import map_in_order
from wordweave.text import Side

Item = TypeVar("Item", bound=tuple[Any, ...])
"""Anything that starts with a source and a target."""
Result = TypeVar("Result")

CHUNK_WORDS = 2400
_FIRST_WORDS = 50
_MAX_SHARD_WORDS = 30_000


def map_chunks(
    work: Callable[[list[Item]], list[Result]], pairs: Iterable[Item], words: int = CHUNK_WORDS
) -> Iterator[Result]:
    return chain.from_iterable(map_in_order(work, cut(pairs, lambda done: _growing(done, words))))


def shards(pairs: Iterable[Item], chunk_words: int) -> Iterator[list[Item]]:
    """A chunk each at first, and more in a long job, which would otherwise keep a million files.

    They do not depend on the machine, so that another can resume the job.
    """
    return cut(
        pairs, lambda done: max(_growing(done, chunk_words), min(done // 1000, _MAX_SHARD_WORDS))
    )


def cut(pairs: Iterable[Item], limit: Callable[[int], int]) -> Iterator[list[Item]]:
    """`limit` gives the words of the next piece from the words before it."""
    piece, done, end = [], 0, limit(0)
    for pair in pairs:
        piece.append(pair)
        done += 4 + sum(map(_rough_words, pair[:2]))
        if done >= end:
            yield piece
            piece, end = [], done + limit(done)
    if piece:
        yield piece


def _growing(done: int, most: int) -> int:
    """Pieces start small, so that the first result comes soon and a short input uses each core."""
    return min(max(done // 4, _FIRST_WORDS), most)


def _rough_words(side: Side) -> int:
    # Bytes rather than characters, since scripts without spaces take three for each.
    return len(side.encode(errors="replace")) // 6 if isinstance(side, str) else len(side)
