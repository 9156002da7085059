"""Measure recall against rows read. A rare class has few held-out rows, so the training rows join them out of fold."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from whyword import recipe
from whyword.arrays import Ints, Mask
from whyword.data.holdout import folds_of
from whyword.game.supervision import HELD_OUT
from whyword.model.decider import Decider
from whyword.model.recall import leanings, recall_curve
from whyword.train.job import Job
from whyword.train.linear import LinearLearner


def recall_curves(job: Job, learner: LinearLearner | None, decider: Decider, unfamiliar: Ints) -> dict[str, Any]:
    """`decider` is the user's, and has not seen the held-out rows. `unfamiliar` are rows of `job.labelled`."""
    data, target = job.request.data, decider.target
    truths = target.columns(target.encode(data.labels + data.dev_labels)) > 0
    parts = list(_unseen(job, learner, decider, truths))
    rows = np.concatenate([own for own, _ in parts])
    found = np.concatenate([leanings(scorers, job.labelled.batch.take(own)) for own, scorers in parts])
    curves, always_read, copies = {}, np.isin(rows, unfamiliar), job.copies[rows]
    for name, leaning, true in zip(target.choices or (), found.T, truths[rows].T, strict=True):
        worth = true.sum() / max(np.square(np.bincount(copies[true])).sum(), 1)
        curves[str(name)] = recall_curve(leaning, true, always_read, worth)
    return curves


def _unseen(job: Job, learner: LinearLearner | None, decider: Decider, truths: Mask) -> Iterator[tuple[Ints, Decider]]:
    """Rows, each with scorers that did not learn from them. Guesses and a teacher's labels are no truth."""
    if learner is None or job.request.teacher is not None or job.request.data.guessed:
        yield np.flatnonzero(job.folds == HELD_OUT), decider
        return
    tuning = job.tuning_rows(recipe.TUNING_ROWS)  # Their scorers have been fitted already.
    yield tuning, learner.out_of_fold(decider, job.labelled.take(tuning))
    rest = np.setdiff1d(np.arange(len(truths)), tuning)
    rare = (truths[tuning].sum(axis=0) < recipe.RECALL_ROWS) & truths[rest].any(axis=0)
    if not rare.any() or len(learner.corpus.batch) > len(truths):  # Guessed labels would leak those of the rest.
        return
    data, sides = job.request.data, 1 + (len(rest) > 2 * len(tuning))  # One fit has a third of the rows, at least.
    side = folds_of(data.copies, data.groups and data.groups[: len(data.rows)], sides, job.request.seed)[rest]
    for hidden in (rest[side == own] for own in np.unique(side)):
        if len(hidden) < 0.7 * len(data.rows):
            yield hidden, replace(decider, **learner.without(None, only=~np.isin(np.arange(len(truths)), hidden)))
