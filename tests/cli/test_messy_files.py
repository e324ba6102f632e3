"""Files as people really save them, from the evaluation data, through the whole command."""

import json

import pytest


@pytest.fixture
def align(run, aligner, data, monkeypatch):
    monkeypatch.chdir(data / "messy")
    return lambda *arguments: run("align", *arguments, "--model", "fast")


def test_files_that_hold_the_same_text(align, data):
    rows = [row.split("\t") for row in (data / "messy" / "expected.tsv").read_text().splitlines()]
    same = [name for name, result in rows if result.startswith("same as clean.txt")]
    clean = align("clean.txt").out
    assert (len(same), clean.count("\n")) == (11, 3)
    assert {name: align(name).out for name in same} == dict.fromkeys(same, clean)
    assert align("cp1252.txt", "--encoding", "cp1252").out == clean


@pytest.mark.parametrize(
    ("name", "warns"),
    [
        ("blank-line", False),
        ("empty-side", False),
        ("no-separator", True),
        ("two-separators", True),
    ],
)
def test_a_record_that_is_left_empty(align, name, warns):
    first, _, third = align("clean.txt").out.splitlines()
    result = align(f"{name}.txt")
    assert result.out.splitlines() == [first, "", third]
    assert ("line 2" in result.err) == warns


def test_tokens_keep_their_numbers(align):
    def linked(name):
        return {link.split("-")[0] for link in align(name).out.splitlines()[1].split()}

    assert linked("invisible-token.txt") & {"2", "3"} == {"3"}
    assert "6" in linked("special-token.txt")


def test_record_counts(align):
    assert align("quotes.tsv").out.count("\n") == 3
    assert align("empty.txt")[:2] == (0, "")


def test_errors_name_their_cause(align, run, tmp_path):
    (links := tmp_path / "links").write_text(align("clean.txt").out)
    unequal = ("--source", "one-language.txt", "--target", "short.de", "-o", tmp_path / "out")
    for result, words in [
        (align("cp1252.txt"), ["cp1252.txt", "not UTF-8", "--encoding"]),
        (align("one-language.txt"), ["no separator", "|||", "TSV", "JSONL"]),
        (align(*unequal), ["has 2 lines", "has 3"]),
        (run("score", "one-based.gold", links), ["--gold-base"]),
    ]:
        assert result.status == 1
        assert all(word in result.err for word in words), result.err
    assert list(tmp_path.iterdir()) == [links]


def test_text_without_spaces(align):
    assert "--tokens words" in align("unspaced.txt").err
    record = json.loads(align("unspaced.txt", "--format", "jsonl").out)
    source, target = (
        [record[side][start:end] for start, end in record[f"{side}_tokens"]]
        for side in ("source", "target")
    )
    assert ("today", "今天") in {(source[i], target[j]) for i, j, _ in record["links"]}
