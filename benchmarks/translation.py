"""One small real experiment: t5-small, English to Romanian, sized for two cores."""

import subprocess
from pathlib import Path

from harness import WORDWEAVE, arguments, cpu

MODEL = "google-t5/t5-small"
SIZE = "--pretraining-steps 200 --steps 200 --validate-every 50 --validation-size 200 --patience 0"


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="where the run is kept, and resumed from")
    options = parser.parse_args()
    corpus, test = (options.data / kind / "en-ro.tsv.xz" for kind in ("corpora", "mt-test"))
    print(cpu(), flush=True)
    command = [*WORDWEAVE, "mt", "experiment", corpus, "--test", test, "--languages", "en", "ro"]
    subprocess.run(
        [*command, "--model", MODEL, *SIZE.split(), "--equal-steps", "-o", options.folder],
        check=True,
    )


if __name__ == "__main__":
    main()
