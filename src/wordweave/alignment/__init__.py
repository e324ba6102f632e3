"""From encoder states to links, and from links to scores."""

from wordweave.alignment.scoring import Score, score
from wordweave.alignment.symmetrizing import symmetrize

__all__ = ["Score", "score", "symmetrize"]
