import gzip

import pytest

from wordweave.errors import UsageError, WordweaveError
from wordweave.formats import open_output, read_lines


def test_a_character_may_straddle_two_chunks(save):
    lines = ["é" * 40_001, "😀" * 20_000]
    assert list(read_lines(save("a.txt", "\r\n".join(lines)))) == lines


def test_output_is_compressed_by_its_name(tmp_path):
    with open_output(tmp_path / "out.txt.gz") as stream:
        stream.write("é\n")
    assert gzip.decompress((tmp_path / "out.txt.gz").read_bytes()) == "é\n".encode()


def test_a_failure_leaves_the_old_output_and_nothing_else(save, tmp_path):
    old = save("out.txt", "old")
    with pytest.raises(KeyboardInterrupt), open_output(old) as stream:
        stream.write("new")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [old] and old.read_text() == "old"


def test_output_never_replaces_an_input_under_another_name(save, tmp_path):
    corpus = save("corpus.txt", "a ||| b")
    (tmp_path / "link").symlink_to(corpus)
    with pytest.raises(UsageError, match="also an input"), open_output(tmp_path / "link", [corpus]):
        pass


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(WordweaveError, match="Cannot write"), open_output(tmp_path / "no" / "out"):
        pass
