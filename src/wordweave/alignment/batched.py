"""Whole chunks on PyTorch's device. States never leave it: only each pair's links come back."""

import gc
import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

from wordweave.alignment.head import Head, spellings
from wordweave.alignment.methods import Chosen, Similarity, as_values
from wordweave.alignment.tiles import decide_in_tiles
from wordweave.encoders import Encoded, Encoder, Plan
from wordweave.encoders.pytorch import DeviceFullError, TorchBackend, explained_memory
from wordweave.text import Matrix, Tile

log = logging.getLogger(__name__)

Sides: TypeAlias = tuple[Encoded, Encoded]

_CELLS_A_TOKEN = 32
_LEAST_BATCH_TOKENS = 128
_CALLS_BEFORE_GROWING = 100


class BatchedJudge:
    """Threads take turns with the device, and split and tokenise their next chunk meanwhile."""

    def __init__(
        self, encoder: Encoder, head: Head | None, rule: Callable[[Similarity], Chosen] | None
    ) -> None:
        assert isinstance(encoder.backend, TorchBackend)
        self._encoder, self._backend, self._rule = encoder, encoder.backend, rule
        if head:
            from wordweave.alignment.learning.storing import load_network

            with explained_memory():
                self._network = load_network(head).to(self._backend.device)
        self._usual_tokens, self._calls = self._backend.batch_tokens, 0

    def __call__(self, plans: Sequence[Plan]) -> list[list[Tile]]:
        """The tiles of each source and target. If memory runs out, less is taken at a time."""
        backend, tiles = self._backend, list[list[Tile]]()
        with backend.turn, torch.inference_mode():
            self._calls += 1
            if self._calls % _CALLS_BEFORE_GROWING == 0:  # the shortage may have passed
                backend.batch_tokens = min(2 * backend.batch_tokens, self._usual_tokens)
            while rest := plans[2 * len(tiles) :]:
                ends = np.cumsum([plan.bounds[-1] for plan in rest])[1::2]
                pairs = max(1, int(np.searchsorted(ends, 8 * backend.batch_tokens)))
                try:
                    with explained_memory():
                        tiles += decide_in_tiles(self._decide, self._encoder.run(rest[: 2 * pairs]))
                    continue
                except DeviceFullError:
                    if backend.batch_tokens <= _LEAST_BATCH_TOKENS:
                        raise
                backend.batch_tokens //= 2
                log.warning("The GPU is short of memory, so batches are halved.")
                gc.collect()  # the traceback holds the failed batch
        return tiles

    def _decide(self, pairs: list[Sides]) -> list[Matrix]:
        decide = self._apply_rule if self._rule else self._apply_head
        values: dict[int, Matrix] = {}
        for batch in _batches(pairs, self._backend.batch_tokens):
            sources, targets = zip(*(pairs[number] for number in batch), strict=True)
            values.update(zip(batch, decide(sources, targets), strict=True))
        return [values[number] for number in range(len(pairs))]

    def _apply_head(
        self, sources: Sequence[Encoded], targets: Sequence[Encoded]
    ) -> Iterator[Matrix]:
        evidence = self._network.witness(*padded_inputs(sources), *padded_inputs(targets))
        links = self._network.judge(evidence).cpu().numpy()
        for values, source, target in zip(links, sources, targets, strict=True):
            yield values[: len(source.words), : len(target.words)]

    def _apply_rule(
        self, sources: Sequence[Encoded], targets: Sequence[Encoded]
    ) -> Iterator[Matrix]:
        """The fixed rules are cheap, so they read the batch's similarities on the CPU."""
        assert self._rule
        left, right = padded_states(sources)[:, :, -1], padded_states(targets)[:, :, -1]
        dots = left @ right.mT
        cosines = dots / (left.norm(dim=-1)[:, :, None] * right.norm(dim=-1)[:, None])
        matrices = torch.stack([dots, cosines], dim=1).cpu().numpy()
        for both, source, target in zip(matrices, sources, targets, strict=True):
            own = both[:, : source.bounds[-1], : target.bounds[-1]]
            similarity = Similarity(own[0], own[1], source.bounds[:-1], target.bounds[:-1])
            yield as_values(self._rule(similarity))


def padded_states(sides: Sequence[Encoded]) -> Tensor:
    """In full precision, which the head's exponentials need."""
    states = torch.cat([side.states for side in sides])
    places = torch.from_numpy(_padded([int(side.bounds[-1]) for side in sides]))
    return states[places.to(states.device)].float()


def padded_inputs(sides: Sequence[Encoded]) -> tuple[Tensor, ...]:
    """What a head reads of one side of a batch."""
    states = padded_states(sides)
    bounds = np.concatenate([side.bounds for side in sides])
    spelt = spellings(chain.from_iterable(side.words for side in sides))
    bounds = bounds[_padded([len(side.bounds) for side in sides])]
    spelt = spelt[_padded([len(side.words) for side in sides])]
    return states, *(torch.from_numpy(array).to(states.device) for array in (bounds, spelt))


def _padded(lengths: list[int]) -> np.ndarray:
    """Indices that lay runs of these lengths out as rows. Padding repeats a row's last item."""
    ends = np.cumsum(lengths)[:, None]
    starts = ends - np.array(lengths)[:, None]
    return np.asarray(np.minimum(starts + np.arange(max(lengths)), ends - 1))


def _batches(pairs: list[Sides], tokens: int) -> Iterator[list[int]]:
    """Pairs of like length go together, so that little is padding."""
    lengths = [max(int(side.bounds[-1]) for side in pair) for pair in pairs]
    order = sorted(range(len(pairs)), key=lengths.__getitem__)
    while order:
        longest = lengths[order[-1]]
        count = max(1, int(tokens / max(longest, longest**2 / _CELLS_A_TOKEN)))
        yield order[-count:]
        del order[-count:]
