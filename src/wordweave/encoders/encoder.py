"""Text of any length to states."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import NamedTuple, get_args
from weakref import WeakValueDictionary

import numpy as np

from wordweave.encoders.checkpoint import Checkpoint
from wordweave.encoders.cpu import CpuBackend
from wordweave.encoders.protocol import Backend, Device, Floats, Integers, Precision
from wordweave.encoders.subwords import SubwordSplitter
from wordweave.encoders.windows import (
    WINDOW_TOKENS,
    Window,
    batch_windows,
    cut_windows,
    sentence_slices,
)
from wordweave.errors import ModelError, UsageError, require_extra
from wordweave.text import Sentence

_BATCH_TOKENS = 1024

# What is loaded already, for as long as anybody uses it.
_SPLITTERS = WeakValueDictionary[str, SubwordSplitter]()
_ENCODERS: "WeakValueDictionary[object, Encoder]" = WeakValueDictionary()


class Encoded(NamedTuple):
    """The words of a sentence that have subwords, and those subwords' states."""

    words: Sequence[str]
    numbers: Integers
    """Each word's place in the sentence."""
    bounds: Integers
    """Word k has the subwords from `bounds[k]` up to `bounds[k + 1]`."""
    states: Floats
    """[subword, layer, channel]"""

    def part(self, start: int, stop: int) -> "Encoded":
        bounds = self.bounds[start : stop + 1]
        states = self.states[bounds[0] : bounds[-1]]
        return Encoded(self.words[start:stop], self.numbers[start:stop], bounds - bounds[0], states)


class Encoder:
    def __init__(
        self,
        checkpoint: Checkpoint,
        layers: Sequence[int],
        precision: Precision = "auto",
        device: Device = "auto",
    ) -> None:
        for value, kind in ((precision, Precision), (device, Device)):
            if value not in get_args(kind):
                raise UsageError(f"{value!r} is not one of {', '.join(get_args(kind))}.")
        for layer in layers:
            if not 0 <= layer <= checkpoint.depth:
                raise ModelError(
                    f"{checkpoint.name} has no layer {layer}. Choose from 0 to {checkpoint.depth}."
                )
        self.checkpoint, self.layers = checkpoint, tuple(layers)
        self.splitter = _SPLITTERS[checkpoint.key] = _SPLITTERS.get(
            checkpoint.key
        ) or SubwordSplitter(checkpoint.modern_file("tokenizer.json"))
        self.backend: Backend
        if checkpoint.is_native and device != "cuda":
            self.backend = CpuBackend(checkpoint, self.splitter, layers, precision)
        else:
            require_extra("torch", "--device cuda", "torch", "transformers")
            from wordweave.encoders.pytorch import TorchBackend

            self.backend = TorchBackend(
                checkpoint, layers, precision, device.replace("auto", "cpu")
            )

    @staticmethod
    def shared(
        checkpoint: Checkpoint, layers: Sequence[int], precision: Precision, device: Device
    ) -> "Encoder":
        key = checkpoint.key, tuple(layers), precision, device
        encoder = _ENCODERS[key] = _ENCODERS.get(key) or Encoder(
            checkpoint, layers, precision, device
        )
        return encoder

    def encode(
        self, sentences: Sequence[Sentence], helpers: Executor | None = None, whole: bool = False
    ) -> list[Encoded]:
        """Encode each text on its own.

        With `helpers`, even two take two cores. With `whole`, one that fits the model is not split.
        """
        encoded, windows = [], list[Window]()
        for sentence in sentences:
            ids, counts = self.splitter(sentence)
            shape = len(ids), len(self.layers), self.checkpoint.config["hidden_size"]
            states = np.empty(shape, np.float32)
            numbers = [number for number, count in enumerate(counts) if count]
            words = [sentence.words[number] for number in numbers]
            bounds = np.cumsum([0, *filter(None, counts)])
            limit = self.checkpoint.max_tokens
            if whole and len(ids + self.splitter.opening + self.splitter.closing) <= limit:
                parts = [slice(None)]
            else:
                parts, limit = list(sentence_slices(words, bounds)), min(limit, WINDOW_TOKENS)
            for part in parts:
                windows += cut_windows(ids[part], states[part], self.splitter, limit)
            encoded.append(Encoded(words, np.array(numbers, np.int64), bounds, states))
        batches = batch_windows(windows, 1 if helpers else _BATCH_TOKENS)
        list((helpers.map if helpers else map)(self._fill, batches))
        return encoded

    def _fill(self, batch: Sequence[Window]) -> None:
        states, start = self.backend([window.ids for window in batch], batch[0].width), 0
        for window in batch:
            window.destination[:] = states[start:][window.kept]
            start += len(window.ids)
