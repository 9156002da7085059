"""Calibrate many labels, and choose from which probability each is found, when some have hardly a held-out row."""

import numpy as np
from scipy.optimize import minimize

from whyword import recipe
from whyword.arrays import Floats, Ints

_BARS = np.linspace(*recipe.PRESENCE_BARS, 25)


def calibration(outputs: Floats, truth: Floats, bounds: Ints) -> tuple[float, list[float]]:
    """One temperature, and a shift for each column. `bounds` are those of the questions' columns."""
    outputs, sizes = outputs.astype(np.float64).clip(-30, 30), np.diff(bounds)
    pulls = np.append([1.0, 0.25], np.full(outputs.shape[1], recipe.OWN_SHIFT**-2))
    start = np.append(1.0, np.zeros(len(pulls) - 1))

    def loss(fitted: Floats) -> tuple[float, Floats]:
        logits = fitted[0] * outputs + fitted[1] + fitted[2:]
        odds = np.exp(logits)
        totals = 1 + np.add.reduceat(odds, bounds[:-1], axis=1)
        errors, moved = odds / np.repeat(totals, sizes, axis=1) - truth, fitted - start
        gradient = np.concatenate(([(errors * outputs).sum(), errors.sum()], errors.sum(axis=0))) + pulls * moved
        return np.log(totals).sum() - (truth * logits).sum() + pulls @ moved**2 / 2, gradient

    limits = [(0.1, 4.0), *[(-10.0, 10.0)] * (len(pulls) - 1)]
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=limits).x
    return float(1 / fitted[0]), (fitted[1] + fitted[2:]).tolist()


def thresholds(chances: Floats, truth: Floats, bounds: Ints, *, both_ways: bool) -> list[float]:
    """For each question, between the one with the best micro-F1 and its own best. Both are [rows, columns].

    The labels count for half and their chances for the other half, which evens out luck. With `both_ways`
    absent is a class like the others, and accuracy counts too.
    """
    truth, starts = (truth + chances) / 2, bounds[:-1]
    best = np.maximum.reduceat(chances, starts, axis=1)
    on_best = np.maximum.reduceat(truth * (chances == np.repeat(best, np.diff(bounds), axis=1)), starts, axis=1)
    there = np.add.reduceat(truth, starts, axis=1)
    found = [best > bar for bar in _BARS]
    right, given = (
        np.array([(own * on_best).sum(axis=0) for own in found]),
        np.array([own.sum(axis=0) for own in found]),
    )
    wanted = there.sum(axis=0)
    each = 2 * right / (given + wanted + 1e-9)  # [bars, questions]
    if both_ways:
        rightly_absent, rows = np.array([(~own * (1 - there)).sum(axis=0) for own in found]), len(chances)
        macro_f1 = (each + 2 * rightly_absent / (2 * rows - given - wanted + 1e-9)) / 2
        return list(_BARS[(macro_f1 + (right + rightly_absent) / rows).argmax(axis=0)].tolist())
    common = _BARS[(right.sum(axis=1) / (given.sum(axis=1) + wanted.sum() + 1e-9)).argmax()]
    trust = wanted / (wanted + recipe.HALF_TRUSTED_LABEL_ROWS)
    return list((common + trust * (_BARS[each.argmax(axis=0)] - common)).tolist())
