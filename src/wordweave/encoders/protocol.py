"""The seam between text and arithmetic."""

from collections.abc import Sequence
from typing import Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Integers: TypeAlias = NDArray[np.int64]
Precision: TypeAlias = Literal["auto", "float32", "bfloat16", "int8"]
Device: TypeAlias = Literal["auto", "cpu", "cuda"]


class Backend(Protocol):
    """Runs an encoder's first layers. Several threads may call it at once."""

    precision: str

    def __call__(self, sequences: Sequence[Sequence[int]], width: int) -> Floats:
        """States as [token, layer, channel], for sequences of at most `width` ids, end to end."""
