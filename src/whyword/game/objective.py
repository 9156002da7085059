"""What the generator minimises: Eqs. 8 to 10, and the variant in the authors' code. All values are per row.

Every lambda is 1, with the size penalties divided by the text's length.
"""

import numpy as np
import torch
from torch import Tensor

from whyword import recipe
from whyword.arrays import Floats, Mask
from whyword.batches.batch import Batch
from whyword.settings import Settings


def gap_loss(predictor: Tensor, complement: Tensor, margin: float) -> Tensor:
    """Eq. 9."""
    return (predictor - complement + margin).clamp(min=0)


def size_losses(mask: Mask, batch: Batch, settings: Settings, keep: float) -> Floats:
    """Eq. 10's sparsity plus continuity, with the hinge outside the sum. The authors' code also punishes too little."""
    words = keep if isinstance(keep, int) else keep * batch.sizes
    excess = [batch.count(mask) - words]
    if settings.pieces is not None:
        excess.append(2.0 * (batch.count(batch.piece_starts(mask)) - settings.pieces))  # two switches a piece
    penalties = np.abs(excess) if settings.reward == "authors" else np.maximum(excess, 0)
    return (penalties.sum(axis=0) / batch.sizes).reshape(-1, batch.parts).sum(axis=1)


def generator_cost(
    predictor: Tensor, complement: Tensor | None, mask: Mask, batch: Batch, settings: Settings, keep: float
) -> Tensor:
    """Eq. 8, from the two predictors' bounded losses. Exact selection meets Eq. 6 itself, and needs no size terms."""
    if complement is None:
        cost = predictor
    elif settings.reward == "authors":
        cost = 0.1 * predictor + 1.2 * (predictor - complement)
    else:
        margin = recipe.MARGIN if settings.reward == "likelihood" else recipe.HARD_MARGIN
        cost = predictor + gap_loss(predictor, complement, margin)
    if settings.selection == "independent":
        cost = cost + torch.from_numpy(size_losses(mask, batch, settings, keep)).to(cost)
    return cost
