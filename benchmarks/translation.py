"""One small real experiment: t5-small, English to Romanian, with all three arms."""

import lzma
import subprocess
import tempfile
from pathlib import Path

from harness import WORDWEAVE, arguments, cpu

MODEL = "google-t5/t5-small"


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="where the run is kept, and resumed from")
    parser.add_argument("--steps", type=int, default=200, help="in each stage")
    parser.add_argument("--test-every", type=int, default=1, help="use every nth test pair")
    options = parser.parse_args()
    corpus, test = (options.data / kind / "en-ro.tsv.xz" for kind in ("corpora", "mt-test"))
    lines = lzma.decompress(test.read_bytes()).splitlines(keepends=True)
    print(cpu(), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        chosen = Path(scratch, "test.tsv")
        chosen.write_bytes(b"".join(lines[:: options.test_every]))
        command = [
            *(*WORDWEAVE, "mt", "experiment", corpus, "--test", chosen, "--languages", "en", "ro"),
            *("--model", MODEL, "--pretraining-steps", options.steps, "--steps", options.steps),
            *("--validate-every", options.steps // 4, "--validation-size", 100, "--patience", 0),
            *("--equal-steps", "-o", options.folder),
        ]
        subprocess.run([str(part) for part in command], check=True)


if __name__ == "__main__":
    main()
