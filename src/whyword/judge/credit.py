"""What the audit counts for each row of one question. All arrays are [rows], and decisions are coded."""

from typing import Any

import numpy as np

from whyword.arrays import Array, Floats
from whyword.judge.bootstrap import Bootstrap, surely_positive
from whyword.model.targets import Target
from whyword.model.targets.question import OneOfSeveral

_SMALL_CLASS = 10  # A class with fewer rows counts for less, or a single row could decide the verdict.
_BAR = 5.0  # standard errors, which the best of a thousand guessers reaches less than once in a thousand times
_SHUFFLES = 200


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


def beyond_luck(
    decided: Array, coded: Array, target: Target, draws: Bootstrap, rng: np.random.Generator, weights: Any = 1.0
) -> bool:
    """Whether decisions beat guessing, even if these very rows chose the checkpoint, size and mix.

    The error is the mean of the bootstrap's and that of shuffled decisions: for a rare class each alone misleads.
    """
    own = draws.ratio(*np.multiply(weights, skill(target, decided, coded)))
    parts = (np.multiply(weights, skill(target, rng.permutation(decided), coded)) for _ in range(_SHUFFLES))
    shuffled = np.array([earned.sum() / (possible.sum() or 1) for earned, possible in parts])
    family_size = np.bincount(draws.family)[draws.family].mean()  # Like rows are right or wrong together.
    error = (own[1:].std() + shuffled.std() * np.sqrt(family_size)) / 2
    return surely_positive(own) and bool(own[0] - shuffled.mean() > _BAR * error)
