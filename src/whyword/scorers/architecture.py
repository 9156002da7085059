"""What each choice of `encoder` means for the arrays that its networks are given."""

from typing import ClassVar, Literal

import numpy as np

from whyword.arrays import Mask
from whyword.batches.batch import Batch
from whyword.scorers.layout import Arrays, Kind, lay_out

Role = Literal["generator", "predictor", "adversary", "probe"]
BATCH_WORDS = 8192


class Architecture:
    """The built-in one. A predictor gets the chosen words packed together, and reads them a sentence at a time."""

    name: ClassVar[str] = "builtin"
    sees_positions: ClassVar[bool] = False  # If a predictor does, the quotes alone do not give its answer.
    exported_words: ClassVar[int] = BATCH_WORDS  # how many an exported graph reads at once

    def inputs(self, role: Role, batch: Batch, flip: Mask | None = None) -> Arrays:
        """`flip` marks the rows for which the generator is told the runner-up label."""
        arrays = lay_out(batch, self.layout(role), generator=role == "generator")
        if role == "generator":
            arrays["flip"] = (np.zeros(len(batch)) if flip is None else flip).astype(np.float32)
        return arrays

    def layout(self, role: Role) -> Kind:
        return "sentences"

    def view(self, batch: Batch, mask: Mask) -> Batch:
        """What a predictor sees of the words in `mask`."""
        return batch.packed(mask)


class Pretrained(Architecture):
    """A Hugging Face encoder serves the generator and the predictor."""

    name = "pretrained"
    exported_words = 96  # A graph pads all its sentences to the longest, so a large encoder gets few at a time.

    def layout(self, role: Role) -> Kind:
        return "windows" if role in ("generator", "predictor") else "sentences"


class Paper(Architecture):
    """Each player reads the whole text, in which the words that it may not see are zeroed."""

    name = "paper"
    sees_positions = True

    def layout(self, role: Role) -> Kind:
        return "rows"

    def view(self, batch: Batch, mask: Mask) -> Batch:
        return batch.zeroed(mask)


def architecture_of(encoder: str) -> Architecture:
    """The linear scorers see quotes as the built-in networks do, and work beside them or alone."""
    if encoder in ("auto", "ngrams", "builtin", "frozen"):
        return Architecture()
    return Paper() if encoder in ("lstm", "gru") else Pretrained()
