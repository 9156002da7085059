"""The torch networks as parts of a model folder."""

import json
from collections.abc import Mapping

import safetensors.torch
import torch

from whyword.fitting import shape_of, torch_device
from whyword.game.decider import Engine
from whyword.game.players import Players, SharedPlayers, build_players
from whyword.game.targets import Target
from whyword.reading import Reader
from whyword.settings import Settings


def weight_parts(players: Engine) -> dict[str, bytes]:
    assert isinstance(players, Players)
    weights = {name: tensor.detach().cpu().clone().contiguous() for name, tensor in players.state_dict().items()}
    parts = {"players.safetensors": safetensors.torch.save(weights)}
    if isinstance(players, SharedPlayers) and hasattr(players.predictor.encoder, "network"):
        from whyword.text.hub_networks import transformer_config

        parts["encoder.config.json"] = json.dumps(transformer_config(players.predictor.encoder.network)).encode()
    return parts


def load_players(
    parts: Mapping[str, bytes], settings: Settings, reader: Reader, target: Target, device: str
) -> Players:
    weights = safetensors.torch.load(parts["players.safetensors"])
    with torch.random.fork_rng(devices=[]):
        transformer = None
        if settings.pretrained_encoder:
            from whyword.text.hub_networks import blank_transformer

            transformer = blank_transformer(json.loads(parts["encoder.config.json"]))
        players = build_players(settings, shape_of(settings, reader, target), transformer)
    if not any(name.startswith("probe.") for name in weights):  # Training was interrupted before the probe.
        players.probe = None
    players.load_state_dict(weights)
    return players.to(torch_device(device)).eval().requires_grad_(False)
