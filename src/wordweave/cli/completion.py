from typing import Literal


def completion(shell: Literal["bash", "zsh", "fish"], /) -> None:
    """Print a script with which a shell completes commands, options and file names.

    Example: wordweave completion bash

    Args:
        shell: The shell that will read the script.
    """
    from wordweave.cli import app

    print(app.generate_completion(shell=shell))
