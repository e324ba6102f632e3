"""The aligner's votes, where they are worth most: on unsure pairs, and between close candidates."""

import logging
from collections.abc import Sequence
from math import ceil

import numpy as np

from wordweave.alignment import Aligner
from wordweave.encoders import SentenceEncoder
from wordweave.lexicon.arrays import Array
from wordweave.lexicon.evidence import Corpus
from wordweave.lexicon.groups import Groups
from wordweave.lexicon.links import CERTAIN, LINK
from wordweave.lexicon.ranking import VoteRanking, group_maxima
from wordweave.lexicon.rendering import Renderer
from wordweave.lexicon.similarity import Embed, Similarity
from wordweave.lexicon.stream import Stream
from wordweave.lexicon.units import piece_spans
from wordweave.text import Alignment, Sentence

log = logging.getLogger(__name__)

_PAIRS_A_STEP = 50_000
_ALIGNER_SHARE = 0.6
_CLOSE = 0.35
_MAX_WORDS = 4
_LEAST_FREQUENCY = 5
_PLACES_A_SAMPLED_PAIR = 250
_WEIGHT_OF_STATES, _WEIGHT_OF_LABSE = 3.0, 9.0
_TEXTS_A_BATCH = 400


class NeuralRanking(VoteRanking):
    """Lets the encoder choose among the close candidates of the more frequent units."""

    def __init__(self, stream: Stream, renderer: Renderer, similarity: Similarity, corpus: Corpus):
        super().__init__(stream)
        self._renderer, self._similarity = renderer, similarity
        self._weight = _WEIGHT_OF_LABSE if corpus.model == "best" else _WEIGHT_OF_STATES
        # The floor rises with the text, so the number of units above it stays about the same.
        floor = len(stream.ranks) / (_PLACES_A_SAMPLED_PAIR * corpus.sample)
        self._floor = max(_LEAST_FREQUENCY, floor)

    def confidences(self, groups: Groups, found: Array, bonuses: Array) -> Array:
        plain, group = super().confidences(groups, found, bonuses), found["group"]
        close = plain > _CLOSE * group_maxima(plain, group)
        close &= (groups.frequencies[group] >= self._floor) & (found["unit_length"] <= _MAX_WORDS)
        close &= np.bincount(group, close)[group] > 1
        rivals = found[close]
        cosines = self._similarity(
            self._renderer.texts(rivals["unit_start"], rivals["unit_length"]),
            self._renderer.texts(rivals["start"], rivals["length"]),
        )
        # A candidate that was not compared fares as the worst that was.
        distances = np.zeros(len(found))
        distances[close] = 1 - cosines
        distances = np.where(close, distances, group_maxima(distances, group))
        return super().confidences(groups, found, bonuses - self._weight * distances)


def embedder(aligner: Aligner) -> Embed:
    """LaBSE was trained to give a text's vector. For any other model it is the mean state."""
    if aligner.model == "best":
        return SentenceEncoder().embed

    def embed(texts: Sequence[str]) -> Array:
        sums = [
            encoded.states[:, -1].sum(axis=0)
            for at in range(0, len(texts), _TEXTS_A_BATCH)
            for encoded in aligner.encoder.encode(
                list(map(Sentence.split, texts[at : at + _TEXTS_A_BATCH]))
            )
        ]
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9))

    return embed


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
