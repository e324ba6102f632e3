"""The API on loopback, beside the command and the Python call. Clients share the server's cores."""

import json
import re
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from statistics import median

from harness import WORDWEAVE, arguments, cpu, measure, table

from wordweave import Aligner, read_pairs

CLIENTS = 16
_local = threading.local()


@contextmanager
def serving(model):
    command = [*WORDWEAVE, "serve", "--model", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(
                int(found[1]) for line in server.stderr if (found := re.search(r":(\d+)/ ", line))
            )
        finally:
            server.terminate()


def request(port, pair):
    """One pair in one request, on a connection that each client keeps. True if it was aligned."""
    if getattr(_local, "port", None) != port:
        _local.port, _local.connection = port, HTTPConnection("127.0.0.1", port)
    body = json.dumps(pair._asdict()).encode()
    _local.connection.request("POST", "/api/align", body, {"Content-Type": "application/json"})
    return json.load(_local.connection.getresponse()).get("source") == pair.source


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def command_rate(model, pairs):
    """Start-up is left out, as the time of the command on one pair."""
    with tempfile.TemporaryDirectory() as folder:
        path, times = Path(folder, "pairs.jsonl"), []
        for part in (pairs[:1], pairs):
            path.write_text("".join(json.dumps(pair._asdict()) + "\n" for pair in part))
            times.append(measure([*WORDWEAVE, "align", path, "--model", model]).seconds)
    return (len(pairs) - 1) / (times[1] - times[0])


def compare(model, pairs, singles):
    with serving(model) as port:
        command = command_rate(model, pairs)
        with ThreadPoolExecutor(CLIENTS) as clients:
            start = time.perf_counter()
            errors = list(clients.map(lambda pair: request(port, pair), pairs)).count(False)
            api = len(pairs) / (time.perf_counter() - start)
        aligner = Aligner(model)
        turns = [(seconds(aligner.align, *pair), seconds(request, port, pair)) for pair in singles]
    call, single = (1000 * median(column) for column in zip(*turns, strict=True))
    return (
        *(f"{model}, {aligner.method}", command, api, f"{api / command:.0%}", errors),
        *(call, single, f"{single / call:.2f}"),
    )


def main():
    parser = arguments(__doc__)
    parser.add_argument("--models", nargs="+", default=["best", "fast"])
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--singles", type=int, default=100)
    parser.add_argument("--text", default="gold/en-cs.tsv", help="a file in the data folder")
    options = parser.parse_args()
    distinct = dict.fromkeys(islice(read_pairs(options.data / options.text), 100_000))
    pairs = list(distinct)[: options.pairs + options.singles]
    many, singles = pairs[options.singles :], pairs[: options.singles]
    print(cpu())
    table(
        [
            *("Model", "Command, pairs/s", f"{CLIENTS} clients, pairs/s", "Share", "Errors"),
            *("Python call, ms", "One request, ms", "Ratio"),
        ],
        [compare(model, many, singles) for model in options.models],
    )


if __name__ == "__main__":
    main()
