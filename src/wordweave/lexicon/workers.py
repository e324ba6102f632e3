"""Runs a step that lets go of the interpreter's lock on all cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from wordweave.cores import core_count

Part = TypeVar("Part")
Result = TypeVar("Result")

_MAX_THREADS = 16


def map_parts(step: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
    """Results in order. Only a few wait at a time, which bounds memory."""
    threads = min(core_count(), _MAX_THREADS)
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for part in parts:
            running.append(pool.submit(step, part))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
