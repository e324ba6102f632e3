import logging
from typing import Annotated, Literal

from cyclopts import Parameter

from wordweave.cli.options import Model
from wordweave.cli.progress import counted

log = logging.getLogger(__name__)


def train(
    gold: str,
    /,
    *,
    output: Annotated[str, Parameter(name=("--output", "-o"))],
    gold_base: Literal[0, 1] | None = None,
    encoding: str | None = None,
    model: Model = Model(),
) -> None:
    """Adapt the learned head to your gold links, or make a head for another encoder.

    Example: wordweave train gold.tsv -o my-head && wordweave align corpus.txt --model my-head

    Args:
        gold: Lines of source, target and links, parted by tabs. A few hundred are enough.
        output: The folder to write, which then works as --model.
        gold_base: The number of the gold's first word. The default is 0.
        encoding: The gold's encoding. A byte-order mark overrides it.
    """
    from wordweave.formats import read_gold

    pairs = read_gold(gold, gold_base, encoding)

    from wordweave.alignment import learning

    report = learning.train(
        pairs, output, **vars(model), progress=lambda steps: counted(steps, "steps", len(steps))
    )
    print(f"Before: {report.before}\nAfter:  {report.after}")
    log.info(
        "Trained on %d pairs, and scored on %d held back.", report.trained_pairs, report.after.pairs
    )
    if report.gained:
        log.info("To use the head, pass --model %s", output)
    else:
        log.warning("Nothing was gained. Keep to --model %s, or add more gold.", model.model)
