"""Eq. 5 as a size: how much of a text its evidence takes up."""

from collections.abc import Callable

import numpy as np

from whyword import recipe
from whyword.arrays import Floats
from whyword.batches.batch import Batch
from whyword.train.tuner.criteria import criterion
from whyword.train.tuner.sizing import SizeSearch


def knee(sizes: SizeSearch, read: Callable[[Batch], Floats]) -> float:
    """The share past which more quotes take evidence from the rest no faster than average words do.

    `read` gives the outputs for what is left of the cases.
    """
    batch, judged = sizes.cases.batch, criterion(sizes.decider.target)

    def evidence(outputs: Floats) -> float:
        return float(judged.fits(outputs, sizes.cases.coded).mean())

    whole = evidence(read(batch)) - evidence(np.tile(judged.target.nothing, (len(batch), 1)))
    best, most = recipe.SHARES[0], -np.inf
    for share in (share for share in recipe.SHARES if share <= recipe.LARGEST_KNEE):
        mask = sizes.mask(share)
        left = evidence(read(batch.packed(~mask & batch.real)))
        if (worth := -left - max(whole, 0) * mask.sum() / sizes.words) > most - 1e-4:
            best, most = share, max(worth, most)
        elif share > 2 * best:
            break
    return best
