"""What every format's reader takes and gives."""

from dataclasses import dataclass
from typing import NamedTuple

from wordweave.text import Pair


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    columns: tuple[str, str] | None = None
    languages: tuple[str, str] | None = None

    @property
    def chosen_encoding(self) -> str | None:
        """The encoding unless it is the default, which yields to what a file declares."""
        return None if self.encoding == ReadOptions.encoding else self.encoding


class Record(NamedTuple):
    line: int
    content: Pair | str
    """The pair, or the reason why there is none."""


EMPTY = Pair("", "")
