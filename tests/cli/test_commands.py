"""What holds for the whole tree of commands."""

import re
import shlex
import shutil
import subprocess
from collections import defaultdict

import pytest

from wordweave.cli import app

# One name for one role, but each kind of command has its own values.
OWN_VALUES = {"--format", "--method"}


def walk(command=app, path=()):
    yield path, command
    for name in command:
        if not name.startswith("-"):
            yield from walk(command[name], (*path, name))


TREE = dict(walk())
ARGUMENTS = {
    path: [each for each in command.assemble_argument_collection(parse_docstring=True) if each.show]
    for path, command in TREE.items()
    if command.default_command
}


@pytest.mark.parametrize("path", TREE, ids=" ".join)
def test_help_has_an_example_that_parses(run, monkeypatch, path):
    monkeypatch.setenv("COLUMNS", "200")
    status, text, _ = run(*path, "--help")
    (example,) = re.findall(r"(?m)^Example: wordweave (.*)", text)
    calls = [shlex.split(call) for call in example.split("| wordweave ")]
    assert status == 0 and tuple(calls[-1][: len(path)]) == path
    for call in calls:
        app.parse_args(call, exit_on_error=False)


def test_every_argument_is_explained():
    bare = [(path, a.name) for path, own in ARGUMENTS.items() for a in own if not a.parameter.help]
    assert len(ARGUMENTS) > 20 and not bare


def test_an_option_takes_the_same_values_in_every_command():
    shapes = defaultdict(set)
    for arguments in ARGUMENTS.values():
        for each in arguments:
            if each.name.startswith("--") and each.name not in OWN_VALUES:
                shapes[each.name].add((each.names, each.token_count(), each.get_choices()))
    assert {name: found for name, found in shapes.items() if len(found) > 1} == {}


def test_whatever_reads_parallel_text_takes_the_reading_options():
    readers = {
        path: {each.name for each in arguments}
        for path, arguments in ARGUMENTS.items()
        if any(each.name == "INPUT" for each in arguments)
    }
    shared = {"--source", "--target", "--encoding", "--columns", "--languages", "--strict"}
    assert len(readers) > 5
    assert [path for path, names in readers.items() if not shared <= names] == []


@pytest.mark.parametrize("name", ["-", "./-", "none", "1", "a//b"])
def test_a_file_name_arrives_as_typed(name):
    _, call, _ = app.parse_args(["symmetrize", name, "other", f"--output={name}"])
    assert call.arguments["forward"] == call.arguments["output"] == name


@pytest.mark.parametrize(
    "command", ["symmetrize links links", "project subwords pairs --links links"]
)
def test_the_encoding_holds_for_files_of_links(run, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "links").write_bytes("0-0\n".encode("utf-16-le"))
    (tmp_path / "pairs").write_bytes("▁Yes ||| ▁Ja\n".encode("utf-16-le"))
    assert run(*command.split(), "--encoding", "utf-16-le")[:2] == (0, "0-0\n")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_commands_options_choices_and_files(run, tmp_path):
    expected = {
        "sy": "symmetrize",
        "lexicon lo": "lookup",
        "mt train --learn": "--learning-rate",
        "align --method ite": "itermax",
        "align cor": "corpus.txt",
        "align --languages en de -o cor": "corpus.txt",
        "view --gold cor": "corpus.txt",
        "score corpus.txt cor": "corpus.txt",
    }
    (tmp_path / "corpus.txt").touch()
    script = run("completion", "bash").out + "".join(
        f"COMP_WORDS=(wordweave {typed}); COMP_CWORD={len(typed.split())}; "
        '_wordweave; echo "${COMPREPLY[*]}"\n'
        for typed in expected
    )
    result = subprocess.run(
        [shutil.which("bash"), "--norc"],
        input=script,
        cwd=tmp_path,
        env={"HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert dict(zip(expected, result.stdout.splitlines(), strict=True)) == expected


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_a_script(run, shell):
    status, script, _ = run("completion", shell)
    assert (
        status == 0 and "grow-diag-final-and" in script and script != run("completion", "bash").out
    )
