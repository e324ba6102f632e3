"""Writes entries as TSV, JSONL, CSV, XLSX, TBX or a Moses phrase table."""

import csv
import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TextIO, TypeAlias, get_args

from wordweave.errors import UsageError, WordweaveError
from wordweave.formats import PathLike, open_output, staged_file
from wordweave.formats.streams import COMPRESSED_SUFFIXES, format_suffix
from wordweave.lexicon.entry import Entry

Format: TypeAlias = Literal["tsv", "jsonl", "csv", "xlsx", "tbx", "moses"]
Languages: TypeAlias = tuple[str, str]

_MISLEADING_SUFFIXES = (".json", ".ods", ".tmx", ".xls", ".xml", ".lexicon")
_ROWS_A_SHEET = 1_048_575
_FORMULA_STARTS = ("=", "+", "-", "@")


def format_of(path: PathLike | None, format: Format | None) -> Format:
    """The format that was named, or else the one that the file's name suggests."""
    suffix = format_suffix(path or "")
    named = "moses" if Path(path or "").name.startswith("phrase-table") else "tsv"
    formats: dict[str, Format] = {f".{name}": name for name in get_args(Format)}
    wrong = format not in formats.values() if format else suffix in _MISLEADING_SUFFIXES
    if wrong:
        raise UsageError(f"Cannot export as {format or suffix}. Choose from {', '.join(formats)}.")
    return format or formats.get(suffix, formats[f".{named}"])


def write_entries(
    entries: Iterable[Entry],
    languages: Languages,
    path: PathLike | None,
    format: Format,
    lexicon: Path,
) -> None:
    if format != "xlsx":
        with open_output(path, [lexicon]) as stream:
            _WRITERS[format](entries, languages, stream)
        return
    if path is None or path == "-" or Path(path).suffix in COMPRESSED_SUFFIXES:
        raise UsageError("A workbook needs a plain file. Name one, such as -o terms.xlsx.")
    with staged_file(path, [lexicon]) as staged:
        _write_xlsx(entries, languages, staged)


def _write_tsv(entries: Iterable[Entry], languages: Languages, stream: TextIO) -> None:
    rest, shown = iter(entries), _Decimals()
    while lines := [
        f"{entry.unit}\t{entry.translation}\t{shown[entry.confidence]}\t{entry.count}\n"
        for entry in islice(rest, 512)
    ]:
        stream.write("".join(lines))


class _Decimals(dict[float, str]):
    """Confidences recur, and to format a float takes longer than all the rest of a row."""

    def __missing__(self, confidence: float) -> str:
        self[confidence] = f"{confidence:.4f}"
        return self[confidence]


def _write_jsonl(entries: Iterable[Entry], languages: Languages, stream: TextIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for entry in entries:
        record = entry.to_dict()
        del record["examples"]
        stream.write(f"{encode(record)}\n")


def _write_csv(entries: Iterable[Entry], languages: Languages, stream: TextIO) -> None:
    def inert(text: str) -> str:
        return f"'{text}" if text.startswith(_FORMULA_STARTS) else text

    stream.write("\ufeff")  # without it, Excel does not read UTF-8
    writer = csv.writer(stream)
    writer.writerow([*languages, "confidence", "count"])
    writer.writerows((inert(e.unit), inert(e.translation), e.confidence, e.count) for e in entries)


def _write_xlsx(entries: Iterable[Entry], languages: Languages, path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    def new_sheet() -> Any:
        sheet = book.add_worksheet()
        sheet.set_column(0, 1, 42)
        sheet.set_column(2, 3, 12)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, [*languages, "confidence", "count"], book.add_format({"bold": True}))
        return sheet

    with tempfile.TemporaryDirectory() as folder:
        book = Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet, row = new_sheet(), 0
        for entry in entries:
            sheet, row = (new_sheet(), 1) if row == _ROWS_A_SHEET else (sheet, row + 1)
            for column, text in enumerate((entry.unit, entry.translation)):
                if sheet.write_string(row, column, text):
                    raise WordweaveError(f"{text[:30]}… is too long for a cell. Export as TSV.")
            sheet.write_number(row, 2, entry.confidence)
            sheet.write_number(row, 3, entry.count)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _write_tbx(entries: Iterable[Entry], languages: Languages, stream: TextIO) -> None:
    """The 2008 edition, which is the one that most translation tools import."""
    stream.write(
        f'<?xml version="1.0" encoding="UTF-8"?>\n<martif type="TBX" xml:lang="{languages[0]}">\n'
        "<martifHeader><fileDesc><sourceDesc><p>Mined by wordweave</p></sourceDesc></fileDesc>"
        "</martifHeader>\n<text><body>\n"
    )
    for number, entry in enumerate(entries, 1):
        terms = "".join(
            f'<langSet xml:lang="{language}"><tig><term>{escape(term)}</term></tig></langSet>'
            for language, term in zip(languages, (entry.unit, entry.translation), strict=True)
        )
        note = f"<note>confidence {entry.confidence:.4f}, count {entry.count}</note>"
        stream.write(f'<termEntry id="e{number}">{note}{terms}</termEntry>\n')
    stream.write("</body></text>\n</martif>\n")


def _write_moses(entries: Iterable[Entry], languages: Languages, stream: TextIO) -> None:
    """Moses expects four scores above 0. The confidence stands in for both lexical weights."""
    rows = [(e.unit, e.translation, max(e.confidence, 1e-4), e.count, e.frequency) for e in entries]
    totals: Counter[str] = Counter()
    for _, translation, _, count, _ in rows:
        totals[translation] += count
    for unit, translation, confidence, count, frequency in rows:
        inverse, direct = count / totals[translation], count / frequency
        stream.write(
            f"{unit} ||| {translation} ||| {inverse:g} {confidence:g} {direct:g} {confidence:g} "
            f"||| ||| {totals[translation]} {frequency} {count}\n"
        )


_WRITERS: dict[Format, Callable[[Iterable[Entry], Languages, TextIO], None]] = {
    "tsv": _write_tsv,
    "jsonl": _write_jsonl,
    "csv": _write_csv,
    "tbx": _write_tbx,
    "moses": _write_moses,
}
