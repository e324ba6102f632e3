import shlex
import sys
from importlib import metadata

import pytest

from wordweave.errors import WordweaveError, require_extra


def advice(extra):
    with pytest.raises(WordweaveError, match=f"This needs the {extra} extra") as caught:
        require_extra(extra, "This", "json", "a_module_that_is_missing")
    return shlex.split(str(caught.value).partition("run: ")[2])


def test_nothing_is_said_if_the_modules_are_there():
    assert require_extra("serve", "This", "json", "shlex") is None


def test_the_advice_names_this_python_and_never_wordweave():
    """An index may hold a stranger's package of that name."""
    words = advice("mt")
    packages = {word.partition(">")[0] for word in words if ">=" in word}
    assert sys.executable in words
    assert {"torch", "transformers", "sacrebleu"} <= packages and "fastapi" not in packages
    assert not any(word.startswith("wordweave") for word in words)


@pytest.mark.parametrize(
    ("installer", "command"),
    [("pip", "PYTHON -m pip install"), ("uv", "uv pip install --python PYTHON")],
)
def test_the_advice_suits_the_installer(tmp_path, monkeypatch, installer, command):
    (tmp_path / "INSTALLER").write_text(f"{installer}\n")
    (tmp_path / "METADATA").write_text(
        "Requires-Dist: numpy>=2\nRequires-Dist: ray>=2; extra == 'ray'\n"
    )
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.Distribution.at(tmp_path))
    monkeypatch.setattr(sys, "executable", "my tools/python")
    expected = [sys.executable if word == "PYTHON" else word for word in command.split()]
    assert advice("ray") == [*expected, "ray>=2"]
