import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordweave.alignment import symmetrize

FORWARD = {(0, 0), (1, 1), (2, 1), (4, 4), (0, 6)}
REVERSE = {(0, 0), (2, 2), (1, 2), (4, 6), (6, 7)}
GROWN = {(0, 0), (1, 1), (1, 2), (2, 1)}  # 2-2 comes too late: both its words are taken by then


@pytest.mark.parametrize(
    ("heuristic", "links"),
    [
        ("intersect", {(0, 0)}),
        ("union", FORWARD | REVERSE),
        ("grow-diag", GROWN),
        ("grow-diag-final", GROWN | {(0, 6), (4, 4), (6, 7)}),
        ("grow-diag-final-and", GROWN | {(4, 4), (6, 7)}),
    ],
)
def test_worked_example(heuristic, links):
    assert symmetrize(FORWARD, REVERSE, heuristic) == sorted(links)


def test_growth_also_runs_backward():
    assert symmetrize({(0, 0), (1, 1), (2, 2)}, {(2, 2)}, "grow-diag") == [(0, 0), (1, 1), (2, 2)]


def test_the_forward_direction_has_the_first_of_the_final_choices():
    assert symmetrize({(0, 3)}, {(0, 1)}) == [(0, 3)]
    assert symmetrize({(0, 1)}, {(0, 3)}) == [(0, 1)]


links = st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)))


@given(links, links)
def test_final_leaves_no_word_of_the_union_unlinked(forward, reverse):
    merged, union = set(symmetrize(forward, reverse, "grow-diag-final")), forward | reverse
    assert forward & reverse <= merged <= union
    for side in (0, 1):
        assert {link[side] for link in merged} == {link[side] for link in union}
