"""Adam for the players, and the running average of their weights, which is what gets judged and saved."""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from whyword import recipe
from whyword.game.team import Team
from whyword.players.base import Players
from whyword.settings import Settings


class Optimiser:
    def __init__(self, players: Players, settings: Settings, team: Team, steps: int) -> None:
        self.players, self.team, self.steps = players, team, steps
        self.averaged = copy.deepcopy(players).eval().requires_grad_(False)
        for network in self.averaged.modules():  # A copy's weights are no longer in the one block that cuDNN needs.
            if isinstance(network, nn.RNNBase):
                network.flatten_parameters()
        self.adam = torch.optim.Adam(_parameter_groups(players, settings), fused=True)
        self.saved: dict[str, Any] = {"players": players, "averaged": self.averaged, "adam": self.adam}
        self._ramp = max(1.0, players.pace.ramp * steps)
        self._average_rate = 1 / max(1.0, players.pace.memory * steps)

    def step(self, loss: Tensor, number: int, *, warm: bool = False, only: str = "") -> None:
        """`number` counts from 0. `only` names the one part of the players whose average should move."""
        for group in self.adam.param_groups:
            group["lr"] = group["warm_lr" if warm else "game_lr"] * min(1, (number + 1) / self._ramp)
        self.adam.zero_grad()
        loss.backward()
        learning = [parameter for parameter in self.players.parameters() if parameter.grad is not None]
        with torch.no_grad():
            self.team.average(parameter.grad for parameter in learning if parameter.grad is not None)
            nn.utils.clip_grad_norm_(learning, recipe.MAX_GRADIENT_NORM, foreach=True)
            self.adam.step()
            averaged, current = (_averaged_tensors(own.get_submodule(only)) for own in (self.averaged, self.players))
            torch._foreach_lerp_(averaged, current, max(self._average_rate, 4 / (number + 4)))


def _parameter_groups(players: Players, settings: Settings) -> list[dict[str, Any]]:
    """A Hugging Face encoder learns slowly. `policy_rate` holds only in the game."""
    rate, slow = settings.learning_rate, settings.learning_rate * recipe.PRETRAINED_RATE
    pretrained = [own for name, own in players.named_parameters() if name.startswith("predictor.encoder.network.")]
    policy = players.policy_parameters()
    special = {*pretrained, *policy}
    others = [own for own in players.parameters() if own not in special]
    groups = (pretrained, slow, slow), (others, rate, rate), (policy, rate, settings.policy_rate or rate)
    return [{"params": own, "warm_lr": warm, "game_lr": game} for own, warm, game in groups if own]


def _averaged_tensors(module: nn.Module) -> list[Tensor]:
    moments = [buffer for name, buffer in module.named_buffers() if name.endswith("moments")]
    return [*module.parameters(), *moments]
