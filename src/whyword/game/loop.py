"""The one training loop of the networks. The paper's variants and the default recipe are settings of it."""

import copy
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import torch

from whyword import recipe
from whyword.arrays import Ints
from whyword.errors import InputError
from whyword.game.checkpoint import CheckpointFile
from whyword.game.game import Game
from whyword.game.optimiser import Optimiser
from whyword.game.schedule import Schedule
from whyword.game.supervision import Supervision
from whyword.game.team import Team
from whyword.players.base import Kind, Players
from whyword.players.devices import seed_torch
from whyword.progress import Progress, Reporter
from whyword.selection.selector import Selector
from whyword.settings import Settings


class Validator(Protocol):
    """Measures the players on the held-out rows after each round."""

    @property
    def allows_passages(self) -> bool: ...

    def selector(self, kind: Kind) -> Selector: ...

    def passages(self, players: Players, *, early: bool) -> tuple[bool, bool]:
        """Whether to use passages in the next round, and whether to test them again after it."""

    def figures(self, players: Players, kind: Kind) -> dict[str, Any]:
        """A round's entry in the history. The weights with the lowest `loss` are kept."""

    @property
    def tie(self) -> float:
        """How far two such losses may differ by chance."""


@dataclass
class LoopState:
    """How far a run has come, in the plain values that a checkpoint holds."""

    history: list[dict[str, Any]] = field(default_factory=list)
    kind: Kind = "anywhere"
    passages: bool = False  # false once they are ruled out
    since: int = 0  # the first round that was validated with this kind
    best_round: int = -1
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)
    baseline: list[float] = field(default_factory=list)  # the policy's `recent`


class Loop:
    def __init__(
        self,
        players: Players,
        settings: Settings,
        rows: Supervision,
        validator: Validator,
        *,
        seed: int,
        team: Team,
        progress: Reporter | None = None,
    ) -> None:
        self.settings, self.rows, self.validator = settings, rows, validator
        self.seed, self.team, self.progress = seed, team, progress
        self.schedule = Schedule.plan(settings, rows.batch, players.shape.target.width, players.pace)
        passages = "passage" in players.kinds and validator.allows_passages
        self.state = LoopState(kind="passage" if passages else "anywhere", passages=passages)
        self.game = Game(players.train(), settings, validator.selector(self.state.kind), team)
        self.optimiser = Optimiser(players, settings, team, self.schedule.steps)

    def run(self, checkpoints: CheckpointFile | None = None) -> None:
        self._resume(checkpoints)
        for number in range(len(self.state.history), self.schedule.rounds):
            losses = self._play_round(number)
            self._choose_kind(number)
            self._validate(number, losses)
            if checkpoints is not None and self.team.leads:
                saved = {name: part.state_dict() for name, part in self.optimiser.saved.items()}
                checkpoints.save(saved | {"loop": vars(self.state)})

    def best(self) -> tuple[Players, dict[str, Any]]:
        """The players of the kept checkpoint, and its entry in the history."""
        self.optimiser.averaged.load_state_dict(self.state.best_weights)
        return self.optimiser.averaged, self.state.history[self.state.best_round]

    def train_probe(self, complements: Supervision) -> None:
        """A fresh predictor learns from the final complements."""
        self._reseed(self.schedule.rounds)
        for step, rows in enumerate(self._batches(complements, 0, self.schedule.probe_steps)):
            self.optimiser.step(self.game.probe(complements.take(rows)), step, only="probe")
            self._report("probing the complement", self.schedule.steps + (step + 1) // 3)

    def _play_round(self, number: int) -> dict[str, float]:
        """Gives the mean of each loss."""
        sums: Counter[str] = Counter()
        warm, rng, game = number < self.schedule.warm_rounds, self._reseed(number), self.game
        game.players.adopt(self.state.kind)
        game.selector = self.validator.selector(self.state.kind)
        game.passages = self.validator.selector("passage") if self.state.passages else None
        starting = self.settings.supervise == "start"
        marked = self.rows.marked_rows if warm or not starting else np.zeros(0, np.int64)
        first = number * self.schedule.round_steps
        for step, rows in enumerate(self._batches(self.rows, first, self.schedule.round_steps), first):
            losses = game.warm_up(self.rows.take(rows)) if warm else game.play(self.rows.take(rows), rng)
            if len(marked):
                count = np.clip(int(len(rows) * (1 if starting else recipe.MARKED_SHARE)), 1, len(marked))
                losses |= game.imitate(self.rows.take(rng.choice(marked, count, replace=False)), predictor_too=starting)
            loss = torch.stack(list(losses.values())).sum()
            sums.update({name: part.item() for name, part in losses.items()})
            if not torch.isfinite(loss):
                raise InputError("Training diverged. Lower learning_rate.")
            self.optimiser.step(loss, step, warm=warm)
            self._report("warming up" if warm else "playing", step + 1)
        return {name: self.team.mean(total / self.schedule.round_steps) for name, total in sums.items()}

    def _choose_kind(self, number: int) -> None:
        state, averaged = self.state, self.optimiser.averaged
        self.team.average(buffer for name, buffer in averaged.named_buffers() if name.endswith("moments"))
        if not state.passages or number < self.schedule.warm_rounds:
            return
        early = 2 * number < self.schedule.rounds
        holds, running = self.team.decide(lambda: self.validator.passages(averaged, early=early))
        kind: Kind = "passage" if holds else "anywhere"
        since = state.since if kind == state.kind else number
        self.state = replace(state, kind=kind, passages=running, since=since)

    def _validate(self, number: int, losses: dict[str, float]) -> None:
        """A checkpoint of the warm-up or of another kind stands in only until there is a proper one.

        In a tie the later one wins, since quotes go on improving after the loss has levelled off.
        """
        state, averaged = self.state, self.optimiser.averaged
        warm, since = number < self.schedule.warm_rounds, max(state.since, self.schedule.warm_rounds)
        rivals = [entry["loss"] for entry in state.history[since:] if state.best_round >= since]
        entry = {"step": (number + 1) * self.schedule.round_steps, "stage": "warm-up" if warm else "game"}
        figures = self.team.decide(lambda: self.validator.figures(averaged, state.kind))
        if figures["loss"] < min(rivals, default=math.inf) + self.validator.tie:
            state = replace(state, best_round=number, best_weights=copy.deepcopy(averaged.state_dict()))
        history = [*state.history, entry | figures | {"kind": state.kind, "losses": losses}]
        self.state = replace(state, history=history, baseline=list(self.game.policy.recent))

    def _resume(self, checkpoints: CheckpointFile | None) -> None:
        saved = self.team.decide(lambda: None if checkpoints is None else checkpoints.load())
        if saved is not None:
            for name, part in self.optimiser.saved.items():
                part.load_state_dict(saved[name])
            self.state = LoopState(**saved["loop"])
            self.game.policy.recent.extend(self.state.baseline)

    def _batches(self, rows: Supervision, first: int, count: int) -> Iterator[Ints]:
        like_lengths = self.game.players.pace.like_lengths
        batches = self.schedule.batches(rows.batch, self.seed, first, count, like_lengths=like_lengths)
        return map(self.team.share, batches)

    def _reseed(self, number: int) -> np.random.Generator:
        """Each round has its own seed, so a resumed run equals an unbroken one."""
        rng = np.random.default_rng([self.seed, number, self.team.rank, 1])
        seed_torch(int(rng.integers(2**62)), self.game.players.device)
        return rng

    def _report(self, stage: str, done: int) -> None:
        if self.progress is not None:  # A probe step takes about a third of a game step.
            self.progress(Progress(stage, done, self.schedule.steps + self.schedule.probe_steps // 3))
