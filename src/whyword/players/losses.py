"""How the networks learn each kind of target. Outputs are [rows, width], and every loss is [rows]."""

from abc import ABC, abstractmethod

import numpy as np
from torch import Tensor

from whyword import recipe
from whyword.arrays import Array, Floats
from whyword.model.targets import Classes, Several, Target
from whyword.model.targets.several import NEVER, UNKNOWN


class Loss(ABC):
    @abstractmethod
    def __call__(self, outputs: Tensor, coded: Tensor) -> Tensor:
        """Eq. 7."""

    @abstractmethod
    def bounded(self, outputs: Tensor, coded: Tensor, *, hard: bool) -> Tensor:
        """What stands in for it in the generator's reward. `hard` asks for the paper's 0 or 1."""

    def row_weights(self, coded: Array) -> Floats:
        """How much each row counts. The mean over the training rows is 1."""
        return np.ones(len(coded), np.float32)


class ClassLoss(Loss):
    """Row weights and a shift of the logits each do half of `class_weight`.

    Weights alone let a class with a few rows swamp a batch, and a shift alone would let the generator neglect it.
    """

    def __init__(self, target: Classes) -> None:
        scarcity = 1 / target.class_weights
        weights = (scarcity + recipe.CLASS_FLOOR * scarcity.max()) ** -0.5
        weights /= np.average(weights, weights=target.counts)
        self.weights, self.shift = weights.astype(np.float32), np.log(weights * scarcity).astype(np.float32)

    def __call__(self, outputs: Tensor, coded: Tensor) -> Tensor:
        """Cross-entropy. In place of classes, `coded` may hold their chances [rows, width]."""
        log_chances = (outputs + outputs.new_tensor(self.shift)).log_softmax(dim=1)
        return -(log_chances.gather(1, coded[:, None]) if coded.dim() == 1 else coded * log_chances).sum(dim=1)

    def bounded(self, outputs: Tensor, coded: Tensor, *, hard: bool) -> Tensor:
        """The chance of a wrong answer."""
        return (outputs.argmax(dim=1) != coded).float() if hard else 1 - (-self(outputs, coded)).exp()

    def row_weights(self, coded: Array) -> Floats:
        return self.weights[coded]


class NumberLoss(Loss):
    def __call__(self, outputs: Tensor, coded: Tensor) -> Tensor:
        return (outputs[:, 0] - coded).square()

    def bounded(self, outputs: Tensor, coded: Tensor, *, hard: bool) -> Tensor:
        return self(outputs, coded).clamp(max=recipe.WORST_SQUARED_ERROR)


class PresenceLoss(Loss):
    def __init__(self, target: Several) -> None:
        self.slots, self.width = target.slots, target.width

    def __call__(self, outputs: Tensor, coded: Tensor) -> Tensor:
        """The sum of the questions' cross-entropies."""
        return -(self._log_chances(outputs, coded) * (coded != UNKNOWN)).sum(dim=1)

    def bounded(self, outputs: Tensor, coded: Tensor, *, hard: bool) -> Tensor:
        """The chance of missing what is there. Absence needs no evidence, so it earns the generator nothing."""
        missed = 1 - self._log_chances(outputs, coded).exp()
        return (((missed > 0.5).float() if hard else missed) * (coded > 0)).sum(dim=1)

    def _log_chances(self, outputs: Tensor, coded: Tensor) -> Tensor:
        """[rows, questions] of the coded answers."""
        slots = coded.new_tensor(self.slots)
        logits = outputs[:, slots.clamp(max=self.width - 1)]
        logits = logits.masked_fill(slots == self.width, 0).masked_fill(slots > self.width, NEVER)
        return logits.log_softmax(dim=2).gather(2, coded.clamp(min=0)[:, :, None])[:, :, 0]


def loss_of(target: Target) -> Loss:
    if isinstance(target, Several):
        return PresenceLoss(target)
    return ClassLoss(target) if isinstance(target, Classes) else NumberLoss()
