"""Trained players at work, without torch: score the words, choose a rationale, and read it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np

from whyword.arrays import Floats, Mask
from whyword.game.batch import Batch
from whyword.game.layout import Arrays, Kind, lay_out
from whyword.game.selection import Selector, random_scores
from whyword.game.targets import Target
from whyword.settings import Settings

Role = Literal["generator", "predictor", "adversary", "probe"]
BATCH_WORDS = 8192


class Engine(Protocol):
    """Runs the networks, in torch or in ONNX Runtime."""

    @property
    def roles(self) -> tuple[Role, ...]: ...

    def run(self, role: Role, arrays: Arrays) -> list[Floats]:
        """[outputs [rows, target width]], followed for the generator by scores [words]."""


class Proposal(NamedTuple):
    scores: Floats  # [words]
    full_outputs: Floats  # [rows, target width] from the whole text


def role_inputs(settings: Settings, role: Role, batch: Batch, flip: Mask | None = None) -> Arrays:
    """`flip` marks the rows for which the generator is told the runner-up label."""
    kind: Kind = "rows" if settings.recurrent else "sentences"
    if settings.pretrained_encoder and role in ("generator", "predictor"):
        kind = "windows"
    arrays = lay_out(batch, kind, generator=role == "generator")
    if role == "generator":
        arrays["flip"] = (np.zeros(len(batch)) if flip is None else flip).astype(np.float32)
    return arrays


def view(settings: Settings, batch: Batch, mask: Mask) -> Batch:
    """What a predictor sees of the words in `mask`."""
    return batch.zeroed(mask) if settings.recurrent else batch.packed(mask)


@dataclass(frozen=True)
class Decider:
    settings: Settings
    engine: Engine
    selector: Selector
    target: Target
    batch_words: int = BATCH_WORDS  # how many the engine reads at once

    def propose(self, batch: Batch, *, flip: bool = False) -> Proposal:
        scores = np.empty(len(batch.ids), np.float32)
        outputs = np.empty((len(batch), self.target.width), np.float32)
        for rows in batch.slices(self.batch_words):
            arrays = role_inputs(self.settings, "generator", batch.take(rows), np.full(len(rows), flip))
            outputs[rows], scores[batch.words_of(rows)] = self.engine.run("generator", arrays)
        return Proposal(random_scores(batch) if self.settings.selection == "random" else scores, outputs)

    def choose(self, batch: Batch, *, flip: bool = False) -> Mask:
        return self.selector.select(self.propose(batch, flip=flip).scores, batch)

    def read(self, batch: Batch, mask: Mask, role: Role = "predictor") -> Floats:
        """The outputs of a predictor that is shown the words in `mask` and no others."""
        return self.outputs(view(self.settings, batch, mask), role)

    def outputs(self, shown: Batch, role: Role = "predictor") -> Floats:
        outputs = np.empty((len(shown), self.target.width), np.float32)
        for rows in shown.slices(self.batch_words):
            (outputs[rows],) = self.engine.run(role, role_inputs(self.settings, role, shown.take(rows)))
        evidence = np.bincount(shown.row[shown.real & shown.visible], minlength=len(shown))
        outputs[evidence == 0] = self.target.prior
        return outputs
