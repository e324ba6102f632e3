"""A network to a head's folder, and back."""

import logging
import warnings
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from wordweave.alignment.head import GRAPH_FILE, WEIGHTS_FILE, Description, Head, head_inputs
from wordweave.alignment.learning.network import Network
from wordweave.encoders import Encoded
from wordweave.errors import ModelError


def save_head(network: Network, description: Description, folder: Path) -> None:
    (folder / WEIGHTS_FILE).write_bytes(save(network.state_dict()))
    (folder / GRAPH_FILE).write_bytes(_export(network))
    description.save(folder)


def load_network(head: Head) -> Network:
    weights = load_weights(head.folder)
    with torch.random.fork_rng([]):  # its first weights are drawn at random
        network = Network(*weights["witness.centre"].shape)
    network.load_state_dict(weights)
    return network.eval()


def load_weights(folder: Path) -> dict[str, torch.Tensor]:
    path = folder / WEIGHTS_FILE
    try:
        return load(path.read_bytes())
    except (OSError, SafetensorError) as error:
        raise ModelError(
            f"{path} is missing or damaged. Training further and --device cuda need it."
        ) from error


def _export(network: Network) -> bytes:
    def side(words: int) -> Encoded:
        states = np.ones((2 * words, *network.witness.centre.shape), np.float32)
        return Encoded(["a"] * words, np.arange(words), np.arange(words + 1) * 2, states)

    inputs = {
        name: torch.from_numpy(value) for name, value in head_inputs(side(5), side(11)).items()
    }
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            kwargs=inputs,
            dynamic_shapes={name: {0: torch.export.Dim.DYNAMIC} for name in inputs},
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        del part.metadata_props[:]  # stack traces, with the paths of this machine
    return bytes(model.SerializeToString())
