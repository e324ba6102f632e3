"""`wordweave lexicon`."""

import atexit
import gc
import logging
import re
from collections.abc import Sequence
from json import dumps
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

from cyclopts import App, Parameter

from wordweave.cli.options import FileName, Input, Json, Output, Ray, Reading
from wordweave.cli.progress import counted
from wordweave.errors import UsageError

if TYPE_CHECKING:
    from wordweave.lexicon import Lexicon
    from wordweave.text import Span

log = logging.getLogger(__name__)

lexicon = App(name="lexicon", help="Mine, search and export a lexicon of words and phrases.")

File: TypeAlias = Annotated[FileName, Parameter(name="LEXICON", help="The lexicon's file.")]
Direction: TypeAlias = Annotated[
    tuple[str, str] | None,
    Parameter(help="From which language into which. Needed if the lexicon holds more than two."),
]
Confidence: TypeAlias = Annotated[
    float | None,
    Parameter(help="Leave out less sure entries. The default is 0.28; 0 leaves out nothing."),
]
Method: TypeAlias = Annotated[
    Literal["statistical", "mcopsa", "neural"] | None,
    Parameter(
        group="Ranking",
        help="statistical needs no model; neural is the best; mcopsa is the paper's, and slow. "
        "The default is the last one used for these languages, or statistical.",
    ),
]
Model: TypeAlias = Annotated[
    str | None, Parameter(group="Ranking", help="The aligner's model for neural; fast at first.")
]
Sample: TypeAlias = Annotated[
    int | None,
    Parameter(
        group="Ranking",
        help="How many pairs neural aligns, 5,000 at first. Its other work grows with this.",
    ),
]
Memory: TypeAlias = Annotated[
    float,
    Parameter(
        metavar="GB",
        help="The gigabytes to stay within. More text than fits goes through the disk.",
    ),
]

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")


@lexicon.command(sort_key=0)
def add(
    file: File,
    input: Input = None,
    /,
    *,
    name: str | None = None,
    method: Method = None,
    model: Model = None,
    sample: Sample = None,
    memory: Memory = 4,
    ray: Ray = None,
    reading: Reading = Reading(),
) -> None:
    """Add parallel text to a lexicon, which is made if it does not exist.

    Example: wordweave lexicon add terms.lexicon corpus.tsv --languages en de

    Args:
        name: What `sources` calls this text. The default is the name of its file.
    """
    _collect_seldom()
    from wordweave.formats.streams import display_name
    from wordweave.lexicon import Lexicon
    from wordweave.lexicon.units import language_pair

    languages, pairs = language_pair(reading.required_languages()), reading.pairs(input)
    name = name or " + ".join(display_name(path) for path in reading.paths(input) if path)
    with Lexicon(file, memory=memory) as opened:
        source = opened.add(
            counted(pairs, "pairs"),
            languages,
            method=method,
            name=name,
            model=model,
            sample=sample,
            ray=ray,
        )
    message = f"Source {source.number}: {source.read:,} pairs read, {source.new:,} of them new."
    log.info("%s", message)


@lexicon.command(sort_key=1)
def lookup(file: File, unit: str, /, *, languages: Direction = None, json: Json = False) -> None:
    """Show a word's or phrase's translations, best first, with examples.

    Example: wordweave lexicon lookup terms.lexicon "calculation error" --languages en de

    Args:
        unit: A word or a phrase, in any case.
    """
    from wordweave.formats import open_output

    with _open(file) as opened:
        entries = opened.lookup(unit, languages)
    if not entries:
        log.info("The lexicon has no translation of %r in this direction.", unit)
    with open_output(None) as stream:
        if json:
            print(dumps([entry.to_dict() for entry in entries], ensure_ascii=False), file=stream)
            return
        for entry in entries:
            via = f", through {entry.via}" if entry.via else ""
            counts = f"{entry.confidence:.2f}, seen {entry.count:,} of {entry.frequency:,} times"
            print(f"{entry.unit} → {entry.translation}  ({counts}{via})", file=stream)
            for example in entry.examples[:1]:
                print(f"    {_bracketed(example.source, example.source_span)}", file=stream)
                print(f"    {_bracketed(example.target, example.target_span)}", file=stream)


@lexicon.command(sort_key=2)
def export(
    file: File,
    /,
    *,
    languages: Direction = None,
    output: Output = None,
    format: Literal["tsv", "jsonl", "csv", "xlsx", "tbx", "moses"] | None = None,
    min_confidence: Confidence = None,
    min_count: int = 1,
    min_words: int = 1,
    max_words: int = 8,
    terms: bool = False,
) -> None:
    """Write the entries: unit, translation, confidence and count.

    Example: wordweave lexicon export terms.lexicon --languages en de --terms -o glossary.xlsx

    Args:
        format: The default follows the extension of -o, and is otherwise tsv.
        min_count: Leave out translations that were seen less often.
        min_words: Leave out shorter units.
        max_words: Leave out longer units.
        terms: Write a glossary: no fragments, one translation each, ranked by termhood.
    """
    with _open(file) as opened:
        opened.export(
            output,
            languages,
            format=format,
            min_confidence=_or_default(min_confidence),
            min_count=min_count,
            min_words=min_words,
            max_words=max_words,
            terms=terms,
        )


@lexicon.command(sort_key=3)
def stats(file: File, /, *, min_confidence: Confidence = None, json: Json = False) -> None:
    """Count the pairs read, the entries for every two languages, and the lengths of units.

    Example: wordweave lexicon stats terms.lexicon
    """
    from wordweave.lexicon.statistics import KINDS

    with _open(file) as opened:
        result = opened.stats(min_confidence=_or_default(min_confidence))
        tags = opened.languages
    if json:
        print(dumps(result.to_dict()))
        return
    _print_table(
        ("Languages", "Method", "Sources", "Pairs read", "Distinct pairs"),
        [(" ".join(c.languages), c.method, c.sources, c.read, c.pairs) for c in result.corpora],
    )
    both_ways = result.entries | {(b, a): count for (a, b), count in result.entries.items()}
    print()
    _print_table(
        ("Entries", *tags), [(a, *(both_ways.get((a, b), "") for b in tags)) for a in tags]
    )
    print()
    shares = [
        (
            " ".join(c.languages),
            *(f"{n / max(sum(c.units.values()), 1):.1%}" for n in c.units.values()),
        )
        for c in result.corpora
    ]
    _print_table(("Units", *KINDS), shares)


@lexicon.command(sort_key=4)
def check(
    file: File,
    /,
    *,
    languages: Direction = None,
    output: Annotated[Output, Parameter(help="An SVG file for the plot.")] = None,
    min_confidence: Confidence = None,
    sample: int = 2_000,
    json: Json = False,
) -> None:
    """Sort entries by their LaBSE cosine into five folds. A mean below 0.6 suggests noise.

    Example: wordweave lexicon check terms.lexicon --languages en de -o folds.svg

    Args:
        sample: How many entries to judge.
    """
    from wordweave.formats import open_output

    if output and not output.lower().endswith(".svg"):
        raise UsageError(f"Cannot write {output}: the plot is SVG. Use a name that ends in .svg.")
    with _open(file) as opened:
        result = opened.check(languages, min_confidence=_or_default(min_confidence), sample=sample)
    if json:
        print(dumps(result.to_dict()))
    else:
        folds = enumerate(zip(*result.series.values(), strict=True), 1)
        rows = [
            (fold, *(f"{mean:.2f} {'#' * round(20 * mean):20}" for mean in means))
            for fold, means in folds
        ]
        _print_table(("Fold", *result.series), rows)
    if output:
        with open_output(output, [file]) as stream:
            stream.write(result.plot())


@lexicon.command(sort_key=5)
def sources(file: File, /, *, json: Json = False) -> None:
    """List what was added.

    Example: wordweave lexicon sources terms.lexicon
    """
    with _open(file) as opened:
        held = opened.sources()
    if json:
        print(dumps([vars(source) for source in held]))
        return
    _print_table(
        ("Number", "Languages", "Pairs read", "Distinct", "New", "Added (UTC)", "Name"),
        [(s.number, " ".join(s.languages), s.read, s.pairs, s.new, s.added, s.name) for s in held],
    )


@lexicon.command(sort_key=6)
def remove(file: File, source: str, /, *, memory: Memory = 4) -> None:
    """Take a source out again. Pairs that another source holds too will stay.

    Example: wordweave lexicon remove terms.lexicon 2

    Args:
        source: Its number or name, as `sources` lists them.
    """
    with _open(file, memory=memory) as opened:
        removed = opened.remove(source)
    log.info("Removed source %d, %s.", removed.number, removed.name)


@lexicon.command(sort_key=7)
def rebuild(
    file: File,
    /,
    *,
    languages: tuple[str, str] | None = None,
    method: Method = None,
    model: Model = None,
    sample: Sample = None,
    memory: Memory = 4,
    ray: Ray = None,
) -> None:
    """Rank everything anew, as if all text had been added at once.

    Example: wordweave lexicon rebuild terms.lexicon --method neural

    Args:
        languages: Only the text of these two languages.
    """
    with _open(file, memory=memory) as opened:
        opened.rebuild(languages, method=method, model=model, sample=sample, ray=ray)
    log.info("Rebuilt %s.", file)


def _collect_seldom() -> None:
    """Millions of objects are made, and next to no cycles, so to look for them is time lost."""
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)


def _open(file: str, **options: float) -> "Lexicon":
    _collect_seldom()
    from wordweave.lexicon import Lexicon

    return Lexicon(file, create=False, **options)


def _or_default(confidence: float | None) -> float:
    from wordweave.lexicon import DEFAULT_CONFIDENCE

    return DEFAULT_CONFIDENCE if confidence is None else confidence


def _bracketed(text: str, span: "Span") -> str:
    """A corpus must not send commands to the terminal."""
    return _CONTROLS.sub("\ufffd", f"{text[: span.start]}[{span.text}]{text[span.end :]}")


def _print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    from wordweave.formats.tables import markdown_table

    print(markdown_table([header, *rows]))
