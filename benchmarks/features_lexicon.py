"""The rows of features.py for the lexicon. A column names the text that it was mined from."""

import shutil
import sqlite3
from contextlib import closing
from functools import cache, partial
from itertools import count
from random import Random
from urllib.parse import urlencode

import features_floors as floors
from features_bench import (
    ALL,
    CHINESE,
    HINDI,
    KINDS,
    ONE,
    SIZES,
    TENFOLD,
    USUAL,
    Job,
    section,
)
from harness import peer

from wordweave import Lexicon, read_pairs
from wordweave.formats import read_lines
from wordweave.translation import Switcher

ROWS = []
PAIRS, QUERIES, CHECKED = 3000, 100, 100
SPLITTING = "splitting into words"
FILLED = (USUAL, TENFOLD, *KINDS)
"""One pair gives no entries."""
row = section(ROWS, "The lexicon", usual=PAIRS)
_numbers = count()


def _using(path, method, /, *arguments, **options):
    def call():
        with Lexicon(path) as lexicon:
            getattr(lexicon, method)(*arguments, **options)

    return call


def _scratch(sample, original=None):
    path = sample.folder / f"{next(_numbers)}.lexicon"
    return shutil.copy(original, path) if original else path


@cache
def _exported(lexicon, languages, min_confidence):
    path = lexicon.with_suffix(f".{'-'.join(languages)}.{min_confidence}.tsv")
    _using(lexicon, "export", path, languages, min_confidence=min_confidence)()
    return path


def add(bench, sample, /, onto=None, **options):
    path = _scratch(sample, onto and bench.sample(onto, PAIRS).lexicon)
    return Job(
        floor=(floors.split_words, sample.tsv),
        call=_using(path, "add", read_pairs(sample.tsv), sample.languages, **options),
        command=["lexicon", "add", path, sample.tsv, "--languages", *sample.languages],
    )


row("lexicon add", SPLITTING, python=ALL, command=(ONE, USUAL))(add)
row("lexicon add, to ten times", SPLITTING, python=(ONE,))(partial(add, onto=TENFOLD))


@row(f"lexicon add, mcopsa on {PAIRS // 10} pairs", SPLITTING, python=(USUAL,))
def add_mcopsa(bench, sample):
    return add(bench, bench.sample(sample.column, PAIRS // 10), method="mcopsa")


@row("lexicon add, beside a peer", "eflomal", command=(USUAL,))
def add_beside_eflomal(bench, sample):
    text = sample.file("pairs.txt", map(" ||| ".join, sample.pairs))
    links = ("-f", sample.folder / "forward", "-r", sample.folder / "reverse", "--overwrite")
    return add(bench, sample)._replace(
        floor=[peer("eflomal") / "eflomal-align", "-i", text, *links]
    )


@row("lexicon add, neural", f"aligning its {CHECKED} pairs", python=(USUAL,))
def add_neural(bench, sample):
    unseen = bench.sample(sample.column, CHECKED, unseen=True)
    job = add(bench, sample, method="neural", sample=CHECKED)
    return job._replace(floor=(floors.align, unseen.tsv))


@row("lexicon rebuild", SPLITTING, python=(USUAL,), command=(USUAL,))
def rebuild(bench, sample):
    path = _scratch(sample, sample.lexicon)
    return Job(
        (floors.split_words, sample.tsv), _using(path, "rebuild"), ["lexicon", "rebuild", path]
    )


@cache
def _grown(bench, sample, column):
    """The sample's lexicon, with a second source."""
    path, more = _scratch(sample, sample.lexicon), bench.sample(column, PAIRS)
    _using(path, "add", more.pairs, more.languages)()
    return path


@row("lexicon remove", SPLITTING, python=(USUAL,), command=(USUAL,), warm_up=USUAL)
def remove(bench, sample):
    path = _scratch(sample, _grown(bench, sample, ONE))
    command = ["lexicon", "remove", path, "2"]
    return Job((floors.split_words, sample.tsv), _using(path, "remove", 2), command)


@cache
def _table(sample):
    """The entries as a plain, indexed table, and some of their units."""
    rows = [line.split("\t") for line in read_lines(_exported(sample.lexicon, sample.languages, 0))]
    with closing(sqlite3.connect(path := sample.folder / "plain.sqlite")) as db, db:
        db.execute("CREATE TABLE entries (unit, translation, confidence, count)")
        db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?)", rows)
        db.execute("CREATE INDEX units ON entries (unit)")
    return path, [row[0] for row in Random(0).choices(rows, k=QUERIES)]


def lookup(bench, sample, stored=True):
    (table, units), (source, target) = _table(sample), sample.languages
    if not stored:  # entries have at most eight words
        runs = (text.split()[:9] for text, _ in sample.pairs)
        units = [" ".join(run) for run in runs if len(run) == 9 and "".join(run).isalpha()][
            :QUERIES
        ]
    floor = (floors.query, table, "SELECT * FROM entries WHERE unit = ?", *units)

    def call():
        with Lexicon(sample.lexicon) as lexicon:
            for unit in units:
                lexicon.lookup(unit)

    def request():
        ask = bench.client("--lexicon", sample.lexicon)
        for unit in units:
            ask(f"lookup?{urlencode({'unit': unit, 'source': source, 'target': target})}")

    return Job(floor, call, ["lexicon", "lookup", sample.lexicon, "--", units[0]], request)


QUERY = "an indexed SQLite table"
row("lexicon lookup", QUERY, python=FILLED, command=(TENFOLD,), http=(TENFOLD,), warm_up=TENFOLD)(
    lookup
)
row("lexicon lookup, no entry", QUERY, python=(TENFOLD,), command=(TENFOLD,), warm_up=TENFOLD)(
    partial(lookup, stored=False)
)


@row("lexicon locate", SPLITTING, python=(USUAL,), warm_up=USUAL)
def locate(bench, sample):
    pairs = sample.pairs[:QUERIES]

    def call():
        with Lexicon(sample.lexicon) as lexicon:
            for source, target in pairs:
                lexicon.locate(max(source.split(), key=len), source, target)

    return Job((floors.split_words, sample.file("few.tsv", map("\t".join, pairs))), call)


def export(
    bench, sample, format="tsv", floor=floors.write_csv, path=None, languages=None, terms=False
):
    path, languages = path or sample.lexicon, languages or sample.languages
    options = ["--format", format, "--min-confidence", "0", *["--terms"] * terms]
    choices = {"format": format, "min_confidence": 0, "terms": terms}
    return Job(
        floor=(floor, _exported(path, languages, 0), sample.output),
        call=_using(path, "export", sample.output, languages, **choices),
        command=[
            "lexicon",
            "export",
            path,
            "--languages",
            *languages,
            "-o",
            sample.output,
            *options,
        ],
    )


row("lexicon export, TSV", "`csv`", python=ALL, command=SIZES)(export)
for name, floor, library in [
    ("JSONL", floors.write_json, "`json`"),
    ("CSV", floors.write_csv, "`csv`"),
    ("XLSX", floors.write_workbook, "XlsxWriter"),
    ("TBX", floors.write_xml, "`escape`"),
    ("Moses", floors.write_csv, "`csv`"),
]:
    columns = (USUAL, CHINESE, HINDI) + (TENFOLD,) * (name != "XLSX")
    row(f"lexicon export, {name}", library, python=columns, command=(USUAL,))(
        partial(export, format=name.lower(), floor=floor)
    )
row("lexicon export, terms", "`csv`", python=(USUAL, TENFOLD), command=(USUAL,), warm_up=USUAL)(
    partial(export, terms=True)
)


@row("lexicon export, after more text", "`csv`", python=(TENFOLD,), warm_up=None)
def export_layers(bench, sample):
    return export(bench, sample, path=_grown(bench, sample, ONE))


@row("lexicon export, through English", "`csv`, both legs", python=(USUAL,), warm_up=None)
def export_pivoted(bench, sample):
    path = _grown(bench, sample, HINDI)
    legs = (read_lines(_exported(path, leg, 0)) for leg in (("ru", "en"), ("en", "hi")))
    both = sample.file("legs.tsv", (line for leg in legs for line in leg))
    job = export(bench, sample, path=path, languages=("ru", "hi"))
    return job._replace(floor=(floors.write_csv, both, sample.output))


@row("lexicon stats", "`str.split`, all entries", python=FILLED, command=(TENFOLD,))
def stats(bench, sample):
    floor = (floors.split_lines, _exported(sample.lexicon, sample.languages, 0))
    return Job(floor, _using(sample.lexicon, "stats"), ["lexicon", "stats", sample.lexicon])


@row("lexicon sources", "SQLite", python=(ONE, TENFOLD), command=(TENFOLD,))
def sources(bench, sample):
    floor = (floors.query, sample.lexicon, "SELECT * FROM sources WHERE id > ?", "0")
    return Job(floor, _using(sample.lexicon, "sources"), ["lexicon", "sources", sample.lexicon])


@row("lexicon check", "the encoder", python=(TENFOLD,), command=(USUAL,), warm_up=None)
def check(bench, sample):
    entries = list(read_lines(_exported(sample.lexicon, sample.languages, 0.28)))
    return Job(
        floor=(floors.embed, sample.file("checked.tsv", Random(0).sample(entries, CHECKED))),
        call=_using(sample.lexicon, "check", sample=CHECKED),
        command=["lexicon", "check", sample.lexicon, "--sample", CHECKED],
    )


@row("switch", "a `dict`, splitting and `json`", python=ALL, command=SIZES)
def switch(bench, sample):
    """Into English. All the Russian text is switched with the largest lexicon."""
    mined = sample if sample.column in (CHINESE, HINDI) else bench.sample(TENFOLD, PAIRS)
    path, languages = mined.lexicon, sample.languages

    def call():
        with Lexicon(path) as lexicon, sample.output.open("w", encoding="utf-8") as file:
            switcher = Switcher(lexicon, languages[::-1])
            for _, text in read_pairs(sample.tsv):
                file.write(switcher.switch(text).to_json() + "\n")

    return Job(
        floor=(floors.switch, _exported(path, languages[::-1], 0.28), sample.tsv, sample.output),
        call=call,
        command=["switch", path, sample.tsv, "--languages", *languages, "--side", "target"],
    )
