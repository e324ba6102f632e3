"""The floors of features.py: the least that each job needs, in bare library calls.

Run as a script, one of them is the floor of a command. So each imports only what it uses.
"""

import sys
from functools import cache


def _lines(path):
    with open(path, encoding="utf-8", newline="\n") as file:  # noqa: PTH123
        yield from file


def _rows(path, separator="\t"):
    return (line.rstrip("\n").split(separator) for line in _lines(path))


def _created(path):
    return open(path, "w", encoding="utf-8", newline="")  # noqa: PTH123


def _drain(items):
    for _ in items:
        pass


@cache
def _aligner(model, method=None):
    from wordweave import Aligner

    return Aligner(model, method=method)


def load_tokenizer(path):
    import onnxruntime  # noqa: F401
    from tokenizers import Tokenizer

    Tokenizer.from_file(str(path))


def encode(path, model="fast", method=None):
    """Each distinct sentence, on all cores."""
    from concurrent.futures import ThreadPoolExecutor

    from wordweave.jobs import core_count
    from wordweave.text import Sentence

    texts = sorted({side for row in _rows(path) for side in row[:2]}, key=len)
    sentences, cores = list(map(Sentence.split, texts)), core_count()
    with ThreadPoolExecutor(cores) as pool:
        shares = (sentences[core::cores] for core in range(cores))
        _drain(pool.map(_aligner(model, method).encode, shares))


def encode_beside_torch(path):
    import torch  # noqa: F401

    encode(path)


def align(path):
    _drain(_aligner("fast").align_many(map(tuple, _rows(path))))


def embed(path):
    from wordweave.encoders import SentenceEncoder

    SentenceEncoder().embed(list({text for row in _rows(path) for text in row[:2]}))


def split_lines(path, separator="\t"):
    _drain(_rows(path, separator))


def split_compressed(path):
    import gzip

    with gzip.open(path, "rt", encoding="utf-8") as file:
        _drain(line.split("\t") for line in file)


def zip_lines(source, target):
    _drain(zip(_lines(source), _lines(target), strict=True))


def _links(path):
    for row in _rows(path):
        yield [tuple(map(int, link.split("-"))) for link in row[-1].split()]


def parse_links(*paths):
    for path in paths:
        _drain(_links(path))


def parse_json(path):
    import json

    _drain(map(json.loads, _lines(path)))


def parse_csv(path):
    import csv

    _drain(csv.reader(_lines(path)))


def parse_workbook(path):
    from python_calamine import load_workbook

    load_workbook(path).get_sheet_by_index(0).to_python()


def parse_xml(path, unit, *sides):
    from lxml import etree

    tags = [f"{{*}}{name}" for name in sides]
    for _, element in etree.iterparse(path, tag=f"{{*}}{unit}"):
        ["".join(side.itertext()) if len(side) else side.text for side in element.iter(*tags)]
        element.clear()


def copy_xml(path, output):
    from lxml import etree

    etree.parse(path).write(output, encoding="utf-8")


def parse_po(path):
    from babel.messages.pofile import read_po

    read_po(_lines(path))


def split_words(path):
    from wordweave.text import Sentence

    _drain(Sentence.split(side) for row in _rows(path) for side in row)


def pack_page(output, path, *links):
    import json
    import zlib

    words = ([side.split() for side in pair] for pair in _rows(path))
    records = list(zip(words, *map(_links, links), strict=True))
    with open(output, "wb") as file:  # noqa: PTH123
        file.write(zlib.compress(json.dumps(records, ensure_ascii=False).encode(), 4))


def write_json(path, output):
    import json

    with _created(output) as file:
        for row in _rows(path):
            record = dict(zip(("unit", "translation", "confidence", "count"), row, strict=False))
            file.write(json.dumps(record, ensure_ascii=False) + "\n")


def write_csv(path, output):
    import csv

    with _created(output) as file:
        csv.writer(file).writerows(_rows(path))


def write_xml(path, output):
    from xml.sax.saxutils import escape

    with _created(output) as file:
        for unit, translation, *_ in _rows(path):
            file.write(f"<term>{escape(unit)}</term><term>{escape(translation)}</term>\n")


def write_workbook(path, output):
    from xlsxwriter import Workbook

    with Workbook(output, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, (unit, translation, confidence, count) in enumerate(_rows(path)):
            sheet.write_row(number, 0, (unit, translation, float(confidence), int(count)))


def switch(entries, path, output):
    """Load the entries, split one side into words, and write a record for each line."""
    import json

    from wordweave.text import Sentence

    table = {row[0].lower(): row[1] for row in _rows(entries)}
    with _created(output) as file:
        for _, text in _rows(path):
            mixed = " ".join([table.get(word, word) for word in Sentence.split(text).words])
            file.write(json.dumps({"original": text, "mixed": mixed}, ensure_ascii=False) + "\n")


def query(path, sql, *keys):
    import sqlite3

    db = sqlite3.connect(path)
    for key in keys:
        db.execute(sql, (key,)).fetchall()
    db.close()


if __name__ == "__main__":
    import cyclopts  # noqa: F401  # the command cannot do without its parser, or NumPy
    import numpy  # noqa: F401

    globals()[sys.argv[1]](*sys.argv[2:])
