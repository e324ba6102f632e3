import pytest

from wordweave.errors import InputError


def test_a_unit_is_located_in_a_pair_never_seen(mined, planted):
    (a, x), (b, y), (c, z) = list(planted.dictionary.items())[:3]
    source, target = f"Unheard  {a} {b}, {c} {a.upper()}!", f"Ungehört {y} {x}, {z} {x}!"
    first, second = mined.locate(a, source, target)
    assert first.source_span == (a, 9, 9 + len(a))
    assert (first.target_span.text, first.target_span.start) == (x, target.index(x))
    assert second.target_span.start == target.rindex(x)
    assert (
        mined.locate(f"{z} {x}", target, source, ("xx", "en"))[0].target_span.text
        == f"{c} {a.upper()}"
    )


def test_nothing_is_located_where_nothing_is(mined):
    assert mined.locate("absent", "some text", "etwas Text") == []
    assert mined.locate("text", "some text", "") == []
    with pytest.raises(InputError, match="more than 2,000 words"):
        mined.locate("a", "a " * 3000, "b")


def test_locating_learns_from_added_text(lexicon, planted):
    lexicon.add([("a b", "c d")], ("en", "xx"))
    (a, x), (b, y) = list(planted.dictionary.items())[:2]
    lexicon.locate(a, f"{a} {b}", f"{y} {x}")
    lexicon.add(planted.pairs(1000), ("en", "xx"))
    assert lexicon.locate(a, f"{a} {b}", f"{y} {x}")[0].target_span.text == x
