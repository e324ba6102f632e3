"""From sentences to an encoder's states for each subword."""

from wordweave.encoders.checkpoint import PRESETS, Checkpoint
from wordweave.encoders.encoder import Encoded, Encoder, Plan
from wordweave.encoders.protocol import Device, Precision
from wordweave.encoders.sentences import SentenceEncoder

__all__ = [
    "PRESETS",
    "Checkpoint",
    "Device",
    "Encoded",
    "Encoder",
    "Plan",
    "Precision",
    "SentenceEncoder",
]
