import json

import pytest

from wordweave.errors import InputError
from wordweave.projection import project_labels

SOURCE = "-DOCSTART- -X- O\n\n# id = 1\n# text = ann lee sings\n"
SOURCE += "ann N B-PER\nlee N I-PER\nsings V O\n\nin P O\nrome N B-LOC\n"


@pytest.fixture
def project(speller, tmp_path):
    def call(source, target, **options):
        paths = [tmp_path / name for name in ("source.txt", "target.txt", "out.txt")]
        paths[0].write_bytes(source.encode())
        paths[1].write_bytes(target.encode())
        call.report = project_labels(speller, *paths, **options)
        return paths[2].read_text(encoding="utf-8")

    return call


def test_plain_sentences_get_the_sources_comments_and_document_starts(project):
    assert project(SOURCE, "SINGS ANN LEE\r\nROME IN\r\n") == (
        "-DOCSTART- O\n\n# id = 1\n# text = SINGS ANN LEE\nSINGS O\nANN B-PER\nLEE I-PER\n\n"
        "ROME B-LOC\nIN O\n\n"
    )


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("LEE\nANN\n\nROME\n", "LEE B-PER\nANN I-PER\n\nROME B-LOC\n"),
        ("# c\nANN\tx\tO\n\nROME\ty\tB-PER\n", "# c\nANN\tx\tB-PER\n\nROME\ty\tB-LOC\n"),
        ("ANN N B-NP\n\nROME N B-NP\n", "ANN N B-NP B-PER\n\nROME N B-NP B-LOC\n"),
        ("1\tANN\tO\t-\n\n1\tROME\tO\t-\n", "1\tANN\tB-PER\t-\n\n1\tROME\tB-LOC\t-\n"),
        ("-DOCSTART- O\n\nANN O\n\nROME O", "-DOCSTART- O\n\nANN B-PER\n\nROME B-LOC\n"),
    ],
)
def test_a_conll_target_keeps_all_but_its_old_labels(project, target, expected):
    assert project(SOURCE, target) == expected


def test_the_scheme_is_the_sources_unless_one_is_named(project):
    source, target = "a\tB-X\nb\tE-X\nc\tS-X\n", "C A B\n"
    assert project(source, target) == "C\tS-X\nA\tB-X\nB\tE-X\n\n"
    assert project(source, target, scheme="iob1") == "C\tI-X\nA\tB-X\nB\tI-X\n\n"


def test_raw_text_can_be_split_into_words(project):
    assert project("rome B-LOC\n", "(Rome)\n", tokens="words") == "( O\nRome B-LOC\n) O\n\n"


def test_spans_that_are_left_out_are_listed_with_the_reason(project):
    assert project("a B-X\nA B-Y\nb B-Z\n", "A C\n") == "A B-X\nC O\n\n"
    assert project.report.placed == 1
    assert project.report.unplaced == [
        (1, "A", "Y", "'A' is taken by another span"),
        (1, "b", "Z", "it has no counterpart"),
    ]
    project("a B-X\n", "A\n", min_confidence=0.99)
    assert "too unsure" in project.report.unplaced[0].reason


def shapes(text, start, end, lost=False):
    """The same span in each tool's form, after one that has no counterpart if `lost`."""
    spans = [(0, 4, "X"), (start, end, "LOC")][not lost :]
    answers = [{"text": text[s:e], "answer_start": s} for s, e, _ in spans]
    return [
        {"text": text, "spans": [{"start": s, "end": e, "label": x} for s, e, x in spans], "id": 1},
        {"text": text, "label": [list(span) for span in spans]},
        [text, {"entities": [list(span) for span in spans]}],
        {"text": text, "spans": {"sc": [{"start": s, "end": e, "label": x} for s, e, x in spans]}},
        {
            "text": text,
            "entities": [{"id": x, "start_offset": s, "end_offset": e} for s, e, x in spans],
            "relations": [{"from_id": "X", "to_id": "LOC"}] * lost,
        },
        {"context": text, "question": "?", "answers": answers},
        {"context": text, "answers": {key: [a[key] for a in answers] for key in answers[0]}},
        {"context": text, "qas": [{"id": "q", "answers": answers}]},
    ]


def test_json_records_keep_their_shape(project):
    source = "".join(json.dumps(record) + "\n" for record in shapes("gone in rome", 8, 12, True))
    written = project(source, "😀 ROME IN\n" * 8)
    assert list(map(json.loads, written.splitlines())) == shapes("😀 ROME IN", 2, 6)
    assert (project.report.placed, len(project.report.unplaced)) == (8, 8)


def test_a_line_separator_in_the_text_does_not_break_its_record(project):
    (line,) = project('{"text": "in rome", "spans": []}', "ROME\u2028IN").splitlines()
    assert json.loads(line)["text"] == "ROME\u2028IN"


def test_a_json_target_brings_its_own_fields(project):
    source = {
        "context": "in rome",
        "question": "where?",
        "answers": [{"text": "rome", "answer_start": 3}],
    }
    target = {"context": "ROME IN", "question": "WO?", "answers": []}
    assert json.loads(project(json.dumps(source), json.dumps(target))) == target | {
        "answers": [{"text": "ROME", "answer_start": 0}]
    }


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        (SOURCE, "A B\nC\nD E F\n", "target.txt has 3 lines but .*source.txt has 2 sentences"),
        (SOURCE, "A O\n\nB O\n\nC O\n", "target.txt has 3 sentences but .* has 2"),
        (SOURCE, "\nB C\n", "target.txt, line 1: .*empty sentence"),
        ("a O\nb O\nc PERSON\n", "A\n", "source.txt, line 3: .*no known scheme"),
        ('{"text": "a"}\n{"text": "a", "label": [[0, 9, "X"]]}', "A\nB", "line 2: .*does not lie"),
        ('{"context": "ab", "answers": [{"text": "b", "answer_start": 0}]}', "A", "is not at 0"),
        ('{"words": []}', "A", "line 1: the record has no text"),
        ('{"text": "a"}\n{"text"', "A\nB", "line 2: this is not valid JSON"),
    ],
    ids=range(8),
)
def test_bad_input_names_its_place_and_writes_nothing(project, tmp_path, source, target, message):
    with pytest.raises(InputError, match=message):
        project(source, target)
    assert not (tmp_path / "out.txt").exists()
