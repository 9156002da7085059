"""Choose the linear scorers, and the supervision that they learn from, by how they do out of fold.

Few rows tell models apart mostly by luck. So guesses and the frozen encoder, which nearly always help where they are
tried, are given up only if the rows clearly show that they do not.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from whyword import recipe
from whyword.arrays import Floats
from whyword.game.supervision import Supervision
from whyword.model.decider import Decider, leads
from whyword.model.targets import Classes, Target
from whyword.train.corpus import Corpus
from whyword.train.guessing import Guesser
from whyword.train.job import Job
from whyword.train.linear import LinearLearner
from whyword.train.self_training import with_descriptions, with_guesses
from whyword.train.teacher import taught
from whyword.train.tuner.criteria import criterion, standard_error
from whyword.train.tuner.weighing import linear_alone
from whyword.train.unmeasured import rows_to_guess


class Route(NamedTuple):
    """A learner, and what it makes of the whole texts that it has not seen."""

    learner: LinearLearner
    raw: Floats
    outputs: Floats  # weighed
    target: Target  # calibrated for those

    def right(self, truth: Floats) -> Floats:
        return criterion(self.target).expected(self.outputs, truth)


def best_learner(job: Job) -> tuple[LinearLearner, dict[str, Any]]:
    """And what `held_out_` says of the choice."""
    data, encoder = job.request.data, job.frozen is not None
    known = with_descriptions(job, []) if data.chances is None else taught(job)
    penalty = None if data.chances is None else recipe.TEACHER_PENALTY
    plain = LinearLearner(job, Corpus(known.batch), lambda _: known, encoder, penalty)
    unlabelled = [] if data.guessed else rows_to_guess(data, len(job.labelled), job.request.seed)
    guesses = {"guessed_rows": data.guessed} if data.guessed else {}
    if not (encoder or unlabelled):
        return plain, {"reading": "builtin" + ", self-trained" * bool(guesses)} | guesses
    rows, qualities = job.labelled.take(job.tuning_rows(recipe.TUNING_ROWS)), {}
    labels = job.target.columns(rows.coded)

    def tried(learner: LinearLearner) -> Route:
        decider = learner.out_of_fold(Decider(job.request.settings, job.target, job.plan.selector("anywhere")), rows)
        route = Route(learner, *linear_alone(decider, rows))
        qualities[name(learner)] = route.target.quality(route.outputs, rows.coded)
        return route

    def name(learner: LinearLearner) -> str:
        how = ", taught by frozen" if encoder and not learner.encoder else ", self-trained"
        return ("frozen" if learner.encoder else "builtin") + how * bool(guesses or learner.source is not plain.source)

    def most_gain(route: Route, other: Route) -> float:
        """It cannot mend more mistakes than the other makes. Half a row stands for those that these rows miss."""
        before = other.right(labels)
        gains, mistakes = route.right(labels) - before, (1 - before).sum() + 0.5
        return float(min(gains.mean() + recipe.CLEARLY * standard_error(gains), mistakes / len(gains)))

    best = tried(plain)
    if unlabelled and most_gain(guessing := tried(_guessing(job, unlabelled)), best) >= 0:
        best = guessing
    learner, figures = best.learner, {}
    if encoder:
        fast = tried(replace(learner, encoder=False))
        if job.request.settings.encoder == "auto" and most_gain(best, fast) < recipe.WORTH_ENCODER:
            learner = fast.learner
        elif isinstance(job.target, Classes):
            doubt = _doubt(fast, best)
            if (read := float(np.mean(leads(fast.raw) < doubt))) <= 1 - recipe.LEAST_SPARED:
                learner, figures = replace(learner, screen=fast.learner, doubt=doubt), {"encoder_share": read}
    guessed = len(unlabelled) * (learner.source is not plain.source)
    measured = {"cross_validated": qualities, "guessed_rows": guessed}  # Guesses themselves measure nothing.
    return learner, figures | {"reading": name(learner)} | (guesses or measured)


def _guessing(job: Job, unlabelled: list[Any]) -> LinearLearner:
    rows: Supervision = with_descriptions(job, unlabelled)
    corpus = Corpus(rows.batch)
    guesser = Guesser.of(corpus, job.target, range(len(job.labelled), len(rows) - len(unlabelled)))
    source: Callable[[int | None], Supervision] = cache(partial(with_guesses, job, rows, guesser))
    return LinearLearner(job, corpus, source, job.frozen is not None)


def _doubt(fast: Route, slow: Route) -> float:
    """The least lead from which the encoder is expected to add next to nothing to the n-grams."""
    truth, lead = criterion(slow.target).truth(slow.outputs), leads(fast.raw)
    surest = np.argsort(-lead)
    lost = (slow.right(truth) - fast.right(truth)).clip(0)[surest].cumsum()  # Gains come only from unlike calibration.
    trust = min(1, len(lead) / recipe.TRUSTED_ROWS)  # Few rows may hold none of the mistakes that a low bar lets in.
    alone = int(trust * lost.searchsorted(recipe.SCREEN_LOSS * len(lead)))
    return float(lead[surest[min(alone, len(lead) - 1)]])
