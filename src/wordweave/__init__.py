"""Word alignment, lexicon mining and label projection for parallel text."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wordweave.alignment import Aligner as Aligner
    from wordweave.errors import WordweaveError as WordweaveError
    from wordweave.formats import read_pairs as read_pairs
    from wordweave.lexicon import Lexicon as Lexicon
    from wordweave.text import Alignment as Alignment

# These libraries report home unless they are told not to before they load.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1", OPENVINO_TELEMETRY_OPTOUT="1", HF_HUB_DISABLE_TELEMETRY="1"
)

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
