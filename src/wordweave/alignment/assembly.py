"""From a pair's tiles to its links and score."""

from collections.abc import Sequence

import numpy as np

from wordweave.alignment.pair_score import pair_score
from wordweave.encoders.protocol import Integers
from wordweave.text import Alignment, Indices, Sentence, Tile


def assemble(
    source: Sentence,
    target: Sentence,
    rows: Integers,
    columns: Integers,
    tiles: Sequence[Tile],
    threshold: float,
    score_weights: Sequence[float] | None,
) -> Alignment:
    """`rows` and `columns` are the words that have subwords. Only a head has `score_weights`."""
    if not tiles:
        return (
            Alignment(source, target, (), (), 0.0) if score_weights else Alignment(source, target)
        )
    placed = tuple(_place(Tile(i, j, values[..., 0]), rows, columns) for i, j, values in tiles)
    links: dict[Indices, float] = {}
    for row, column, values in placed:
        down, across = np.nonzero(values > threshold)
        cells = zip((down + row).tolist(), (across + column).tolist(), strict=True)
        links.update(zip(cells, values[down, across].tolist(), strict=True))
    indices = tuple(sorted(links))
    if not score_weights:
        return Alignment(source, target, indices)
    strengths = [Tile(i, j, values[..., 1]) for i, j, values in tiles]
    score = pair_score(strengths, len(rows), len(columns), score_weights)
    return Alignment(source, target, indices, tuple(map(links.__getitem__, indices)), score, placed)


def _place(tile: Tile, rows: Integers, columns: Integers) -> Tile:
    """Number a tile by the sentence's words, among which those without subwords have a place."""
    height, width = tile.probabilities.shape
    rows, columns = rows[tile.row :][:height], columns[tile.column :][:width]
    shape, values = (rows[-1] - rows[0] + 1, columns[-1] - columns[0] + 1), tile.probabilities
    if shape != values.shape:
        values = np.zeros(shape, np.float32)
        values[np.ix_(rows - rows[0], columns - columns[0])] = tile.probabilities
    return Tile(int(rows[0]), int(columns[0]), values)
