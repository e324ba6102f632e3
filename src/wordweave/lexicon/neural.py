"""The aligner's votes, where they are worth most: on unsure pairs, and between close candidates."""

import logging
from collections.abc import Sequence
from functools import partial
from itertools import chain
from math import ceil

import numpy as np

from wordweave.alignment import Aligner
from wordweave.encoders import SentenceEncoder
from wordweave.lexicon.arrays import Array
from wordweave.lexicon.derived import Derived
from wordweave.lexicon.evidence import Corpus
from wordweave.lexicon.groups import Groups
from wordweave.lexicon.links import CERTAIN, LINK
from wordweave.lexicon.ranking import VoteRanking, group_maxima
from wordweave.lexicon.rendering import Renderer
from wordweave.lexicon.similarity import Similarity
from wordweave.lexicon.stream import Stream
from wordweave.lexicon.units import piece_spans
from wordweave.text import Alignment, Sentence

log = logging.getLogger(__name__)

_PAIRS_A_STEP = 50_000
_ALIGNER_SHARE = 0.6
_CLOSE = 0.35
_MAX_WORDS = 4
_LEAST_FREQUENCY = 8
_PLACES_A_SAMPLED_PAIR = 250
_WEIGHT_OF_STATES, _WEIGHT_OF_LABSE = 3.0, 9.0
_TEXTS_A_BATCH = 400


class NeuralRanking(VoteRanking):
    """Lets the encoder choose among the close candidates of the more frequent units."""

    def __init__(self, stream: Stream, renderer: Renderer, aligner: Aligner, derived: Derived):
        super().__init__(stream)
        self._renderer, corpus = renderer, derived.corpus
        # LaBSE's own vectors tell the most. Phrases are many, so they may go to the faster model.
        self.judges = [(Similarity(SentenceEncoder().embed, derived, "LaBSE"), _WEIGHT_OF_LABSE)]
        if aligner.model != "best":
            states = Similarity(partial(_mean_states, aligner), derived, "states")
            self.judges.append((states, _WEIGHT_OF_STATES))
        # The floor rises with the text, so the number of units above it stays about the same.
        floor = len(stream.ranks) / (_PLACES_A_SAMPLED_PAIR * corpus.sample)
        self._floor = max(_LEAST_FREQUENCY, floor)

    def confidences(self, groups: Groups, found: Array, bonuses: Array) -> Array:
        plain, group = super().confidences(groups, found, bonuses), found["group"]
        close = plain > _CLOSE * group_maxima(plain, group)
        close &= (groups.frequencies[group] >= self._floor) & (found["unit_length"] <= _MAX_WORDS)
        close &= np.bincount(group, close)[group] > 1
        distances, is_phrase = np.zeros(len(found)), found["unit_length"] > 1
        for rows, judge in ((close & ~is_phrase, 0), (close & is_phrase, -1)):
            (similarity, weight), rivals = self.judges[judge], found[rows]
            units = self._renderer.texts(rivals["unit_start"], rivals["unit_length"])
            translations = self._renderer.texts(rivals["start"], rivals["length"])
            distances[rows] = weight * (1 - similarity(units, translations))
        # A candidate that was not compared fares as the worst that was.
        distances = np.where(close, distances, group_maxima(distances, group))
        return super().confidences(groups, found, bonuses - distances)


def _mean_states(aligner: Aligner, texts: Sequence[str]) -> Array:
    sentences = list(map(Sentence.split, texts))
    batches = (sentences[at : at + _TEXTS_A_BATCH] for at in range(0, len(texts), _TEXTS_A_BATCH))
    encoded = chain.from_iterable(map(aligner.encoder.encode, batches))
    sums = np.array([text.states[:, -1].sum(axis=0) for text in encoded])
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9))


def consult_aligner(
    aligner: Aligner, corpus: Corpus, stream: Stream, bounds: Array, digests: Array
) -> None:
    """Blend the aligner's links into those of the new pairs, within their share of the sample."""
    quota = ceil(corpus.sample * len(bounds) / len(stream.bounds))
    chosen = np.sort(np.argsort(-doubts(stream, bounds), kind="stable")[:quota])
    db = corpus.store.db
    keys = [(corpus.number, digest, aligner.signature) for digest in digests[chosen].tolist()]
    query = "SELECT links FROM aligned WHERE corpus = ? AND digest = ? AND aligner = ?"
    if missing := [key for key in keys if not db.execute(query, key).fetchone()]:
        log.info("Aligning %s pairs with the model %s.", f"{len(missing):,}", corpus.model)
    pairs = (map(_words, corpus.pair(digest)) for _, digest, _ in missing)
    for key, alignment in zip(missing, aligner.align_many((a, b) for a, b in pairs), strict=True):
        row = (*key, links_of(alignment).tobytes())
        db.execute("INSERT OR REPLACE INTO aligned VALUES (?, ?, ?, ?)", row)
    for pair, key in zip(chosen, keys, strict=True):
        theirs = np.frombuffer(db.execute(query, key).fetchone()[0], LINK)
        blend(stream.links[bounds[2 * pair] : bounds[2 * pair + 2]], theirs)


def doubts(stream: Stream, bounds: Array) -> Array:
    """For each pair, how much of its words' evidence is unsure, for each word to be aligned."""
    frequencies = stream.frequencies
    stakes = np.where(frequencies > 2, 1 / np.sqrt(frequencies + 10), 0)
    values = []
    for at in range(0, len(bounds) - 1, 2 * _PAIRS_A_STEP):
        starts = bounds[at : at + 2 * _PAIRS_A_STEP + 1 : 2]
        links, ranks = stream.links[starts[0] : starts[-1]], stream.ranks[starts[0] : starts[-1]]
        unsure = (1 - links["strength"] / CERTAIN) * links["trust"] * stakes[ranks]
        values.append(np.add.reduceat(unsure, starts[:-1] - starts[0]) / (np.diff(starts) + 8))
    return np.concatenate(values)


def links_of(alignment: Alignment) -> Array:
    """Each word's likeliest partner, laid out as the pair is in the stream."""
    matrix = alignment.probabilities
    n, m = matrix.shape
    links = np.zeros(n + m + 2, LINK)
    if matrix.size:
        for start, other, rows in ((1, n + 2, matrix), (n + 2, 1, matrix.T)):
            own = links[start : start + len(rows)]
            own["offset"] = other + rows.argmax(axis=1) - start - np.arange(len(rows))
            own["strength"] = np.round(CERTAIN * rows.max(axis=1))
    links["trust"] = round(CERTAIN * (1 if alignment.score is None else alignment.score))
    return links


def blend(links: Array, theirs: Array) -> None:
    """Where both agree, their strengths add up. Otherwise the stronger link stays."""
    ours, other = (1 - _ALIGNER_SHARE) * links["strength"], _ALIGNER_SHARE * theirs["strength"]
    agreed = links["offset"] == theirs["offset"]
    links["strength"] = np.where(agreed, ours + other, np.maximum(ours, other))
    links["offset"] = np.where(other > ours, theirs["offset"], links["offset"])
    links["trust"] = (links["trust"].astype(int) + theirs["trust"]) // 2


def _words(text: str) -> list[str]:
    return [span.text for span in piece_spans(text)]
