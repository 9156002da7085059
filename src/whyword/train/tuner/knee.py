"""Eq. 5 as a size: how much of a text its evidence takes up."""

from collections.abc import Callable

import numpy as np

from whyword import recipe
from whyword.arrays import Floats
from whyword.batches.batch import Batch
from whyword.train.tuner.criteria import criterion
from whyword.train.tuner.sizing import SizeSearch

_SHARES = [share for share in recipe.SHARES if share <= recipe.LARGEST_KNEE]
Read = Callable[[Batch], Floats]  # gives the outputs for what is left of the cases


def knee(sizes: SizeSearch, read: Read) -> float:
    """For labels: the share past which more quotes take evidence from the rest no faster than average words do."""
    quoted, left, whole = _curve(sizes, read, sizes.decider.target.nothing)
    worth = -left - max(whole, 0) * quoted
    return _SHARES[np.flatnonzero(worth > worth.max() - 1e-4)[-1]]


def passage_share(sizes: SizeSearch, read: Read) -> float:
    """For passages, whose rest may share their tone. Evidence is what a reader knows beyond the prior."""
    quoted, left, whole = _curve(sizes, read, sizes.decider.target.prior)
    return bend(quoted, left / whole) if whole > 0 else sizes.given_share


def bend(quoted: Floats, left: Floats) -> float:
    """A passage's size, from the shares of the words that were `quoted` and of the evidence that each `left`.

    The evidence falls fast while the passage is taken out. If the other sentences carry its tone, it then goes on
    falling at a steady rate. A word is worth quoting while it takes clearly more than an average word, and than
    that rate. Sizes that are about as good are averaged, since a few rows cannot tell them apart.
    """
    if min(quoted) == max(quoted):
        return float(quoted[0])
    shares = np.linspace(min(quoted), max(quoted), 100)
    left, tail = np.interp(shares, quoted, left), shares >= shares[-1] / 2
    steady, overall = -np.polyfit(shares[tail], left[tail], 1)[0], (1 - left[-1]) / shares[-1]
    bent = min((1 - left - overall * shares).max() / recipe.CLEAR_BEND, 1)  # Without a bend, it is all evidence.
    toned = max(min(recipe.STEADY_MARGIN * steady, overall) - recipe.LEAST_RATE, 0)
    worth = -left - np.interp(bent, (0, 1), (1, recipe.LEAST_RATE + toned)) * shares
    weights = np.exp((worth - worth.max()) / recipe.BEND_DOUBT)
    share, tone = (np.average(own, weights=weights) for own in (shares, left.clip(0, 1)))
    return float(min(share + recipe.TONE_ALLOWANCE * tone * min(toned, 1), shares[-1]))


def _curve(sizes: SizeSearch, read: Read, blank: Floats) -> tuple[Floats, Floats, float]:
    """At each size, the share that is quoted and the evidence in the rest. Then the whole text's. `blank` has none."""
    batch, judged = sizes.cases.batch, criterion(sizes.decider.target)
    masks = [sizes.mask(share) for share in _SHARES]
    outputs = np.tile(blank, (len(batch), 1)), read(batch), *(read(batch.packed(~mask & batch.real)) for mask in masks)
    none, whole, *left = (float(judged.fits(own, sizes.cases.coded).mean()) for own in outputs)
    return np.array([mask.sum() / sizes.words for mask in masks]), np.array(left) - none, whole - none
