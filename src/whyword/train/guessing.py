"""Guess the labels of rows from a few known ones, from descriptions, and from each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from whyword import recipe
from whyword.arrays import Floats, Ints, expit, softmax
from whyword.batches.context import LAYERS
from whyword.model.targets import Several, Target
from whyword.train.corpus import Corpus
from whyword.train.ridge import Regression


@dataclass(frozen=True)
class Guesser:
    """A ridge regression that is solved from the products of the rows' features. The 1 added to them is the bias."""

    kernel: Floats  # [rows, rows]
    target: Target
    described: range = range(0)  # the rows that are descriptions
    likeness: Floats | None = None  # [rows, rows] by which those are matched

    @classmethod
    def of(cls, corpus: Corpus, target: Target, described: range) -> "Guesser":
        """With the frozen encoder, near neighbours count far more than other rows, so that many classes stay apart."""
        batch = corpus.batch
        features = corpus.occurrences.features(np.arange(len(batch)), target.width)
        kernel = Regression.of(features.by_row(batch)).kernel()
        if batch.context is None:
            return cls(kernel, target, described, kernel)
        states = corpus.states / (np.linalg.norm(corpus.states, axis=1, keepdims=True) + 1e-6)
        kernel += recipe.NEIGHBOUR_WEIGHT * np.exp(recipe.NEIGHBOUR_SHARPNESS * (states @ states.T - 1))
        topics = states[:, : states.shape[1] // LAYERS]
        return cls(kernel, target, described, topics @ topics.T if described else None)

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

        Each round joins the first estimates with the other guesses' verdict. The more labels there are, the less the
        descriptions count, and the more firmly each class keeps the share that the labels give it.
        """
        first, trust, firmness = self._standard(self.estimates(known, columns, weights), 0), 1.0, 1.0
        rates = columns.mean(axis=0)
        if self.described:
            labels = len(known) - len(self.described)
            trust = labels / (labels + recipe.DESCRIPTION_WORTH * self.target.width)
            firmness = labels / (labels + recipe.HALF_KNOWN_SHARES)
            seen = columns[:labels].any(axis=0)  # Labels say nothing of other classes, not even that they are rare.
            own, matches = trust * seen, self._standard(self._matches(known, columns))
            first = self._standard(own * first + (1 - own) * matches, 0)
            if not self.target.by_presence:
                shares = self._in_proportion(first, rates, 0).mean(axis=0)
                rates = np.where(seen, rates * shares[seen].sum() / max(rates[seen].sum(), 1e-9), shares)
        estimates, kept = first, float(np.interp(trust, (0, 1), recipe.FIRST_GUESS_SHARES))
        for _ in range(recipe.GUESSING_ROUNDS):
            guessed = self._in_proportion(estimates, rates, firmness).astype(np.float32)
            guessed[known] = columns
            estimates = kept * first + (1 - kept) * self._standard(self.leave_one_out(guessed))
        return guessed

    def _matches(self, known: Ints, columns: Floats) -> Floats:
        """[rows, width] how like each class's descriptions a row is, or its labelled rows if it has none.

        Each counts from the level of the rows that are surely not of that class. A mean would hold a large one down.
        """
        assert self.likeness is not None
        described = columns * np.isin(known, self.described)[:, None]
        examples = np.where(described.any(axis=0), described, columns)
        matches = self.likeness[:, known] @ examples
        matches /= np.sqrt((matches[known] * examples).sum(axis=0)) + 1e-6
        return matches - np.quantile(matches, recipe.UNLIKE_SHARE, axis=0)

    def _standard(self, estimates: Floats, evening: float = recipe.EVENING) -> Floats:
        """With a spread of 1. `evening` raises the classes whose estimates vary less, or they would die out."""
        if not self.target.scored:
            return estimates
        estimates = estimates - estimates.mean(axis=0 if self.target.by_presence else 1, keepdims=True)
        estimates = estimates / (estimates.std(axis=0) + 1e-6) ** evening
        return estimates / (estimates.std() + 1e-6)

    def _in_proportion(self, estimates: Floats, rates: Floats, firmness: float) -> Floats:
        """As chances, with each label as common as it is known to be. Left alone, guesses drift to the commonest."""
        if isinstance(self.target, Several):
            bars = np.array([np.quantile(own, 1 - rate) for own, rate in zip(estimates.T, rates, strict=True)])
            return expit(recipe.GUESS_SHARPNESS * (estimates - bars)) * (rates > 0)
        if not self.target.scored:
            return estimates
        chances, tilts = softmax(recipe.GUESS_SHARPNESS * estimates, axis=1) + 1e-12, np.ones(len(rates))
        for _ in range(15):
            shares = tilts * (chances.T @ (1 / (chances @ tilts))) / len(chances)
            tilts = (tilts * (rates + 1e-3) / shares) ** firmness
        return chances * tilts / (chances @ tilts)[:, None]

    @cached_property
    def _inverse(self) -> Floats:
        return linalg.inv(self.kernel + 1 + recipe.PENALTY * np.eye(len(self.kernel), dtype=np.float32))
