"""One family of errors. Each message gives the place, the cause and the fix."""

from importlib.util import find_spec


class WordweaveError(Exception):
    """A fault in the input or the environment, which the user can mend."""


class InputError(WordweaveError):
    """Text, links or a stored file that cannot be read."""


class ModelError(WordweaveError):
    """A model that cannot be found, fetched or used as asked."""


class UsageError(WordweaveError, ValueError):
    """A call whose arguments make no sense, alone or together."""


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Name the extra to install if any of its modules is missing."""
    if not all(map(find_spec, modules)):
        raise WordweaveError(
            f"{purpose} needs the {extra} extra. In wordweave's folder, run: "
            f'pip install ".[{extra}]"'
        )
