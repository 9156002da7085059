"""Fit how much the networks and the linear scorers each count."""

import numpy as np
from scipy.optimize import minimize

from whyword import recipe
from whyword.arrays import Array, Floats, Mask
from whyword.game.supervision import HELD_OUT, Supervision
from whyword.model.decider import Decider
from whyword.model.mixing import Weights
from whyword.model.targets import Target
from whyword.train.tuner.criteria import criterion


def fit_weights(network: Floats | None, linear: Floats | None, rows: Supervision, target: Target) -> Weights:
    """From the two's outputs [rows, width].

    All the rows weigh the linear scorers. The networks have learned all but the held-out ones, so only those can
    weigh them, and the fewer those are, the less the networks count at first and the less that can be moved.
    """
    if linear is None:
        return Weights()
    usual = np.array([0.0, 1.0, recipe.USUAL_SKEW])
    alone = _fitted(None, linear, rows.coded, target, usual, np.array([0, recipe.SCALE_PULL, recipe.PULL]))
    if network is None:
        return alone
    held = unseen(rows)
    share = recipe.USUAL_NETWORK_WEIGHT * held.mean()
    usual = np.array([share, (1 - share) * alone.linear, alone.skew]) / _scales(target)
    return _fitted(network[held], linear[held], rows.coded[held], target, usual, recipe.PULL)


def unseen(rows: Supervision) -> Mask:
    """Those that networks have not learned from."""
    return np.asarray(rows.batch.folds) == HELD_OUT


def _fitted(
    network: Floats | None, linear: Floats, coded: Array, target: Target, usual: Floats, pull: Floats | float
) -> Weights:
    network, linear, judged = (
        None if network is None else network.astype(float),
        linear.astype(float),
        criterion(target),
    )

    def weights(scaled: Floats) -> Weights:
        return Weights(*(scaled * _scales(target)).tolist())

    def loss(scaled: Floats) -> float:
        moved = (pull * np.square(scaled - usual)).sum() / len(coded)
        return judged.loss(weights(scaled).of(network, linear, target), coded) + moved

    return weights(minimize(loss, usual, method="L-BFGS-B", bounds=recipe.WEIGHT_BOUNDS, options={"ftol": 1e-5}).x)


def _scales(target: Target) -> Floats:
    return np.array([1, recipe.LINEAR_SCALE if target.scored else 1, 1])


def linear_alone(decider: Decider, rows: Supervision) -> tuple[Floats, Floats, Target]:
    """Its linear scorers' outputs for the whole texts, the same weighed, and the target calibrated for those."""
    linear, target = decider.linear_outputs(rows.batch), decider.target
    assert linear is not None
    outputs = fit_weights(None, linear, rows, target).of(None, linear, target)
    return linear, outputs, criterion(target).calibrated(outputs, rows.coded)
