"""Adam for the players, and the running average of their weights, which is what gets judged and saved."""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from whyword.game.players import Players
from whyword.game.team import Team
from whyword.settings import Settings

TRANSFORMER_RATE = 1 / 30  # Pretrained weights learn at this share of `learning_rate`.
_MAX_NORM = 2.0


class Optimiser:
    def __init__(self, players: Players, settings: Settings, team: Team, steps: int) -> None:
        self.players, self.team, self.steps = players, team, steps
        self.averaged = copy.deepcopy(players).eval().requires_grad_(False)
        policy = set(players.policy_parameters())
        groups: dict[tuple[float, float], list[nn.Parameter]] = {}  # by rate in the warm-up, and in the game
        for name, parameter in players.named_parameters():
            rate = settings.learning_rate * (TRANSFORMER_RATE if ".network." in name else 1)
            in_game = settings.policy_rate if settings.policy_rate and parameter in policy else rate
            if parameter.requires_grad:
                groups.setdefault((rate, in_game), []).append(parameter)
        self.adam = torch.optim.Adam([{"params": group} for group in groups.values()], fused=True)
        self._rates = list(groups)
        self._ramp = 0.06 * steps if settings.pretrained_encoder else 1
        self._forgetting = 1.0 if settings.recurrent else min(1.0, 10 / steps)

    def step(self, loss: Tensor, number: int, *, warm: bool = False, only: str = "") -> None:
        """`number` counts from 0. `only` names the one part of the players whose average should move."""
        for group, (warm_rate, game_rate) in zip(self.adam.param_groups, self._rates, strict=True):
            group["lr"] = (warm_rate if warm else game_rate) * min(1, (number + 1) / self._ramp)
        self.adam.zero_grad()
        loss.backward()
        learning = [parameter for parameter in self.players.parameters() if parameter.grad is not None]
        with torch.no_grad():
            self.team.average(parameter.grad for parameter in learning if parameter.grad is not None)
            nn.utils.clip_grad_norm_(learning, _MAX_NORM, foreach=True)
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
