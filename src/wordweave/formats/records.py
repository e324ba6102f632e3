"""What every format's reader takes and gives."""

from dataclasses import dataclass
from typing import NamedTuple

from wordweave.text import Pair


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    columns: tuple[str, str] | None = None
    languages: tuple[str, str] | None = None


class Record(NamedTuple):
    line: int
    content: Pair | str
    """The pair, or the reason why there is none."""


EMPTY = Pair("", "")
