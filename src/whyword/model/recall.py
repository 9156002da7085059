"""How many rows must be read to find a share of a class.

Rows are ranked by what the linear scorers make of the whole text. Those can answer for training rows out of fold, and
they also rank the rows in which nothing was found, whose scores are all the same.
"""

import math
from typing import Any

import numpy as np

from whyword import recipe
from whyword.arrays import Floats, Mask
from whyword.batches.batch import Batch
from whyword.model.decider import Decider
from whyword.model.targets import Classes, Question
from whyword.model.trade_off import lower_bound, rounded_down

_MISSED = np.r_[0:0.02:0.005, 0.02:0.1:0.01, 0.1:0.3:0.025, 0.3:0.95:0.1]  # the shares at which a curve has points


def leanings(decider: Decider, batch: Batch) -> Floats:
    """[rows, choices] each text's margin for each class over its best rival, or its score for each label."""
    target, found = decider.target, decider.linear_outputs(batch)
    if found is None:  # The paper's model has only its networks.
        found = target.values(decider.propose(batch).full_outputs)
    elif isinstance(target, Question):
        found = found[:, target.own_columns]
        found = np.insert(found, target.absent, 1 - found.sum(axis=1), axis=1)
    if not isinstance(target, Classes):
        return found
    second, best = np.partition(found, -2, axis=1)[:, -2:].T[:, :, None]
    return found - np.where(found == best, second, best)


def recall_curve(leaning: Floats, true: Mask, always_read: Mask, worth: float = 1.0) -> dict[str, Any]:
    """One entry of `held_out["recall_curves"]`. Each row of the class is `worth` less than one where some are copies.

    A lower threshold can only find more, so the bounds hold together and need no order of testing.
    """
    scores = np.where(always_read, np.inf, rounded_down(leaning))
    own = np.sort(scores[true])
    cuts = own[(_MISSED * len(own)).astype(int)] if len(own) else own
    cuts = np.unique(np.minimum(cuts, rounded_down(leaning).max()))[::-1]
    hits = len(own) - own.searchsorted(cuts)
    read = 1 - np.sort(scores).searchsorted(cuts) / len(scores)
    points = np.column_stack((cuts, read, hits / max(len(own), 1), lower_bound(worth * hits, worth * len(own))))
    keyed = [dict(zip(("score", "read", "recall", "at_least"), point, strict=True)) for point in points.tolist()]
    return {"count": len(own), "share": len(own) / len(scores), "points": keyed}


def rows_lacking(curve: dict[str, Any], aim: float) -> int:
    """How many more rows of the class it takes before finding them all shows a recall of `aim`, which is below 1."""

    def rows(bound: float) -> float:
        return math.log(1 - recipe.CONFIDENCE) / math.log(bound)

    return math.ceil(rows(aim) - (rows(curve["points"][-1]["at_least"]) if curve["points"] else 0) - 1e-6)
