"""Long jobs: `lexicon add` on many times English and German, and both commands on Ray."""

import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from itertools import islice

from harness import ROOT, WORDWEAVE, measure, table
from lexicon_common import Bench, arguments, command
from scale_corpus import dictionary, write_corpus

from wordweave import Lexicon

PLANTED = 30_000
"""The words that are checked. At the size of the real corpus, the rarest occurs three times."""


@contextmanager
def disk_used(folder):
    """Gives a list that ends up with the most gigabytes by which the folder's disk filled."""
    free, peak, done = shutil.disk_usage(folder).free, [0.0], threading.Event()

    def watch():
        while not done.wait(0.5):
            peak[0] = max(peak[0], (free - shutil.disk_usage(folder).free) / 1e9)

    threading.Thread(target=watch, daemon=True).start()
    yield peak
    done.set()


def recovered(path):
    with Lexicon(path) as lexicon:
        best = {}
        for entry in lexicon.entries(("en", "de"), min_confidence=0, max_words=1):
            best.setdefault(entry.unit, entry.translation)
    return 100 * sum(best.get(a) == b for a, b in dictionary(PLANTED).items()) / PLANTED


def mining(bench, counts, memory):
    real, rows = bench.lines("de"), []
    bench.add(bench.fresh("scale"), bench.part("small.tsv", real[:3000]), "de")  # compiles
    for count in (None, *counts):
        corpus = bench.work / f"generated-{count}.tsv" if count else bench.corpus("de")
        if not corpus.exists():
            write_corpus(corpus, count, real)
        lexicon = bench.fresh("scale")
        os.sync()
        with disk_used(bench.work) as disk:
            seconds, megabytes = bench.add(lexicon, corpus, "de", "--memory", memory)
        times = seconds / rows[0][1] if rows else 1.0
        sizes = megabytes * 2**20 / 1e9, lexicon.stat().st_size / 1e9, disk[0]
        name = f"{count:,} generated" if count else f"{len(real):,} real"
        rows.append([name, seconds, times, *sizes, recovered(lexicon) if count else ""])
    header = ["Seconds", "Times", "Memory (GB)", "Lexicon (GB)", "Disk at most (GB)", "Found (%)"]
    table([f"Pairs, --memory {memory:g}", *header], rows)


@contextmanager
def two_nodes():
    """The address of a cluster of two one-core nodes on this machine."""
    os.environ.update(
        RAY_AUTH_MODE="disabled", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", STORE_BYTES=str(10**9)
    )
    script = [sys.executable, ROOT / "tests" / "jobs" / "nodes.py"]
    with subprocess.Popen(script, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as ray:
        address = ray.stdout.readline().strip()
        print("add", file=ray.stdin, flush=True)
        ray.stdout.readline()
        time.sleep(3)  # the nodes are still starting their processes
        yield address


def cluster(bench):
    """Whole commands, with start-up. The nodes' own start is left out."""
    lines = bench.lines("de")
    pairs, small = bench.part("pairs.tsv", islice(lines, 6000)), bench.part("few.tsv", lines[:3000])

    def run(*options):
        links, lexicon = bench.work / "links", bench.fresh("ray")
        bench.add(bench.fresh("small"), small, "de", *options)  # compiles
        aligning = measure([*WORDWEAVE, "align", pairs, "-o", links, *options])
        adding = bench.add(lexicon, bench.corpus("de"), "de", *options)
        command("export", lexicon, "--min-confidence", 0, "-o", export := bench.work / "ray.tsv")
        return (aligning.seconds, links.read_bytes()), (adding.seconds, export.read_bytes())

    os.environ["WORDWEAVE_CORES"] = "2"
    local = run()
    with two_nodes() as address:
        spread = run("--ray", address)
    names = "`align`, 6,000 pairs", f"`lexicon add`, {len(lines):,} pairs"
    table(
        ["", "Two cores (s)", "Two one-core nodes (s)", "Share of the speed (%)", "Same bytes"],
        [
            [name, here, there, 100 * here / there, "yes" if ours == theirs else "NO"]
            for name, (here, ours), (there, theirs) in zip(names, local, spread, strict=True)
        ],
    )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("what", choices=["lexicon", "ray"])
    parser.add_argument("--pairs", type=int, nargs="*", default=[385_203, 3_852_030])
    parser.add_argument("--memory", type=float, default=4)
    options = parser.parse_args()
    if options.what == "ray":
        cluster(Bench(options))
    else:
        mining(Bench(options), options.pairs, options.memory)
