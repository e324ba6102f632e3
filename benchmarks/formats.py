"""Speed and memory of the reader on a large TMX file, made of the English-German corpus."""

import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from xml.sax.saxutils import escape

from harness import WORDWEAVE, arguments, cpu, measure, table

from wordweave import read_pairs

UNIT = """\
<tu creationdate="20240101T000000Z" creationid="benchmark">
<prop type="x-Origin">TM</prop>
<tuv xml:lang="en-US"><seg>{}</seg></tuv>
<tuv xml:lang="de-DE"><seg>{}</seg></tuv>
</tu>
"""
BOLD = '<bpt i="1" x="1">&lt;b&gt;</bpt>{}<ept i="1">&lt;/b&gt;</ept>'
READ = "import sys, wordweave as w; assert sum(1 for _ in w.read_pairs(sys.argv[1])) == {}"


def write_memory(path, corpus, megabytes):
    """Every fifth unit has tags, on both sides. Gives the number of units."""
    units = []
    for number, pair in enumerate(islice(read_pairs(corpus), 20_000)):
        sides = (escape("".join(filter(str.isprintable, side))) for side in pair)
        units.append(UNIT.format(*(sides if number % 5 else map(BOLD.format, sides))).encode())
    with path.open("wb") as file:
        size, count = file.write(b'<tmx version="1.4"><header srclang="en-US"/><body>\n'), 0
        for unit in cycle(units):
            size, count = size + file.write(unit), count + 1
            if size >= megabytes * 2**20:
                file.write(b"</body></tmx>\n")
                return count


def main():
    parser = arguments(__doc__)
    parser.add_argument("--megabytes", type=int, default=1024)
    options = parser.parse_args()
    corpus = next((options.data / "corpora").glob("*de*"))
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.tmx")
        jobs = [
            ("`read_pairs`", options.megabytes, lambda n: [sys.executable, "-c", READ.format(n)]),
            (
                "`project tags`, nothing to fill in",
                options.megabytes // 8,
                lambda _: [*WORDWEAVE, "project", "tags"],
            ),
        ]
        for job, megabytes, command in jobs:
            count = write_memory(path, corpus, megabytes)
            seconds, memory = measure([*command(count), path])
            rows.append([job, f"{megabytes:,}", f"{count:,}", seconds, f"{memory:.0f}"])
    print(cpu())
    table(["Job", "File, MB", "Units", "Seconds", "Peak memory, MB"], rows)


if __name__ == "__main__":
    main()
