"""How long the page of `wordweave view` takes to open in Chromium, by its number of pairs."""

import shutil
import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from harness import arguments, cpu, table
from playwright.sync_api import sync_playwright

from wordweave.formats import read_gold
from wordweave.text import Alignment, Sentence
from wordweave.web import view_page

# From the start of navigation until the page has loaded and a frame with its pairs is drawn.
OPENED = """() => new Promise(done => requestAnimationFrame(() => setTimeout(() =>
    done([performance.now(), document.querySelectorAll("word-links").length]))))"""


def alignments(gold, count):
    """Gold links in place of a model's. Scores put the same 25 pairs first on every page."""
    for number, pair in enumerate(islice(cycle(gold), count)):
        links = tuple(sorted(pair.sure))
        sides = Sentence.split(pair.source), Sentence.split(pair.target)
        yield Alignment(*sides, links, (0.87,) * len(links), number / count)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[25, 2500, 25_000])
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    gold = read_gold(options.data / "gold" / "en-cs.tsv")
    times = {size: [] for size in options.sizes}
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        paths = {size: Path(folder, f"{size}.html") for size in times}
        for size, path in paths.items():
            path.write_text(view_page(alignments(gold, size)), encoding="utf-8")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(options.runs):
            for size, path in paths.items():
                with browser.new_context() as context:  # a new profile has nothing cached
                    page = context.new_page()
                    page.wait_for_timeout(300)  # let the browser finish making the tab
                    page.goto(path.as_uri())
                    milliseconds, drawn = page.evaluate(OPENED)
                    assert drawn == min(size, 25)
                    times[size].append(milliseconds)
        first = median(times[options.sizes[0]])
        print(cpu())
        table(
            ["Pairs", "Size, MB", "Opens in, ms", "Ratio"],
            [
                (
                    f"{size:,}",
                    f"{paths[size].stat().st_size / 1e6:.2f}",
                    round(median(runs)),
                    f"{median(runs) / first:.2f}",
                )
                for size, runs in times.items()
            ],
        )


if __name__ == "__main__":
    main()
