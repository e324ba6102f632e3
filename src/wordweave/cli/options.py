"""Options that several commands share, so that they mean the same everywhere."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias, TypeVar

from cyclopts import Parameter

from wordweave.errors import UsageError

if TYPE_CHECKING:
    from wordweave.alignment import Aligner
    from wordweave.text import Pair, Side

Row = TypeVar("Row")

if TYPE_CHECKING:
    FileName: TypeAlias = str
else:
    # Always parsed as a string, which keeps `./-` apart from `-`. Path makes shells offer files.
    FileName = str | Path

_OUTPUT = Parameter(name=("--output", "-o"))

File: TypeAlias = Annotated[FileName | None, Parameter(metavar="FILE")]
Input: TypeAlias = Annotated[
    File, Parameter(help="Parallel text, plain or compressed, or - for standard input.")
]
Output: TypeAlias = Annotated[
    File, _OUTPUT, Parameter(help="The file to write, in place of standard output.")
]
OutputFolder: TypeAlias = Annotated[FileName, _OUTPUT, Parameter(metavar="FOLDER")]
Encoding: TypeAlias = Annotated[
    str | None,
    Parameter(
        metavar="NAME",
        help="The input's encoding, if it is neither UTF-8 nor what the file declares. "
        "A byte-order mark overrides it.",
    ),
]
GoldBase: TypeAlias = Annotated[
    Literal[0, 1] | None,
    Parameter(help="The number of the gold's first word. The default is 1 for NAACL, else 0."),
]
Json: TypeAlias = Annotated[bool, Parameter(help="Print JSON.")]
ModelName: TypeAlias = Annotated[FileName, Parameter(metavar="NAME")]
Device: TypeAlias = Literal["auto", "cpu", "cuda"]
Ray: TypeAlias = Annotated[
    str | None,
    Parameter(
        metavar="ADDRESS",
        help="Spread the work over the Ray cluster at this address. local starts one here.",
    ),
]


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class Parsing:
    encoding: Encoding = None
    columns: Annotated[tuple[str, str] | None, Parameter(metavar="A B")] = None
    """The source and target columns or JSON keys: two names, or numbers counted from 1."""
    languages: Annotated[tuple[str, str] | None, Parameter(metavar="A B")] = None
    """The languages of the source and the target, such as: en de."""
    strict: bool = False
    """Stop at a record that cannot be read, rather than leave it empty."""

    def required_languages(self) -> tuple[str, str]:
        if not self.languages:
            raise UsageError("Name the languages of the two sides, such as: --languages en de")
        return self.languages

    def read(
        self, reader: Callable[..., Iterator[Row]], location: str | tuple[str, str]
    ) -> Iterator[Row]:
        """The first record is read at once, so that a wrong file fails before a model loads."""
        rows = reader(
            location,
            encoding=self.encoding,
            columns=self.columns,
            languages=self.languages,
            strict=self.strict,
        )
        return chain(list(islice(rows, 1)), rows)


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class Reading(Parsing):
    source: File = None
    """With --target, two line-parallel files in place of INPUT."""
    target: File = None
    """The translations of the lines of --source."""

    def location(self, input: str | None) -> str | tuple[str, str]:
        if input and not (self.source or self.target):
            return input
        if self.source and self.target and not input:
            return self.source, self.target
        raise UsageError("Give either INPUT, or both --source and --target.")

    def paths(self, input: str | None) -> tuple[str | None, ...]:
        """The files that output must not replace."""
        return input, self.source, self.target

    def pairs(self, input: str | None) -> Iterator["Pair"]:
        from wordweave.formats import read_pairs

        return self.read(read_pairs, self.location(input))

    def rows(self, input: str | None) -> Iterator[tuple["Side", ...]]:
        """Pairs or, from a file with one language, single lines."""
        from wordweave.translation import read_rows

        return self.read(read_rows, self.location(input))


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class Model:
    model: ModelName = "best"
    """best, fast, a name on the Hugging Face hub, or a folder."""
    precision: Literal["auto", "float32", "bfloat16", "int8"] = "auto"
    """auto takes the fastest that keeps accuracy on this CPU and model."""
    device: Device = "auto"
    """Where the model runs. auto is the CPU; cuda needs the torch extra."""

    def load(self) -> "Aligner":
        from wordweave.alignment import Aligner

        return Aligner(self.model, precision=self.precision, device=self.device)


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class Aligning(Model):
    method: (
        Literal["learned", "pmi", "argmax", "itermax", "match", "softmax", "entmax", "ot"] | None
    ) = None
    """How links are chosen. The default is learned, or pmi for a model without a head."""
    layer: int | None = None
    """The encoder layer that a fixed method reads."""
    threshold: float | None = None
    """The least probability of a learned link. Higher gives fewer and surer links."""

    def load(self) -> "Aligner":
        from wordweave.alignment import Aligner

        return Aligner(**vars(self))
