"""The target's loss, in one place: Eq. 7 for the predictors, and its bounded stand-in for the generator's reward."""

import torch
from torch import Tensor
from torch.nn import functional

from whyword.game.targets import Classes, Target

_WORST_SQUARED_ERROR = 4.0


class TargetLoss:
    """Each method takes outputs [rows, width] and coded targets [rows], and gives one value per row.

    Balancing is done half by row weights and half by shifting the logits during training. Weights alone let a class
    with a few rows swamp a batch, and a shift alone would let the generator neglect that class.
    """

    def __init__(self, target: Target, device: torch.device) -> None:
        self.classes = isinstance(target, Classes)
        counts = torch.tensor(target.counts if isinstance(target, Classes) and target.balanced else [1] * target.width)
        weights = (counts + 0.01 * counts.max()) ** -0.5
        self._weights = (weights * counts.sum() / (weights * counts).sum()).to(device)
        self._shift = (weights * counts).log().to(device)

    def weights(self, coded: Tensor) -> Tensor:
        return self._weights[coded] if self.classes else torch.ones_like(coded)

    def __call__(self, outputs: Tensor, coded: Tensor) -> Tensor:
        """Eq. 7: cross-entropy, or squared error for a number."""
        if self.classes:
            return functional.cross_entropy(outputs + self._shift, coded, reduction="none")
        return (outputs[:, 0] - coded).square()

    def bounded(self, outputs: Tensor, coded: Tensor, *, hard: bool) -> Tensor:
        """The chance of a wrong answer; with `hard`, 1 or 0, as in the paper. A number keeps its squared error."""
        outputs = outputs.detach()
        if not self.classes:
            return self(outputs, coded).clamp(max=_WORST_SQUARED_ERROR)
        if hard:
            return (outputs.argmax(dim=1) != coded).float()
        return 1 - (outputs + self._shift).softmax(dim=1).gather(1, coded[:, None])[:, 0]
