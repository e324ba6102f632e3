"""The `wordweave` command. Each subcommand is imported only when it is called."""

import logging
import os
import signal
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from wordweave.errors import UsageError, WordweaveError

COMMANDS = {
    "align": "Link the words of parallel text.",
    "score": "Compare links with gold links.",
    "symmetrize": "Merge the links of two directions.",
    "train": "Adapt the learned head to your gold links.",
    "lexicon": "Mine, search and export a lexicon of words and phrases.",
    "project": "Carry labels and inline tags over to a translation.",
    "switch": "Replace words and phrases by their translations.",
    "mt": "Train and compare translation models.",
    "view": "Draw alignments in one HTML page.",
    "serve": "Explore and correct alignments in a browser, with a JSON API.",
}

app = App(
    name="wordweave",
    help="Word alignment, lexicon mining and label projection for parallel text.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for position, (name, summary) in enumerate(COMMANDS.items()):
    app.command(f"wordweave.cli.{name}:{name}", name=name, help=summary, sort_key=position)


class _Messages(logging.Handler):
    """Writes to standard error as it is now, which a progress bar may have taken over."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and turn each kind of fault into one line and an exit status."""
    log = logging.getLogger("wordweave")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except BrokenPipeError:
        # Python would complain once more when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    except (CycloptsError, WordweaveError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, CycloptsError | UsageError) else 1
    return 0
