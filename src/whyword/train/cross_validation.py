"""Try ways of reading on every labelled row in turn, where a held-out part would be too small to choose between them.

Each way is the n-gram reader with some features. With few rows it is solved from the rows' likenesses to each other,
so once those are known a trial takes milliseconds.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg

from whyword.arrays import Array, Floats, Ints, Mask
from whyword.model.linear import Design
from whyword.model.mixing import Weights
from whyword.model.targets import Target
from whyword.train.weighing import fit_weights

PENALTY = 3.0
FOLDS = 10
_GUESSING_ROUNDS = 4
_COLUMNS = 4096  # features that are multiplied out at once


class Trial(NamedTuple):
    weights: Weights  # that turn the reader's estimates into true chances
    target: Target  # calibrated for them
    quality: float
    merit: float  # like `quality`, but steadier


def likenesses(design: Design) -> Floats:
    """[rows, rows] the products of the rows' n-grams and vectors."""
    design = design.as_matrices()
    counted, vectors = design.line_grams().tocsc(), design.line_vectors()
    products = vectors @ vectors.T
    for start in range(0, counted.shape[1], _COLUMNS):
        part = counted[:, start : start + _COLUMNS].toarray()
        products += part @ part.T
    return products


@dataclass(frozen=True)
class Way:
    """A way of reading. The labelled rows come first, and any unlabelled ones after them."""

    likenesses: Floats  # [rows, rows]

    def estimates(self, known: Ints, columns: Floats, weights: Floats) -> Floats:
        """[rows, width] from the `known` rows' columns and weights. A constant feature stands for the bias."""
        mean = np.average(columns, axis=0, weights=weights)
        own = self.likenesses[np.ix_(known, known)] + 1 + np.diag(PENALTY / weights)
        return mean + (self.likenesses[:, known] + 1) @ linalg.solve(own, columns - mean, assume_a="pos").astype("f4")

    def from_the_others(self, columns: Floats) -> Floats:
        """[rows, width] each row's estimates from all the other rows, so that no guess confirms itself."""
        return columns - self._inverse @ columns / np.diag(self._inverse)[:, None]

    @cached_property
    def _inverse(self) -> Floats:
        return linalg.inv(self.likenesses + 1 + PENALTY * np.eye(len(self.likenesses), dtype=np.float32))


@dataclass(frozen=True)
class CrossValidation:
    target: Target
    coded: Array  # of the labelled rows
    weights: Floats  # [labelled rows] as in `Examples`
    folds: Ints  # [labelled rows]

    def trial(self, reader: Way, guesser: Way | None = None) -> Trial:
        """How `reader` does on rows whose labels it was not given. It also learns from `guesser`'s labels, if any."""
        target, estimates = self.target, np.empty((len(self.coded), self.target.width))
        for fold in np.unique(self.folds):
            known, asked = self.folds != fold, np.flatnonzero(self.folds == fold)
            if guesser is None:
                estimates[asked] = self._estimates(reader, known)[asked]
            else:
                estimates[asked] = reader.from_the_others(self.guesses(guesser, known))[asked]
        linear, silent = target.contrasts(estimates.T).T, np.tile(target.prior, (len(estimates), 1))
        weights = fit_weights(silent, linear, self.coded, target, pull=1.0)
        outputs = weights.of(silent, linear, target)
        target = target.calibrated(outputs, self.coded)
        return Trial(weights, target, target.quality(outputs, self.coded), target.merit(outputs, self.coded))

    def guesses(self, guesser: Way, known: Mask) -> Floats:
        """[rows, width] the columns of the `known` labelled rows, and guesses for all the others.

        This is self-training. Each round's guesses are half the labelled rows' verdict and half the other guesses'.
        """
        rows, truth = np.flatnonzero(known), self.target.columns(self.coded[known])
        estimates = first = self._estimates(guesser, known)
        for _ in range(_GUESSING_ROUNDS):
            guessed = self.target.guessed(estimates, truth).astype(np.float32)
            guessed[rows] = truth
            estimates = (first + guesser.from_the_others(guessed)) / 2
        return guessed

    def _estimates(self, way: Way, known: Mask) -> Floats:
        weights = self.weights[known] / self.weights[known].mean()
        return way.estimates(np.flatnonzero(known), self.target.columns(self.coded[known]), weights)


def folds_of(family: Ints, seed: int) -> Ints:
    """[rows] whole families go to one fold."""
    _, own = np.unique(family, return_inverse=True)
    return np.random.default_rng(seed).permutation(own.max() + 1)[own] % FOLDS
