"""Word alignment, lexicon mining and label projection for parallel text."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wordweave.alignment import Aligner as Aligner
    from wordweave.errors import WordweaveError as WordweaveError
    from wordweave.formats import read_pairs as read_pairs
    from wordweave.lexicon import Lexicon as Lexicon
    from wordweave.text import Alignment as Alignment

# Loaded on first use, so that importing the package, or asking for help, costs nothing.
_HOMES = {
    "Aligner": "alignment",
    "Alignment": "text",
    "Lexicon": "lexicon",
    "WordweaveError": "errors",
    "read_pairs": "formats",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
