"""Fitting a network to examples. The encoder stays frozen, so each example is encoded once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import prod
from random import Random
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from wordweave.alignment.chunks import map_chunks
from wordweave.alignment.head import head_inputs
from wordweave.alignment.learning.evidence import Evidence
from wordweave.alignment.learning.examples import POSSIBLE, Example, as_written
from wordweave.alignment.learning.network import Network
from wordweave.alignment.pair_score import coverage
from wordweave.encoders import Encoded, Encoder
from wordweave.text import Matrix, Sentence, Tile

Progress: TypeAlias = Callable[[Sequence[list["Lesson"]]], Iterable[list["Lesson"]]]

_BATCH_PAIRS, _BATCH_CELLS = 12, 12_000
_POSSIBLE_LABEL = 0.5
"""Other gold sets count about half of such links as sure: articles, auxiliaries, prepositions."""


class Recipe(NamedTuple):
    epochs: int
    rate: float
    meaning_rate: float
    """For the weights that read a word's state. They tie a head to its training languages."""
    adapter_rate: float = 0


class EncodedExample(NamedTuple):
    source: Encoded
    target: Encoded
    labels: Matrix


class Lesson(NamedTuple):
    """An example's evidence, in half precision to save memory, and its labels."""

    cells: Tensor
    source: Tensor
    target: Tensor
    labels: Tensor


Labelled = TypeVar("Labelled", Lesson, Example)


def find_centre(network: Network, encoder: Encoder, examples: Sequence[Example]) -> None:
    sample = examples[:: len(examples) // 100 + 1]
    encoded = encoder.encode([Sentence.split(side) for each in sample for side in each[:2]])
    states = np.concatenate([side.states for side in encoded])
    network.witness.centre.copy_(torch.from_numpy(states.mean(axis=0)))


def encode_examples(encoder: Encoder, examples: Sequence[Example]) -> Iterator[EncodedExample]:
    def encode(some: list[Example]) -> list[EncodedExample]:
        sides = encoder.encode([as_written(side) for each in some for side in each[:2]])
        return [
            EncodedExample(left, right, each.labels[np.ix_(left.numbers, right.numbers)])
            for each, left, right in zip(some, sides[::2], sides[1::2], strict=True)
            if left.words and right.words
        ]

    return map_chunks(encode, examples)


def prepare(network: Network, examples: Iterable[EncodedExample]) -> list[Lesson]:
    lessons = []
    for source, target, labels in examples:
        inputs = map(torch.from_numpy, head_inputs(source, target).values())
        cells, left, right = (part.half() for part in network.witness(*inputs))
        lessons.append(Lesson(cells, left, right, torch.from_numpy(labels)))
    return lessons


def fit(
    network: Network, lessons: Sequence[Lesson], recipe: Recipe, progress: Progress = iter
) -> None:
    def read(batch: list[Lesson]) -> tuple[Evidence, Tensor]:
        *evidence, labels = map(padded, zip(*batch, strict=True))
        return Evidence(*evidence), labels

    batches = shuffled_batches(lessons, recipe.epochs)
    descend(network, map(read, progress(batches)), len(batches), recipe)


def descend(
    network: Network,
    batches: Iterable[tuple[Evidence, Tensor]],
    steps: int,
    recipe: Recipe,
    adapter: Sequence[Tensor] = (),
) -> None:
    """A step for each batch of evidence and labels. An adapter learns through the evidence."""
    meaning = network.reader.meaning.weight
    others = [weight for weight in network.parameters() if weight is not meaning]
    optimizer = torch.optim.AdamW(
        [{"params": group} for group in (others, [meaning], adapter)], betas=(0.9, 0.98), fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer,
        [recipe.rate, recipe.meaning_rate, recipe.adapter_rate],
        total_steps=steps,
        pct_start=0.1,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    network.train()
    for evidence, labels in batches:
        labels = labels.masked_fill(labels == POSSIBLE, _POSSIBLE_LABEL)
        *early, last = (
            binary_cross_entropy_with_logits(logits, labels, reduction="sum") / 250
            for logits in network.weigh(evidence)
        )
        optimizer.zero_grad()
        (last + sum(early) / 4).backward()  # each round must make sense, since the next reads it
        torch.nn.utils.clip_grad_norm_([*network.parameters(), *adapter], 2.0)
        optimizer.step()
        schedule.step()
    network.eval()


def predict(network: Network, lesson: Lesson) -> Matrix:
    """As `Network.judge`: probabilities and strengths."""
    with torch.no_grad():
        return network.judge(Evidence(*(part[None].float() for part in lesson[:3])))[0].numpy()


def fit_pair_score(network: Network, good: Sequence[Lesson], bad: Sequence[Lesson]) -> list[float]:
    """Logistic regression on coverage, as if half of all pairs were translations."""
    matrices = ([predict(network, lesson)[..., 1] for lesson in kind] for kind in (good, bad))
    plus, minus = (
        np.array([coverage([Tile(0, 0, m)], *m.shape) for m in kind]) for kind in matrices
    )

    def loss(weights: np.ndarray) -> float:
        misfit = np.logaddexp(0, -plus @ weights).mean() + np.logaddexp(0, minus @ weights).mean()
        return float(misfit + 5e-5 * (weights[1:] ** 2).sum())

    more_is_better = [(None, None)] + [(0, None)] * (plus.shape[1] - 1)
    weights = minimize(loss, np.zeros(plus.shape[1]), bounds=more_is_better).x
    return [round(float(weight), 4) for weight in weights]


def shuffled_batches(lessons: Sequence[Labelled], epochs: int) -> list[list[Labelled]]:
    """Lessons of like shape go together, so that little is padding."""
    random, everything = Random(0), []
    for _ in range(epochs):
        batches: list[list[Labelled]] = [[]]
        for lesson in sorted(
            lessons,
            key=lambda each: each.labels.shape[0] * random.uniform(1, 1.15) + each.labels.shape[1],
        ):
            if len(batches[-1]) >= min(_BATCH_PAIRS, _BATCH_CELLS / prod(lesson.labels.shape)):
                batches.append([])
            batches[-1].append(lesson)
        random.shuffle(batches)
        everything += batches
    return everything


def padded(tensors: Sequence[Tensor]) -> Tensor:
    batch = torch.zeros(
        len(tensors), *map(max, zip(*(tensor.shape for tensor in tensors), strict=True))
    )
    for room, tensor in zip(batch, tensors, strict=True):
        room[tuple(map(slice, tensor.shape))] = tensor
    return batch
