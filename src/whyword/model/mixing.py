"""How much the networks and the linear scorers each count in a decision. The tuner sets every weight."""

from dataclasses import dataclass

from whyword.arrays import Floats
from whyword.model.targets import Target


@dataclass(frozen=True)
class Weights:
    network: float = 1.0
    linear: float = 0.0
    skew: float = 0.0  # of the target's `skew`, which corrects the other two's bias against rare classes

    def of(self, network: Floats | None, linear: Floats | None, target: Target) -> Floats:
        """[rows, outputs] from the outputs of those that the model has."""
        outputs = target.prior + self.skew * target.skew.astype(float)  # In single precision, no slope could be taken.
        outputs = outputs if network is None else outputs + self.network * (network - target.prior)
        return outputs if linear is None else outputs + self.linear * linear


@dataclass(frozen=True)
class Mix:
    whole: Weights = Weights()  # for the whole text
    quotes: Weights = Weights()
