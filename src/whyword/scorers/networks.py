"""The networks as a scorer, whichever engine runs them. They learn by playing the game."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from whyword.arrays import Floats, Ints, in_order
from whyword.batches.batch import Batch
from whyword.scorers.architecture import BATCH_WORDS, Architecture, Role
from whyword.scorers.layout import Arrays


class Engine(Protocol):
    """Runs the networks, in torch or in ONNX Runtime."""

    format: str  # "torch" or "onnx"

    @property
    def roles(self) -> tuple[Role, ...]: ...

    def run(self, role: Role, arrays: Arrays) -> list[Floats]:
        """[outputs [rows, target width]], followed for the generator by scores [words] or [words, questions]."""


class Proposal(NamedTuple):
    scores: Floats  # [words], or [words, questions] where each is sought by itself
    full_outputs: Floats  # [rows, target width] from the whole text


@dataclass(frozen=True)
class Networks:
    """A batch must have a row."""

    engine: Engine
    architecture: Architecture

    def generate(self, batch: Batch, *, flip: bool = False) -> Proposal:
        """With `flip` the generator is told a wrong label."""
        slices = self._slices(batch)
        inputs = (self.architecture.inputs("generator", batch.take(rows), np.full(len(rows), flip)) for rows in slices)
        outputs, scores = zip(*(self.engine.run("generator", arrays) for arrays in inputs), strict=True)
        return Proposal(in_order(scores, list(map(batch.words_of, slices))), in_order(outputs, slices))

    def outputs(self, shown: Batch, role: Role) -> Floats:
        slices = self._slices(shown)
        inputs = (self.architecture.inputs(role, shown.take(rows)) for rows in slices)
        return in_order([self.engine.run(role, arrays)[0] for arrays in inputs], slices)

    def _slices(self, batch: Batch) -> list[Ints]:
        return list(batch.slices(self.architecture.exported_words if self.engine.format == "onnx" else BATCH_WORDS))
