"""What a head knows of a pair before it has learned anything."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

_TEMPERATURE = 0.05
WORD_FACTS = 7


class Evidence(NamedTuple):
    cells: Tensor
    """[source word, target word, feature]. Both sides share the first, and each has its choices."""
    source: Tensor
    """[word, channel]: its state, and then `WORD_FACTS` facts. The last is 1, or 0 in padding."""
    target: Tensor


class Witness(nn.Module):
    """Turns the states of subwords into evidence about words."""

    centre: Tensor

    def __init__(self, layers: int, channels: int) -> None:
        super().__init__()
        # Some encoders crowd all states around one point, which leaves every cosine near 1.
        self.register_buffer("centre", torch.zeros(layers, channels))
        self.shared_features, self.choice_features = 2 * layers + 2, layers

    def forward(
        self,
        source_states: Tensor,
        source_bounds: Tensor,
        source_spellings: Tensor,
        target_states: Tensor,
        target_bounds: Tensor,
        target_spellings: Tensor,
    ) -> Evidence:
        left, right = (
            normalize(states - self.centre, dim=-1).transpose(0, 1)
            for states in (source_states, target_states)
        )
        # Sums and means over a word's subwords are products with these, which run fast.
        row_sum, row_mean = _pooling(source_bounds, left)
        column_sum, column_mean = _pooling(target_bounds, right)

        cosines = left @ right.mT
        powers = ((cosines - 1) / _TEMPERATURE).exp()
        highest = (row_sum @ powers @ column_sum.T).log() * _TEMPERATURE + 1
        centred = cosines - cosines.mean(1, keepdim=True)
        pmi = row_mean @ (centred - centred.mean(2, keepdim=True)) @ column_mean.T
        alike = (source_spellings.T[:2, :, None] == target_spellings.T[:2, None]).float()
        source_choice = row_mean @ (powers / powers.sum(2, keepdim=True)) @ column_sum.T
        target_choice = row_sum @ (powers / powers.sum(1, keepdim=True)) @ column_mean.T
        # The factors bring each feature to a like range.
        cells = [4 * highest - 2, 6 * pmi, alike, 2 * source_choice, 2 * target_choice]
        return Evidence(
            torch.cat(cells).permute(1, 2, 0),
            _describe_words(row_mean @ left[-1], row_sum, source_spellings),
            _describe_words(column_mean @ right[-1], column_sum, target_spellings),
        )

    def cosines(self, evidence: Evidence) -> Tensor:
        """For each two words, about the highest cosine of their subwords in the last layer."""
        return (evidence.cells[..., len(self.centre) - 1] + 2) / 4


def _pooling(bounds: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
    subwords = torch.arange(states.shape[1], device=states.device)
    members = ((subwords >= bounds[:-1, None]) & (subwords < bounds[1:, None])).float()
    return members, members / members.sum(1, keepdim=True)


def _describe_words(vectors: Tensor, members: Tensor, spellings: Tensor) -> Tensor:
    vectors = vectors - vectors.mean(0)  # what a sentence's words share is mostly its language
    length = vectors.norm(dim=1, keepdim=True)
    directions = vectors / (length + 1e-6)
    beside = pad(directions, (0, 0, 1, 1))
    facts = [
        5 * length - 3.5,
        3 * (directions * beside[:-2]).sum(1, keepdim=True),
        3 * (directions * beside[2:]).sum(1, keepdim=True),
        members.sum(1, keepdim=True).log(),
        spellings[:, 2:].float(),
        torch.ones_like(length),
    ]
    return torch.cat([vectors * vectors.shape[1] ** 0.5, *facts], dim=1)
