"""Ranks the units of a corpus into a new layer of pages, one segment of the text at a time."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from wordweave.jobs import Arrays, Job, Shard
from wordweave.lexicon.arrays import Array
from wordweave.lexicon.census import Census
from wordweave.lexicon.derived import Derived
from wordweave.lexicon.groups import MAX_GROUP, MAX_TOUCHED_GROUP
from wordweave.lexicon.pages import packed
from wordweave.lexicon.ranking import Ranking
from wordweave.lexicon.rendering import Renderer
from wordweave.lexicon.stream import PLACES_A_RANGE, Stream

log = logging.getLogger(__name__)

_MAX_LAYERS = 12


class Segment(NamedTuple):
    """Some of the older text, followed by all that is new in this layer."""

    stream: Stream
    start: int
    """Its first place in the corpus."""
    since: int
    """Where the new text starts. Only its units are ranked."""
    until: int
    """Where the text that counts ends: the new text counts in the last segment alone."""
    most: int
    """The places of a unit that are looked at."""


def write_layer(
    derived: Derived, census: Census, ranking: Ranking, new: int, job: Job, room: int
) -> None:
    """Rank the units that occur from the place `new` on, with `room` places in memory."""
    end = census.size - 1
    since = _layer_start(derived.layers, new, end)
    if end > room and end - since > room // 4:
        since = 0  # too much to put beside each segment
    derived.start_layer(since)
    cuts = derived.cuts(0, since, room - (end - since)) if since else derived.cuts(0, end, room)
    most = ceil((MAX_TOUCHED_GROUP if since else MAX_GROUP) / (len(cuts) - 1))
    ranges = census.word_ranges(PLACES_A_RANGE)

    def segment(start: int, stop: int) -> Segment:
        """Read it, and note its words' places for lookups."""
        stream = derived.read_stream(census, (start, stop), (since or end, end))
        _ = stream.word_places  # once and here, or each thread and worker would sort its own
        is_last, size = stop == cuts[-1], stop - start
        if is_last or not since:
            derived.index.write(stream, start, size if since else 0)
        return Segment(
            stream, start, size * bool(since), len(stream.ranks) if is_last else size, most
        )

    if len(cuts) == 2:
        shards = job.map(partial(_rank_whole, ranking, segment(*cuts)), ranges)
    else:
        names = []
        for number, span in enumerate(pairwise(cuts), 1):
            log.info("Searching segment %d of %d.", number, len(cuts) - 1)
            tallies = job.map(partial(_tally, ranking, segment(*span)), ranges)
            names.append([shard.name for shard in tallies])
        parts = (list(map(job.load, of_range)) for of_range in zip(*names, strict=True))
        shards = job.map(partial(_rank_merged, ranking, census), parts)
    derived.pages.write(_unpack(shards, ranking, derived))


def _layer_start(layers: list[int], since: int, end: int) -> int:
    """A new layer, which swallows its smaller predecessors once there are many."""
    if len(layers) < _MAX_LAYERS:
        return since
    *layers, since = layers
    while len(layers) > 1 and since - layers[-1] < end - since:
        *layers, since = layers
    return since


def _search(ranking: Ranking, segment: Segment, ranks: tuple[int, int], least: int) -> Array:
    stream, start, since, until, most = segment
    groups = stream.repeated_units(stream.places_in(ranks), since, until, most)
    found = ranking.search(stream, groups, least)
    if start:
        found["places"] += np.uint32(start) * (found["places"] > 0)
    return found


def _rank_whole(ranking: Ranking, segment: Segment, ranks: tuple[int, int]) -> Arrays:
    return _rank(ranking, segment.stream, _search(ranking, segment, ranks, least=2))


def _tally(ranking: Ranking, segment: Segment, ranks: tuple[int, int]) -> Arrays:
    from wordweave.lexicon.tallies import excerpt

    return excerpt(segment.stream, _search(ranking, segment, ranks, least=0))


def _rank_merged(ranking: Ranking, census: Census, excerpts: Sequence[Arrays]) -> Arrays:
    from wordweave.lexicon.tallies import merged

    return _rank(ranking, *merged(census, excerpts))


def _rank(ranking: Ranking, stream: Stream, found: Array) -> Arrays:
    """The pages' cells end to end, the size of each, and the cosines that were computed."""
    cells: list[bytes] = []
    for page in Renderer(stream).pages(ranking.rank(stream, found)):
        key, *blobs = packed(*page)
        cells += key.encode(), *blobs
    cosines = (judge.take_new() for judge in ranking.judges)
    return np.frombuffer(b"".join(cells), np.uint8), np.array(list(map(len, cells)), int), *cosines


def _unpack(
    shards: Iterable[Shard], ranking: Ranking, derived: Derived
) -> Iterator[tuple[str, bytes, bytes]]:
    for _, (content, sizes, *cosines) in shards:
        for judge, new in zip(ranking.judges, cosines, strict=True):
            derived.cosines(judge.name).append(new)
        cells = [content[a:b].tobytes() for a, b in pairwise([0, *sizes.cumsum().tolist()])]
        yield from zip(map(bytes.decode, cells[::3]), cells[1::3], cells[2::3], strict=True)
