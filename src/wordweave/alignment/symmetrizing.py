"""Merging the links of two directional aligners, by the rules of fast_align's atools."""

from collections.abc import Callable, Collection, Iterable
from typing import Literal, TypeAlias, get_args

from wordweave.errors import UsageError
from wordweave.text import Indices

Heuristic: TypeAlias = Literal[
    "intersect", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and"
]
_AROUND = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


def symmetrize(
    forward: Collection[Indices],
    reverse: Collection[Indices],
    heuristic: Heuristic = "grow-diag-final-and",
) -> list[Indices]:
    """Merge one pair's links. Both directions give the source position first."""
    if heuristic not in get_args(Heuristic):
        raise UsageError(f"No heuristic is named {heuristic!r}. Choose from {get_args(Heuristic)}.")
    links, union = set(forward) & set(reverse), {*forward, *reverse}
    if heuristic in ("intersect", "union"):
        return sorted(union if heuristic == "union" else links)
    rows, columns = {i for i, _ in links}, {j for _, j in links}

    def either_free(i: int, j: int) -> bool:
        return i not in rows or j not in columns

    def both_free(i: int, j: int) -> bool:
        return i not in rows and j not in columns

    def grows(i: int, j: int) -> bool:
        return either_free(i, j) and any((i + down, j + right) in links for down, right in _AROUND)

    def adopt(candidates: Iterable[Indices], fits: Callable[[int, int], bool]) -> bool:
        before = len(links)
        for i, j in sorted(candidates):  # each adoption bears on the next, so order matters
            if fits(i, j):
                links.add((i, j))
                rows.add(i)
                columns.add(j)
        return len(links) > before

    while adopt(union - links, grows):
        pass
    if heuristic != "grow-diag":
        for direction in (forward, reverse):
            adopt(direction, either_free if heuristic == "grow-diag-final" else both_free)
    return sorted(links)
