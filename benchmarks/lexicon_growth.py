"""A lexicon that grew in ten parts against one made in one go, and one of all six corpora."""

import lzma
import random
import statistics
import subprocess
import time

from harness import WORDWEAVE, table
from lexicon_common import Bench, arguments, command

from wordweave import Lexicon

LANGUAGES = ["de", "cs", "ru", "tr", "hi", "ro"]


def parts(bench, language):
    lines, whole, grown = bench.lines(language), bench.fresh("whole"), bench.fresh("grown")
    bench.add(whole, bench.corpus(language), language)
    for tenth in range(10):
        part = lines[len(lines) * tenth // 10 : len(lines) * (tenth + 1) // 10]
        bench.add(grown, bench.part("part.tsv", part), language)
    expected = bench.export(whole, language)[0]
    rows = [
        ("one go", *bench.score(language, expected)),
        ("ten parts", *bench.score(language, bench.export(grown, language)[0])),
    ]
    table([f"en-{language}", "Words", "Phrases"], rows)
    command("rebuild", grown)
    same = bench.export(grown, language)[0].read_bytes() == expected.read_bytes()
    print(f"After rebuild, the exports are {'identical' if same else 'DIFFERENT'}.\n", flush=True)


def six(bench):
    whole, tenth = bench.fresh("six"), bench.fresh("tenth")
    for language in LANGUAGES:
        bench.add(whole, bench.corpus(language), language)
        bench.add(tenth, bench.part("part.tsv", bench.lines(language)[::10]), language)
    subprocess.run([*WORDWEAVE, "lexicon", "stats", whole], check=True)
    print()


def lookups(bench):
    rng, sample = random.Random(0), bench.lines("de")[::10]
    with lzma.open(bench.references("de"), "rt", encoding="utf-8") as references:
        units = [line.split("\t")[0] for line in references]
    sides = [line.decode().rstrip("\n").split("\t") for line in rng.sample(sample, 300)]
    queries = {
        "dictionary units": (rng.sample(units, 300), ("en", "de")),
        "runs of six words": ([" ".join(en.split()[:6]) for en, _ in sides], ("en", "de")),
        "German words, into Czech": ([de.split()[-1] for _, de in sides], ("de", "cs")),
    }
    rows = []
    with (
        Lexicon(bench.work / "tenth.lexicon") as tenth,
        Lexicon(bench.work / "six.lexicon") as whole,
    ):
        for kind, (units, languages) in queries.items():
            known = [unit for unit in units if tenth.lookup(unit, languages)]
            times = [
                [_milliseconds(lexicon, unit, languages) for lexicon in (tenth, whole)]
                for unit in known
            ]
            rows.append((kind, *map(statistics.median, zip(*times, strict=True))))
    table(["Median lookup, ms", "A tenth", "All six corpora"], rows)


def _milliseconds(lexicon, unit, languages):
    start = time.perf_counter()
    lexicon.lookup(unit, languages)
    return 1000 * (time.perf_counter() - start)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--language", default="de", help="the corpus that is added in parts")
    parser.add_argument("--steps", nargs="+", default=["parts", "six", "lookups"])
    options = parser.parse_args()
    bench = Bench(options)
    steps = {"parts": lambda bench: parts(bench, options.language), "six": six, "lookups": lookups}
    for step in options.steps:
        steps[step](bench)


if __name__ == "__main__":
    main()
