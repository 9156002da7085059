"""Fit the weights of the networks and the n-gram reader on the held-out rows."""

from dataclasses import astuple

import numpy as np
from scipy.optimize import minimize

from whyword.arrays import Array, Floats
from whyword.model.mixing import Weights
from whyword.model.targets import Target

_BOUNDS = (0.0, 4.0), (0.0, 4.0), (-1.0, 1.0)
_USUAL = np.array([0.5, 0.5, -0.4])  # Neither reader fully makes up for rare classes.
_PULL = 15.0  # towards the usual weights, which few rows should not move far. It weighs as much as this many rows.


def fit_weights(
    network: Floats, linear: Floats, coded: Array, target: Target, usual: Weights | None = None, pull: float = _PULL
) -> Weights:
    """`network` and `linear` are the two's outputs [rows, outputs]."""
    scales = np.array([1, target.column_scale, 1])
    start = _USUAL if usual is None else astuple(usual) / scales

    def weights(scaled: Floats) -> Weights:
        return Weights(*(scaled * scales).tolist())

    def loss(scaled: Floats) -> float:
        outputs = weights(scaled).of(network.astype(float), linear.astype(float), target)
        return target.held_out_loss(outputs, coded) + pull / len(coded) * np.square(scaled - start).sum()

    return weights(minimize(loss, start, method="L-BFGS-B", bounds=_BOUNDS, options={"ftol": 1e-5}).x)
