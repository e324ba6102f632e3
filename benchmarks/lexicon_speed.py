"""Time and memory of mining English and German, beside eflomal, and of adding 1% more."""

import os
import time

from harness import table
from lexicon_common import Bench, arguments


def timed_call(path, corpus, warm_up, bench):
    """The seconds of `Lexicon.add` in a process that has loaded its code."""
    from wordweave import Lexicon, read_pairs

    with Lexicon(bench.fresh("small")) as lexicon:
        lexicon.add(read_pairs(warm_up), ("en", "de"))
    start = time.perf_counter()
    with Lexicon(path) as lexicon:
        lexicon.add(read_pairs(corpus), ("en", "de"))
    return time.perf_counter() - start


def main():
    parser = arguments(__doc__)
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    bench = Bench(options)
    lines = bench.lines("de")
    small, cut = bench.part("small.tsv", lines[:3000]), len(lines) * 100 // 101
    os.environ["NUMBA_CACHE_DIR"] = str(bench.work / f"compiled-{os.getpid()}")
    costs = {
        "add 3,000 pairs, first run after installing": bench.add(bench.fresh("small"), small, "de"),
        "add 3,000 pairs": bench.add(bench.fresh("small"), small, "de"),
    }
    lexicon = bench.fresh("de-statistical")
    costs["add"] = bench.add(lexicon, bench.corpus("de"), "de")
    costs["export --min-confidence 0"] = bench.export(lexicon, "de")[1]
    ours = costs["add"].seconds + costs["export --min-confidence 0"].seconds
    grown = bench.fresh("grown")
    costs["add 99%"] = most = bench.add(grown, bench.part("most.tsv", lines[:cut]), "de")
    rest, before = bench.part("rest.tsv", lines[cut:]), grown.read_bytes()
    costs["add 1% more"] = bench.add(grown, rest, "de")
    grown.write_bytes(before)
    os.sync()
    call = timed_call(grown, rest, small, bench)
    if not options.no_peer:
        costs["eflomal, alignment alone"] = theirs = bench.eflomal(bench.tokens("de"))
        print(f"add and export are {theirs.seconds / ours:.1f} times as fast as eflomal.")
    print(
        f"1% more takes {costs['add 1% more'].seconds / most.seconds:.3f} of the first add's time."
    )
    print(f"Through the call, without start-up: {call:.1f} s, or {call / most.seconds:.3f}.")
    print(f"The lexicon has {lexicon.stat().st_size / 2**20:.0f} MB.\n")
    table(["", "Seconds", "MB"], [(name, s, round(mb)) for name, (s, mb) in costs.items()])


if __name__ == "__main__":
    main()
