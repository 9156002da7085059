"""How each kind of target is calibrated, and how its outputs [rows, width] are judged on rows with labels."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar

from whyword import recipe
from whyword.arrays import Array, Floats, Ints, log_softmax
from whyword.model.targets import Classes, Several, Target
from whyword.model.targets.several import UNKNOWN
from whyword.train.tuner.thresholds import calibration, thresholds


@dataclass(frozen=True)
class Criterion(ABC):
    target: Target

    @abstractmethod
    def loss(self, outputs: Floats, coded: Array) -> float:
        """What weights, calibration and checkpoints are chosen by."""

    @abstractmethod
    def calibrated(self, outputs: Floats, coded: Array) -> Target: ...

    @abstractmethod
    def fits(self, outputs: Floats, coded: Array) -> Floats:
        """[rows] like the target's quality, but without the noise of an all-or-nothing decision."""

    @abstractmethod
    def expected(self, outputs: Floats, truth: Floats) -> Floats:
        """[rows] each one's part in the quality, if `truth` [rows, width] holds the chances or the coded number.

        Given the whole texts' own chances it needs no labels, and so varies far less from one set of rows to another.
        """

    def ranking(self, values: Floats, truth: Floats) -> float:
        """Where nearly all rows are of one class, people read down a ranking of the others, so that counts too."""
        rare = self._rare
        return recipe.RANKING_WEIGHT * _precision(values[:, rare], truth[:, rare]) if len(rare) else 0.0

    @property
    def _rare(self) -> Ints:
        return np.zeros(0, int)

    def truth(self, outputs: Floats) -> Floats:
        """What `expected` takes, from outputs."""
        return self.target.values(outputs)


class ClassCriterion(Criterion):
    target: Classes

    @property
    def _rare(self) -> Ints:
        counts = np.array(self.target.counts)
        return np.flatnonzero((counts < counts.max()) & (counts.max() >= recipe.DOMINANT * counts.sum()))

    def loss(self, outputs: Floats, coded: Array) -> float:
        """Cross-entropy against Platt's smoothed targets, which keep a small, separable set from claiming certainty."""
        target, doubt = self.target, 2 / (len(coded) + 2)
        log_p = log_softmax(target.logits(outputs), axis=1)
        losses = -(1 - doubt) * log_p[np.arange(len(coded)), coded] - doubt * log_p.mean(axis=1)
        if target.balanced and target.favour is None:
            return float(np.average(losses, weights=1 / np.bincount(coded)[coded]))
        return float(np.average(losses, weights=None if target.weights is None else np.array(target.weights)[coded]))

    def calibrated(self, outputs: Floats, coded: Array) -> Classes:
        def loss(temperature: float) -> float:
            pull = recipe.PULL / len(coded) * np.log(temperature) ** 2
            return ClassCriterion(replace(self.target, temperature=temperature)).loss(outputs, coded) + pull

        target = replace(self.target, temperature=float(minimize_scalar(loss, bounds=recipe.TEMPERATURES).x))
        return target if target.favour is None else replace(target, favour=_best_favour(target, outputs, coded))

    def fits(self, outputs: Floats, coded: Array) -> Floats:
        return self.target.confidence(self.target.values(outputs), coded)

    def expected(self, outputs: Floats, truth: Floats) -> Floats:
        target, merits = self.target, self.target.merits(truth)
        return target.confidence(merits, target.decide(target.values(outputs))) / merits.sum(axis=1)


class NumberCriterion(Criterion):
    def loss(self, outputs: Floats, coded: Array) -> float:
        return 1 - self.target.quality(outputs, coded)

    def calibrated(self, outputs: Floats, coded: Array) -> Target:
        return self.target

    def fits(self, outputs: Floats, coded: Array) -> Floats:
        return self.expected(outputs, coded[:, None])

    def expected(self, outputs: Floats, truth: Floats) -> Floats:
        return 1 - np.square(outputs - truth)[:, 0]

    def truth(self, outputs: Floats) -> Floats:
        return outputs


class PresenceCriterion(Criterion):
    """The chances are made true first, and only then does `class_weight` tilt them."""

    target: Several

    @property
    def _rare(self) -> Ints:
        counts = self.target.counts[0]
        return np.arange(
            self.target.width * (self.target.form == "background" and counts[0] >= recipe.DOMINANT * sum(counts))
        )

    def loss(self, outputs: Floats, coded: Array) -> float:
        """For each label that a row has, on average, so that it is on the scale of one decision's loss."""
        log_chances = replace(self.target, tilts=None).log_chances(outputs)
        picked = np.take_along_axis(log_chances, coded.clip(0)[:, :, None], axis=2)[:, :, 0]
        return float(-picked[coded != UNKNOWN].sum() / max((coded > 0).sum(), len(coded)))

    def calibrated(self, outputs: Floats, coded: Array) -> Several:
        truth, bounds = self.target.columns(coded), self.target.bounds
        temperature, shifts = calibration(outputs, truth, bounds)
        target = replace(self.target, temperature=temperature, shifts=shifts)
        values = target.values(outputs)
        if target.tilts is None:
            target = replace(target, bars=thresholds(values, truth, bounds, both_ways=target.form == "background"))
        unfound = target.decide(values)[:, target.owner] == 0
        rates = ((truth * unfound).sum(axis=0) + 0.5) / (unfound.sum(axis=0) + 1)
        most = np.array(target.bars or [0.5] * len(target.questions)) / (np.diff(bounds) + 1)
        return replace(target, unfound=np.minimum(rates, most[target.owner]).tolist())

    def fits(self, outputs: Floats, coded: Array) -> Floats:
        return (self.target.values(outputs) * self.target.columns(coded)).sum(axis=1)

    def expected(self, outputs: Floats, truth: Floats) -> Floats:
        """Of the micro-F1."""
        decided = self.target.columns(self.target.decide(self.target.values(outputs)))
        return 2 * len(truth) * (decided * truth).sum(axis=1) / max(decided.sum() + truth.sum(), 1e-9)

    def truth(self, outputs: Floats) -> Floats:
        return replace(self.target, tilts=None).values(outputs)


def criterion(target: Target) -> Criterion:
    if isinstance(target, Several):
        return PresenceCriterion(target)
    return ClassCriterion(target) if isinstance(target, Classes) else NumberCriterion(target)


def standard_error(values: Floats) -> float:
    """Of the mean. A few rows can agree by luck, so the variance has one more row, which is a half off."""
    return float(np.sqrt((values.var() + 0.25 / len(values)) / len(values)))


def _precision(values: Floats, truth: Floats) -> float:
    """The mean of the columns' expected average precisions."""
    ranked = np.take_along_axis(truth, np.argsort(-values, axis=0), axis=0)
    precisions = ranked.cumsum(axis=0) / np.arange(1, len(ranked) + 1)[:, None]
    return float(((ranked * precisions).sum(axis=0) / (ranked.sum(axis=0) + 1e-9)).mean())


def _best_favour(target: Classes, outputs: Floats, coded: Array) -> float:
    """As much as gains more macro-F1 than it costs accuracy. For a rare class, chances stand in for its few labels."""
    if max(target.counts) < recipe.UNEVEN * min(target.counts):
        return 0.0
    values, labels = target.values(outputs), target.columns(coded)
    trust = labels.sum(axis=0) / (labels.sum(axis=0) + recipe.HALF_TRUSTED_CLASS_ROWS)
    truth = trust * labels + (1 - trust) * values

    def worth(favour: float) -> float:
        decided = target.columns(replace(target, favour=favour).decide(values))
        right = (truth * decided).sum(axis=0)
        return float((2 * right / ((truth + decided).sum(axis=0) + 1e-9)).mean() + right.sum() / len(coded))

    return max(recipe.FAVOURS, key=worth)
