"""Folding a long pair into bands, as a score is folded into systems."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from wordweave.text import Indices

# Costs, in links cut: of a row that is empty or twice its share, and of needing one band more.
_UNEVEN, _SPILL = 24, 4


def fold(
    source_widths: Sequence[float],
    target_widths: Sequence[float],
    links: Sequence[Indices],
    limit: float,
) -> Iterator[tuple[range, range]]:
    """Each band's source and target words: rows of even length, with few links between bands."""
    source_edges, target_edges = (np.cumsum([0, *row]) for row in (source_widths, target_widths))
    sources, targets = np.array(links, int).reshape(-1, 2).T
    i = j = 0
    while i < len(source_widths) or j < len(target_widths):
        source_rest, target_rest = (
            source_edges[i:] - source_edges[i],
            target_edges[j:] - target_edges[j],
        )
        bands = int(np.ceil(max(source_rest[-1], target_rest[-1]) / limit))
        rows, row_costs = _cuts(source_rest, bands, limit)
        columns, column_costs = _cuts(target_rest, bands, limit)
        near = (sources >= i) & (targets >= j)
        near &= (sources < i + rows[-1]) | (targets < j + columns[-1])
        broken = (sources[near] < i + rows[:, None, None]) != (targets[near] < j + columns[:, None])
        costs = broken.sum(axis=2) + row_costs[:, None] + column_costs
        row, column = np.unravel_index(costs.argmin(), costs.shape)
        end_i, end_j = i + int(rows[row]), j + int(columns[column])
        yield range(i, end_i), range(j, end_j)
        i, j = end_i, end_j


def _cuts(
    edges: NDArray[np.float64], bands: int, limit: float
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The numbers of words that a row may take, and how far each is from the row's share."""
    if bands <= 1 or len(edges) == 1:
        return np.array([len(edges) - 1]), np.zeros(1)
    counts = np.arange(1, max(int(edges.searchsorted(limit, "right")), 2))
    spills = edges[-1] - edges[counts] > (bands - 1) * limit
    return counts, _UNEVEN * (edges[counts] * bands / edges[-1] - 1) ** 2 + _SPILL * spills
