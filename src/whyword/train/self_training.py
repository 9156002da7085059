"""Supervision from descriptions, and from rows without a label."""

from dataclasses import replace
from typing import Any

import numpy as np

from whyword.arrays import Floats
from whyword.batches.reader import UNMARKED
from whyword.game.supervision import NO_FOLD, Supervision
from whyword.players.losses import loss_of
from whyword.train.guessing import Guesser
from whyword.train.job import Job


def with_descriptions(job: Job, unlabelled: list[Any]) -> Supervision:
    """The labelled rows, the descriptions, and then rows whose answers `with_guesses` is to fill in."""
    target, labelled, (texts, labels) = job.target, job.labelled, job.request.data.described
    if not (more := texts + unlabelled):
        return labelled
    batch, marks = job.with_more(more, np.full(len(more), NO_FOLD)), labelled.marks
    if marks is not None:
        marks = np.concatenate((marks, np.full((len(batch.ids) - len(marks), *marks.shape[1:]), UNMARKED, marks.dtype)))
    coded = np.zeros((len(more), *labelled.coded.shape[1:]), labelled.coded.dtype)
    coded[: len(texts)] = target.encode(job.request.data.target.for_training(labels))
    weights = np.append(labelled.weights, loss_of(target).row_weights(coded))
    return Supervision(batch, np.concatenate((labelled.coded, coded)), weights, marks=marks)


def with_guesses(job: Job, rows: Supervision, guesser: Guesser, hidden: int | None) -> Supervision:
    """No guess draws on the labels of the `hidden` fold."""
    target, first = job.target, guesser.described.stop
    known = np.append(np.flatnonzero(job.learnable(job.folds, hidden)), np.array(guesser.described, int))
    aims = guesser.guesses(known, target.columns(rows.coded[known]), rows.weights[known])
    guessed = target.from_columns(aims[first:])
    weights: Floats = np.append(rows.weights[:first], loss_of(target).row_weights(guessed))
    return replace(rows, coded=np.concatenate((rows.coded[:first], guessed)), weights=weights, aims=aims)
