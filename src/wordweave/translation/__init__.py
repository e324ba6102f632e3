"""Switching text with a lexicon, training translation models on it, and testing the gain."""

from importlib import import_module
from typing import TYPE_CHECKING

from wordweave.errors import require_extra

if TYPE_CHECKING:
    from wordweave.translation.decoding import Translator as Translator
    from wordweave.translation.experiment import Experiment as Experiment
    from wordweave.translation.inputs import read_rows as read_rows
    from wordweave.translation.inputs import read_switched as read_switched
    from wordweave.translation.settings import Settings as Settings
    from wordweave.translation.significance import Comparison as Comparison
    from wordweave.translation.significance import compare as compare
    from wordweave.translation.switched import Switched as Switched
    from wordweave.translation.switching import Switcher as Switcher
    from wordweave.translation.training import train as train

_MODELS = ("torch", "transformers", "accelerate", "sentencepiece")
# Each name's module, and what it needs of the mt extra. Switching needs none of it.
_HOMES = {
    "Comparison": ("significance", ["sacrebleu"]),
    "Experiment": ("experiment", ["sacrebleu", *_MODELS]),
    "Settings": ("settings", ()),
    "Switched": ("switched", ()),
    "Switcher": ("switching", ()),
    "Translator": ("decoding", _MODELS),
    "compare": ("significance", ["sacrebleu"]),
    "read_rows": ("inputs", ()),
    "read_switched": ("inputs", ()),
    "train": ("training", _MODELS),
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module, needs = _HOMES[name]
    require_extra("mt", "Training, running or comparing translation models", *needs)
    return getattr(import_module(f"{__name__}.{module}"), name)
