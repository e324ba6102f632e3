"""The one reader of parallel text, which every command uses."""

import logging
from collections.abc import Iterator

from wordweave.errors import InputError
from wordweave.formats.lines import read_line_records, read_two_files
from wordweave.formats.records import EMPTY, ReadOptions
from wordweave.formats.streams import PathLike, display_name
from wordweave.text import Pair, check_length

log = logging.getLogger(__name__)


def read_pairs(
    path: PathLike | tuple[PathLike, PathLike],
    *,
    encoding: str = "utf-8",
    columns: tuple[str, str] | None = None,
    languages: tuple[str, str] | None = None,
    strict: bool = False,
) -> Iterator[Pair]:
    """Stream one pair for each record of a file, of `-`, or of two line-parallel files.

    A record that cannot be read gives an empty pair and a warning; with `strict`, an error.
    """
    options = ReadOptions(encoding, columns, languages)
    if isinstance(path, tuple):
        name, records = " and ".join(map(display_name, path)), read_two_files(*path, options)
    else:
        name, records = display_name(path), read_line_records(path, options)
    for line, content in records:
        try:
            if isinstance(content, str):
                raise InputError(content)
            check_length(content.source)
            check_length(content.target)
        except InputError as error:
            if strict:
                raise InputError(f"{name}, line {line}: {error}") from None
            log.warning("%s, line %d: %s The record is left empty.", name, line, error)
            content = EMPTY
        yield content
