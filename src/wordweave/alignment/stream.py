"""A stream of pairs through all cores, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from wordweave.cores import core_count
from wordweave.text import Side

Item = TypeVar("Item", bound=tuple[Any, ...])
"""Anything that starts with a source and a target."""
Result = TypeVar("Result")

_FIRST_CHUNK_WORDS = 50
_CHUNK_WORDS = 2400


@cache
def workers() -> Executor:
    """One thread for each core. The runtimes let go of Python's lock while they compute."""
    return ThreadPoolExecutor(core_count(), "wordweave")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=workers.cache_clear)  # threads do not survive a fork


def map_chunks(
    work: Callable[[list[Item]], list[Result]], pairs: Iterable[Item]
) -> Iterator[Result]:
    running: deque[Future[list[Result]]] = deque()
    try:
        for chunk in _chunks(pairs):
            running.append(workers().submit(work, chunk))
            while running and (len(running) > 2 * core_count() or running[0].done()):
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    finally:
        for future in running:
            future.cancel()


def _chunks(pairs: Iterable[Item]) -> Iterator[list[Item]]:
    """Chunks start small, so that the first result comes soon and a short input uses each core."""
    chunk, words, limit = [], 0, float(_FIRST_CHUNK_WORDS)
    for pair in pairs:
        chunk.append(pair)
        words += 4 + sum(map(_rough_words, pair[:2]))
        if words >= limit:
            yield chunk
            chunk, words, limit = [], 0, min(limit * (1 + 1 / core_count()), _CHUNK_WORDS)
    if chunk:
        yield chunk


def _rough_words(side: Side) -> int:
    # Bytes rather than characters, since scripts without spaces take three for each.
    return len(side.encode(errors="replace")) // 6 if isinstance(side, str) else len(side)
