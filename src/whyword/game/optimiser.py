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
        self._groups = [group for group in players.parameter_groups(settings) if group.parameters]
        self.adam = torch.optim.Adam([{"params": group.parameters} for group in self._groups], fused=True)
        self._ramp = max(1.0, players.pace.ramp * steps)
        self._forgetting = 1 / max(1.0, players.pace.memory * steps)

    def step(self, loss: Tensor, number: int, *, warm: bool = False, only: str = "") -> None:
        """`number` counts from 0. `only` names the one part of the players whose average should move."""
        for options, group in zip(self.adam.param_groups, self._groups, strict=True):
            options["lr"] = (group.warm_rate if warm else group.game_rate) * min(1, (number + 1) / self._ramp)
        self.adam.zero_grad()
        loss.backward()
        learning = [parameter for parameter in self.players.parameters() if parameter.grad is not None]
        with torch.no_grad():
            self.team.average(parameter.grad for parameter in learning if parameter.grad is not None)
            nn.utils.clip_grad_norm_(learning, recipe.MAX_GRADIENT_NORM, foreach=True)
            self.adam.step()
            averaged, current = (_moving(players.get_submodule(only)) for players in (self.averaged, self.players))
            torch._foreach_lerp_(averaged, current, max(self._forgetting, 4 / (number + 4)))

    def state(self) -> dict[str, Any]:
        return {name: part.state_dict() for name, part in self._parts().items()}

    def restore(self, state: dict[str, Any]) -> None:
        for name, part in self._parts().items():
            part.load_state_dict(state[name])

    def _parts(self) -> dict[str, Any]:
        return {"players": self.players, "averaged": self.averaged, "adam": self.adam}


def _moving(module: nn.Module) -> list[Tensor]:
    moments = [buffer for name, buffer in module.named_buffers() if name.endswith("moments")]
    return [*module.parameters(), *moments]
