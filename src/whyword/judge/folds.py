"""Cross-validation in which no row is scored by a probe that learned from it, its group or a near-duplicate of it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whyword.arrays import Ints, Mask
from whyword.data.copies import exact_copies, near_copies
from whyword.data.holdout import families

FOLDS = 4


@dataclass(frozen=True)
class Folds:
    family: Ints  # [rows] one id for a group, or for a row and those that are nearly it
    splits: list[tuple[Mask, Mask]]  # (rows to learn from, rows to score)

    @property
    def families(self) -> int:
        return len(np.unique(self.family))

    def take(self, rows: Ints) -> "Folds":
        return Folds(self.family[rows], [(learn[rows], held[rows]) for learn, held in self.splits if held[rows].any()])


def make_folds(rows: list[Any], groups: Sequence[Hashable] | None, rng: np.random.Generator) -> Folds:
    near, linked = near_copies(rows), families(exact_copies(rows), groups)
    # A group joins the group of its first row's first near-copy, and likeness is followed no further: such chains can
    # join everything. What is still alike across folds is taken out of the learning side instead.
    ids, family = np.unique(linked[_first(near)[_first(linked)]], return_inverse=True)
    fold = rng.permutation(len(ids))[family] % FOLDS
    scored = [fold == number for number in range(min(FOLDS, len(ids)))]
    return Folds(family, [(~np.isin(near, near[held]), held) for held in scored])


def _first(ids: Ints) -> Ints:
    """[rows] the first row that has the same id."""
    _, first, inverse = np.unique(ids, return_index=True, return_inverse=True)
    return first[inverse]
