"""The frozen encoder in torch."""

import copy
import hashlib
from typing import Any

import torch
from torch import Tensor, nn

from whyword.arrays import Floats, Ints
from whyword.text.precision import has_bfloat16


class FrozenEncoder(nn.Module):
    """Its weights are saved in half precision. They are rounded now, so a loaded model equals the trained one."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network.half().float().eval().requires_grad_(False)

    def for_training(self) -> "FrozenEncoder":
        """A faster copy, where the device has one. Its rounding varies with the batch, so it never gives answers."""
        if not has_bfloat16(self.network.device):
            return self
        return FrozenEncoder(copy.deepcopy(self.network)).to(torch.bfloat16)

    def digest(self) -> str:
        """Of all that decides the states."""
        found = hashlib.sha256(f"{self.network.config.to_json_string()} {self.network.device.type}".encode())
        for tensor in self.network.state_dict().values():
            found.update(tensor.cpu().float().numpy().tobytes())
        return found.hexdigest()[:24]

    def __reduce__(self) -> tuple[Any, ...]:
        """From its settings and weights, as transformers puts hooks on a network that cannot be pickled."""
        from whyword.text.networks import transformer_config

        return rebuilt, (transformer_config(self.network), self.network.state_dict(), self.network.device)

    def forward(self, subwords: Tensor, attended: Tensor) -> Tensor:
        """The last layer, which its makers tuned for a text's topic, and an earlier one that keeps more of its form."""
        read = self.network(input_ids=subwords, attention_mask=attended, output_hidden_states=True)
        earlier = read.hidden_states[-1 - max(1, len(read.hidden_states) // 6)]
        return torch.cat((read.last_hidden_state, earlier), dim=2).float()

    def read(self, subwords: Ints, attended: Ints) -> Floats:
        with torch.inference_mode():
            return self(*(torch.from_numpy(own).to(self.network.device) for own in (subwords, attended))).cpu().numpy()


def rebuilt(config: dict[str, Any], weights: dict[str, Tensor], device: torch.device) -> FrozenEncoder:
    from whyword.text.networks import blank_transformer

    with torch.random.fork_rng(devices=[]):
        network = blank_transformer(config)
    network.load_state_dict(weights)
    return FrozenEncoder(network).to(device)
