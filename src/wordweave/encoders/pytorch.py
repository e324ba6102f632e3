"""The back end for other architectures and for GPUs, and the way out of older file formats."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import torch
import transformers
from safetensors.torch import save
from torch.nn.utils.rnn import pad_sequence

from wordweave.encoders.checkpoint import Checkpoint
from wordweave.encoders.protocol import Floats, Precision
from wordweave.errors import ModelError


class TorchBackend:
    def __init__(
        self, checkpoint: Checkpoint, layers: Sequence[int], precision: Precision, device: str
    ) -> None:
        if precision == "int8":
            raise ModelError("int8 needs a BERT or XLM-R encoder on the CPU. Use --precision auto.")
        if device == "cuda" and not torch.cuda.is_available():
            raise ModelError("PyTorch finds no CUDA device here. Use --device cpu.")
        self.precision: str = "float32" if precision == "auto" else precision
        model = _load_model(checkpoint)
        if checkpoint.is_native:
            del model.encoder.layer[max(*layers, 1) :]
        self._model = model.to(device, getattr(torch, self.precision)).eval()
        self._layers, self._device = layers, device
        self._padding = checkpoint.config.get("pad_token_id") or 0
        self._turn = Lock()  # PyTorch spreads one call over all cores by itself

    def __call__(self, sequences: Sequence[Sequence[int]], width: int) -> Floats:
        rows = [torch.tensor(ids) for ids in sequences]
        ids = pad_sequence(rows, batch_first=True, padding_value=self._padding).to(self._device)
        lengths = torch.tensor([len(row) for row in rows])
        filled = (torch.arange(ids.shape[1]) < lengths[:, None]).to(self._device)
        with self._turn, torch.inference_mode():
            states = self._model(ids, attention_mask=filled.long(), output_hidden_states=True)
            chosen = [states.hidden_states[layer][filled] for layer in self._layers]
            return torch.stack(chosen, dim=1).float().cpu().numpy()


@contextmanager
def _reading(checkpoint: Checkpoint) -> Iterator[dict[str, Any]]:
    """Gives the options for `from_pretrained`, keeps it quiet, and makes its faults one line."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield {"revision": checkpoint.revision, "trust_remote_code": False}
    except Exception as error:  # any of a dozen kinds, depending on the file at fault
        reason = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        raise ModelError(f"Cannot load {checkpoint.name}: {reason}.") from error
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
