"""What the audit counts for each row of one question. All arrays are [rows], and decisions are coded."""

import numpy as np

from whyword.arrays import Array, Floats
from whyword.model.targets import Target
from whyword.model.targets.question import OneOfSeveral

_SMALL_CLASS = 10  # A class with fewer rows counts for less, or a single row could decide the verdict.


def kinds_of(target: Target, coded: Array) -> Array:
    """Whole numbers that are equal for like rows. A number is below the mean, or above it."""
    return coded if target.scored else (coded > coded.mean()).astype(np.int64)


def fair_weights(target: Target, coded: Array) -> Floats:
    """Under these, rare classes count as much as common ones."""
    return 1 / np.maximum(np.bincount(coded), _SMALL_CLASS)[coded] if target.scored else np.ones(len(coded))


def credit(target: Target, decided: Array, coded: Array) -> tuple[Floats, Floats]:
    """What each decision earned and could have earned. The sums' ratio is the quality on these rows."""
    if isinstance(target, OneOfSeveral):
        there, found = coded != target.absent, decided != target.absent
        return 2.0 * (there & (decided == coded)), there.astype(float) + found
    if target.scored:
        return (decided == coded).astype(float), np.ones(len(coded))
    spread = np.square(coded - coded.mean(dtype=float))
    return spread - np.square(decided - coded), spread


def skill(target: Target, decided: Array, coded: Array) -> tuple[Floats, Floats]:
    """Like `credit`, under `fair_weights`, and scaled so that the best constant guess has 0."""
    if not target.scored:
        return credit(target, decided, coded)
    weights = fair_weights(target, coded)
    constant = np.bincount(coded, weights).max() / weights.sum()
    return weights * ((decided == coded) - constant), weights * (1 - constant)
