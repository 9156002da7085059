"""What the two linear scorers have in common."""

from typing import Protocol

from whyword.arrays import Floats
from whyword.batches.batch import Batch


class LinearScorer(Protocol):
    """Its outputs are a sum over words, so they also say what each word contributes. Several add up to one model."""

    def outputs(self, batch: Batch) -> Floats:
        """[rows, outputs] from the batch's words, and nothing else."""

    def evidence(self, batch: Batch) -> tuple[Floats, Floats]:
        """The outputs, and [words, outputs] what each word adds to them."""
