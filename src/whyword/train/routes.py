"""Choose the linear scorers, and the supervision that they learn from, by how they do out of fold."""

import logging
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from whyword import recipe
from whyword.game.supervision import NO_FOLD
from whyword.model.decider import Decider
from whyword.train.job import Job
from whyword.train.linear import Corpus, LinearLearner
from whyword.train.ridge import Regression
from whyword.train.self_training import Guesser, rows_to_guess, with_guesses
from whyword.train.teacher import taught
from whyword.train.tuner.criteria import criterion
from whyword.train.tuner.weighing import linear_alone

log = logging.getLogger("whyword")


class Route(NamedTuple):
    scorers: str  # "builtin", or "frozen" with the encoder
    guesser: str | None = None  # which of the two labels the unlabelled rows, if one does

    @property
    def name(self) -> str:
        if self.guesser is None:
            return self.scorers
        return f"{self.scorers}, " + ("self-trained" if self.guesser == self.scorers else f"taught by {self.guesser}")


def best_learner(job: Job) -> tuple[LinearLearner, dict[str, Any]]:
    """And what `held_out_` says of the choice."""
    if job.request.data.chances is not None:
        rows = taught(job)
        return LinearLearner(job, Corpus(rows.batch), lambda _: rows, penalty=recipe.TEACHER_PENALTY), {}
    learners = _learners(job)
    if len(learners) == 1:
        return next((learner, {"reading": route.name}) for route, learner in learners.items())
    rows = job.labelled.take(job.tuning_rows(recipe.TUNING_ROWS))
    decider = Decider(job.request.settings, job.target, job.plan.selector("anywhere"))
    price, qualities, merits = recipe.ENCODER_PRICE * len(job.labelled), {}, {}
    for route, learner in learners.items():
        outputs, target = linear_alone(learner.out_of_fold(decider, rows), rows)
        qualities[route.name] = quality = target.quality(outputs, rows.coded)
        steadier = quality if target.by_presence else criterion(target).fits(outputs, rows.coded).mean()
        merits[route] = (quality + steadier) / 2 - price * learner.encoder
    log.debug("Out of fold: %s", {route.name: (qualities[route.name], merit) for route, merit in merits.items()})
    flawless = any(qualities[route.name] > 1 - price for route in learners if route.scorers == "builtin")
    best = max((route for route in merits if route.scorers == "builtin" or not flawless), key=merits.__getitem__)
    guessed = len(learners[best].corpus.batch) - len(job.labelled)
    return learners[best], {"reading": best.name, "cross_validated": qualities, "guessed_rows": guessed}


def _learners(job: Job) -> dict[Route, LinearLearner]:
    """The frozen encoder may guess labels wherever it is tried, also for a model that then does without it."""
    guessers = ("builtin",) + ("frozen",) * (job.frozen is not None)
    kinds = guessers[job.request.settings.encoder == "frozen" :]
    corpus = Corpus(job.labelled.batch)
    learners = {Route(kind): LinearLearner(job, corpus, lambda _: job.labelled, kind == "frozen") for kind in kinds}
    if not (unlabelled := rows_to_guess(job)):
        return learners
    corpus = Corpus(job.with_more(unlabelled, np.full(len(unlabelled), NO_FOLD)))
    design = corpus.occurrences.features(np.arange(len(corpus.batch)), job.target.width).by_row(corpus.batch)
    plain = Regression(design.as_matrices(), np.zeros((len(corpus.batch), 0), np.float32)).kernel()
    for guesser in guessers:
        kernel = plain + corpus.states @ corpus.states.T if guesser == "frozen" else plain
        source = cache(partial(with_guesses, job, corpus.batch, Guesser(kernel, job.target)))
        for kind in (kind for kind in kinds if guesser in (kind, "frozen")):
            learners[Route(kind, guesser)] = LinearLearner(job, corpus, source, kind == "frozen")
    return learners
