"""What confidence means: dictionary precision by fifths, coverage, and the LaBSE folds."""

import lzma

import numpy as np
from harness import table
from lexicon_common import Bench, arguments

from wordweave import Lexicon
from wordweave.lexicon import DEFAULT_CONFIDENCE, unit_key


def answers(lexicon, references, language):
    """For each reference unit, its best entry's confidence and whether the dictionary has it."""
    with lzma.open(references, "rt", encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in file]
    wanted = {unit_key(unit, "en"): {unit_key(t, language) for t in ts} for unit, *ts in rows}
    found = {}
    for entry in lexicon.entries(min_confidence=0, max_words=5):
        if (key := unit_key(entry.unit, "en")) in wanted and key not in found:
            found[key] = entry.confidence, unit_key(entry.translation, language) in wanted[key]
    return np.array(sorted(found.values(), key=lambda answer: answer[0])), len(wanted)


def fold_rows(name, check):
    return [
        (f"{name}, {kind}", *(f"{x:.2f}" for x in folds)) for kind, folds in check.series.items()
    ]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--corpora", nargs="*", default=["de", "cs", "tr", "de-noisy"])
    parser.add_argument("--mcopsa", type=int, default=3000, help="pairs of en-de that it ranks")
    options = parser.parse_args()
    bench, fifths, folds = Bench(options), [], []
    for name in options.corpora:
        path = bench.work / f"{name}-statistical.lexicon"
        bench.add(path, bench.corpus(name), name[:2])
        with Lexicon(path) as lexicon:
            found, total = answers(lexicon, bench.references(name[:2]), name[:2])
            answered = 100 * float((found[:, 0] >= DEFAULT_CONFIDENCE).sum()) / total
            precisions = (100 * float(fifth[:, 1].mean()) for fifth in np.array_split(found, 5))
            fifths.append((name, *precisions, answered))
            folds += fold_rows(name, lexicon.check())
    table(["Precision by confidence", "Lowest fifth", "2", "3", "4", "Highest", "Answered"], fifths)
    if options.mcopsa:
        path, part = (
            bench.fresh("mcopsa"),
            bench.part("part.tsv", bench.lines("de")[: options.mcopsa]),
        )
        cost = bench.add(path, part, "de", "--method", "mcopsa")
        print(f"mcopsa took {cost.seconds:.0f} s for {options.mcopsa:,} pairs.\n")
        with Lexicon(path) as lexicon:
            folds += fold_rows("mcopsa", lexicon.check())
    table(["Mean cosine", "Fold 1", "2", "3", "4", "5"], folds)


if __name__ == "__main__":
    main()
