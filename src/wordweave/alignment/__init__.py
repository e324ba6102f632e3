"""From encoder states to links, and from links to scores."""

from wordweave.alignment.aligner import Aligner
from wordweave.alignment.scoring import Score, score
from wordweave.alignment.symmetrizing import symmetrize

__all__ = ["Aligner", "Score", "score", "symmetrize"]
