"""What a row of features.py is, and the texts, models and servers that rows share."""

import json
import lzma
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, cached_property
from http.client import HTTPConnection
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from babel import Locale
from babel.dates import format_date
from harness import serving

from wordweave import Aligner, Lexicon

SIZES = ONE, USUAL, TENFOLD = "One", "Usual", "Ten times"
KINDS = SHORT, PARAGRAPHS, CHINESE, HINDI, REPEATS = (
    *("Short", "Paragraphs", "Chinese", "Hindi", "Repeats"),
)
ALL = (*SIZES, *KINDS)
SENTENCES_A_PARAGRAPH, COPIES = 10, 20

_CLAUSES = [
    ("on {day}, {number} visitors arrived from {place}", "{day}，有{number}名游客从{place}抵达"),
    ("most shops in {place} no longer accept the {money}", "{place}的大多数商店不再接受{money}"),
    ("she has taught {tongue} in {place} for years", "她多年来一直在{place}教{tongue}"),
    ("the report was translated into {tongue} before {day}", "这份报告在{day}之前被译成了{tongue}"),
    ("the price rose to {number} in {money}", "以{money}计算，价格涨到了{number}"),
    ("only {number} pupils still speak {tongue} at home", "只有{number}名学生还在家里说{tongue}"),
]


class Job(NamedTuple):
    """The same work on one input, through each interface."""

    floor: tuple | list | None = None
    """A function of features_floors.py with its arguments, or a peer's command."""
    call: Callable | None = None
    command: list | None = None
    request: Callable | None = None


class Row(NamedTuple):
    section: str
    usual: int
    """How many pairs a usual input has."""
    unseen: bool
    """Whether each run needs pairs that no aligner has met, since aligners remember them."""
    name: str
    floor: str
    columns: dict[str, tuple[str, ...]]
    warm_up: str | None
    prepare: Callable[["Bench", "Sample"], Job]


def section(rows, title, usual, unseen=False):
    """A decorator that makes a row of a function, with the columns for each interface."""

    def row(name, floor, *, python=(), command=(), http=(), warm_up=ONE):
        def register(prepare):
            columns = {"Python": python, "command": command, "HTTP": http}
            rows.append(Row(title, usual, unseen, name, floor, columns, warm_up, prepare))
            return prepare

        return register

    return row


@dataclass(eq=False)
class Sample:
    pairs: list[tuple[str, str]]
    languages: tuple[str, str]
    column: str
    folder: Path

    def file(self, name, lines):
        """A file of these lines, which are drawn only if it does not exist yet."""
        if not (path := self.folder / name).exists():
            path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return path

    @property
    def tsv(self):
        return self.file("pairs.tsv", map("\t".join, self.pairs))

    @property
    def output(self):
        return self.folder / "output"

    @cached_property
    def lexicon(self):
        with Lexicon(self.folder / "mined.lexicon") as lexicon:
            lexicon.add(self.pairs, self.languages)
        return lexicon.path


class Bench:
    def __init__(self, data, folder, stack):
        self.data, self.stack, self._folders = data, stack, (folder / str(n) for n in count())
        self._unseen, self._local = {}, threading.local()
        self._corpus, self._kept = cache(self._read_corpus), cache(self._sample)
        self.aligner = cache(lambda model="fast", method=None: Aligner(model, method=method))
        self._port = cache(lambda *options: stack.enter_context(serving("fast", *options)))

    def sample(self, column, usual, unseen=False):
        return (self._sample if unseen else self._kept)(column, usual, unseen)

    def _sample(self, column, usual, unseen):
        language = {CHINESE: "zh", HINDI: "hi"}.get(column, "ru")
        text = {ONE: ONE, SHORT: SHORT}.get(column, language)
        pairs = self._text(text, unseen)
        pairs = self._unseen.setdefault(text, pairs) if unseen else pairs
        size = {ONE: 1, TENFOLD: 10 * usual, REPEATS: usual // COPIES}.get(column, usual)
        pairs = list(islice(pairs, size))
        if column == REPEATS:
            pairs = Random(0).sample(pairs * COPIES, usual)
        elif column == PARAGRAPHS:
            runs = zip(*[iter(pairs)] * SENTENCES_A_PARAGRAPH, strict=True)
            pairs = [tuple(map(" ".join, zip(*run, strict=True))) for run in runs]
        (folder := next(self._folders)).mkdir()
        return Sample(pairs, ("en", language), column, folder)

    def _text(self, name, unseen):
        """Distinct pairs. One record always has 13 English words, the mean of its corpus."""
        if name == "zh":
            return _chinese()
        pairs = self._corpus("hi" if name == "hi" else "ru")
        if name == SHORT:
            return (pair for pair in pairs if pair[0].count(" ") < 3)
        if name == ONE:  # from the far end, which no other unseen text reaches
            return (pair for pair in reversed(pairs) if pair[0].count(" ") == 12)
        return (pair for pair in pairs if pair[0].count(" ") >= 3)

    def _read_corpus(self, language):
        packed = (self.data / "corpora" / f"en-{language}.tsv.xz").read_bytes()
        lines = dict.fromkeys(lzma.decompress(packed).decode().split("\n"))
        rows = (line.split("\t") for line in lines)
        return [tuple(row) for row in rows if len(row) == 2 and "".join(row).isprintable()]

    def client(self, *options):
        """A function that asks a server with these options, on a connection for each thread."""
        port = self._port(*options)

        def ask(path, body=None):
            connections = vars(self._local)
            if port not in connections:
                connections[port] = HTTPConnection("127.0.0.1", port)
            connection = connections[port]
            content = json.dumps(body).encode() if isinstance(body, dict) else body
            headers = {"Content-Type": "application/json"}
            connection.request("POST" if body else "GET", f"/api/{path}", content, headers)
            answer = connection.getresponse()
            content = answer.read()
            assert answer.status == 200, content

        vars(self._local).pop(port, None)  # the server may have closed an idle one
        return ask


def _chinese():
    """The data has no Chinese, so clauses are filled with dates and with names from CLDR."""
    random, locales = Random(0), (Locale("en"), Locale("zh"))
    tables = {"place": "territories", "tongue": "languages", "money": "currencies"}
    names = {slot: [getattr(each, table) for each in locales] for slot, table in tables.items()}
    choices = {
        slot: [(en[k], zh[k]) for k in sorted({*en} & {*zh})] for slot, (en, zh) in names.items()
    }

    def clause():
        day = date(2000, 1, 1) + timedelta(random.randrange(9000))
        slots = {slot: random.choice(pairs) for slot, pairs in choices.items()}
        slots["day"] = [format_date(day, "long", locale) for locale in locales]
        slots["number"] = [random.randrange(2, 900)] * 2
        templates = enumerate(random.choice(_CLAUSES))
        return [text.format_map({k: v[side] for k, v in slots.items()}) for side, text in templates]

    while True:
        english, chinese = zip(clause(), clause(), strict=True)
        yield f"But {', and '.join(english)}.", f"但是{'，而且'.join(chinese)}。"


def drain(items):
    for _ in items:
        pass
