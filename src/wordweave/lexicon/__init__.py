"""A multilingual lexicon of words and phrases, mined from noisy pairs, that grows."""

from wordweave.lexicon.entry import Entry, Example
from wordweave.lexicon.evidence import Source
from wordweave.lexicon.lexicon import DEFAULT_CONFIDENCE, Lexicon
from wordweave.lexicon.units import unit_key

__all__ = ["DEFAULT_CONFIDENCE", "Entry", "Example", "Lexicon", "Source", "unit_key"]
