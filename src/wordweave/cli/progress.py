"""Progress on standard error, drawn only on a terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def counted(items: Iterable[Item], unit: str, total: int | None = None) -> Iterator[Item]:
    """Pass items through, showing how many went by and how fast."""
    if not sys.stderr.isatty():
        return iter(items)
    from tqdm import tqdm

    shown: Iterable[Item] = tqdm(items, unit=f" {unit}", total=total, leave=False, delay=1)
    return iter(shown)
