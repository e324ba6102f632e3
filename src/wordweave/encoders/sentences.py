"""One vector for a whole phrase or sentence, as LaBSE was trained to give."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from wordweave.cores import core_count
from wordweave.encoders.checkpoint import Checkpoint
from wordweave.encoders.encoder import Encoder
from wordweave.encoders.protocol import Device, Floats, Precision
from wordweave.encoders.weights import Weights
from wordweave.text import Sentence

_BATCH_TOKENS = 768


class SentenceEncoder:
    def __init__(self, precision: Precision = "auto", device: Device = "auto") -> None:
        checkpoint = Checkpoint.find("best")
        self._encoder = Encoder(checkpoint, [checkpoint.depth], precision, device)
        pooling = Weights(checkpoint.file("2_Dense/model.safetensors"))
        self._weight, self._bias = pooling["linear.weight"], pooling["linear.bias"]

    def embed(self, texts: Sequence[str]) -> Floats:
        """A row of length 1 for each text, so that products are cosines. Reads 510 subwords."""
        splitter, room = self._encoder.splitter, self._encoder.checkpoint.max_tokens - 2
        batches: dict[int, list[dict[int, list[int]]]] = {}
        for number, text in enumerate(texts):
            ids = splitter.opening + splitter(Sentence.split(text)).ids[:room] + splitter.closing
            alike = batches.setdefault(len(ids), [{}])
            if len(alike[-1]) * len(ids) >= _BATCH_TOKENS:
                alike.append({})
            alike[-1][number] = ids
        first_states = np.empty((len(texts), self._weight.shape[1]), np.float32)

        def fill(width: int, batch: dict[int, list[int]]) -> None:
            first_states[list(batch)] = self._encoder.backend(list(batch.values()), width)[
                ::width, 0
            ]

        with ThreadPoolExecutor(core_count()) as pool:
            jobs = [(width, batch) for width, alike in batches.items() for batch in alike]
            list(pool.map(lambda job: fill(*job), jobs))
        vectors: Floats = np.tanh(first_states @ self._weight.T + self._bias)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
