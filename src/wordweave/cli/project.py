"""`wordweave project`: labels, tags and subword links."""

import logging
from functools import partial
from typing import Literal

from cyclopts import App

from wordweave.cli.options import Aligning, Encoding, File, FileName, Input, Model, Output, Reading
from wordweave.cli.progress import counted

log = logging.getLogger(__name__)

project = App(name="project", help="Carry labels and inline tags over to a translation.")


@project.command(sort_key=0)
def labels(
    source: FileName,
    target: FileName,
    /,
    *,
    output: Output = None,
    tokens: Literal["whitespace", "words"] = "whitespace",
    label_column: int | None = None,
    scheme: Literal["bio", "iob1", "bioes", "bilou"] | None = None,
    min_confidence: float = 0.5,
    encoding: Encoding = None,
    model: Model = Model(),
) -> None:
    """Label a translation with the spans of its source.

    Example: wordweave project labels train.en.conll train.de.txt -o train.de.conll

    Args:
        source: CoNLL, or JSONL with character spans as spaCy, doccano and SQuAD have them.
        target: The translation: a sentence a line, or in the source's format.
        tokens: How plain sentences are split into CoNLL rows. Choose words for raw text, Chinese or
            Thai.
        label_column: The source's column of labels, counted from 1. The default is the last that
            holds labels.
        scheme: The output's label scheme. The default is the source's.
        min_confidence: Spans below this are left out, and listed.
    """
    from wordweave.projection import project_labels

    report = project_labels(
        model.load,
        source,
        target,
        output,
        encoding=encoding,
        tokens=tokens,
        label_column=label_column,
        scheme=scheme,
        min_confidence=min_confidence,
        progress=partial(counted, unit="sentences"),
    )
    lost = len(report.unplaced)
    log.info(f"Spans: {report.placed:,} of {report.placed + lost:,} placed, {lost:,} left out.")


@project.command(sort_key=1)
def tags(
    input: Input = None,
    /,
    *,
    output: Output = None,
    reading: Reading = Reading(),
    model: Model = Model(),
) -> None:
    """Put the source's XML or HTML tags into a plain translation.

    A TMX or XLIFF file is written back with the tags that its targets lack. Any other input
    gives one tagged target a line.

    Example: wordweave project tags manual.xlf -o manual.tagged.xlf
    """
    from wordweave.projection import project_tag_file

    report = project_tag_file(
        model.load,
        reading.location(input),
        output,
        encoding=reading.encoding,
        columns=reading.columns,
        languages=reading.languages,
        strict=reading.strict,
        progress=partial(counted, unit="pairs"),
    )
    log.info(
        f"Targets: {report.filled:,} tagged, {len(report.unsure):,} of them to be checked"
        + (f"; {len(report.incomplete):,} left with fewer tags." if report.incomplete else ".")
    )


@project.command(sort_key=2)
def subwords(
    input: File = None,
    /,
    *,
    output: Output = None,
    links: File = None,
    marker: Literal["sentencepiece", "bpe", "wordpiece"] | None = None,
    reading: Reading = Reading(),
    aligning: Aligning = Aligning(),
) -> None:
    """Link the subwords of split text, for guided alignment in Marian and fairseq.

    Example: wordweave project subwords --source train.sp.en --target train.sp.de -o train.align

    Args:
        input: Parallel text that is split into subwords, with spaces between them.
        links: Pharaoh links between the whole words, to be used in place of a model.
        marker: How subwords are marked: `▁He llo`, `He@@ llo` or `He ##llo`. The default is to
            look.
    """
    from wordweave.formats import open_output, read_links
    from wordweave.projection import project_subwords
    from wordweave.text.alignment import pharaoh

    pairs = reading.pairs(input)
    with open_output(output, [*reading.paths(input), links]) as stream:
        words = read_links(links, reading.encoding) if links else aligning.load()
        linked = project_subwords(words, pairs, marker)
        stream.writelines(pharaoh(indices) + "\n" for indices in counted(linked, "pairs"))
