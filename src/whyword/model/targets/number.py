"""A number for each row, such as a rating."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from whyword import recipe
from whyword.arrays import Array, Floats, Mask
from whyword.errors import InputError
from whyword.io.tables.numbers import parse_targets
from whyword.io.tables.records import Record
from whyword.model.targets.base import Target, Wording
from whyword.settings import Settings


@dataclass(frozen=True)
class Number(Target):
    """Outputs and coded targets are in standard deviations from the training mean."""

    mean: float
    spread: float

    kind = "number"
    scored = False
    wording = Wording(
        "variance explained", "r_squared", "explains {:.0%} of the variance", "opposite number", "an unlike text"
    )

    @classmethod
    def check_labels(cls, labels: list[Any]) -> None:
        for number, label in enumerate(labels):
            if not (isinstance(label, Real) and math.isfinite(label)):
                raise InputError(f"labels[{number}] is {label!r:.40}. Each row needs a finite number.")

    @classmethod
    def strata(cls, labels: list[Any]) -> Sequence[Hashable]:
        return np.digitize(labels, np.quantile(labels, [1 / 3, 2 / 3])).tolist()

    @classmethod
    def fit(cls, labels: list[Any], settings: Settings) -> Self:
        return cls(float(np.mean(labels)), float(np.std(labels)) or 1.0)

    def truths(self, labels: list[Any]) -> list[Any]:
        try:
            return list(parse_targets([Record("", label) for label in labels], []))
        except InputError:
            return [None] * len(labels)

    def encode(self, labels: list[Any]) -> Array:
        return ((np.array(labels, np.float64) - self.mean) / self.spread).astype(np.float32)

    @property
    def prior(self) -> Floats:
        return np.zeros(1, np.float32)

    def values(self, outputs: Floats) -> Floats:
        """[rows] predictions in the user's units."""
        return outputs[:, 0].astype(np.float64) * self.spread + self.mean

    def decide(self, values: Floats) -> Array:
        return self.encode(values.tolist())

    def decode(self, values: Floats) -> tuple[list[Any], list[float | None]]:
        return values.tolist(), [None] * len(values)

    def runner_up(self, values: Floats) -> Array:
        """The number mirrored at the mean."""
        return -self.decide(values)

    def quality(self, outputs: Floats, coded: Array, missed: int = 0) -> float:
        """The share of the training variance that is explained."""
        return 1 - float(np.square(outputs[:, 0] - coded).mean())

    def differs(self, decided: Array, others: Array) -> Mask:
        return np.abs(decided - others) > recipe.NEAR_NUMBERS

    def columns(self, coded: Array) -> Floats:
        return coded[:, None].astype(np.float32)

    def from_columns(self, columns: Floats) -> Array:
        return columns[..., 0]

    @property
    def tolerance(self) -> float:
        return recipe.NEAR_NUMBERS * self.spread

    def is_wrong(self, label: Any, truth: Any) -> bool:
        return bool(abs(label - truth) > self.tolerance)
