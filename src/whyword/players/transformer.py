"""A Hugging Face encoder that the default players fine-tune, in place of the built-in one."""

import json
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from whyword.players.base import Shape
from whyword.players.encoders import Distances, Encoder
from whyword.players.tensors import Inputs, gather, total
from whyword.text.networks import transformer_config
from whyword.text.precision import has_bfloat16

CONFIG = "encoder.config.json"
_GROUP_CELLS = 8192
_SMALLEST_GROUP = 256


class TransformerEncoder(Encoder):
    """Reads a sentence at a time, as the built-in encoder does. A word's state is the mean of its subwords' states."""

    def __init__(self, network: Any, shape: Shape) -> None:
        super().__init__()
        self.network = network
        self.width = network.config.hidden_size
        table = network.get_input_embeddings().requires_grad_(False)
        self.distances = Distances(table.weight.shape[1], spread=0.0) if shape.relation else None
        self.norm = nn.LayerNorm(self.width, elementwise_affine=False)

    def parts(self) -> dict[str, bytes]:
        return {CONFIG: json.dumps(transformer_config(self.network)).encode()}

    def forward(self, inputs: Inputs) -> Tensor:
        embedded = self.network.get_input_embeddings()(inputs["subwords"])
        if self.distances is not None:
            shifts = gather(0.1 * torch.add(*self.distances(inputs)), inputs["word"])
            embedded = embedded + total(shifts, inputs["slots"], inputs["subwords"].numel()).view_as(embedded)
        mixed = self.training and has_bfloat16(embedded.device)  # Answers are always computed in full precision.
        with torch.autocast(embedded.device.type, torch.bfloat16, enabled=mixed):
            states = self._read(embedded, inputs["attended"])
        sizes = inputs["word_sizes"]
        sums = total(gather(states.float().flatten(0, 1), inputs["slots"]), inputs["word"], sizes.shape[0])
        return 0.5 * self.norm(sums / sizes[:, None])

    def _read(self, embedded: Tensor, attended: Tensor) -> Tensor:
        """Windows come longest first, so groups of them can be trimmed to their own length."""
        if torch.jit.is_tracing() or torch.compiler.is_exporting():
            return self.network(inputs_embeds=embedded, attention_mask=attended).last_hidden_state
        lengths: list[int] = attended.sum(dim=1).tolist()
        smallest = _GROUP_CELLS if embedded.is_cuda else _SMALLEST_GROUP
        groups, start = [], 0
        while start < len(lengths):
            width = lengths[start]
            alike = sum(length > 0.7 * width for length in lengths[start : start + _GROUP_CELLS // width])
            end = start + max(alike, smallest // width, 1)
            read = self.network(inputs_embeds=embedded[start:end, :width], attention_mask=attended[start:end, :width])
            groups.append(functional.pad(read.last_hidden_state, (0, 0, 0, embedded.shape[1] - width)))
            start = end
        return torch.cat(groups)
