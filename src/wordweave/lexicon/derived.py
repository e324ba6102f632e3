"""What is derived from a corpus, and where the store keeps it. It can always be made anew."""

from array import array
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike
from xxhash import xxh3_64_intdigest

from wordweave.errors import InputError
from wordweave.lexicon.arrays import Array, StoredArray, scratch
from wordweave.lexicon.entry import Example
from wordweave.lexicon.evidence import Corpus
from wordweave.lexicon.links import LINK
from wordweave.lexicon.pages import Pages
from wordweave.lexicon.units import marked
from wordweave.lexicon.vocabulary import Vocabulary

if TYPE_CHECKING:  # these load the compiler, which a lookup does not need
    from wordweave.lexicon.stream import Stream
    from wordweave.lexicon.word_model import WordModel

DERIVATION = 1
"""Raise this when anything derived changes its form, or when words are split or folded anew."""

_EXTENT = np.dtype([("start", "<u4"), ("end", "<u4")])
_FEW_PLACES = 32
_MAX_PLACES = (1 << 32) - 1
_MODEL = ("model keys", "model weights", "model frequencies")


class Derived:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.digests = self.array("digests", "<i8")
        """Of each pair, in the order of the stream."""
        self.spellings = self.array("spellings", "<i4")
        self.links = self.array("links", LINK)
        self.bounds = self.array("bounds", "<i8")
        self.layer_starts = self.array("layers", "<i8")
        self.learned = self.array("learned", "<i8")
        """How many pairs there were when all were last linked."""

    @classmethod
    def current(cls, corpus: Corpus) -> "Derived":
        if corpus.derivation != DERIVATION:
            raise InputError(
                f"The entries of {corpus.store.name} were made by another version of wordweave. "
                "Its text is intact: run `wordweave lexicon rebuild` on it."
            )
        return cls(corpus)

    def array(self, name: str, dtype: DTypeLike) -> StoredArray:
        return StoredArray(self.corpus.store.db, self.corpus.number, name, dtype)

    def clear(self) -> None:
        self.corpus.store.db.execute("DELETE FROM arrays WHERE owner = ?", (self.corpus.number,))
        self.corpus.store.db.execute("DELETE FROM pages WHERE corpus = ?", (self.corpus.number,))

    @cached_property
    def layers(self) -> list[int]:
        return list(self.layer_starts.read().tolist())

    @property
    def pages(self) -> Pages:
        return Pages(self.corpus.store.db, self.corpus.number, self.layers)

    def read_stream(self, vocabulary: Vocabulary | None = None) -> "Stream":
        from wordweave.lexicon.stream import Stream

        size, folder = len(self.spellings), self.corpus.store.path.parent
        if size > _MAX_PLACES:
            raise InputError(f"Two languages hold at most {_MAX_PLACES:,} words in one lexicon.")
        spellings = self.spellings.read(out=scratch(size, np.int32, folder))
        links = self.links.read(out=scratch(size, LINK, folder))
        return Stream(vocabulary or self.read_vocabulary(), spellings, links, folder)

    def read_model(self) -> "WordModel":
        from wordweave.lexicon.word_model import Counts, WordModel

        keys, weights, frequencies = (self.array(name, "<i8").read() for name in _MODEL)
        return WordModel(Counts(keys, weights), frequencies.reshape(2, -1))

    def write_model(self, model: "WordModel") -> None:
        keys, weights, frequencies = (self.array(name, "<i8") for name in _MODEL)
        keys.extend_to(model.counts.keys)
        weights.extend_to(model.counts.weights)
        frequencies.write(model.frequencies.ravel())

    def read_vocabulary(self) -> Vocabulary:
        vocabulary = Vocabulary(self.corpus.languages)
        for kind in ("spellings", "words", "stems"):
            names = self.array(f"names of {kind}", "u1").read().tobytes().decode().split("\n")
            setattr(vocabulary, kind, dict(zip(names, range(len(names)), strict=True)))
        for kind in ("word_of_spelling", "stem_of_word", "order"):
            setattr(vocabulary, kind, array("i", self.array(kind, "<i4").read().tobytes()))
        return vocabulary

    def write_vocabulary(self, vocabulary: Vocabulary) -> None:
        for kind in ("spellings", "words", "stems"):
            names = "\n".join(getattr(vocabulary, kind)).encode()
            self.array(f"names of {kind}", "u1").extend_to(np.frombuffer(names, "u1"))
        for kind in ("word_of_spelling", "stem_of_word", "order"):
            self.array(kind, "<i4").write(np.array(getattr(vocabulary, kind), np.int32))

    def start_layer(self, since: int) -> None:
        """Drop the layers from `since` on, and begin one in their stead."""
        for layer in self.layers:
            if layer >= since:
                for stored in self._index(layer):
                    stored.write(np.empty(0, stored.dtype))
        self.layers = [*(layer for layer in self.layers if layer < since), since]
        self.layer_starts.write(np.array(self.layers))

    def write_index(self, words: list[str], starts: Array, places: Array) -> None:
        """Note where the words of the newest layer stand: `places`, from each word's start on."""
        present = np.flatnonzero(np.diff(starts))
        hashes = np.array([_hash(words[rank]) for rank in present.tolist()], np.int64)
        order = np.argsort(hashes)
        extents = np.empty(len(order), _EXTENT)
        extents["start"], extents["end"] = starts[present[order]], starts[present[order] + 1]
        contents = (hashes[order], extents, places)
        for stored, content in zip(self._index(self.layers[-1]), contents, strict=True):
            stored.write(content)

    def likely_places(self, side: int, words: list[str]) -> Array:
        """Every place of a unit, and perhaps a few where only its rarer words stand."""
        found = []
        for layer in self.layers:
            hashes, extents, places = self._index(layer)
            shares = []
            for position, word in enumerate(words):
                count, last = hashes.search(wanted := _hash(f"{side}{word}"))
                start, end = extents.read(count - 1, count)[0] if wanted in last else (0, 0)
                shares.append((int(end) - int(start), position, start, end))
            runs = (
                places.read(start, end).astype(np.int64) - position
                for _, position, start, end in sorted(shares)
            )
            common = next(runs)
            while len(common) > _FEW_PLACES and (more := next(runs, None)) is not None:
                common = common[_among(common, more)]
            found.append(common)
        return np.concatenate(found)

    def _index(self, layer: int) -> tuple[StoredArray, StoredArray, StoredArray]:
        return (
            self.array(f"word hashes {layer}", "<i8"),
            self.array(f"word extents {layer}", _EXTENT),
            self.array(f"word places {layer}", "<u4"),
        )

    def pair_at(self, place: int) -> tuple[tuple[str, str], list[int]]:
        """The pair in which a place lies, and its three boundaries."""
        number = (self.bounds.search(place)[0] - 1) // 2
        pair = self.corpus.pair(self.digests.read(number, number + 1)[0])
        return pair, self.bounds.read(2 * number, 2 * number + 3).tolist()

    def example(self, place: int, length: int, start: int, translation_length: int) -> Example:
        pair, bounds = self.pair_at(place)
        side = int(place > bounds[1])
        source, target = pair[side], pair[1 - side]
        return Example(
            source,
            target,
            marked(source, place - bounds[side] - 1, length),
            marked(target, start - bounds[1 - side] - 1, translation_length),
        )


def _hash(word: str) -> int:
    return xxh3_64_intdigest(word.encode()) >> 1


def _among(values: Array, ordered: Array) -> Array:
    return np.asarray(ordered.take(np.searchsorted(ordered, values), mode="clip") == values)
