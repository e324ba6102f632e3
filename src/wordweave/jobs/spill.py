"""Sorts more rows than fit in memory."""

import marshal
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from wordweave.jobs.shards import explained_writing

Row: TypeAlias = tuple[int, str, str]
"""A signed 64-bit hash, and two texts."""

_BITS = 8
_MAX_HELD_BYTES = 1 << 26
_ROW_BYTES = 250


def sorted_partitions(rows: Iterable[Row], folder: Path) -> Iterator[list[Row]]:
    """The rows with distinct hashes, in order, a 256th at a time."""
    held: list[list[Row]] = [[] for _ in range(1 << _BITS)]
    spilled: list[list[tuple[int, int]]] = [[] for _ in held]
    size, shift, middle = 0, 64 - _BITS, len(held) // 2
    with tempfile.TemporaryFile(dir=folder) as file:
        for row in rows:
            held[(row[0] >> shift) + middle].append(row)
            size += _ROW_BYTES + len(row[1]) + len(row[2])
            if size > _MAX_HELD_BYTES:
                with explained_writing(folder):
                    for partition, extents in zip(held, spilled, strict=True):
                        extents.append((file.tell(), file.write(marshal.dumps(partition))))
                        partition.clear()
                    file.flush()
                size = 0
        for partition, extents in zip(held, spilled, strict=True):
            for start, length in extents:
                file.seek(start)
                partition += marshal.loads(file.read(length))
            distinct = {row[0]: row for row in partition}
            partition.clear()
            yield list(map(distinct.__getitem__, sorted(distinct)))
