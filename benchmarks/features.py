"""Times each feature beside a floor, through the command, the Python API and the HTTP API.

python benchmarks/features.py                  # everything, as docs/feature-speed.md has it
python benchmarks/features.py score "read TMX" # the rows whose names start so
"""

import gc
import logging
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from pathlib import Path
from statistics import median

import features_files
import features_floors
import features_lexicon
import features_models
from features_bench import ALL, Bench
from harness import WORDWEAVE, Cost, arguments, cpu, measure, table

ROWS = [*features_models.ROWS, *features_files.ROWS, *features_lexicon.ROWS]
INTERFACES = ("Python", "command", "HTTP")
SECONDS_ENOUGH, RUNS_ENOUGH = 0.15, 9


def timed(work):
    """The cost of a call, or of the command with these arguments."""
    if isinstance(work, list):
        return measure(work)
    gc.freeze()  # or a call might pay for a collection over all that earlier rows have loaded
    start = time.perf_counter()
    work()
    return Cost(time.perf_counter() - start, 0)


def contenders(job, interface):
    """The feature, and its floor. A command's floor is a process too."""
    if interface == "HTTP":
        return job.request, job.call
    if isinstance(job.floor, list):  # a peer
        return job.call if interface == "Python" else [*WORDWEAVE, *job.command], job.floor
    floor, *given = job.floor
    if interface == "Python":
        return job.call, partial(floor, *given)
    process = [sys.executable, features_floors.__file__, floor.__name__, *given]
    return [*WORDWEAVE, *job.command], process


def cell(bench, row, interface, column):
    """Seconds, their ratio to the floor's, and peak memory. Quick jobs give a median."""
    runs = []
    while sum(ours.seconds for ours, _ in runs) < SECONDS_ENOUGH and len(runs) < RUNS_ENOUGH:
        job = row.prepare(bench, bench.sample(column, row.usual, unseen=row.unseen))
        runs.append([timed(work) for work in contenders(job, interface)])
    ours, floor = (median(cost.seconds for cost in costs) for costs in zip(*runs, strict=True))
    return ours, ours / floor, runs[0][0].megabytes


def shown(seconds, ratio):
    duration = f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.2g} ms"
    times = f"{ratio:.1f}×" if ratio < 9.95 else f"{ratio:.0f}×"
    return f"{duration.replace('1e+02', '100')}, {f'**{times}**' if ratio >= 2.05 else times}"


def lines(bench, row, interfaces):
    for interface in interfaces:
        if not (columns := row.columns.get(interface)):
            continue
        if interface != "command" and row.warm_up:
            job = row.prepare(bench, bench.sample(row.warm_up, row.usual, unseen=row.unseen))
            for work in filter(callable, contenders(job, interface)):
                work()
        cells = {column: cell(bench, row, interface, column) for column in columns}
        peak = max(megabytes for *_, megabytes in cells.values())
        has_call = interface == "HTTP" and row.columns["Python"]
        floor = "the Python call" if has_call else row.floor
        line = [
            *(row.name, interface, floor),
            *(shown(*cells[column][:2]) if column in cells else "" for column in ALL),
            f"{peak:,.0f}" if peak else "",
        ]
        print(*filter(None, line), sep=" | ", file=sys.stderr, flush=True)
        yield line


def main():
    parser = arguments(__doc__)
    parser.add_argument("features", nargs="*", help="beginnings of the names that --list gives")
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--list", action="store_true", help="name the rows, and time nothing")
    options = parser.parse_args()
    rows = [row for row in ROWS if row.name.startswith(tuple(options.features) or "")]
    if options.list or not rows:
        parser.exit(int(not rows), "".join(f"{row.name}\n" for row in ROWS))
    logging.disable(logging.WARNING)
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        bench = Bench(options.data.resolve(), Path(folder), stack)
        for section, members in groupby(rows, lambda row: row.section):
            body = [line for row in members for line in lines(bench, row, options.through)]
            print(f"### {section}\n")
            table(["Feature", "Through", "Floor", *ALL, "Peak MB"], body)
    print(f"{cpu()}. The run took {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
