"""Precision at 1 against dictionaries, beside eflomal with phrase extraction."""

from harness import table
from lexicon_common import Bench, arguments

CORPORA = ["de", "cs", "tr", "de-noisy", "cs-noisy", "tr-noisy"]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--methods", nargs="+", default=["eflomal", "statistical", "neural"])
    options = parser.parse_args()
    bench, rows = Bench(options), []
    for name in options.corpora:
        language, cells = name[:2], []
        for method in options.methods:
            if method == "eflomal":
                export, note = bench.baseline(name), ""
            else:
                lexicon = bench.fresh(f"{name}-{method}")
                cost = bench.add(lexicon, bench.corpus(name), language, "--method", method)
                export, note = bench.export(lexicon, language)[0], f" ({cost.seconds:.0f} s)"
            cells.append("{:.1f} / {:.1f}".format(*bench.score(language, export)) + note)
        rows.append([name, *cells])
    table(["Words / phrases", *options.methods], rows)


if __name__ == "__main__":
    main()
