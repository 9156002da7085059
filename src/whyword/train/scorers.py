"""Steps 3 to 5 of `fit`: the scorers learn, are tuned, and learn again from the rows that tuned them."""

from dataclasses import replace
from typing import Any

import numpy as np

from whyword import recipe
from whyword.game.cases import drawn_cases
from whyword.game.loop import Loop
from whyword.game.supervision import HELD_OUT, Supervision
from whyword.model.decider import Decider
from whyword.players.base import Kind, Players
from whyword.players.building import build_players
from whyword.scorers.architecture import architecture_of
from whyword.scorers.networks import Networks
from whyword.text.downloads import INSTEAD_OF_ENCODER, model_folder
from whyword.train.corpus import Corpus
from whyword.train.job import Job
from whyword.train.linear import LinearLearner
from whyword.train.need import network_need
from whyword.train.rounds import RoundJudge
from whyword.train.routes import best_learner
from whyword.train.teacher import agreement
from whyword.train.tuner.tuner import Tuner


class Scorers:
    """Of several workers, all play the game. The leader does the rest, and sends the others what it found."""

    def __init__(self, job: Job) -> None:
        self.job, self.judge = job, RoundJudge(job, lambda: self._linear(HELD_OUT))
        self.learner: LinearLearner | None = None
        self.loop: Loop | None = None
        self.figures: dict[str, Any] = {"kind": "anywhere", "step": 0, "introspection": 0.0}
        self.usable = self.interrupted = False

    def learn(self) -> None:
        """The linear scorers first. The networks play the game unless those show that they would add nothing."""
        if self.interrupted:
            return
        job, request = self.job, self.job.request
        self.figures |= job.team.decide(self._learn_linear)
        if self.figures["networks"]:
            rows = job.team.decide(self._more_supervision) or job.training
            self.loop = Loop(
                _players(job),
                request.settings,
                rows,
                self.judge,
                seed=request.seed,
                team=job.team,
                progress=request.progress,
            )
            self.loop.run(job.checkpoints)
        self.usable = True

    def stop_early(self) -> bool:
        """After Ctrl-C: whether there is a model to finish. It gets no probe, and no more time with a teacher."""
        started = self.usable or (self.loop is not None and bool(self.loop.state.history))
        self.interrupted = started and not self.interrupted and self.job.team.size == 1
        return self.interrupted

    def tune(self) -> Decider:
        """Its scorers have not seen the held-out rows."""
        if self.loop is None:
            return self.job.team.decide(lambda: self._tuned(None, "anywhere"))
        players, entry = self.loop.best()
        players.adopt(entry["kind"])
        tuned, told = self.job.team.decide(lambda: (self._tuned(players, entry["kind"]), float(players.introspection)))
        players.introspection.fill_(told)
        self.figures |= {"kind": entry["kind"], "step": entry["step"], "introspection": told}
        return replace(tuned, networks=Networks(players, tuned.architecture))

    def refit(self, tuned: Decider) -> tuple[Decider, Decider]:
        """The decider that the held-out rows can judge, and the finished one, whose linear scorers learned them too.

        Both get a reader of the final complements.
        """
        job = self.job
        if self.loop is not None and self.interrupted:
            self.loop.optimiser.averaged.probe = None
        elif self.loop is not None:
            self.loop.train_probe(_complements(job, tuned, self.loop.rows))
        elif not self.interrupted:
            tuned = replace(tuned, adversary=job.team.decide(lambda: _linear_adversary(job, tuned)))
        return tuned, replace(tuned, **job.team.decide(lambda: self._linear(None)))

    def _learn_linear(self) -> dict[str, Any]:
        job, wanted = self.job, self.job.request.networks
        if architecture_of(job.request.settings.encoder).sees_positions:  # The paper has only its networks.
            return {"networks": True}
        self.learner, figures = best_learner(job)
        return figures | (network_need(job, self.learner) if wanted is None else {"networks": wanted})

    def _linear(self, hidden: int | None) -> dict[str, Any]:
        return {} if self.learner is None else self.learner.without(hidden)

    def _more_supervision(self) -> Supervision | None:
        """The training rows with a teacher's probabilities, descriptions or guesses. None for the labels alone."""
        if self.learner is None or (known := self.learner.source(HELD_OUT)) is self.job.labelled:
            return None
        data, more = self.job.request.data, np.arange(len(self.job.labelled), len(known))
        more = more if data.chances is None else more[: len(data.described.texts)]  # without the rows' parts
        rows = known.take(np.append(np.flatnonzero(self.job.folds != HELD_OUT), more))
        return replace(rows, batch=replace(rows.batch, context=None))

    def _tuned(self, players: Players | None, kind: Kind) -> Decider:
        """Without its networks, so that it can be sent."""
        job, room = self.job, recipe.MAX_FLIP_DROP
        decider = Decider(job.request.settings, job.target, job.plan.selector(kind))
        if players is not None:
            room -= self._pass_flip_test(players, kind)
            decider = replace(decider, networks=Networks(players, decider.architecture))
        learner, costly = self.learner, players is not None or job.request.teacher is not None
        wanted = 0 if learner is None else recipe.COSTLY_TUNING_ROWS if costly else recipe.TUNING_ROWS
        chosen = job.tuning_rows(
            wanted, recipe.ENCODER_TUNING_WORDS if learner and learner.encoder else recipe.TUNING_WORDS
        )
        rows, teacher = job.labelled.take(chosen), None if self.interrupted else agreement(job, chosen)
        tuner = Tuner(rows, job.plan, job.request.data.chances is not None, teacher)
        tuned = tuner.tune(decider if learner is None else learner.out_of_fold(decider, rows), kind, room)
        return replace(tuned, networks=None, **self._linear(HELD_OUT))

    def _pass_flip_test(self, players: Players, kind: Kind) -> float:
        """A generator that fails it hears less of the told label. Gives the drop that is left."""
        tuner, decider, drop = Tuner(self.job.held_out, self.job.plan), self.judge.decider(players, kind), 0.0
        for strength in players.pace.introspection_steps if players.introspection else ():
            players.introspection.fill_(strength)
            drop = tuner.flip_drop(tuner.ranked(decider, kind, search=False).decider) if strength else 0.0
            if drop <= recipe.MAX_FLIP_DROP:
                break
        return max(drop, 0.0)


def _players(job: Job) -> Players:
    settings, transformer = job.request.settings, None
    if architecture_of(settings.encoder).name == "pretrained":
        from whyword.text.networks import load_transformer

        transformer = load_transformer(model_folder(settings.encoder, instead=INSTEAD_OF_ENCODER))
    return build_players(settings, job.reader, job.target, transformer).to(job.team.device)


def _complements(job: Job, decider: Decider, rows: Supervision) -> Supervision:
    """What a sample of the rows has left once its quotes are taken out."""
    seed = job.request.seed
    sample = rows.sample(seed, words=recipe.PROBE_WORDS, rows=recipe.PROBE_ROWS)
    sample = replace(sample, batch=replace(sample.batch, context=job.reader.context), marks=None)
    scores, outputs = decider.propose(sample.batch)
    cases, words, _ = drawn_cases(sample, outputs, decider.target, np.random.default_rng(seed))
    left = ~decider.selector.select(scores[words], cases.batch) & cases.batch.real
    return replace(cases, batch=decider.architecture.view(cases.batch, left))


def _linear_adversary(job: Job, decider: Decider) -> Any:
    left = _complements(job, decider, job.training)
    return Corpus(left.batch).fit(np.arange(len(left)), left, job.target)["ngrams"]
