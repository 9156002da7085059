"""The frozen encoder in torch: for a GPU, for models of format 3, and for encoders that cannot have 8-bit weights."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from whyword.arrays import Floats, Ints
from whyword.batches.context import read_padded
from whyword.text.downloads import model_files
from whyword.text.int8.encoder import CONFIG, Int8Encoder, earlier_layer, fits_int8

HALVES = "frozen.safetensors"


class FrozenEncoder(nn.Module):
    """Its weights are saved in half precision. They are rounded now, so a loaded model equals the trained one."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network.half().float().eval().requires_grad_(False)

    def parts(self) -> dict[str, bytes]:
        from whyword.text.networks import transformer_config

        weights = {name: own.cpu().half().contiguous() for name, own in self.network.state_dict().items()}
        return {HALVES: safetensors.torch.save(weights), CONFIG: json.dumps(transformer_config(self.network)).encode()}

    def __reduce__(self) -> tuple[Any, ...]:
        """From its settings and weights, as transformers puts hooks on a network that cannot be pickled."""
        return rebuilt, (self.parts(), self.network.device)

    def forward(self, subwords: Tensor, attended: Tensor) -> Tensor:
        read = self.network(input_ids=subwords, attention_mask=attended, output_hidden_states=True)
        return torch.cat((read.last_hidden_state, read.hidden_states[earlier_layer(len(read.hidden_states) - 1)]), 2)

    def read(self, windows: Sequence[Ints]) -> Iterator[Floats]:
        return read_padded(self.run, windows)

    def run(self, subwords: Ints, attended: Ints) -> Floats:
        with torch.inference_mode():
            return self(*(torch.from_numpy(own).to(self.network.device) for own in (subwords, attended))).cpu().numpy()


def rebuilt(parts: Any, device: torch.device) -> FrozenEncoder:
    from whyword.text.networks import blank_transformer

    with torch.random.fork_rng(devices=[]):
        network = blank_transformer(json.loads(parts[CONFIG]))
    network.load_state_dict(safetensors.torch.load(parts[HALVES]))
    return FrozenEncoder(network).to(device)


def frozen_encoder(folder: Path, device: torch.device) -> FrozenEncoder | Int8Encoder:
    """The quickest kind that suits the device and the encoder. The latest one stays loaded until its files change."""
    return _loaded(folder.resolve(), device, *(file.stat().st_mtime_ns for file in model_files(folder)))


@lru_cache(1)
def _loaded(folder: Path, device: torch.device, *_: int) -> FrozenEncoder | Int8Encoder:
    from whyword.text.networks import load_transformer, transformer_config

    with torch.random.fork_rng(devices=[]):  # A missing pooler is drawn at random, which must not move later draws.
        network = load_transformer(folder)
    if device.type == "cpu" and fits_int8(config := transformer_config(network)):
        return Int8Encoder.rounded(config, {name: own.numpy() for name, own in network.state_dict().items()})
    return FrozenEncoder(network).to(device)
