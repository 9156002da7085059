"""Supervision from rows without a label: a guess for each, made from all the other rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg

from whyword import recipe
from whyword.arrays import Floats, Ints, expit, softmax
from whyword.batches.batch import Batch
from whyword.batches.reader import UNMARKED
from whyword.game.supervision import Supervision
from whyword.model.targets import Several, Target
from whyword.players.losses import loss_of
from whyword.train.job import Job


@dataclass(frozen=True)
class Guesser:
    """A ridge regression that is solved from the products of the rows' features. The 1 added to them is the bias."""

    kernel: Floats  # [rows, rows]
    target: Target

    def estimates(self, known: Ints, columns: Floats, weights: Floats) -> Floats:
        """[rows, width] from the `known` rows' columns and weights."""
        mean = np.average(columns, axis=0, weights=weights)
        own = self.kernel[np.ix_(known, known)] + 1 + np.diag(recipe.PENALTY * weights.mean() / weights)
        return mean + (self.kernel[:, known] + 1) @ linalg.solve(own, columns - mean, assume_a="pos").astype("f4")

    def leave_one_out(self, columns: Floats) -> Floats:
        """[rows, width] each row's estimates from all the other rows, so that no guess confirms itself."""
        return columns - self._inverse @ columns / np.diag(self._inverse)[:, None]

    def guesses(self, known: Ints, columns: Floats, weights: Floats) -> Floats:
        """[rows, width] the `known` rows' columns, and guesses for all the others.

        Each round's guesses are half the known rows' verdict, and half the other guesses'.
        """
        estimates = first = self.estimates(known, columns, weights)
        for _ in range(recipe.GUESSING_ROUNDS):
            guessed = self._in_proportion(estimates, columns.mean(axis=0)).astype(np.float32)
            guessed[known] = columns
            estimates = (first + self.leave_one_out(guessed)) / 2
        return guessed

    def _in_proportion(self, estimates: Floats, rates: Floats) -> Floats:
        """As chances, with each label as common as it is known to be. Left alone, guesses drift to the commonest."""
        if isinstance(self.target, Several):
            bars = np.array([np.quantile(own, 1 - rate) for own, rate in zip(estimates.T, rates, strict=True)])
            return expit(2 * recipe.GUESS_SHARPNESS * (estimates - bars)) * (rates > 0)
        if not self.target.scored:
            return estimates
        chances = softmax(recipe.GUESS_SHARPNESS * estimates, axis=1)
        for _ in range(15):
            chances *= (rates + 1e-3) / (chances.mean(axis=0) + 1e-9)
            chances /= chances.sum(axis=1, keepdims=True)
        return chances

    @cached_property
    def _inverse(self) -> Floats:
        return linalg.inv(self.kernel + 1 + recipe.PENALTY * np.eye(len(self.kernel), dtype=np.float32))


def rows_to_guess(job: Job) -> list[Any]:
    """As many of the unlabelled rows as there is time for, which grows with the cube of all the rows."""
    rows, room = job.request.data.unlabelled, recipe.MOST_KERNEL_ROWS - len(job.labelled)
    order = np.random.default_rng(job.request.seed).permutation(len(rows))[: np.clip(room, 0, recipe.MOST_GUESSED_ROWS)]
    sizes = np.cumsum([len("".join(rows[row])) for row in order])
    return [rows[row] for row in order[sizes <= recipe.MOST_GUESSED_CHARACTERS]]


def with_guesses(job: Job, batch: Batch, guesser: Guesser, hidden: int | None) -> Supervision:
    """`batch` has the labelled rows, and then the others. No guess draws on the labels of the `hidden` fold."""
    target, labelled, known = job.target, job.labelled, np.flatnonzero(job.learnable(job.folds, hidden))
    aims = guesser.guesses(known, target.columns(labelled.coded[known]), labelled.weights[known])
    guessed, marks = target.from_columns(aims[len(labelled) :]), labelled.marks
    if marks is not None:
        marks = np.concatenate((marks, np.full((len(batch.ids) - len(marks), *marks.shape[1:]), UNMARKED, marks.dtype)))
    weights = np.append(labelled.weights, loss_of(target).row_weights(guessed))
    return Supervision(batch, np.concatenate((labelled.coded, guessed)), weights, aims=aims, marks=marks)
