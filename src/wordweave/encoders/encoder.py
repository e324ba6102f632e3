"""Sentences of any length to states, through windows and batches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from math import ceil
from typing import NamedTuple, get_args
from weakref import WeakValueDictionary

import numpy as np

from wordweave.encoders.checkpoint import Checkpoint
from wordweave.encoders.cpu import CpuBackend
from wordweave.encoders.protocol import Backend, Device, Floats, Integers, Precision
from wordweave.encoders.subwords import SubwordSplitter
from wordweave.errors import ModelError, UsageError, require_extra
from wordweave.text import Sentence

_BATCH_TOKENS = 1024
_WIDTH_STEP = 16
WINDOW = 256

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


class Window(NamedTuple):
    """Subwords that the encoder sees together, and where the states of the middle ones belong."""

    ids: list[int]
    kept: slice
    destination: Floats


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
        self, sentences: Sequence[Sentence], helpers: Executor | None = None
    ) -> list[Encoded]:
        """Encode each sentence on its own. With `helpers`, even two sentences take two cores."""
        encoded, windows = [], list[Window]()
        for sentence in sentences:
            ids, counts = self.splitter(sentence)
            shape = len(ids), len(self.layers), self.checkpoint.config["hidden_size"]
            states = np.empty(shape, np.float32)
            windows += self._windows(ids, states)
            numbers = [number for number, count in enumerate(counts) if count]
            words = [sentence.words[number] for number in numbers]
            bounds = np.cumsum([0, *filter(None, counts)])
            encoded.append(Encoded(words, np.array(numbers, np.int64), bounds, states))
        batches = _batches(windows, 1 if helpers else _BATCH_TOKENS)
        list((helpers.map if helpers else map)(self._fill, batches))
        return encoded

    def _windows(self, ids: list[int], states: Floats) -> Iterator[Window]:
        """One window if the text fits. Else they overlap, to give each subword context."""
        opening, closing = self.splitter.opening, self.splitter.closing
        room = min(WINDOW, self.checkpoint.max_tokens) - len(opening) - len(closing)
        margin, done = room // 8, 0
        while done < len(ids):
            start = max(0, min(done - margin, len(ids) - room))
            stop = len(ids) if start + room >= len(ids) else start + room - margin
            kept = slice(len(opening) + done - start, len(opening) + stop - start)
            yield Window(opening + ids[start : start + room] + closing, kept, states[done:stop])
            done = stop

    def _fill(self, batch: Sequence[Window]) -> None:
        states, start = self.backend([window.ids for window in batch], _width(batch[0])), 0
        for window in batch:
            window.destination[:] = states[start:][window.kept]
            start += len(window.ids)


def _width(window: Window) -> int:
    """Padding depends on the window alone, so its states are the same in any batch, to the bit."""
    return ceil(len(window.ids) / _WIDTH_STEP) * _WIDTH_STEP


def _batches(windows: Sequence[Window], tokens: int) -> Iterator[Sequence[Window]]:
    groups = defaultdict(list)
    for window in windows:
        groups[_width(window)].append(window)
    for width, group in groups.items():
        count = min(len(group), ceil(len(group) * width / tokens))
        yield from (group[start::count] for start in range(count))
