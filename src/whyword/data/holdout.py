"""Choose the rows that training never sees."""

from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from whyword.arrays import Ints, Mask
from whyword.data.copies import exact_copies, numbered
from whyword.errors import InputError

MAX_HELD_OUT = 3000
_ENOUGH = 30  # held-out rows


def held_out(
    rows: Sequence[Any],
    copies: Ints,
    groups: Sequence[Hashable] | None,
    strata: Sequence[Hashable],
    seed: int,
    notices: list[str],
) -> Mask:
    """Near-copies stay on one side, unless the rows are so alike that next to nothing could then be held out."""
    loosely = hold_out(families(exact_copies(rows), groups), strata, seed)
    with suppress(InputError):
        held = hold_out(families(copies, groups), strata, seed)
        if held.sum() >= min(loosely.sum() / 4, _ENOUGH):
            return held
    notices.append(
        "Nearly all rows are near-copies of a few texts, or linked to them by their group, so near-copies had to be "
        "held out. The held-out figures say nothing about other texts. To measure those, give a dev set (--dev)."
    )
    return loosely


def families(copies: Ints, groups: Sequence[Hashable] | None) -> Ints:
    """One id for rows that are linked by their group, or by their id in `copies`."""
    if groups is None:
        return copies
    group = numbered((row,) if name in (None, "") else (None, name) for row, name in enumerate(groups))
    size = copies.max() + 1 + len(copies)
    graph = sparse.coo_array((np.ones(len(copies), bool), (copies, copies.max() + 1 + group)), shape=(size, size))
    return connected_components(graph, directed=False)[1][copies]


def hold_out(family: Ints, strata: Sequence[Hashable], seed: int) -> Mask:
    """A tenth of each stratum, or up to a fifth of a small set, in whole families. No stratum leaves training."""
    share = min(float(np.clip(300 / len(strata), 0.1, 0.2)), MAX_HELD_OUT / len(strata))
    totals = Counter(strata)
    wanted = {stratum: max(1, round(share * count)) for stratum, count in totals.items()}
    order = np.argsort(family, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(family[order])) + 1)
    taken: Counter[Hashable] = Counter()
    held = np.zeros(len(strata), bool)
    spare: list[Ints] = []
    for index in np.random.default_rng(seed).permutation(len(members)):
        counts = Counter(strata[row] for row in members[index])
        if any(taken[stratum] + count >= totals[stratum] for stratum, count in counts.items()):
            continue
        spare.append(members[index])
        nearer = sum(
            (abs(wanted[stratum] - taken[stratum]) - abs(wanted[stratum] - taken[stratum] - count)) / wanted[stratum]
            for stratum, count in counts.items()
        )
        if nearer > 0:
            held[members[index]] = True
            taken += counts
    if not spare:
        raise InputError(
            "No rows can be held out: every class has just one group or one distinct text. "
            "Add different texts, use finer groups, or give a dev set (--dev)."
        )
    for rows in sorted(spare, key=len) if set(totals) - set(taken) else ():  # Some stratum has only large families.
        counts = Counter(strata[row] for row in rows)
        fits = all(2 * (taken[kind] + count) <= totals[kind] for kind, count in counts.items())
        if fits and set(counts) - set(taken):
            held[rows] = True
            taken += counts
    if not held.any():
        held[min(spare, key=len)] = True
    return held


def folds_of(copies: Ints, groups: Sequence[Hashable] | None, count: int, seed: int) -> Ints:
    """[rows] from 0 to `count` - 1. Near-copies and groups stay in one fold."""
    _, family = np.unique(families(copies, groups), return_inverse=True)
    return np.random.default_rng(seed).permutation(family.max() + 1)[family] % count
