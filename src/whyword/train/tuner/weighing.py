"""Fit how much the networks and the linear scorers each count."""

import numpy as np
from scipy.optimize import minimize

from whyword import recipe
from whyword.arrays import Array, Floats
from whyword.game.supervision import Supervision
from whyword.model.decider import Decider
from whyword.model.mixing import Weights
from whyword.model.targets import Target
from whyword.train.tuner.criteria import criterion


def fit_weights(network: Floats | None, linear: Floats | None, coded: Array, target: Target) -> Weights:
    """From the two's outputs [rows, width]. Few rows cannot move the weights far from the usual ones.

    Networks that have nothing to say about a row give the prior, and their usual weight falls with the share of those.
    """
    if linear is None:
        return Weights()
    heard = 0.0 if network is None else recipe.USUAL_NETWORK_WEIGHT * (network != target.prior).any(axis=1).mean()
    usual, pulls = np.array([heard, 1 - heard, recipe.USUAL_SKEW]), np.array(recipe.WEIGHT_PULLS) / len(coded)
    scales, judged = np.array([1, recipe.LINEAR_SCALE if target.scored else 1, 1]), criterion(target)

    def weights(scaled: Floats) -> Weights:
        return Weights(*(scaled * scales).tolist())

    def loss(scaled: Floats) -> float:
        return judged.loss(weights(scaled).of(*precise, target), coded) + pulls @ np.square(scaled - usual)

    precise = None if network is None else network.astype(float), linear.astype(float)
    return weights(minimize(loss, usual, method="L-BFGS-B", bounds=recipe.WEIGHT_BOUNDS, options={"ftol": 1e-5}).x)


def linear_alone(decider: Decider, rows: Supervision) -> tuple[Floats, Target]:
    """The outputs of its linear scorers for the whole texts, weighed, and the target that is calibrated for them."""
    linear, target = decider.linear_outputs(rows.batch), decider.target
    outputs = fit_weights(None, linear, rows.coded, target).of(None, linear, target)
    return outputs, criterion(target).calibrated(outputs, rows.coded)
