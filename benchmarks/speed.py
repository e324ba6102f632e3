"""`wordweave align` beside awesome-align: pairs a second, start-up and peak memory.

Start-up is the time for one pair, and is taken off the time for many. Each tool uses every core.
"""

import tempfile
from pathlib import Path
from random import Random

from harness import WORDWEAVE, arguments, awesome_align_command, cpu, measure, table

from wordweave import Aligner, read_pairs

OURS = {
    "best": ["--model", "best"],
    "best, pmi": ["--model", "best", "--method", "pmi"],
    "fast": ["--model", "fast"],
    "fast, pmi": ["--model", "fast", "--method", "pmi"],
}


def write_pairs(path, pairs):
    path.write_text("".join(f"{source} ||| {target}\n" for source, target in pairs), "utf-8")
    return path


def compare(data, folder):
    gold = (read_pairs(data / "gold" / f"{name}.tsv") for name in ("de-en", "en-fr"))
    pairs = list(dict.fromkeys(pair for each in gold for pair in each))
    Random(0).shuffle(pairs)
    one, many = write_pairs(folder / "one", pairs[:1]), write_pairs(folder / "many", pairs)
    commands = {"awesome-align": lambda path: awesome_align_command(path, folder / "links")}
    for name, options in OURS.items():
        commands[name] = lambda path, options=options: [*WORDWEAVE, "align", path, *options]
    rows = []
    for name, command in commands.items():
        start_up = min(measure(command(one)).seconds for _ in range(2))  # the first fills caches
        cost = measure(command(many))
        rows.append([name, (len(pairs) - 1) / (cost.seconds - start_up), start_up, cost.megabytes])
    header = [f"{len(pairs)} pairs", "Pairs a second", "Ratio", "Start-up (s)", "Peak (MB)"]
    table(header, [[name, rate, rate / rows[0][1], *rest] for name, rate, *rest in rows])


def memory(data, folder, model):
    """Growth with the number of pairs. They are short ones, so that this takes minutes."""
    corpus = read_pairs(data / "corpora" / "en-de.tsv.xz")
    pairs = [p for p in corpus if len("".join(p)) <= 70 and "|||" not in "".join(p)]
    assert len(pairs) >= 100_000
    rows = []
    for count in (10_000, 100_000):
        path = write_pairs(folder / "corpus", pairs[:count])
        cost = measure([*WORDWEAVE, "align", path, "--model", model])
        rows.append([f"{count:,}", cost.megabytes, count / cost.seconds])
    table([f"Pairs, {model}", "Peak (MB)", "Pairs a second"], rows)


def independence(data, model):
    aligner, pairs = Aligner(model), list(read_pairs(data / "gold" / "de-en.tsv"))
    Random(0).shuffle(pairs)
    together = aligner.align_many(pairs)
    same = sum(aligner.align(*pair) == each for pair, each in zip(pairs, together, strict=True))
    print(f"{model}: {same} of {len(pairs)} pairs are the same alone and in a shuffled batch")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("what", nargs="?", choices=["compare", "memory", "independence"])
    parser.add_argument("--model", default="best", help="for memory and independence")
    options = parser.parse_args()
    print(cpu(), end="\n\n")
    with tempfile.TemporaryDirectory() as scratch:
        if options.what == "memory":
            memory(options.data, Path(scratch), options.model)
        elif options.what == "independence":
            independence(options.data, options.model)
        else:
            compare(options.data, Path(scratch))
