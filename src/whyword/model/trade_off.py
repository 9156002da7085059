"""How often the surest decisions are right, with a lower bound that still holds once a threshold is chosen by it."""

import numpy as np

from whyword import recipe
from whyword.arrays import Array, Floats, Ints, Mask

_POINTS = 50
_SCORE_STEPS = 10_000  # Thresholds are rounded down, so that equal scores stay on one side in an export too.
_AIMS = np.arange(1, 1000) / 1000


def trade_off(sureness: Floats, right: Mask, copies: Ints | None = None) -> list[dict[str, float]]:
    """Thresholds from the fewest rows decided to the most, each with what these rows say of it.

    Rows with one number in `copies` are right or wrong together, so a bound counts them as one (Kish's design effect).
    """
    if not len(sureness):
        return []
    order = np.argsort(-sureness, kind="stable")
    scores = rounded_down(sureness[order])
    lowest = scores[np.ceil(np.arange(1, _POINTS + 1) * len(scores) / _POINTS).astype(int) - 1]
    rows = np.unique(np.searchsorted(-scores, -lowest, "right"))
    hits, expected = right[order].cumsum()[rows - 1], sureness[order].cumsum()[rows - 1]
    worth = 1 if copies is None else rows / np.array([np.square(np.bincount(copies[order[:n]])).sum() for n in rows])
    bounds = _in_sequence(lower_bound(worth * hits, worth * rows), lower_bound(worth * expected, worth * rows), rows)
    points = np.column_stack((scores[rows - 1], rows / len(scores), hits / rows, bounds))
    return [dict(zip(("score", "decided", "accuracy", "at_least"), point, strict=True)) for point in points.tolist()]


def rounded_down(scores: Floats) -> Floats:
    return np.floor(scores.astype(float) * _SCORE_STEPS) / _SCORE_STEPS


def lower_bound(hits: Array | float, rows: Array | float) -> Floats:
    """Clopper and Pearson's, one-sided."""
    from scipy.special import betaincinv

    return np.where(hits > 0, betaincinv(np.maximum(hits, 1e-9), rows - hits + 1, 1 - recipe.CONFIDENCE), 0.0)


def _in_sequence(bounds: Floats, expected: Floats, rows: Ints) -> Floats:
    """[thresholds] the highest aim for which each may be used.

    Among fifty bounds one is often high by luck. So an aim tests them in a fixed order and stops at the first that
    fails, which needs no correction for their number (fixed-sequence testing). The order must not depend on which rows
    were right: it starts where the scores alone expect the clearest pass, and goes towards more rows.
    """
    starts = ((expected - _AIMS[:, None]) * np.sqrt(rows)).argmax(axis=1)
    tested = np.arange(len(rows)) >= starts[:, None]  # [aims, thresholds]
    passed = np.logical_and.accumulate(~tested | (bounds >= _AIMS[:, None]), axis=1)
    passed &= (passed & tested).any(axis=1, keepdims=True)
    reached = np.logical_and.accumulate(passed, axis=0)  # A higher aim never decides more rows.
    return np.minimum(bounds, (reached * _AIMS[:, None]).max(axis=0))
