from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordweave.errors import InputError, UsageError
from wordweave.pictures import draw_links
from wordweave.pictures.bands import fold
from wordweave.pictures.marks import mark_links
from wordweave.text import Alignment, GoldPair, Sentence


def aligned(source, target, links=(), confidences=None):
    return Alignment(Sentence.split(source), Sentence.split(target), tuple(links), confidences)


def texts(picture):
    return ElementTree.fromstring(picture).findall(".//{*}text[@text-anchor]")


def reading_order(picture, words):
    """The given words as they stand from left to right."""
    places = {text.text: float(text.get("x")) for text in texts(picture)}
    return sorted(words, key=places.get)


def lines(picture, kind):
    return ElementTree.fromstring(picture).findall(f".//{{*}}g[@class='{kind}']")


def test_each_line_runs_from_its_source_word_to_its_target_word():
    picture = draw_links(aligned("red house", "maison rouge", [(0, 1), (1, 0)], (0.95, 0.4)))
    x = {text.text: float(text.get("x")) for text in texts(picture)}
    paths = [line[0] for line in lines(picture, "link")]
    ends = [float(path.get("d")[1:].split()[at]) for path in paths for at in (0, -2)]
    assert ends == pytest.approx([x["red"], x["rouge"], x["house"], x["maison"]], abs=0.1)
    assert float(paths[0].get("stroke-width")) > float(paths[1].get("stroke-width"))


def test_gold_sorts_links_into_kinds():
    alignment = aligned("a b c d", "w x y z", [(0, 0), (1, 1), (2, 3)])
    gold = GoldPair(None, None, frozenset({(0, 0), (2, 2), (9, 0)}), frozenset({(1, 1), (3, 3)}))
    assert {mark[:2]: mark.kind for mark in mark_links(alignment, gold).marks} == {
        (0, 0): "right",
        (1, 1): "right",
        (2, 3): "wrong",
        (2, 2): "missed",
        (3, 3): "possible",
    }


def test_kinds_differ_in_more_than_colour():
    gold = GoldPair(None, None, frozenset({(0, 0), (1, 1)}), frozenset({(1, 0)}))
    picture = draw_links(aligned("a b", "x y", [(0, 0), (0, 1)]), gold)
    drawn = [lines(picture, kind)[0] for kind in ("right", "wrong", "missed", "possible")]
    assert len({(len(line), line[0].get("stroke-dasharray")) for line in drawn}) == 4


def test_gold_counts_whitespace_tokens_as_pharaoh_does():
    alignment = aligned("Hello, world!", "Hallo Welt!", [(0, 0), (2, 1), (3, 2)], (0.9, 0.8, 1.0))
    source, _, marks = mark_links(alignment, [(0, 0), (1, 1)])
    assert source == ("Hello,", "world!")
    assert marks == [(0, 0, "right", 0.9), (1, 1, "right", 0.8)]


def test_gold_of_other_tokens_is_refused():
    gold = GoldPair(["Hello", ",", "world"], ["Hallo", "Welt"], frozenset({(0, 0)}), frozenset())
    with pytest.raises(InputError, match="3 tokens where the text has 2"):
        draw_links(aligned("Hello, world", "Hallo Welt"), gold)


@pytest.mark.parametrize("text", ["من کتاب خریدم", "قرأت الكتاب أمس", "קניתי ספר חדש"])
def test_right_to_left_scripts_start_at_the_right(text):
    picture = draw_links(aligned("I bought books", text))
    assert reading_order(picture, text.split()) == text.split()[::-1]
    assert reading_order(picture, ["books", "I", "bought"]) == ["I", "bought", "books"]


def test_a_foreign_name_keeps_its_order_and_does_not_turn_the_sentence():
    words = ["New", "York", "שלנו", "עיר", "גדולה"]
    order = reading_order(draw_links(aligned("x", words)), words)
    assert order == ["גדולה", "עיר", "שלנו", "New", "York"]


@pytest.mark.parametrize(("text", "language"), [("本を読む", "ja"), ("我读书", "zh")])
def test_han_characters_get_their_language(text, language):
    assert f'lang="{language}"' in draw_links(aligned("I read", text))


def test_sixty_words_fold_into_the_width_at_full_size():
    words = [f"word{n}" for n in range(60)]
    picture = draw_links(aligned(words, words, [(n, n) for n in range(60)]), width=800)
    assert int(ElementTree.fromstring(picture).get("width")) <= 800
    assert len(texts(picture)) == 120
    assert len(lines(picture, "link")) == 60
    assert 'opacity="0.5"' not in picture  # no link leaves its band


def test_a_fold_avoids_a_knot_of_links():
    links = [(n, n) for n in (0, 1, 2, 3, 7, 8, 9)] + [(4, 6), (5, 5), (6, 4)]
    assert next(fold([10] * 10, [10] * 10, links, 70)) == (range(4), range(4))


widths = st.lists(st.floats(5, 300), max_size=40)


@given(widths, widths, st.randoms(use_true_random=False))
def test_bands_hold_each_word_once_and_fit(source, target, random):
    count = min(len(source), len(target))
    links = [(random.randrange(len(source)), random.randrange(len(target))) for _ in range(count)]
    bands = list(fold(source, target, links, 200))
    for side, sizes in enumerate((source, target)):
        rows = [band[side] for band in bands]
        assert [at for row in rows for at in row] == list(range(len(sizes)))
        assert all(len(row) == 1 or sum(sizes[at] for at in row) < 200.01 for row in rows)
        assert all(a.stop == b.start for a, b in pairwise(rows))


@given(st.lists(st.text(st.characters(), max_size=8), max_size=6), st.text(max_size=30))
def test_any_text_gives_well_formed_svg(tokens, text):
    alignment = aligned(tokens, text)
    assert len(texts(draw_links(alignment))) == len(tokens) + len(alignment.target)


def test_markup_stays_text():
    words = ["<script>alert(1)</script>", '"onload="x', "&amp;", "]]>"]
    picture = draw_links(aligned(words, ["x"], [(0, 0)]))
    assert [text.text for text in texts(picture)] == [*words, "x"]
    assert "<script" not in picture


def test_a_picture_shows_in_a_notebook_and_saves(tmp_path):
    alignment = aligned("Grüße", "привет", [(0, 0)])
    picture = draw_links(alignment)
    assert alignment._repr_svg_() == picture._repr_svg_() == picture
    picture.save(tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text(encoding="utf-8") == picture
    with pytest.raises(UsageError, match=r"ends in \.svg"):
        picture.save(tmp_path / "a.png")
