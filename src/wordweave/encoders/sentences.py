"""One vector for a whole phrase or sentence, as LaBSE was trained to give."""

from collections.abc import Sequence

import numpy as np

from wordweave.encoders.checkpoint import Checkpoint
from wordweave.encoders.encoder import Encoder
from wordweave.encoders.protocol import Device, Floats, Precision, on_host
from wordweave.encoders.weights import Weights
from wordweave.jobs import shared_pool

_BATCH_TOKENS = 2048
_TEXTS_AT_ONCE = 2000


class SentenceEncoder:
    def __init__(self, precision: Precision = "auto", device: Device = "auto") -> None:
        self._settings, checkpoint = (precision, device), Checkpoint.find("best")
        self._encoder = Encoder.shared(checkpoint, [checkpoint.depth], precision, device)
        pooling = Weights(checkpoint.file("2_Dense/model.safetensors"))
        self._weight, self._bias = pooling["linear.weight"], pooling["linear.bias"]

    def __reduce__(self) -> tuple[object, ...]:
        return SentenceEncoder, self._settings

    def embed(self, texts: Sequence[str]) -> Floats:
        """A row of length 1 for each text, so that products are cosines. Reads 510 subwords."""
        splitter, limit = self._encoder.splitter, self._encoder.checkpoint.max_tokens
        first_states = np.empty((len(texts), self._weight.shape[1]), np.float32)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            sequences = [
                splitter.framed(text, limit) for text in texts[start : start + _TEXTS_AT_ONCE]
            ]
            states = self._encoder.states(sequences, _BATCH_TOKENS, shared_pool())
            for row, ids in enumerate(sequences, start):
                first_states[row] = on_host(states[ids][0, 0])
        vectors: Floats = np.tanh(first_states @ self._weight.T + self._bias)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
