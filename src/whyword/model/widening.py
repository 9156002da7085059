"""Eq. 4 for each row: where the predictor is unsure of the best quotes, the next best are added."""

from dataclasses import dataclass

import numpy as np

from whyword.arrays import Array, Floats, Mask
from whyword.model.targets import Target


@dataclass(frozen=True)
class Widening:
    """More quotes join in the order of their scores, whichever side they favour, so none is passed over.

    A row is widened once, if its first quotes leave the predictor less sure than a bar. The bar is higher where they
    decide otherwise than the whole text. That difference is introspection, and the flip test measures it.
    """

    lift: float = 0.0  # added to the scores of a row that is widened
    bar: float = 0.0
    bar_if_against: float = 0.0

    def unsettled(self, values: Floats, told: Array, target: Target) -> Mask:
        """[rows] from the values of the first quotes, and the coded decisions that the generator is told."""
        decided = target.decide(values)
        return target.confidence(values, decided) < np.where(
            target.differs(decided, told), self.bar_if_against, self.bar
        )
