"""The one training loop. The paper's variants and the default recipe are settings of it."""

import copy
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch

from whyword.arrays import Ints
from whyword.errors import InputError
from whyword.game.cases import PresenceGame
from whyword.game.examples import Examples
from whyword.game.game import Game
from whyword.game.team import Team
from whyword.model.decider import Decider
from whyword.players.base import Kind, Players
from whyword.players.devices import seed_torch
from whyword.progress import Progress, Reporter
from whyword.settings import Settings
from whyword.train.lessons import Lessons
from whyword.train.optimiser import Optimiser
from whyword.train.plans import Planner
from whyword.train.presence_referee import PresenceReferee
from whyword.train.referee import Appraisal, Referee
from whyword.train.schedule import Schedule
from whyword.train.wary_referee import WaryReferee

# Held-out losses within TIE / sqrt(rows) differ by chance. The later checkpoint then wins: its quotes are better.
TIE = 0.4
PROBE_WORDS = 300_000


class Checkpoints(Protocol):
    def load(self) -> dict[str, Any] | None: ...

    def save(self, state: dict[str, Any]) -> None: ...


@dataclass
class Standing:
    """How far a run has come, in the plain values that a checkpoint holds."""

    history: list[dict[str, Any]] = field(default_factory=list)
    kind: Kind = "anywhere"
    passages: bool = False  # whether they are still in the running
    since: int = 0  # the first round that was judged on this kind
    best_round: int = -1
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)
    baseline: list[float] = field(default_factory=list)


class Outcome(NamedTuple):
    decider: Decider
    history: list[dict[str, Any]]
    figures: dict[str, Any]


class Training:
    def __init__(
        self,
        players: Players,
        settings: Settings,
        lessons: Lessons,
        *,
        seed: int,
        team: Team,
        progress: Reporter | None = None,
    ) -> None:
        train, dev = lessons.train, lessons.dev
        self.settings, self.train, self.dev = settings, train, dev
        self.handful = lessons.prior is not None
        self.seed, self.team, self.progress = seed, team, progress
        target = players.shape.target
        self.schedule = Schedule.plan(settings, train.batch, target.width, players.pace)
        game = PresenceGame if target.by_presence else Game
        referee = PresenceReferee if target.by_presence else WaryReferee if self.handful else Referee
        self.planner = Planner.of(settings, train.batch, train.marked_share, wary=referee is WaryReferee)
        passages = "passage" in players.kinds and self.planner.allows_passages
        self.standing = Standing(kind="passage" if passages else "anywhere", passages=passages)
        self.game = game(players.train(), settings, self.planner.selector(self.standing.kind), team)
        self.optimiser = Optimiser(players, settings, team, self.schedule.steps)
        self.referee = referee(self.optimiser.averaged, self.planner, lessons)

    def run(self, checkpoints: Checkpoints | None = None) -> Outcome:
        """After Ctrl-C, the outcome is the best checkpoint so far, without a complement probe."""
        self._resume(checkpoints)
        try:
            for number in range(len(self.standing.history), self.schedule.rounds):
                losses = self._play_round(number)
                self._choose_kind(number)
                self._judge_round(number, losses)
                if checkpoints is not None and self.team.leads:
                    checkpoints.save({"optimiser": self.optimiser.state(), "standing": vars(self.standing)})
            decider, appraisal = self._best()
            return self._outcome(decider, appraisal, self._train_probe(decider))
        except KeyboardInterrupt:
            if not self.standing.history or self.team.size > 1:
                raise
            decider, appraisal = self._best()
            self.optimiser.averaged.probe = None
            return self._outcome(decider, appraisal, None)

    def _play_round(self, number: int) -> dict[str, float]:
        """Gives the mean of each loss."""
        sums: Counter[str] = Counter()
        warm = number < self.schedule.warm_rounds
        rng, game = self._reseed(number), self.game
        game.players.adopt(self.standing.kind)
        game.selector = self.planner.selector(self.standing.kind)
        game.passages = self.planner.selector("passage") if self.standing.passages else None
        starting = self.settings.supervise == "start"
        marked = self.train.marked_rows if warm or not starting else np.zeros(0, np.int64)
        first = number * self.schedule.round_steps
        for step, rows in enumerate(self._batches(self.train, first, self.schedule.round_steps), first):
            examples = self.train.take(rows)
            losses = self.game.warm_up(examples) if warm else self.game.play(examples, rng)
            if len(marked):
                drawn = rng.choice(marked, max(1, min(len(rows) // (1 if starting else 4), len(marked))), replace=False)
                losses |= self.game.imitate(self.train.take(drawn), predictor_too=starting)
            loss = torch.stack(list(losses.values())).sum()
            sums.update({name: part.item() for name, part in losses.items()})
            if not torch.isfinite(loss):
                raise InputError("Training diverged. Lower learning_rate.")
            self.optimiser.step(loss, step, warm=warm)
            self._report("warming up" if warm else "playing", step + 1)
        return {name: self.team.mean(total / self.schedule.round_steps) for name, total in sums.items()}

    def _choose_kind(self, number: int) -> None:
        standing, averaged = self.standing, self.optimiser.averaged
        self.team.average(buffer for name, buffer in averaged.named_buffers() if name.endswith("moments"))
        if not standing.passages or number < self.schedule.warm_rounds:
            return
        holds, running = self.team.decide(lambda: self.referee.judge_passages(early=2 * number < self.schedule.rounds))
        kind: Kind = "passage" if holds else "anywhere"
        since = standing.since if kind == standing.kind else number
        self.standing = replace(standing, kind=kind, passages=running, since=since)

    def _judge_round(self, number: int, losses: dict[str, float]) -> None:
        """A checkpoint of the warm-up or of another kind stands in only until there is a proper one.

        A handful of held-out rows cannot tell checkpoints apart, so there the latest is kept.
        """
        standing, averaged = self.standing, self.optimiser.averaged
        warm, since = number < self.schedule.warm_rounds, max(standing.since, self.schedule.warm_rounds)
        first = standing.best_round < since
        rivals = [entry["loss"] for entry in standing.history[since:]]
        to_beat = math.inf if first else min(rivals) + TIE / math.sqrt(len(self.dev))
        figures = self.team.decide(lambda: self.referee.appraise(standing.kind)).figures
        entry: dict[str, Any] = {
            "step": (number + 1) * self.schedule.round_steps,
            "stage": "warm-up" if warm else "game",
        }
        entry |= figures | {"kind": standing.kind, "losses": losses}
        if first or self.handful or figures["loss"] < to_beat:
            standing = replace(standing, best_round=number, best_weights=copy.deepcopy(averaged.state_dict()))
        self.standing = replace(standing, history=[*standing.history, entry], baseline=list(self.game.policy.recent))

    def _train_probe(self, decider: Decider) -> float:
        """A fresh predictor learns from the final complements. Gives its held-out accuracy."""
        self._reseed(self.schedule.rounds)
        sample = self.train.sample(self.seed, words=PROBE_WORDS, rows=1000)
        complements = self.referee.complements(decider, sample, np.random.default_rng(self.seed))
        for step, rows in enumerate(self._batches(complements, 0, self.schedule.probe_steps)):
            self.optimiser.step(self.game.probe(complements.take(rows)), step, only="probe")
            self._report("probing the complement", self.schedule.steps + (step + 1) // 3)
        return self.referee.probed(decider)

    def _best(self) -> tuple[Decider, Appraisal]:
        averaged = self.optimiser.averaged
        averaged.load_state_dict(self.standing.best_weights)
        kind = self.standing.history[self.standing.best_round]["kind"]
        averaged.adopt(kind)
        appraisal = self.team.decide(lambda: self.referee.finish(kind))
        return self.referee.decider(appraisal), appraisal

    def _outcome(self, decider: Decider, appraisal: Appraisal, complement_accuracy: float | None) -> Outcome:
        history = self.standing.history
        figures = appraisal.figures | {
            "complement_accuracy": complement_accuracy,
            "interrupted": complement_accuracy is None,
            "introspection": appraisal.introspection,
            "kind": history[self.standing.best_round]["kind"],
            "unit": decider.selector.unit,
            "keep": decider.selector.keep,
            "step": history[self.standing.best_round]["step"],
            "held_out_rows": len(self.dev),
        }
        return Outcome(decider, history, figures)

    def _resume(self, checkpoints: Checkpoints | None) -> None:
        state = self.team.decide(lambda: None if checkpoints is None else checkpoints.load())
        if state is not None:
            self.optimiser.restore(state["optimiser"])
            self.standing = Standing(**state["standing"])
            self.game.policy.recent.extend(self.standing.baseline)

    def _batches(self, examples: Examples, first: int, count: int) -> Iterator[Ints]:
        like_lengths = self.game.players.pace.like_lengths
        batches = self.schedule.batches(examples.batch, self.seed, first, count, like_lengths=like_lengths)
        return map(self.team.share, batches)

    def _reseed(self, number: int) -> np.random.Generator:
        """Each round has its own seed, so a resumed run equals an unbroken one."""
        rng = np.random.default_rng([self.seed, number, self.team.rank, 1])
        seed_torch(int(rng.integers(2**62)), self.game.players.device)
        return rng

    def _report(self, stage: str, done: int) -> None:
        if self.progress is not None:  # A probe step takes about a third of a game step.
            self.progress(Progress(stage, done, self.schedule.steps + self.schedule.probe_steps // 3))
