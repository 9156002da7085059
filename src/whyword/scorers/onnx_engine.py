"""The networks of an exported model, run by ONNX Runtime. No torch."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

import safetensors.numpy

from whyword.arrays import Floats, Ints
from whyword.batches.context import read_padded
from whyword.extras import require
from whyword.scorers.architecture import Role
from whyword.scorers.layout import Arrays

WEIGHTS = "graphs.safetensors"  # The large tensors, each once, as the generator and the predictor share an encoder.
LINKS = "graphs.json"  # For each graph, the key in WEIGHTS of each tensor that it leaves out.
FROZEN = "frozen"  # the graph of the frozen encoder


def graph_part(name: str) -> str:
    return f"{name}.onnx"


class OnnxEngine:
    """One graph for each role. A graph is compiled when first used, so explaining never pays for the complement's."""

    format = "onnx"

    def __init__(self, parts: Mapping[str, bytes]) -> None:
        require("An exported model", "onnxruntime")
        self.roles: tuple[Role, ...] = tuple(role for role in get_args(Role) if graph_part(role) in parts)
        names = WEIGHTS, LINKS, *map(graph_part, (*self.roles, FROZEN))
        self._parts = {name: parts[name] for name in names if name in parts}
        self._sessions: dict[str, Any] = {}

    def run(self, role: str, arrays: Arrays) -> list[Floats]:
        if role not in self._sessions:
            self._sessions[role] = self._compile(role)
        session = self._sessions[role]
        return session.run(None, {wanted.name: arrays[wanted.name] for wanted in session.get_inputs()})

    def read(self, windows: Sequence[Ints]) -> Iterator[Floats]:
        """As the frozen encoder."""
        return read_padded(lambda ids, attended: self.run(FROZEN, {"subwords": ids, "attended": attended})[0], windows)

    def parts(self) -> dict[str, bytes]:
        return self._parts

    def __reduce__(self) -> tuple[Any, ...]:
        return OnnxEngine, (self._parts,)

    def _compile(self, role: str) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3  # errors only
        options.enable_mem_pattern = False  # It keeps a plan for each input shape, and ours seldom repeat.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # The roles take turns on the cores.
        threads = os.environ.get("OMP_NUM_THREADS", "")  # torch obeys this by itself, and Ray sets it in each worker.
        options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
        weights, links = safetensors.numpy.load(self._parts[WEIGHTS]), json.loads(self._parts[LINKS])[role]
        tensors = [onnxruntime.OrtValue.ortvalue_from_numpy(weights[key]) for key in links.values()]
        if tensors:
            options.add_external_initializers(list(links), tensors)
        return onnxruntime.InferenceSession(self._parts[graph_part(role)], options, providers=["CPUExecutionProvider"])
