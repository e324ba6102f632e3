"""The ranking of Liu et al. (2024): co-occurrence probability `p`, times the factor `ϱ`."""

import logging
from collections.abc import Sequence

import numpy as np

from wordweave.encoders import SentenceEncoder
from wordweave.lexicon.arrays import Array
from wordweave.lexicon.candidates import search
from wordweave.lexicon.census import Census
from wordweave.lexicon.derived import Derived
from wordweave.lexicon.groups import Groups
from wordweave.lexicon.ranking import Ranked, best_first, group_maxima, positions_in
from wordweave.lexicon.rendering import Renderer
from wordweave.lexicon.similarity import Similarity
from wordweave.lexicon.stream import PLACES_A_RANGE, Stream

log = logging.getLogger(__name__)

_CANDIDATES = 200
_ALWAYS_COMPARED = 2
_MAX_COMPARED = 24


def shared_runs(renderer: Renderer, found: Array) -> tuple[Array, list[str]]:
    """The runs of words that a group's targets share, commonest first, and their keys.

    As when targets are compared pairwise, a run that never occurs outside a longer one is not one.
    """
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
    def __init__(self, derived: Derived, census: Census) -> None:
        self.judges: Sequence[Similarity] = [Similarity(SentenceEncoder().embed, derived, "LaBSE")]
        self._frequencies: dict[str, int] = {}
        stream = derived.read_stream(census, (0, census.size - 1))
        for ranks in census.word_ranges(PLACES_A_RANGE):
            groups = stream.repeated_units(stream.places_in(ranks))
            keys = Renderer(stream).keys(groups.places[groups.starts[:-1]], groups.lengths)
            self._frequencies.update(zip(keys, groups.frequencies.tolist(), strict=True))
        log.info("mcopsa compares up to %s units with LaBSE.", f"{len(self._frequencies):,}")

    @staticmethod
    def search(stream: Stream, groups: Groups, least: int = 2) -> Array:
        return search(stream, groups, _CANDIDATES, linked=False, least=least)

    def rank(self, stream: Stream, found: Array) -> Ranked:
        renderer = Renderer(stream)
        found, keys = shared_runs(renderer, found)
        group, lengths = found["group"], found["unit_length"]
        p = found["count"] / found["voters"]
        f = found["count"] / np.array([self._frequencies[key] for key in keys])
        bounds = p * f / group_maxima(f, group) / (1 + abs(lengths - found["length"]))
        units = renderer.texts(found["unit_start"], lengths)
        translations = renderer.texts(found["start"], found["length"])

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
                cosines = self.judges[0](left, right)
                scores[rows], compared[rows] = bounds[rows] * cosines.clip(0, 1), True
        return best_first(found[compared], scores[compared])
