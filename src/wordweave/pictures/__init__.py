"""Pictures as pure functions from an alignment to SVG."""

from wordweave.pictures.links import draw_links
from wordweave.pictures.marks import Gold
from wordweave.pictures.matrices import draw_matrices
from wordweave.pictures.svg import Svg

__all__ = ["Gold", "Svg", "draw_links", "draw_matrices"]
