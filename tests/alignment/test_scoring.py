import pytest

from wordweave.alignment import score
from wordweave.errors import InputError
from wordweave.text import GoldPair

GOLD = [
    GoldPair(list("abc"), list("xyz"), frozenset({(0, 0), (1, 1)}), frozenset({(2, 2)})),
    GoldPair(None, None, frozenset({(0, 0), (1, 1), (2, 2)}), frozenset()),
]


def test_rates_come_from_counts_summed_over_all_pairs():
    result = score(GOLD, [[(0, 0), (2, 2), (2, 1)], [(0, 0)]])
    assert (result.precision, result.recall) == (75, 40)
    assert result.aer == pytest.approx(100 * (1 - (2 + 3) / (4 + 5)))
    assert result.f1 == pytest.approx(2 * 75 * 40 / 115)


def test_blank_last_lines_change_nothing():
    blank, predicted = GoldPair(None, None, frozenset(), frozenset()), [[(0, 0)], []]
    assert (
        score([*GOLD, blank], predicted) == score(GOLD, predicted) == score(GOLD, [*predicted, []])
    )


def test_no_prediction_is_all_error():
    result = score(GOLD, [[], []])
    assert (result.aer, result.f1) == (100, 0)


def test_gold_links_past_the_end_count_as_missed():
    gold = [GoldPair(["a"], ["x"], frozenset({(0, 0), (1, 0)}), frozenset())]
    assert score(gold, [[(0, 0)]]).recall == 50


@pytest.mark.parametrize(
    ("predicted", "message"), [([[]], "1 pairs but gold links for 2"), ([[(3, 3)], []], "3-3")]
)
def test_predictions_for_other_text_are_refused(predicted, message):
    with pytest.raises(InputError, match=message):
        score(GOLD, predicted)
