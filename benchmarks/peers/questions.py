"""One label, several labels and aspects in one form, so that each peer is written once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from benchmarks.scoring import Key, keys
from whyword.arrays import Array


class Questions:
    """A text's label is one question. So is each of several labels or aspects, whose first answer, None, is "absent".

    A peer gives a score for each column, which is an answer to a question. The highest of each question's wins.
    """

    def __init__(self, labels: Sequence[Any]) -> None:
        self.several = isinstance(labels[0], list | dict)
        seen = sorted({key for label in labels for key in keys(label)})
        groups: dict[Any, list[Key | None]] = {}
        for aspect, label in seen:
            groups.setdefault(aspect or label if self.several else None, [None] * self.several).append((aspect, label))
        self.columns = [key for group in groups.values() for key in group]
        self.slices = [slice(*ends) for ends in pairwise(np.cumsum([0, *map(len, groups.values())]).tolist())]
        self.absent = np.array([key is None for key in self.columns])

    def encode(self, labels: Sequence[Any]) -> Array:
        """[rows, columns] whether each is the true answer to its question."""
        truth = np.array([[key in own for key in self.columns] for own in map(keys, labels)])
        for own in self.slices if self.several else ():
            truth[:, own.start] = ~truth[:, own].any(axis=1)
        return truth

    def decide(self, scores: Array, caution: float = 0) -> Array:
        """[rows, columns] whether each answer is given. `caution` is added to the score of each "absent"."""
        scores, given = scores + caution * self.absent, np.zeros(scores.shape, bool)
        for own in self.slices:
            given[np.arange(len(scores)), own.start + scores[:, own].argmax(axis=1)] = True
        return given

    def micro_f1(self, given: Array, truth: Array) -> float:
        given, truth = given[:, ~self.absent], truth[:, ~self.absent]
        return float(2 * (given & truth).sum() / max(given.sum() + truth.sum(), 1))

    def centred(self, scores: Array) -> Array:
        """How far each score lies above the mean of its question's."""
        return np.hstack([scores[:, own] - scores[:, own].mean(axis=1, keepdims=True) for own in self.slices])

    def linear(self, estimator: Any, features: Any, truth: Array) -> tuple[Array, Array]:
        """Fit a scikit-learn linear model to each question. Gives weights [features, columns] and biases [columns]."""
        weights, biases = np.zeros((features.shape[1], len(self.columns))), np.full(len(self.columns), -np.inf)
        for own in self.slices:
            answers = own.start + truth[:, own].argmax(axis=1)
            known = np.unique(answers)
            biases[known] = 0
            if len(known) > 1:
                estimator.fit(features, answers)
                fitted = known[-len(estimator.coef_) :]  # Of two classes, only the second has weights.
                weights[:, fitted], biases[fitted] = estimator.coef_.T, estimator.intercept_
        return weights, biases


@dataclass(frozen=True)
class Candidate:
    """A peer, trained with one choice of its settings."""

    settings: str
    seconds: float  # of CPU time, had it been the only one
    scores: Callable[[list[str]], Array]  # [texts, columns]
    word_scores: Callable[[list[str]], Iterator[Array]] | None  # for each text, [words, columns]
    on_dev: Array  # its scores
