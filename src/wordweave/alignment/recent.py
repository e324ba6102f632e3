"""Subtitles and software strings repeat a great deal. A repeated pair is aligned once."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import TypeAlias

from cachetools import LRUCache

from wordweave.text import Alignment, Side

Pairs: TypeAlias = Sequence[tuple[Side, Side]]

_MAX_BYTES = 1 << 25


class RecentPairs:
    def __init__(self) -> None:
        self._known = LRUCache[tuple[Side, Side], Alignment](_MAX_BYTES, _rough_bytes)
        self._turn = Lock()

    def align(self, pairs: Pairs, anew: Callable[[Pairs], list[Alignment]]) -> list[Alignment]:
        keys = list(map(plain_pair, pairs))
        with self._turn:
            found = {key: self._known[key] for key in keys if key in self._known}
        if missing := [key for key in dict.fromkeys(keys) if key not in found]:
            new = dict(zip(missing, anew(missing), strict=True))
            with self._turn:
                self._known.update(new)
            found |= new
        return [found[key] for key in keys]


def plain_pair(pair: tuple[Side, Side]) -> tuple[Side, Side]:
    """Tokens in any kind of sequence become a tuple, so that equal pairs are alike."""
    source, target = (side if isinstance(side, str) else tuple(side) for side in pair)
    return source, target


def _rough_bytes(alignment: Alignment) -> int:
    matrices = sum(2 * tile.probabilities.nbytes for tile in alignment.tiles)
    sides = alignment.source, alignment.target
    return min(1500 + matrices + sum(100 * len(s) + 4 * len(s.text) for s in sides), _MAX_BYTES)
