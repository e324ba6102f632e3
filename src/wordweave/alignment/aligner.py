"""The aligner: load a model once, then align a pair or a stream."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from typing import get_args

import numpy as np

from wordweave.alignment.head import Head
from wordweave.alignment.methods import (
    FIXED_METHODS,
    Method,
    Similarity,
    pointwise_mutual_information,
)
from wordweave.alignment.pair_score import pair_score
from wordweave.alignment.stream import map_chunks, workers
from wordweave.alignment.tiles import decide_in_tiles
from wordweave.encoders import Checkpoint, Device, Encoded, Encoder, Precision
from wordweave.errors import InputError, ModelError, UsageError
from wordweave.text import (
    Alignment,
    Explanation,
    Indices,
    Matrix,
    Sentence,
    Side,
    Tile,
    check_length,
)

MAX_EXPLAINED_WORDS = 1000


class Aligner:
    """Links the words of a text and its translation. Threads may share one.

    Args:
        model: `best`, `fast`, a name on the Hugging Face hub, an encoder's folder, or a folder
            that `train` wrote.
        method: `learned` if the model has a head and no layer is named, else `pmi`.
        layer: The layer that a fixed method reads.
        threshold: The least probability of a learned link. Each head has its own default.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "best",
        *,
        method: Method | None = None,
        layer: int | None = None,
        threshold: float | None = None,
        precision: Precision = "auto",
        device: Device = "auto",
    ) -> None:
        self.model = os.fspath(model)
        head = Head.find(self.model)
        self.methods: tuple[Method, ...] = get_args(Method)[0 if head else 1 :]
        self.method: Method = method or ("learned" if head and layer is None else "pmi")
        _check_choices(self.model, self.methods, self.method, layer, threshold)
        self._head = head if self.method == "learned" else None
        self._precision, self._device = precision, device

        checkpoint = head.checkpoint if head else Checkpoint.find(self.model)
        layers = [checkpoint.default_layer if layer is None else layer]
        self.threshold = 0.5
        if self._head:
            self._head.check(checkpoint)
            layers = self._head.description.layers
            self.threshold = self._head.description.threshold if threshold is None else threshold
        self.encoder = Encoder.shared(checkpoint, layers, precision, device)
        self._siblings = {self.method: self}

    @property
    def signature(self) -> str:
        """All that is needed to get the same links again."""
        encoder = self.encoder
        choice = f"threshold {self.threshold:g}" if self._head else f"layer {encoder.layers[0]}"
        model = (
            f"{self.model} ({encoder.checkpoint})"
            if self.model != encoder.checkpoint.name
            else encoder.checkpoint
        )
        return f"{model}, {self.method}, {choice}, {encoder.backend.precision}"

    def using(self, method: Method) -> "Aligner":
        """The same model with another method. Methods that read the same layers share memory."""
        if method not in self._siblings:
            self._siblings[method] = Aligner(
                self.model, method=method, precision=self._precision, device=self._device
            )
        return self._siblings[method]

    def align(self, source: Side, target: Side) -> Alignment:
        """Align one pair. A side is raw text, or a list of tokens to be used as given."""
        return self._align_chunk([(source, target)], workers())[0]

    def align_many(self, pairs: Iterable[tuple[Side, Side]]) -> Iterator[Alignment]:
        """Align a stream of any length: lazily, in batches, on all cores, and in order."""
        return map_chunks(self._align_chunk, pairs)

    def explain(self, source: Side, target: Side) -> Explanation:
        """Align one pair, and give the matrices behind its links."""
        sentences = _split(source), _split(target)
        shape = len(sentences[0]), len(sentences[1])
        if max(shape) > MAX_EXPLAINED_WORDS:
            raise InputError(
                f"Matrices are drawn for at most {MAX_EXPLAINED_WORDS:,} words a side."
            )
        left, right = self.encode(sentences, workers())
        cosine, pmi = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        if left.words and right.words:
            similarity, cells = Similarity.between(left, right), np.ix_(left.numbers, right.numbers)
            cosine[cells] = similarity.by_word(similarity.cosines)
            pmi[cells] = similarity.by_word(pointwise_mutual_information(similarity.cosines))
        alignment = self.link(*sentences, left, right)
        return Explanation(alignment, cosine, pmi, alignment.probabilities if self._head else None)

    def _align_chunk(
        self, pairs: Sequence[tuple[Side, Side]], helpers: Executor | None = None
    ) -> list[Alignment]:
        sentences = [_split(side) for source, target in pairs for side in (source, target)]
        encoded = self.encode(sentences, helpers)
        return list(map(self.link, sentences[::2], sentences[1::2], encoded[::2], encoded[1::2]))

    def encode(
        self, sentences: Sequence[Sentence], helpers: Executor | None = None
    ) -> list[Encoded]:
        """The fixed methods see as much text at once as the model can, as in their papers."""
        return self.encoder.encode(sentences, helpers, whole=not self._head)

    def link(self, source: Sentence, target: Sentence, left: Encoded, right: Encoded) -> Alignment:
        """Align two sentences that were encoded already."""
        if not (left.words and right.words):
            return (
                Alignment(source, target, (), (), 0.0) if self._head else Alignment(source, target)
            )
        tiles = list(decide_in_tiles(self._head or self._apply_rule, left, right))
        placed = tuple(_place(Tile(i, j, values[..., 0]), left, right) for i, j, values in tiles)
        links: dict[Indices, float] = {}
        for row, column, values in placed:
            rows, columns = np.nonzero(values > self.threshold)
            cells = zip((rows + row).tolist(), (columns + column).tolist(), strict=True)
            links.update(zip(cells, values[rows, columns].tolist(), strict=True))
        indices = tuple(sorted(links))
        if not self._head:
            return Alignment(source, target, indices)
        weights = self._head.description.score_weights
        strengths = [Tile(i, j, values[..., 1]) for i, j, values in tiles]
        score = pair_score(strengths, len(left.words), len(right.words), weights)
        return Alignment(
            source, target, indices, tuple(map(links.__getitem__, indices)), score, placed
        )

    def _apply_rule(self, source: Encoded, target: Encoded) -> Matrix:
        """In the shape of a head's result, though without strengths."""
        chosen = FIXED_METHODS[self.method](Similarity.between(source, target))
        return chosen[..., None].astype(np.float32)


def _split(side: Side) -> Sentence:
    check_length(side)
    return Sentence.split(side)


def _place(tile: Tile, source: Encoded, target: Encoded) -> Tile:
    """Number a tile by the sentence's words, among which those without subwords have a place."""
    height, width = tile.probabilities.shape
    rows, columns = source.numbers[tile.row :][:height], target.numbers[tile.column :][:width]
    shape, values = (rows[-1] - rows[0] + 1, columns[-1] - columns[0] + 1), tile.probabilities
    if shape != values.shape:
        values = np.zeros(shape, np.float32)
        values[np.ix_(rows - rows[0], columns - columns[0])] = tile.probabilities
    return Tile(int(rows[0]), int(columns[0]), values)


def _check_choices(
    model: str, methods: Sequence[str], method: str, layer: int | None, threshold: float | None
) -> None:
    if method not in get_args(Method):
        raise UsageError(f"No method is named {method!r}. Choose from {', '.join(methods)}.")
    if method not in methods:
        raise ModelError(
            f"{model} has no learned head. Use --method pmi, or make one with: "
            f"wordweave train GOLD --model {model} -o FOLDER"
        )
    if method == "learned" and layer is not None:
        raise UsageError("A head reads its own layers. --layer goes with a fixed method, like pmi.")
    if threshold is not None and method != "learned":
        raise UsageError(
            f"--threshold goes with the learned method: {method} has no probabilities."
        )
    if threshold is not None and not 0 <= threshold <= 1:
        raise UsageError(f"--threshold is a probability, from 0 to 1, not {threshold:g}.")
