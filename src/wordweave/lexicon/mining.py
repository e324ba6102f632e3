"""Derives a corpus's entries from its pairs: all anew, or only those that new pairs touch."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeAlias

import numpy as np

from wordweave.lexicon.arrays import Array
from wordweave.lexicon.derived import DERIVATION, Derived
from wordweave.lexicon.evidence import Corpus
from wordweave.lexicon.groups import Groups
from wordweave.lexicon.mcopsa import PaperRanking
from wordweave.lexicon.pages import packed
from wordweave.lexicon.ranking import Ranked, VoteRanking
from wordweave.lexicon.rendering import Renderer
from wordweave.lexicon.similarity import Similarity
from wordweave.lexicon.stream import Stream
from wordweave.lexicon.vocabulary import BOUNDARY, Vocabulary
from wordweave.lexicon.word_model import WordModel
from wordweave.lexicon.workers import map_parts

Ranking: TypeAlias = Callable[[Groups], Ranked]

_PAIRS_A_BATCH = 20_000
_MAX_LAYERS = 12
_SMALL_CORPUS = 2_000
_LARGE_ADDITION = 0.05
_MUCH_GROWTH = 1.25


def mine(corpus: Corpus, digests: Array | None = None) -> None:
    """Take in the pairs with these sorted digests or, without them, start from nothing."""
    derived = Derived(corpus)
    if digests is not None and corpus.derivation == DERIVATION:
        known = derived.digests.read()
        digests = digests[~np.isin(digests, known, assume_unique=True)]
        if not len(digests):
            return
        if not _is_outgrown(int(derived.learned.read()[0]), len(known), len(digests)):
            rows = ((digest, *corpus.pair(digest)) for digest in digests.tolist())
            return _extend(derived, derived.read_vocabulary(), derived.read_model(), rows)
    derived.clear()
    derived.spellings.write(np.array([BOUNDARY]))
    _extend(derived, Vocabulary(corpus.languages), WordModel.empty(), corpus.rows())
    derived.learned.write(np.array([len(derived.digests)]))
    query = "UPDATE corpora SET derivation = ? WHERE id = ?"
    corpus.store.db.execute(query, (DERIVATION, corpus.number))


def _is_outgrown(learned: int, known: int, new: int) -> bool:
    """Whether the old links are worth redoing. Growth by a factor keeps the total cost linear."""
    return known < _SMALL_CORPUS or (
        new > _LARGE_ADDITION * known and known + new > _MUCH_GROWTH * learned
    )


def _extend(
    derived: Derived, vocabulary: Vocabulary, model: WordModel, rows: Iterator[tuple[int, str, str]]
) -> None:
    since, old_bounds = len(derived.spellings) - 1, len(derived.digests) * 2
    while batch := list(islice(rows, _PAIRS_A_BATCH)):
        derived.digests.append(np.array([row[0] for row in batch]))
        derived.spellings.append(vocabulary.encode([row[1:] for row in batch]))
    stream = derived.read_stream(vocabulary)
    bounds, model = stream.bounds[old_bounds:], model.widened(len(vocabulary.stems))
    model = model.learn(stream.stems(since), bounds - since, stream.links[since:], stream.folder)
    renderer = Renderer(stream)
    with _ranking(derived, stream, renderer, bounds) as rank:
        derived.start_layer(_layer_start(derived.layers, since, len(stream.links)))
        derived.pages.write(_pages(stream, renderer, derived.layers[-1], rank))
    derived.write_index(stream.words, *_places_since(stream, derived.layers[-1]))
    derived.write_vocabulary(vocabulary)
    derived.links.extend_to(stream.links)
    derived.bounds.extend_to(stream.bounds)
    derived.write_model(model)


def _layer_start(layers: list[int], since: int, end: int) -> int:
    """A new layer, which swallows its smaller predecessors once there are many."""
    if len(layers) < _MAX_LAYERS:
        return since
    *layers, since = layers
    while len(layers) > 1 and since - layers[-1] < end - since:
        *layers, since = layers
    return since


@contextmanager
def _ranking(
    derived: Derived, stream: Stream, renderer: Renderer, bounds: Array
) -> Iterator[Ranking]:
    """The corpus's ranking. Only a method that needs a model loads one."""
    corpus = derived.corpus
    if corpus.method == "statistical":
        yield VoteRanking(stream)
    elif corpus.method == "mcopsa":
        from wordweave.encoders import SentenceEncoder

        similarity = Similarity(SentenceEncoder().embed, derived, "LaBSE")
        yield PaperRanking(stream, renderer, similarity)
        similarity.save()
    else:
        from wordweave.alignment import Aligner
        from wordweave.lexicon.neural import NeuralRanking, consult_aligner

        aligner, digests = Aligner(corpus.model), derived.digests.read()[-(len(bounds) // 2) :]
        consult_aligner(aligner, corpus, stream, bounds, digests)
        yield (ranking := NeuralRanking(stream, renderer, aligner, derived))
        for similarity, _ in ranking.judges:
            similarity.save()


def _pages(
    stream: Stream, renderer: Renderer, since: int, rank: Ranking
) -> Iterable[tuple[str, bytes, bytes]]:
    def rank_part(places: Array) -> list[tuple[str, bytes, bytes]]:
        groups = stream.repeated_units(places, since)
        return [packed(*page) for page in renderer.pages(groups, rank(groups))]

    for pages in map_parts(rank_part, stream.word_parts()):
        yield from pages


def _places_since(stream: Stream, since: int) -> tuple[Array, Array]:
    if not since:
        return stream.word_starts, stream.word_places
    recent = np.flatnonzero(stream.word_places >= since)
    return np.searchsorted(recent, stream.word_starts), stream.word_places[recent]
