"""Carrying spans, labels, inline tags and links over to a translation."""

from wordweave.projection.labels import LabelReport, Unplaced, project_labels
from wordweave.projection.spans import ProjectedSpan, project_spans
from wordweave.projection.subwords import link_subwords, project_subwords
from wordweave.projection.tag_files import TagReport, project_tag_file
from wordweave.projection.tags import project_tags

__all__ = [
    "LabelReport",
    "ProjectedSpan",
    "TagReport",
    "Unplaced",
    "link_subwords",
    "project_labels",
    "project_spans",
    "project_subwords",
    "project_tag_file",
    "project_tags",
]
