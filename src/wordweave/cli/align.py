import logging
import time
from typing import Literal

from wordweave.cli.options import Aligning, Input, Output, Ray, Reading
from wordweave.cli.progress import counted

log = logging.getLogger(__name__)


def align(
    input: Input = None,
    /,
    *,
    output: Output = None,
    format: Literal["pharaoh", "jsonl"] | None = None,
    tokens: Literal["whitespace", "words"] = "whitespace",
    resume: bool = False,
    ray: Ray = None,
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
        resume: Pick up where a stopped run with the same -o left off.
    """
    from wordweave.alignment import write_alignments
    from wordweave.formats.streams import check_output

    pairs = counted(reading.pairs(input), "pairs")
    check_output(output, reading.paths(input))
    aligner, start = aligning.load(), time.perf_counter()
    count = write_alignments(
        aligner, pairs, output, format=format, tokens=tokens, resume=resume, ray=ray
    )
    seconds = time.perf_counter() - start
    log.info("Aligned %s pairs in %.1f s with %s.", f"{count:,}", seconds, aligner.signature)
