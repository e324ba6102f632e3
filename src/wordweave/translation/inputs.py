"""Reading text that may have one language or two, and the output of `switch`."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from wordweave.errors import InputError
from wordweave.formats import PathLike, read_lines, read_pairs
from wordweave.formats.streams import display_name, format_suffix
from wordweave.text import Side
from wordweave.translation.switched import Substitution, Switched

_DOCUMENTS = (".csv", ".po", ".sdlxliff", ".tmx", ".xlf", ".xliff", ".xlsx")
_LINES_SAMPLED = 200


def text_of(side: Side) -> str:
    return side if isinstance(side, str) else " ".join(side)


def has_one_language(path: PathLike, encoding: str = "utf-8") -> bool:
    """Whether a file is a sentence a line. A pipe cannot be read twice, and counts as pairs."""
    if format_suffix(path) in _DOCUMENTS or path == "-" or not Path(path).is_file():
        return False
    return not _are_pairs(list(islice(read_lines(path, encoding), _LINES_SAMPLED)), path)


def read_sentences(
    path: PathLike,
    side: int = 0,
    *,
    encoding: str = "utf-8",
    columns: tuple[str, str] | None = None,
    languages: tuple[str, str] | None = None,
    strict: bool = False,
) -> Iterator[str]:
    """The lines of a file with one language, or one side (0 or 1) of parallel text."""
    if not columns and format_suffix(path) not in _DOCUMENTS:
        lines = read_lines(path, encoding)
        sample = list(islice(lines, _LINES_SAMPLED))
        if not _are_pairs(sample, path):
            return chain(sample, lines)
        if path == "-" or not Path(path).is_file():
            raise InputError(
                f"{display_name(path)} holds pairs. Pipe in one side only, or name the two "
                "columns, such as: --columns 1 2"
            )
    pairs = read_pairs(path, encoding=encoding, columns=columns, languages=languages, strict=strict)
    return (text_of(pair[side]) for pair in pairs)


def read_switched(path: PathLike) -> Iterator[Switched]:
    """The records that `wordweave switch` wrote. Only `original` and `mixed` are required."""
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            original, mixed, language = record["original"], record["mixed"], record.get("language")
            "".join([original, mixed, language or ""]).encode()  # all three must be text
            substitutions = tuple(
                Substitution(each["start"], each["end"], each["text"], each.get("language", ""))
                for each in record.get("substitutions", ())
            )
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(
                f"{display_name(path)}, line {number}: expected a JSON object with the texts "
                "`original` and `mixed`. Give the output of `wordweave switch`."
            ) from None
        yield Switched(original, mixed, substitutions, language)


def _are_pairs(sample: list[str], path: PathLike) -> bool:
    """Most lines decide, so that a stray tab does not turn sentences into broken pairs."""
    lines = [line for line in map(str.strip, sample) if line]
    if lines and lines[0].count("\0") > 1:
        return True  # not text: the reader of pairs explains that
    parted = sum("\t" in line or "|||" in line or line.startswith('{"') for line in lines)
    return 2 * parted > len(lines) or (parted > 0 and format_suffix(path) in (".tsv", ".jsonl"))
