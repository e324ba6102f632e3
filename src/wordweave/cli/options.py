"""Options that several commands share, so that they mean the same everywhere."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias, TypeVar

from cyclopts import Parameter

from wordweave.errors import UsageError

if TYPE_CHECKING:
    from wordweave.alignment import Aligner
    from wordweave.text import Pair

Row = TypeVar("Row")

Input: TypeAlias = Annotated[
    str | None, Parameter(help="Parallel text, plain or compressed, or - for standard input.")
]
Output: TypeAlias = Annotated[
    str | None,
    Parameter(name=("--output", "-o"), help="The file to write, in place of standard output."),
]


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class Reading:
    source: str | None = None
    """With --target, two line-parallel files in place of INPUT."""
    target: str | None = None
    """The translations of the lines of --source."""
    encoding: str | None = None
    """The input's encoding, if not UTF-8 or as it declares. A byte-order mark overrides it."""
    columns: tuple[str, str] | None = None
    """The source and target columns or JSON keys: two names, or numbers counted from 1."""
    languages: tuple[str, str] | None = None
    """The languages of the source and the target, such as: en de."""
    strict: bool = False
    """Stop at a record that cannot be read, rather than leave it empty."""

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

        return self.read(read_pairs, input)

    def read(self, reader: Callable[..., Iterator[Row]], input: str | None) -> Iterator[Row]:
        """The first record is read at once, so that a wrong file fails before a model loads."""
        rows = reader(
            self.location(input),
            encoding=self.encoding,
            columns=self.columns,
            languages=self.languages,
            strict=self.strict,
        )
        return chain(list(islice(rows, 1)), rows)


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class Model:
    model: str = "best"
    """best, fast, a name on the Hugging Face hub, or a folder."""
    precision: Literal["auto", "float32", "bfloat16", "int8"] = "auto"
    """auto takes the fastest that keeps accuracy on this CPU and model."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the encoder runs. cuda needs the torch extra."""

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
