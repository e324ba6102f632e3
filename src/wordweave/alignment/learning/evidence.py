"""What a head knows of a pair before it has learned anything."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

_TEMPERATURE = 0.05
PAIR_FEATURES_PER_LAYER = 4
SPELLING_FEATURES = 2
WORD_FEATURES = 3


class Evidence(NamedTuple):
    forward: Tensor
    """[source word, target word, feature], as the source sees it."""
    backward: Tensor
    """[target word, source word, feature], as the target sees it."""
    source: Tensor
    """[word, feature]"""
    target: Tensor


def gather_evidence(
    source_states: Tensor,
    source_bounds: Tensor,
    source_spellings: Tensor,
    target_states: Tensor,
    target_bounds: Tensor,
    target_spellings: Tensor,
) -> Evidence:
    left, right = (normalize(s, dim=-1).transpose(0, 1) for s in (source_states, target_states))
    rows, columns = _members(source_bounds, left), _members(target_bounds, right)
    cosines = left @ right.mT
    powers = ((cosines - 1) / _TEMPERATURE).exp()
    # Every sum over a word's subwords is a product with its row of members, which runs fast.
    highest = (rows @ powers @ columns.T).log() * _TEMPERATURE + 1
    centred = cosines - cosines.mean(1, keepdim=True)
    pmi = _mean(rows) @ (centred - centred.mean(2, keepdim=True)) @ _mean(columns).T
    chosen = _mean(rows) @ (powers / powers.sum(2, keepdim=True)) @ columns.T
    choosing = rows @ (powers / powers.sum(1, keepdim=True)) @ _mean(columns).T
    same = (source_spellings[:, None, :2] == target_spellings[None, :, :2]).permute(2, 0, 1)
    shared = torch.cat([4 * highest - 2, 6 * pmi, same.float()])
    return Evidence(
        torch.cat([shared, 2 * chosen, 2 * choosing]).permute(1, 2, 0),
        torch.cat([shared, 2 * choosing, 2 * chosen]).permute(2, 1, 0),
        _describe_words(left, rows, source_spellings),
        _describe_words(right, columns, target_spellings),
    )


def _members(bounds: Tensor, states: Tensor) -> Tensor:
    """[word, subword]: 1 where the subword is part of the word."""
    subwords = torch.arange(states.shape[1], device=states.device)
    return ((subwords >= bounds[:-1, None]) & (subwords < bounds[1:, None])).float()


def _mean(members: Tensor) -> Tensor:
    return members / members.sum(1, keepdim=True)


def _describe_words(states: Tensor, members: Tensor, spellings: Tensor) -> Tensor:
    """The last layer's state, less what the whole sentence shares, which is mostly its language."""
    vectors = _mean(members) @ states[-1]
    vectors = (vectors - vectors.mean(0)) * vectors.shape[1] ** 0.5
    return torch.cat([vectors, members.sum(1, keepdim=True).log(), spellings[:, 2:].float()], 1)
