"""`switch` on en-de: the rate achieved, and time and memory beside reading and splitting."""

import json
import lzma
import sys
import tempfile
from pathlib import Path

from harness import WORDWEAVE, arguments, cpu, measure, table

# The baseline splits only the side that is switched, and writes nothing.
READ_AND_SPLIT = """
import sys
from wordweave import read_pairs
from wordweave.text import Sentence
for pair in read_pairs(sys.argv[1]):
    Sentence.split(pair.source)
"""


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
    print(cpu())
    with tempfile.TemporaryDirectory() as name:
        folder, languages = Path(name), ("--languages", "en", "de")
        text = lzma.decompress((options.data / "corpora" / "en-de.tsv.xz").read_bytes())
        corpus, output = folder / "corpus.tsv", folder / "mixed.jsonl"
        lexicon = options.lexicon or folder / "en-de.lexicon"
        if not options.lexicon:
            corpus.write_bytes(text)
            measure([*WORDWEAVE, "lexicon", "add", lexicon, corpus, *languages])
        rows = []
        for copies, rates in ((1, (0.1, 0.2, 0.3)), (3, (0.2,))):
            corpus.write_bytes(text * copies)
            pairs = copies * text.count(b"\n")
            baseline = measure([sys.executable, "-c", READ_AND_SPLIT, corpus]).seconds
            for rate in rates:
                command = [*WORDWEAVE, "switch", lexicon, corpus, *languages, "--rate", rate]
                seconds, megabytes = measure([*command, "-o", output])
                achieved, ratio = f"{whitespace_rate(output):.3f}", f"{seconds / baseline:.2f}"
                rows.append(
                    [f"{pairs:,}", str(rate), achieved, seconds, baseline, ratio, round(megabytes)]
                )
    table(["Pairs", "--rate", "Achieved", "Seconds", "Read and split", "Ratio", "MB"], rows)


if __name__ == "__main__":
    main()
