"""The rows of features.py that run an encoder. They use `fast` unless they say otherwise."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from xml.sax.saxutils import escape

import features_floors as floors
from features_bench import ALL, CHINESE, KINDS, ONE, PARAGRAPHS, TENFOLD, USUAL, Job, drain, section

from wordweave.alignment.methods import FIXED_METHODS
from wordweave.encoders import Checkpoint
from wordweave.formats import read_gold, read_lines
from wordweave.pictures import draw_links, draw_matrices
from wordweave.projection import (
    project_labels,
    project_spans,
    project_subwords,
    project_tag_file,
    project_tags,
)

ROWS = []
ENCODER, ALIGNING = "the encoder", "`align_many`"
FAST = ("--model", "fast")
CLIENTS = 16
row = section(ROWS, "With a model", usual=40, unseen=True)


def _bodies(pairs):
    return [{"source": source, "target": target} for source, target in pairs]


def _each(bench, path, bodies):
    ask = bench.client()
    return lambda: [ask(path, body) for body in bodies]


def align(bench, sample, model="fast", method=None):
    aligner, options = bench.aligner(model, method), ["--method", method] if method else []
    return Job(
        floor=(floors.encode, sample.tsv, model, *options[1:]),
        call=lambda: [each.to_pharaoh() for each in aligner.align_many(sample.pairs)],
        command=["align", sample.tsv, "--model", model, *options],
    )


row("align", ENCODER, python=ALL, command=(ONE, TENFOLD))(align)
row("align, `best`", ENCODER, python=(ONE, USUAL, PARAGRAPHS))(partial(align, model="best"))
for method in FIXED_METHODS:
    command = (USUAL,) if method == "match" else ()  # the one that imports a library of its own
    row(f"align, {method}", ENCODER, python=(USUAL, PARAGRAPHS), command=command)(
        partial(align, method=method)
    )


def start(bench, sample, model):
    path = sample.file("ten.tsv", map("\t".join, sample.pairs[:10]))
    floor = (floors.load_tokenizer, Checkpoint.find(model).file("tokenizer.json"))
    return Job(floor, command=["align", path, "--model", model])


for model in ("fast", "best"):
    row(f"align ten lines, `{model}`", "loading the tokenizer", command=(USUAL,))(
        partial(start, model=model)
    )


@row("align in a loop", ENCODER, python=(USUAL, *KINDS), http=(ONE, USUAL))
def loop(bench, sample):
    aligner = bench.aligner()
    return Job(
        floor=(floors.encode, sample.tsv),
        call=lambda: [aligner.align(*pair) for pair in sample.pairs],
        request=_each(bench, "align", _bodies(sample.pairs)),
    )


@row("align a batch", ALIGNING, http=(USUAL, TENFOLD, PARAGRAPHS, CHINESE))
def batch(bench, sample):
    request = _each(bench, "align/batch", [{"pairs": _bodies(sample.pairs)}])
    return align(bench, sample)._replace(request=request)


@row(f"align for {CLIENTS} clients", ALIGNING, http=(USUAL,))
def crowd(bench, sample):
    ask = partial(bench.client(), "align")

    def request():
        with ThreadPoolExecutor(CLIENTS) as clients:
            drain(clients.map(ask, _bodies(sample.pairs)))

    return align(bench, sample)._replace(request=request)


@row("explain and draw", ALIGNING, python=(ONE, PARAGRAPHS), http=(ONE,))
def explain(bench, sample):
    aligner = bench.aligner()
    short = [pair for pair in sample.pairs if max(map(len, pair)) < 1200]

    def call():
        for explanation in (aligner.explain(*pair) for pair in short):
            draw_links(explanation.alignment)
            draw_matrices(explanation)

    floor = (floors.align, sample.file("short.tsv", map("\t".join, short)))
    return Job(floor, call, request=_each(bench, "explain", _bodies(short)))


def _marked(text):
    """Each word, and its label: the first two of every seven words make a span."""
    return [(word, ("B-X", "I-X", *"OOOOO")[at % 7]) for at, word in enumerate(text.split())]


@row("project labels", ALIGNING, python=ALL, command=(USUAL,))
def labels(bench, sample):
    rows = ("".join(f"{w}\t{label}\n" for w, label in _marked(text)) for text, _ in sample.pairs)
    targets = (target for _, target in sample.pairs)
    files = sample.file("source.conll", rows), sample.file("target.txt", targets)
    return Job(
        floor=(floors.align, sample.tsv),
        call=partial(project_labels, bench.aligner(), *files, sample.output, tokens="words"),
        command=["project", "labels", *files, "--tokens", "words", *FAST],
    )


@row("project spans", ALIGNING, python=(ONE,), http=(ONE,))
def spans(bench, sample):
    aligner, (pair,) = bench.aligner(), sample.pairs
    spans = [(0, 10), (20, 30)]
    return Job(
        floor=(floors.align, sample.tsv),
        call=lambda: project_spans(aligner.align(*pair), spans),
        request=_each(bench, "project", [_bodies([pair])[0] | {"spans": spans}]),
    )


def _tagged(text):
    forms = {"B-X": "<b>{}</b>", "I-X": "{}<br/>", "O": "{}"}
    return " ".join(forms[label].format(escape(word)) for word, label in _marked(text))


@row("project tags", ALIGNING, python=ALL, command=(USUAL,), http=(ONE, PARAGRAPHS))
def tags(bench, sample):
    aligner, pairs = bench.aligner(), [(_tagged(source), target) for source, target in sample.pairs]
    return Job(
        floor=(floors.align, sample.tsv),
        call=lambda: drain(project_tags(aligner, pairs)),
        command=["project", "tags", sample.file("tagged.tsv", map("\t".join, pairs)), *FAST],
        request=_each(bench, "project/tags", _bodies(pairs)),
    )


@row("project tags in XLIFF", ALIGNING, python=(USUAL,))
def tags_in_xliff(bench, sample):
    unit = "<trans-unit><source>{}</source><target>{}</target></trans-unit>\n"
    units = (unit.format(_tagged(source), escape(target)) for source, target in sample.pairs)
    body = "".join(units).replace("b>", "g>").replace("<br/>", "<x/>")
    path = sample.file("tagged.xlf", [f"<xliff><file><body>{body}</body></file></xliff>"])
    call = partial(project_tag_file, bench.aligner(), path, sample.output)
    return Job((floors.align, sample.tsv), call)


@row("project subwords", ALIGNING, python=(USUAL, PARAGRAPHS))
def subwords(bench, sample):
    def split(text):
        return " ".join(f"{word[:4]}@@ {word[4:]}" if word[4:] else word for word in text.split())

    aligner, pairs = bench.aligner(), [tuple(map(split, pair)) for pair in sample.pairs]
    return Job((floors.align, sample.tsv), lambda: drain(project_subwords(aligner, pairs, "bpe")))


@row("view", ALIGNING, command=(USUAL,))
def view(bench, sample):
    return Job((floors.align, sample.tsv), command=["view", sample.tsv, *FAST])


@row(
    "train", "PyTorch's import, and the encoder", python=(TENFOLD,), command=(USUAL,), warm_up=None
)
def train(bench, sample):
    """Half as many pairs as in other rows, since 20 are the least and a few hundred are enough."""
    from wordweave.alignment import learning

    lines = islice(read_lines(bench.data / "gold" / "en-fa.tsv"), len(sample.pairs) // 2)
    gold = sample.file("gold.tsv", lines)
    return Job(
        floor=(floors.encode_beside_torch, gold),
        call=lambda: learning.train(read_gold(gold), sample.output, "fast"),
        command=["train", gold, "-o", sample.output, *FAST],
    )
