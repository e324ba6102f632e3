import json
import logging
import time
from typing import TYPE_CHECKING, Literal

from wordweave.cli.options import Aligning, Input, Output, Reading
from wordweave.cli.progress import counted

if TYPE_CHECKING:
    from wordweave.text import Alignment

log = logging.getLogger(__name__)


def align(
    input: Input = None,
    /,
    *,
    output: Output = None,
    format: Literal["pharaoh", "jsonl"] | None = None,
    tokens: Literal["whitespace", "words"] = "whitespace",
    reading: Reading = Reading(),
    aligning: Aligning = Aligning(),
) -> None:
    """Link the words of parallel text, with one line of output for each pair.

    Example: wordweave align corpus.txt -o corpus.links

    Args:
        format: pharaoh gives links such as 0-0 1-2. jsonl gives words, offsets and confidences
            too. The default is jsonl if the output's name ends so, else pharaoh.
        tokens: What pharaoh links count: the text between spaces, or words by Unicode's rules,
            which are then written before the links.
    """
    from wordweave.formats import open_output
    from wordweave.formats.streams import format_suffix

    format = format or ("jsonl" if format_suffix(output or "-") == ".jsonl" else "pharaoh")
    pairs, count = reading.pairs(input), 0
    may_warn = format == "pharaoh" and tokens == "whitespace"
    with open_output(output, reading.paths(input)) as stream:
        aligner, start = aligning.load(), time.perf_counter()
        for count, alignment in enumerate(counted(aligner.align_many(pairs), "pairs"), 1):
            if format == "jsonl":
                line = _json_line(alignment)
            else:
                line = alignment.to_table_row() if tokens == "words" else alignment.to_pharaoh()
            stream.write(line + "\n")
            if count == 1:
                stream.flush()
            if may_warn and (side := _unspaced_side(alignment)):
                may_warn = False
                log.warning(
                    "The %s of pair %d has no spaces between its words, so a run of them is one "
                    "token. To link words, pass --tokens words or --format jsonl.",
                    *(side, count),
                )
    seconds = time.perf_counter() - start
    log.info("Aligned %s pairs in %.1f s with %s.", f"{count:,}", seconds, aligner.signature)


def _json_line(alignment: "Alignment") -> str:
    line = json.dumps(alignment.to_dict(), ensure_ascii=False)
    for separator in "\x85\u2028\u2029":  # many readers of JSONL would end the line at these
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line


def _unspaced_side(alignment: "Alignment") -> str | None:
    for name, sentence in (("source", alignment.source), ("target", alignment.target)):
        if sentence.is_unspaced():
            return name
    return None
