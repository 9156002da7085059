"""A teacher's probabilities, which say more about each row than its decision does."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from whyword.arrays import Array, Floats, softmax
from whyword.model.targets.classes import Classes

if TYPE_CHECKING:
    from torch import Tensor

_FLOOR = 1e-3  # Smaller probabilities differ by rounding, or by nothing that bears on the decision.
_DECISIVE = 4.0
_USUAL_LEAD = 4.0  # of the best class over the second, in the logits that the networks learn


@dataclass(frozen=True)
class Chances(Classes):
    """The training rows' coded targets are [rows, classes]: centred log-probabilities, over `lead`.

    The held-out rows are coded as for classes, so a score is the chance that the teacher decides the same. The counts
    are all equal, because the teacher's probabilities hold its priors already.
    """

    lead: float = 1.0  # the mean gap between the two highest log-probabilities. Timid and bold teachers differ in it.

    has_margins = False
    brevity = 0.3  # Agreeing with the teacher is the whole job.
    penalty = 0.3  # Unlike people's labels, a model's answers follow from the text.

    @classmethod
    def of(cls, classes: list[Any], chances: Floats) -> Self:
        second, best = np.sort(np.log(chances + _FLOOR), axis=1)[:, -2:].T
        return cls(classes, [1] * len(classes), balanced=False, lead=max(float((best - second).mean()), 1e-6))

    @property
    def learned(self) -> Classes:
        return Classes(**{name: value for name, value in asdict(self).items() if name != "lead"})

    def coded(self, chances: Floats) -> Floats:
        return (self.contrasts(np.log(chances + _FLOOR).T).T / self.lead).astype(np.float32)

    def losses(self, outputs: "Tensor", coded: "Tensor") -> "Tensor":
        """Cross-entropy. `coded` may also be [rows] classes, as `decide` gives them."""
        if coded.dim() == 1:
            return super().losses(outputs, coded)
        return -((_USUAL_LEAD * coded).softmax(dim=1) * outputs.log_softmax(dim=1)).sum(dim=1)

    def bounded_losses(self, outputs: "Tensor", coded: "Tensor", *, hard: bool) -> "Tensor":
        return super().bounded_losses(outputs, coded.argmax(dim=1), hard=hard)

    def expected_quality(self, outputs: Floats, reference: Floats) -> Floats:
        """A stand-in is wrong wherever it departs from the whole text's decision, however close the call was."""
        return super().expected_quality(outputs, _DECISIVE * reference)

    def weighted(self, coded: Array, weights: Floats) -> tuple[Self, Floats]:
        return self, weights / weights.mean()

    def row_weights(self, coded: Array) -> Floats:
        return np.ones(len(coded), np.float32)

    def indicators(self, coded: Array) -> Floats:
        return softmax(_USUAL_LEAD * coded, axis=1)

    def columns(self, coded: Array) -> Floats:
        return coded
