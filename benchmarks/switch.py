"""The share of words that `switch` replaces in the English of en-de, for each `--rate`."""

import json
import lzma
import tempfile
from pathlib import Path

from harness import WORDWEAVE, arguments, measure, table


def whitespace_rate(path):
    """The share replaced, counted from the output alone, over whitespace tokens."""
    replaced = tokens = 0
    with path.open(encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            text = record["original"]
            tokens += len(text.split())
            replaced += sum(
                len(text[s["start"] : s["end"]].split()) for s in record["substitutions"]
            )
    return replaced / tokens


def main():
    parser = arguments(__doc__)
    parser.add_argument("--lexicon", type=Path, help="one mined from the corpus, to save time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, languages = Path(name), ("--languages", "en", "de")
        corpus, output = folder / "corpus.tsv", folder / "mixed.jsonl"
        corpus.write_bytes(lzma.decompress((options.data / "corpora/en-de.tsv.xz").read_bytes()))
        lexicon = options.lexicon or folder / "en-de.lexicon"
        if not options.lexicon:
            measure([*WORDWEAVE, "lexicon", "add", lexicon, corpus, *languages])
        rows = []
        for rate in ("0.1", "0.2", "0.3"):
            choices = (*languages, "--rate", rate, "-o", output)
            measure([*WORDWEAVE, "switch", lexicon, corpus, *choices])
            rows.append([rate, f"{whitespace_rate(output):.3f}"])
    table(["--rate", "Achieved"], rows)


if __name__ == "__main__":
    main()
