"""The ways of ranking words that the tuner tries."""

from typing import Any

import numpy as np

from whyword import recipe
from whyword.batches.batch import Batch
from whyword.game.supervision import HELD_OUT
from whyword.model.decider import Decider
from whyword.model.targets import Several
from whyword.players.base import Kind
from whyword.selection.ranking import Ranking
from whyword.train.tuner.plans import Plan


def rankings(decider: Decider, kind: Kind, plan: Plan, batch: Batch) -> tuple[Ranking, dict[str, Any]]:
    """The first, and other values for its fields. The linear scorers rank too, unless a topic or spans are meant to."""
    settings, target, unit = decider.settings, decider.target, decider.selector.unit
    if decider.ngrams is None or kind == "passage" or settings.selection != "exact" or settings.supervise:
        return Ranking(passages=kind == "passage" and target.by_presence), {}
    if isinstance(target, Several):
        first = Ranking(1.0 if decider.networks is None else recipe.PRESENCE_LINEAR_SHARE)
        return first, {"rivals": (1.0,) * (len(target.questions) > 1), "spread": recipe.SPREADS * (unit == "word")}
    # Networks rank only as far as held-out rows can judge them.
    judged = 0 if decider.networks is None else np.mean(batch.folds == HELD_OUT)
    shares = [share for share in recipe.LINEAR_SHARES if share >= 1 - judged]
    # The linear scorers add up single words, and cannot see whether two texts match. For pairs they must earn a share.
    share, *others = [0.0] * (batch.parts > 1 and decider.networks is not None) + shares
    if unit == "sentence" and plan.sizes_itself:
        return Ranking(share, length_power=recipe.SENTENCE_POWER), {"linear_share": others, "opening": [recipe.OPENING]}
    return Ranking(share), {"linear_share": others}
