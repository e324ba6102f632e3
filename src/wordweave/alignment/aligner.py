"""The aligner: load a model once, then align a pair or a stream."""

import os
import platform
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from wordweave.alignment.assembly import assemble
from wordweave.alignment.chunks import CHUNK_WORDS, map_chunks
from wordweave.alignment.head import Head
from wordweave.alignment.methods import (
    FIXED_METHODS,
    Method,
    Similarity,
    as_values,
    pointwise_mutual_information,
)
from wordweave.alignment.recent import RecentPairs
from wordweave.alignment.tiles import decide_in_tiles
from wordweave.encoders import PRESETS, Checkpoint, Device, Encoded, Encoder, Plan, Precision
from wordweave.errors import InputError, ModelError, UsageError
from wordweave.jobs import content_name, shared_pool
from wordweave.text import Alignment, Explanation, Matrix, Sentence, Side, Tile, check_length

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
        self.device = device
        is_folder = self.model not in PRESETS and Path(self.model).is_dir()
        self._settings: dict[str, Any] = {
            "model": Path(self.model).resolve() if is_folder else self.model,
            "method": self.method,
            "layer": layer,
            "threshold": threshold,
            "precision": precision,
            "device": device,
        }

        checkpoint = head.checkpoint if head else Checkpoint.find(self.model)
        layers = [checkpoint.default_layer if layer is None else layer]
        self.threshold = 0.5
        if self._head:
            checkpoint = self._head.adapt(checkpoint)
            layers = self._head.description.layers
            self.threshold = self._head.description.threshold if threshold is None else threshold
        self.encoder = Encoder.shared(checkpoint, layers, precision, device)
        self._siblings = {self.method: self}
        self._recent, self._batched, self.chunk_words = RecentPairs(), None, CHUNK_WORDS
        if self.encoder.uses_pytorch:
            from wordweave.alignment.batched import BatchedJudge

            self._batched = BatchedJudge(self.encoder, self._head, FIXED_METHODS.get(self.method))
            self.chunk_words = max(CHUNK_WORDS, 2 * self.encoder.backend.batch_tokens)

    @property
    def signature(self) -> str:
        """All that is needed to get the same links again."""
        checkpoint = self.encoder.checkpoint
        model = f"{self.model} ({checkpoint})" if self.model != checkpoint.name else checkpoint
        return f"{model}, {self._choices}"

    @property
    def _choices(self) -> str:
        encoder = self.encoder
        choice = f"threshold {self.threshold:g}" if self._head else f"layer {encoder.layers[0]}"
        return f"{self.method}, {choice}, {encoder.backend.precision}"

    @property
    def identity(self) -> str:
        """Names the weights and choices, wherever the model is kept."""
        checkpoint = self.encoder.checkpoint
        files = checkpoint.file("config.json"), checkpoint.modern_file("tokenizer.json")
        model = checkpoint.fingerprint, [path.read_bytes() for path in files], self._head
        return content_name(model, self._choices, self.threshold, self.device == "cuda")

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds the settings. The process that reads it loads the model."""
        return _load_again, (self._settings, self.identity)

    def using(self, method: Method) -> "Aligner":
        """The same model with another method. Methods that read the same layers share memory."""
        if method not in self._siblings:
            self._siblings[method] = Aligner(
                self.model, method=method, precision=self._settings["precision"], device=self.device
            )
        return self._siblings[method]

    def align(self, source: Side, target: Side) -> Alignment:
        """Align one pair. A side is raw text, or a list of tokens to be used as given."""
        return self.align_chunk([(source, target)], shared_pool())[0]

    def align_many(self, pairs: Iterable[tuple[Side, Side]]) -> Iterator[Alignment]:
        """Align a stream of any length: lazily, in batches, on all cores, and in order."""
        return map_chunks(self.align_chunk, pairs, self.chunk_words)

    def explain(self, source: Side, target: Side) -> Explanation:
        """Align one pair, and give the matrices behind its links."""
        sentences = _split(source), _split(target)
        shape = len(sentences[0]), len(sentences[1])
        if max(shape) > MAX_EXPLAINED_WORDS:
            raise InputError(
                f"Matrices are drawn for at most {MAX_EXPLAINED_WORDS:,} words a side."
            )
        left, right = self.encode(sentences, shared_pool())
        cosine, pmi = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        if left.words and right.words:
            similarity, cells = Similarity.between(left, right), np.ix_(left.numbers, right.numbers)
            cosine[cells] = similarity.by_word(similarity.cosines)
            pmi[cells] = similarity.by_word(pointwise_mutual_information(similarity.cosines))
        (alignment,) = self.link(sentences, [left, right], shared_pool())
        return Explanation(alignment, cosine, pmi, alignment.probabilities if self._head else None)

    def align_chunk(
        self, pairs: Sequence[tuple[Side, Side]], helpers: Executor | None = None
    ) -> list[Alignment]:
        """Align about `chunk_words` words at once, in this thread unless there are `helpers`."""
        if not self._batched:
            return self._recent.align(pairs, partial(self._align_anew, helpers=helpers))
        # PyTorch's sums vary a little with the batch, so one chunk must not depend on another.
        return RecentPairs().align(pairs, self._align_anew)

    def _align_anew(
        self, pairs: Sequence[tuple[Side, Side]], helpers: Executor | None = None
    ) -> list[Alignment]:
        sentences = [_split(side) for source, target in pairs for side in (source, target)]
        if not self._batched:
            return self.link(sentences, self.encode(sentences, helpers), helpers)
        plans = [self.encoder.plan(sentence, whole=not self._head) for sentence in sentences]
        return self._assemble(sentences, plans, self._batched(plans))

    def encode(
        self, sentences: Sequence[Sentence], helpers: Executor | None = None
    ) -> list[Encoded]:
        """The fixed methods see as much text at once as the model can, as in their papers."""
        return self.encoder.encode(sentences, helpers, whole=not self._head)

    def link(
        self,
        sentences: Sequence[Sentence],
        sides: Sequence[Encoded],
        helpers: Executor | None = None,
    ) -> list[Alignment]:
        """Align sentences that were encoded already: a source, its target, and so on."""
        judge = self._head or self._apply_rule

        def decide(parts: list[tuple[Encoded, Encoded]]) -> Iterator[Matrix]:
            spread = helpers.map if helpers and len(parts) > 1 else map
            return spread(lambda part: judge(*part), parts)

        return self._assemble(sentences, sides, decide_in_tiles(decide, sides))

    def _apply_rule(self, source: Encoded, target: Encoded) -> Matrix:
        return as_values(FIXED_METHODS[self.method](Similarity.between(source, target)))

    def _assemble(
        self,
        sentences: Sequence[Sentence],
        sides: Sequence[Encoded | Plan],
        tiles: list[list[Tile]],
    ) -> list[Alignment]:
        weights = self._head.description.score_weights if self._head else None
        numbers = [side.numbers for side in sides]
        pairs = zip(
            sentences[::2], sentences[1::2], numbers[::2], numbers[1::2], tiles, strict=True
        )
        return [assemble(*pair, self.threshold, weights) for pair in pairs]


def _load_again(settings: dict[str, Any], identity: str) -> Aligner:
    aligner = Aligner(**settings)
    if aligner.identity != identity:
        raise ModelError(
            f"The model {aligner.model} on {platform.node()} is not the one that the job began "
            "with. Give every machine the same files."
        )
    return aligner


def _split(side: Side) -> Sentence:
    check_length(side)
    return Sentence.split(side)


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
