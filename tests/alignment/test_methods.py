import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

from wordweave.alignment.methods import FIXED_METHODS, Similarity, _entmax_support


def links(method, cosines, source_starts=None, target_starts=None, scale=30):
    cosines = np.array(cosines, np.float32)
    starts = source_starts or range(len(cosines)), target_starts or range(cosines.shape[1])
    chosen = FIXED_METHODS[method](Similarity(scale * cosines, cosines, *map(np.array, starts)))
    return " ".join(f"{i}-{j}" for i, j in np.argwhere(chosen))


@pytest.mark.parametrize("method", FIXED_METHODS)
def test_plain_matches_are_found(method):
    assert links(method, [[0.1, 0.9, 0.1], [0.9, 0.1, 0.1], [0.1, 0.1, 0.9]]) == "0-1 1-0 2-2"
    assert links(method, [[-0.5]]) == "0-0"


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("argmax", "0-0"),
        ("pmi", "0-0 1-1"),
        ("ot", "0-0 1-1"),
        ("match", "0-0 1-1"),
        ("itermax", "0-0 1-0"),
    ],
)
def test_a_hub_that_resembles_everything(method, expected):
    assert links(method, [[0.9, 0.1], [0.8, 0.6]]) == expected


def test_words_may_choose_each_other_through_different_subwords():
    # Word 0 chooses target 0 through its second subword, and is chosen through its first.
    assert links("argmax", [[0.7, 0.9], [0.5, 0.1]], source_starts=[0]) == "0-0 0-1"


def test_softmax_keeps_what_is_likely_both_ways():
    assert links("softmax", [[0.9, 0.8], [0.1, 0.1]]) == "0-0 0-1"


@given(st.lists(st.integers(-40, 40), min_size=1, max_size=8))
def test_entmax_support_agrees_with_its_definition(row):
    halves = (np.array(row) + np.arange(len(row)) / 13) / 20
    cut = brentq(lambda t: (np.maximum(halves - t, 0) ** 2).sum() - 1, -10, 10)
    assert _entmax_support(2 * halves[None])[0].tolist() == (halves > cut).tolist()
