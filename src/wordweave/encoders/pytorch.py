"""The back end for other architectures and for GPUs, and the way out of older file formats."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np
import torch
import transformers
from safetensors.torch import save
from torch import Tensor

from wordweave.encoders.checkpoint import Checkpoint
from wordweave.encoders.protocol import Device, Precision
from wordweave.encoders.weights import Weights
from wordweave.errors import ModelError, gist


class DeviceFullError(ModelError):
    """The GPU's memory ran out."""


class TorchBackend:
    def __init__(
        self, checkpoint: Checkpoint, layers: Sequence[int], precision: Precision, device: Device
    ) -> None:
        if precision == "int8":
            raise ModelError("int8 needs a BERT or XLM-R encoder on the CPU. Use --precision auto.")
        self.device = find_gpu() if device == "cuda" else torch.device("cpu")
        self.batch_tokens = 16_384 if device == "cuda" else 1024
        # Some other architectures, such as T5, overflow in half precision.
        usual = "float16" if device == "cuda" and checkpoint.is_native else "float32"
        self.precision: str = usual if precision == "auto" else precision
        model = _load_model(checkpoint)
        if checkpoint.is_native:
            del model.encoder.layer[max(*layers, 1) :]
        if checkpoint.adapter:
            adapter = Weights(checkpoint.adapter)
            for name, weight in model.encoder.named_parameters("encoder"):
                weight.data = weight.data + torch.as_tensor(adapter.change(name))
        with explained_memory():
            self._model = model.to(self.device, getattr(torch, self.precision)).eval()
        self._layers, self._padding = layers, checkpoint.config.get("pad_token_id") or 0
        self.turn = RLock()
        """PyTorch spreads one call over the whole device by itself."""

    def __call__(self, sequences: Sequence[Sequence[int]], width: int) -> Tensor:
        lengths = np.array([len(ids) for ids in sequences])
        filled = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(filled.shape, self._padding)
        ids[filled] = np.fromiter(chain.from_iterable(sequences), np.int64)
        arrays = ids, filled, np.flatnonzero(filled)
        with self.turn, explained_memory(), torch.inference_mode():
            rows, mask, places = (torch.from_numpy(array).to(self.device) for array in arrays)
            states = self._model(rows, attention_mask=mask.long(), output_hidden_states=True)
            chosen = [states.hidden_states[layer].flatten(0, 1)[places] for layer in self._layers]
            return torch.stack(chosen, dim=1)

    def join(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts))


def find_gpu() -> torch.device:
    if not torch.cuda.is_available():
        raise ModelError("PyTorch finds no CUDA device here. Use --device cpu.")
    return torch.device("cuda")


@contextmanager
def explained_memory() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        # CUDA and its libraries also allocate for themselves, past PyTorch's OutOfMemoryError.
        if not re.search("out of memory|ALLOC_FAILED", str(error)):
            raise
        raise DeviceFullError(
            "The GPU is out of memory. Free some, or use --model fast or --device cpu."
        ) from None


@contextmanager
def _reading(checkpoint: Checkpoint) -> Iterator[dict[str, Any]]:
    """Gives the options for `from_pretrained`, keeps it quiet, and makes its faults one line."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield {"revision": checkpoint.revision, "trust_remote_code": False}
    except Exception as error:  # any of a dozen kinds, depending on the file at fault
        raise ModelError(f"Cannot load {checkpoint.name}: {gist(error)}.") from error
    finally:
        transformers.logging.set_verbosity(verbosity)


def read_config(checkpoint: Checkpoint) -> dict[str, Any]:
    """The configuration, under the names that BERT's has."""
    with _reading(checkpoint) as options:
        config = transformers.AutoConfig.from_pretrained(checkpoint.name, **options)
        common = ("num_hidden_layers", "hidden_size")
        return dict(config.to_dict()) | {name: getattr(config, name) for name in common}


def _load_model(checkpoint: Checkpoint) -> Any:
    with _reading(checkpoint) as options:
        model, report = transformers.AutoModel.from_pretrained(
            checkpoint.name, weights_only=True, output_loading_info=True, **options
        )
    # transformers fills in what is missing with random numbers.
    if missing := sorted(
        name for name in report["missing_keys"] if "pooler" not in name and "decoder" not in name
    ):
        raise ModelError(f"{checkpoint.name} lacks weights that it needs, such as {missing[0]}.")
    return model.get_encoder() if model.config.is_encoder_decoder else model


def _convert_weights(checkpoint: Checkpoint, path: Path) -> None:
    path.write_bytes(save(_load_model(checkpoint).state_dict()))


def _convert_tokenizer(checkpoint: Checkpoint, path: Path) -> None:
    with _reading(checkpoint) as options:
        tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint.name, **options)
        description = tokenizer.backend_tokenizer.to_str()
    # Given no vocabulary, transformers makes up one of control tokens alone.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise ModelError(f"{checkpoint.name} has no tokenizer files, such as tokenizer.json.")
    path.write_text(description, encoding="utf-8")


CONVERTERS = {"model.safetensors": _convert_weights, "tokenizer.json": _convert_tokenizer}
