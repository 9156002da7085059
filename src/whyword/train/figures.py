"""The held-out figures that a checkpoint and a finished model share."""

from typing import Any

import numpy as np

from whyword.game.supervision import Supervision
from whyword.model.decider import Decider
from whyword.scorers.architecture import Role
from whyword.scorers.networks import Proposal
from whyword.train.tuner.criteria import criterion


def view_figures(
    decider: Decider, rows: Supervision, proposal: Proposal, missed: int = 0, **left: Role
) -> dict[str, Any]:
    """Each accuracy is in the target's own measure. `left` names more players that read the complements.

    `missed` counts the held-out labels that training lacks.
    """
    batch, coded, target = rows.batch, rows.coded, decider.target
    choice = decider.choose(batch, proposal)
    calibrated = criterion(target).calibrated
    whole = calibrated(proposal.full_outputs, coded) if target.by_presence else target  # There it follows the size.
    quoted = (np.add.reduceat(choice.mask, batch.bounds[:-1]) > 0).reshape(len(batch.sizes), -1).sum(axis=1)
    figures: dict[str, Any] = {
        "loss": criterion(calibrated(choice.outputs, coded)).loss(choice.outputs, coded),
        "accuracy": target.quality(choice.outputs, coded, missed),
        "full_text_accuracy": whole.quality(proposal.full_outputs, coded, missed),
        "share": float(choice.mask.sum() / max(quoted @ batch.sizes, 1)),
    }
    roles: dict[str, Role] = {"adversary": "adversary", **left}
    for view, role in roles.items():
        outputs = decider.read_left(batch, choice.mask, role, coded) if role in decider.roles else None
        figures[f"{view}_accuracy"] = None if outputs is None else target.quality(outputs, coded, missed)
    return figures
