"""Whether decisions beat guessing, even if these very rows chose the checkpoint, size and mix.

A model does not know its held-out rows, so every audit allows for that.
"""

import numpy as np

from whyword.arrays import Array, Floats
from whyword.judge.bootstrap import Bootstrap, surely_positive
from whyword.judge.credit import skill
from whyword.model.targets import Target

_BAR = 5.0  # standard errors, which the best of a thousand guessers reaches less than once in a thousand times
_SHUFFLES = 200


def beyond_luck(
    decided: Array,
    coded: Array,
    target: Target,
    draws: Bootstrap,
    rng: np.random.Generator,
    weights: Floats | float = 1.0,
) -> bool:
    """The error is the mean of the bootstrap's and that of shuffled decisions: for a rare class each alone misleads."""
    own = draws.ratio(*np.multiply(weights, skill(target, decided, coded)))
    parts = (np.multiply(weights, skill(target, rng.permutation(decided), coded)) for _ in range(_SHUFFLES))
    shuffled = np.array([earned.sum() / (possible.sum() or 1) for earned, possible in parts])
    family_size = np.bincount(draws.family)[draws.family].mean()  # Like rows are right or wrong together.
    error = (own[1:].std() + shuffled.std() * np.sqrt(family_size)) / 2
    return surely_positive(own) and bool(own[0] - shuffled.mean() > _BAR * error)
