"""A number for each row, such as a rating."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from whyword.arrays import Array, Floats, Ints, Mask
from whyword.errors import InputError
from whyword.io.tables.numbers import parse_targets
from whyword.io.tables.records import Record
from whyword.model.targets.base import Target, Wording
from whyword.settings import Settings

if TYPE_CHECKING:
    from torch import Tensor

_WORST_SQUARED_ERROR = 4.0
_NEAR = 0.5  # standard deviations
_BANDS = 4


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

    @property
    def reading(self) -> dict[str, Any]:
        return {"regression": True}

    def matched(self, labels: list[Any]) -> list[Any]:
        return labels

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

    @property
    def choices(self) -> None:
        return None

    def values(self, outputs: Floats) -> Floats:
        """[rows] predictions in the user's units."""
        return outputs[:, 0].astype(np.float64) * self.spread + self.mean

    def decide(self, values: Floats) -> Array:
        return self.encode(values.tolist())

    def decode(self, values: Floats) -> tuple[list[Any], list[float | None]]:
        return values.tolist(), [None] * len(values)

    def told_decision(self, values: Floats, *, flip: bool) -> Array:
        return -self.decide(values) if flip else self.decide(values)

    def sides(self, evidence: Floats, outputs: Floats | None, row: Ints) -> Floats:
        """Higher, and lower."""
        return np.hstack((evidence, -evidence))

    def losses(self, outputs: "Tensor", coded: "Tensor") -> "Tensor":
        """Squared error."""
        return (outputs[:, 0] - coded).square()

    def bounded_losses(self, outputs: "Tensor", coded: "Tensor", *, hard: bool) -> "Tensor":
        return self.losses(outputs, coded).clamp(max=_WORST_SQUARED_ERROR)

    def told(self, outputs: "Tensor", flip: "Tensor") -> "Tensor":
        """The wrong number is the right one mirrored at the mean."""
        return outputs * (1 - 2 * flip)

    def qualities(self, outputs: Floats, coded: Array) -> Floats:
        """The share of the training variance that is explained."""
        return 1 - np.square(outputs[:, 0] - coded)

    def held_out_loss(self, outputs: Floats, coded: Array) -> float:
        return float(np.square(outputs[:, 0] - coded).mean())

    def expected_quality(self, outputs: Floats, reference: Floats) -> Floats:
        return np.square(reference[:, 0]) - np.square(outputs - reference)[:, 0]

    def figures(self, outputs: Floats, labels: list[Any]) -> dict[str, Any]:
        from sklearn.metrics import mean_absolute_error, mean_squared_error, r2_score

        values = self.values(outputs)
        return {
            "mse": float(mean_squared_error(labels, values)),
            "mae": float(mean_absolute_error(labels, values)),
            "r2": float(r2_score(labels, values)) if len(set(labels)) > 1 else None,
        }

    def view_figures(self, views: dict[str, Floats | None], labels: list[Any]) -> dict[str, float | None]:
        return {
            f"{view}_mse": None if outputs is None else self.figures(outputs, labels)["mse"]
            for view, outputs in views.items()
            if view not in ("quotes", "flipped")
        }

    def kinds(self, coded: Array) -> Array:
        """Below the mean, and above it."""
        return (coded > coded.mean()).astype(np.int64)

    def fair_weights(self, coded: Array) -> Floats:
        return np.ones(len(coded))

    def credit(self, decided: Array, coded: Array) -> tuple[Floats, Floats]:
        spread = np.square(coded - coded.mean(dtype=float))
        return spread - np.square(decided - coded), spread

    def skill(self, decided: Array, coded: Array) -> tuple[Floats, Floats]:
        return self.credit(decided, coded)

    def differs(self, decided: Array, others: Array) -> Mask:
        return np.abs(decided - others) > _NEAR

    def columns(self, coded: Array) -> Floats:
        return coded[:, None].astype(np.float32)

    def from_columns(self, columns: Floats) -> Array:
        return columns[..., 0]

    @property
    def tolerance(self) -> float:
        return _NEAR * self.spread

    def is_wrong(self, label: Any, truth: Any) -> bool:
        return bool(abs(label - truth) > self.tolerance)

    def names(self, decided: list[Any], others: Sequence[Any] = ()) -> dict[Any, str]:
        """Bands that hold about equal numbers of the decisions."""
        if not decided:
            return {}
        edges = np.unique([float(f"{edge:.3g}") for edge in np.quantile(decided, np.arange(1, _BANDS) / _BANDS)])
        inner = [f"{low:g} to {high:g}" for low, high in pairwise(edges)]
        bands = [f"under {edges[0]:g}", *inner, f"{edges[-1]:g} and over"]
        return {value: bands[edges.searchsorted(value, "right")] for value in sorted({*decided, *others})}
