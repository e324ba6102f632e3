"""What speaks for and against each target word as a part of one span."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordweave.projection.edges import Words, tidy_edges
from wordweave.text import Alignment, Matrix

_EDGE = 0.4
_GAP = 0.1


@dataclass(frozen=True, slots=True)
class Evidence:
    alignment: Alignment
    words: Words
    rows: Matrix
    gains: NDArray[np.float64]

    def tidy(self, run: Words, free: NDArray[np.bool_]) -> Words:
        source = self.alignment.source.words[slice(*self.words)]
        return tidy_edges(source, self.alignment.target, run, free.__getitem__)

    def confidence(self, run: Words) -> float:
        return float(self.rows[:, slice(*run)].max())


def weigh_span(alignment: Alignment, probabilities: Matrix, words: Words) -> Evidence:
    rows = probabilities[slice(*words)]
    inside = rows.max(axis=0).astype(np.float64)
    outside = np.maximum(
        probabilities[: words[0]].max(axis=0, initial=0),
        probabilities[words[1] :].max(axis=0, initial=0),
    )
    gains = np.maximum(inside - _EDGE, -_GAP + inside * 0.1) - outside * (1 - inside)
    return Evidence(alignment, words, rows, gains)
