from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordweave.errors import InputError
from wordweave.projection import project_tags


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("a <b>b c</b> d", "D C B A", "D <b>C B</b> A"),
        ("<i>a</i> <u>b <b>c</b></u>", "C B A", "<u><b>C</b> B</u> <i>A</i>"),
        ("<x><y>a</y></x> b", "B A", "B <x><y>A</y></x>"),
        ("<a href='?a>b' id=\"1\">a</a> b", "B A", "B <a href='?a>b' id=\"1\">A</a>"),
        ("<b>a</b> b", 'B "A"', 'B "<b>A</b>"'),
        ("<b>a &amp; b</b> c", "C <A & B>", "C &lt;<b>A &amp; B</b>&gt;"),
        ("<0>a</0> b<1/>", "B A", "B <0>A</0><1/>"),
        ("a b<BR>c <img src=x>d", "A B C D", "A B<BR> C <img src=x>D"),
        ("<!-- n -->a <?pi?><B>b</b>", "B A", "<!-- n --><?pi?><B>B</b> A"),
        ("a b <x/> c", "C B  A", "C B <x/> A"),
        ("a <b></b>b c", "A B C", "A <b></b>B C"),
        ("the <b>api</b>", "l'API", "l'<b>API</b>"),
        ("H<sub>2</sub>O a", "A H2O", "A H<sub>2</sub>O"),
        ("<li>one two</li><li>three</li>", "One twoThree", "<li>One two</li><li>Three</li>"),
        ("<i>a</i><i>b</i>", "A x. Y B!", "<i>A x.</i> <i>Y B!</i>"),
        ("c <b>mail</b>", "E-MAIL-C", "<b>E-MAIL</b>-C"),
        ("c. <b>A b.</b>", "C. X A B Y.", "C. <b>X A B Y.</b>"),
        ("a <x/>. b", "A . B", "A <x/>. B"),
        ("<p>a b</p>", "X A B Y", "<p>X A B Y</p>"),
        ("a <b>gone</b> c", "A C", "A <b></b>C"),
        ("a <b>b</b>", "", "<b></b>"),
        ("a <3 b> c", "A", "A"),
        ("a < b", "A < B", "A &lt; B"),
    ],
)
def test_tags_go_with_their_words(speller, source, target, expected):
    assert list(project_tags(speller, [(source, target)])) == [expected]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("<b>a", "<b> is never closed"),
        ("a</b>", "</b> closes, but it was not opened"),
        ("<b><i>a</b></i>", "</b> closes, but <i> is still open"),
        ('a <b href="x>b', "has no end"),
        ("a <!-- b", "has no end"),
        ("<b>" * 101 + "</b>" * 101, "nested 100 deep"),
        ("<br>" * 2001, "2,000 tags"),
    ],
    ids=range(7),
)
def test_bad_markup_names_the_pair_and_the_tag(speller, source, message):
    with pytest.raises(InputError, match=f"Pair 2: .*{message}"):
        list(project_tags(speller, [("a", "A"), (source, "A")]))


def markup(children):
    wrapped = st.tuples(st.sampled_from("bi"), children)
    return st.lists(children | wrapped.map(lambda p: f"<{p[0]} k='v'>{p[1]}</{p[0]}>")).map("".join)


leaves = st.sampled_from(["a", "b ", " c", " ", ".", '"', "(", "&amp;", "<x/>"])
targets = st.text(st.sampled_from('ABCa .,"()<&😀\u0301'), max_size=14)


@given(st.recursive(leaves, markup, max_leaves=14), targets)
def test_the_result_has_the_same_tree_around_the_same_text(speller, source, target):
    def family(text):
        root = ElementTree.fromstring(f"<root>{text}</root>")
        edges = Counter((a.tag, b.tag, *b.items()) for a in root.iter() for b in a)
        return edges, "".join(root.itertext())

    (result,) = project_tags(speller, [(source, target)])
    assert family(result) == (family(source)[0], target)
