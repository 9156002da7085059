"""The torch networks as parts of a model folder."""

import json
from collections.abc import Mapping

import safetensors.torch
import torch

from whyword.batches.reader import Reader
from whyword.model.targets import Target
from whyword.players.base import Players
from whyword.players.building import build_players
from whyword.players.devices import torch_device
from whyword.players.frozen import FrozenEncoder, rebuilt
from whyword.scorers.networks import Engine
from whyword.settings import Settings


def load_frozen(parts: Mapping[str, bytes], device: str) -> FrozenEncoder:
    return rebuilt(parts, torch_device(device))


def weight_parts(players: Engine) -> dict[str, bytes]:
    assert isinstance(players, Players)
    weights = {name: tensor.detach().cpu().clone().contiguous() for name, tensor in players.state_dict().items()}
    return {"players.safetensors": safetensors.torch.save(weights)} | players.extra_parts()


def load_players(
    parts: Mapping[str, bytes], settings: Settings, reader: Reader, target: Target, device: str
) -> Players:
    weights = safetensors.torch.load(parts["players.safetensors"])
    with torch.random.fork_rng(devices=[]):
        transformer = None
        if "encoder.config.json" in parts:
            from whyword.text.networks import blank_transformer

            transformer = blank_transformer(json.loads(parts["encoder.config.json"]))
        players = build_players(settings, reader, target, transformer)
    if not any(name.startswith("probe.") for name in weights):  # Training was interrupted before the probe.
        players.probe = None
    players.load_state_dict(weights)
    return players.to(torch_device(device)).eval().requires_grad_(False)
