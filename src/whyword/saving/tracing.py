"""Turn the torch players into ONNX graphs."""

import copy
import hashlib
import io
import json
import warnings
from collections.abc import Mapping
from typing import Any

import onnx
import safetensors.numpy
import torch
from torch import Tensor, nn

from whyword.arrays import Array
from whyword.batches.context import WindowReader
from whyword.players.base import Players
from whyword.scorers.layout import Arrays
from whyword.scorers.networks import Engine
from whyword.scorers.onnx_engine import FROZEN, LINKS, WEIGHTS, graph_part

OPSET = 18
_LARGE = 4096  # bytes. Smaller tensors, such as shapes, stay in the graph, where shape inference can read them.


class _OneRole(nn.Module):
    """The exporter wants positional tensors."""

    def __init__(self, players: Players, role: str, names: list[str]) -> None:
        super().__init__()
        self.players, self.role, self.names = players, role, names

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.players(self.role, dict(zip(self.names, tensors, strict=True))))


def graph_parts(
    players: Engine | None, frozen: WindowReader | None, examples: Mapping[str, Arrays]
) -> dict[str, bytes]:
    """The parts that `OnnxEngine` runs. `examples` are inputs to trace with; none of their sizes is kept."""
    copied: Any = copy.deepcopy(players).cpu().requires_grad_(False) if isinstance(players, Players) else None
    parts: dict[str, bytes] = {}
    weights: dict[str, Array] = {}
    links: dict[str, dict[str, str]] = {}
    for name, arrays in examples.items():
        network: Any = copy.deepcopy(frozen) if name == FROZEN else _OneRole(copied, name, list(arrays))
        graph = _trace(network.cpu(), arrays, ["outputs", "scores"] if name == "generator" else ["outputs"])
        links[name] = _move_weights(graph, weights)
        parts[graph_part(name)] = graph.SerializeToString()
    return parts | {WEIGHTS: safetensors.numpy.save(weights), LINKS: json.dumps(links).encode()}


def _trace(network: nn.Module, arrays: Arrays, outputs: list[str]) -> onnx.ModelProto:
    axes = {name: {axis: f"{name}_{axis}" for axis in range(array.ndim)} for name, array in arrays.items()}
    written = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # They warn of what may go wrong, and `export` checks what did.
        torch.onnx.export(
            network.eval(),
            tuple(map(torch.from_numpy, arrays.values())),
            written,  # type: ignore[arg-type]
            input_names=list(arrays),
            output_names=outputs,
            dynamic_axes=axes | {name: {0: f"{name}_0"} for name in outputs},
            opset_version=OPSET,
            dynamo=False,
        )
    graph = onnx.load_from_string(written.getvalue())
    for node in graph.graph.node:
        node.doc_string = ""  # A stack trace, with this machine's paths.
    return graph


def _move_weights(graph: onnx.ModelProto, weights: dict[str, Array]) -> dict[str, str]:
    """Move the large tensors into `weights`, keyed by content. Gives the key of each."""
    links = {}
    for tensor in graph.graph.initializer:
        if len(tensor.raw_data) >= _LARGE:
            array = onnx.numpy_helper.to_array(tensor)
            key = hashlib.sha256(f"{array.dtype}{array.shape}".encode() + tensor.raw_data).hexdigest()[:16]
            weights[key], links[tensor.name] = array, key
            onnx.external_data_helper.set_external_data(tensor, WEIGHTS)
            tensor.ClearField("raw_data")
    return links
