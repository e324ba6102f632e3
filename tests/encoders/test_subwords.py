import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordweave.encoders.subwords import SubwordSplitter
from wordweave.text import Sentence


@pytest.fixture(scope="module", params=["bert", "xlm-roberta", "fast"])
def splitter(request, tiny_model, aligner):
    if request.param == "fast":
        return aligner.encoder.splitter
    return SubwordSplitter(tiny_model(request.param) / "tokenizer.json")


PIECES = ["[SEP]", "<s>", "</s>", "<mask>", "\u200b", "\u00ad", " ", "s.", "今天", "e\u0301", "▁"]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4)).map("".join)


@given(texts | st.lists(texts))
def test_every_word_is_counted_and_no_text_becomes_a_control_token(splitter, side):
    sentence = Sentence.split(side)
    ids, counts = splitter(sentence)
    assert (len(counts), sum(counts)) == (len(sentence), len(ids))
    assert not set(ids) & {*splitter.opening, *splitter.closing}


def test_invisible_characters_and_unicode_form_change_nothing(splitter):
    messy = unicodedata.normalize("NFD", "Fäh\u00adre am Mor\u200bgen")
    assert splitter(Sentence.split(messy)) == splitter(Sentence.split("Fähre am Morgen"))


def test_an_invisible_word_keeps_its_place(splitter):
    counts = splitter(Sentence.split(["a", "\u200b", "", "b"])).counts
    assert list(map(bool, counts)) == [True, False, False, True]


def test_no_subword_lies_across_two_words(splitter):
    assert all(splitter(Sentence.split("cats.")).counts)
