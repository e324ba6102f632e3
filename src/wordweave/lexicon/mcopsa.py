"""The ranking of Liu et al. (2024): co-occurrence probability `p`, times the factor `ϱ`."""

import logging

import numpy as np

from wordweave.lexicon.arrays import Array
from wordweave.lexicon.candidates import search
from wordweave.lexicon.groups import Groups
from wordweave.lexicon.ranking import Ranked, best_first, group_maxima, positions_in
from wordweave.lexicon.rendering import Renderer
from wordweave.lexicon.similarity import Similarity
from wordweave.lexicon.stream import Stream

log = logging.getLogger(__name__)

_CANDIDATES = 200
_ALWAYS_COMPARED = 2
_MAX_COMPARED = 24


def shared_runs(stream: Stream, renderer: Renderer, groups: Groups) -> tuple[Array, list[str]]:
    """The runs of words that a group's targets share, commonest first, and their keys.

    As when targets are compared pairwise, a run that never occurs outside a longer one is not one.
    """
    found = search(stream, groups, _CANDIDATES, linked=False)
    keys = renderer.keys(found["start"], found["length"])
    runs = list(zip(found["group"].tolist(), found["count"].tolist(), keys, strict=True))
    parts = set()
    for group, count, key in runs:
        if " " in key:
            parts.add((group, count, key.rpartition(" ")[0]))
            parts.add((group, count, key[0] + key.partition(" ")[2]))
    whole = [number for number, run in enumerate(runs) if run not in parts]
    return found[whole], [keys[number] for number in whole]


class PaperRanking:
    def __init__(self, stream: Stream, renderer: Renderer, similarity: Similarity) -> None:
        self._stream, self._renderer, self._similarity = stream, renderer, similarity
        self._frequencies: dict[str, int] = {}
        for places in stream.word_parts():
            groups = stream.repeated_units(places)
            keys = self._renderer.keys(groups.places[groups.starts[:-1]], groups.lengths)
            self._frequencies.update(zip(keys, groups.frequencies.tolist(), strict=True))
        log.info("mcopsa compares up to %s units with LaBSE.", f"{len(self._frequencies):,}")

    def __call__(self, groups: Groups) -> Ranked:
        found, keys = shared_runs(self._stream, self._renderer, groups)
        group, lengths = found["group"], found["unit_length"]
        p = found["count"] / found["voters"]
        f = found["count"] / np.array([self._frequencies[key] for key in keys])
        bounds = p * f / group_maxima(f, group) / (1 + abs(lengths - found["length"]))
        units = self._renderer.texts(found["unit_start"], lengths)
        translations = self._renderer.texts(found["start"], found["length"])

        # The cosine is at most 1, so most candidates have lost before LaBSE reads them.
        scores, compared = np.zeros(len(found)), np.zeros(len(found), bool)
        order = np.lexsort((-bounds, group))
        turns = positions_in(group)
        for turn in range(_MAX_COMPARED):
            rows = order[turns == turn]
            if turn >= _ALWAYS_COMPARED:
                rows = rows[bounds[rows] > group_maxima(scores, group)[rows]]
            if len(rows):
                left, right = ([texts[row] for row in rows] for texts in (units, translations))
                cosines = self._similarity(left, right)
                scores[rows], compared[rows] = bounds[rows] * cosines.clip(0, 1), True
        return best_first(found[compared], scores[compared])
