"""What each choice of `encoder` means for the arrays that its networks are given."""

from typing import Literal, NamedTuple

import numpy as np

from whyword.arrays import Mask
from whyword.batches.batch import Batch
from whyword.scorers.layout import Arrays, Kind, lay_out

Role = Literal["generator", "predictor", "adversary", "probe"]
BATCH_WORDS = 8192


class Architecture(NamedTuple):
    name: str
    layout: Kind  # of the generator's and the predictor's words
    exported_words: int = BATCH_WORDS  # how many an exported graph reads at once

    @property
    def sees_positions(self) -> bool:
        """The paper's predictors read the whole text with words zeroed, so quotes alone do not give their answer."""
        return self.name == "paper"

    def inputs(self, role: Role, batch: Batch, flip: Mask | None = None) -> Arrays:
        """`flip` marks the rows for which the generator is told the runner-up label."""
        small = self.name == "pretrained" and role in ("adversary", "probe")  # These keep the built-in encoder.
        arrays = lay_out(batch, "sentences" if small else self.layout, generator=role == "generator")
        if role == "generator":
            arrays["flip"] = (np.zeros(len(batch)) if flip is None else flip).astype(np.float32)
        return arrays

    def view(self, batch: Batch, mask: Mask) -> Batch:
        """What a predictor sees of the words in `mask`."""
        return batch.zeroed(mask) if self.sees_positions else batch.packed(mask)


def architecture_of(encoder: str) -> Architecture:
    """The linear scorers see quotes as the built-in networks do, and work beside them or alone."""
    if encoder in ("auto", "ngrams", "builtin", "frozen"):
        return Architecture("builtin", "sentences")
    if encoder in ("lstm", "gru"):
        return Architecture("paper", "rows")
    return Architecture("pretrained", "windows", 96)  # A graph pads its sentences to the longest, so it gets few.
