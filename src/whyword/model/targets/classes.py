"""One class for each row."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from whyword.arrays import Array, Floats, Ints, Mask, log_softmax, softmax
from whyword.errors import InputError
from whyword.io.tables.labels import label_key, match_labels
from whyword.model.targets.base import SHARPNESS, Numbers, Target, Wording
from whyword.settings import Settings

if TYPE_CHECKING:
    from torch import Tensor

MAX_CLASSES = 2000
_SMALL_CLASS = 10  # In the audit a class with fewer rows counts for less, or a single row could decide the verdict.
_RELEVANT = {"1", "true", "yes", "duplicate", "similar", "same", "match", "relevant", "positive"}
_HALF_TRUSTED = 100  # held-out rows of a class, at which their labels count as much as their chances
_FAVOURS = tuple(step / 10 for step in range(11))
_UNEVEN = 1.5
_BALANCING_STEPS = 15
_FLOOR = 0.01  # Of the largest class's rows, added to every class before it is weighted.


@dataclass(frozen=True)
class Classes(Target):
    """Outputs are logits, values are probabilities, and coded targets are indices into `classes`."""

    classes: list[Any]
    counts: list[int]  # training rows of each class
    balanced: bool  # whether the outputs assume equal priors
    temperature: float = 1.0
    favour: float | None = None  # For `auto`: from 0, the likeliest class, to 1, the likeliest under equal priors.
    weights: list[float] | None = None  # The user's own, by which the priors are multiplied.

    kind = "classes"
    scored = has_margins = True
    column_scale = 8.0
    wording = Wording("accuracy", "accuracy", "is right {:.0%} of the time", "runner-up label", "another class")

    @classmethod
    def check_labels(cls, labels: list[Any]) -> None:
        for number, label in enumerate(labels):
            if not (math.isfinite(label) if isinstance(label, Real) else isinstance(label, str)):
                raise InputError(f"labels[{number}] is {label!r:.40}. Each row needs a string, a number or a bool.")
        if len({isinstance(label, str) for label in labels}) > 1:
            raise InputError("The labels mix strings and numbers. Use one type for all of them.")

    @classmethod
    def check_learnable(cls, labels: list[Any]) -> list[str]:
        super().check_learnable(labels)
        counts = Counter(labels)
        lone = [label for label, count in counts.items() if count == 1]
        if len(lone) > len(labels) / 2:
            raise InputError(
                f"The {len(labels):,} rows have {len(counts):,} different labels, so these look like ids or numbers "
                "rather than classes. Choose another label column (--label), or predict a number (--regression)."
            )
        if len(counts) > MAX_CLASSES:
            raise InputError(
                f"There are {len(counts):,} classes; the limit is {MAX_CLASSES:,}. Is the label column an id?"
            )
        if not lone:
            return []
        return [f"Classes with a single row stay in training, but can hardly be learned: {_some(lone, 5)}."]

    @classmethod
    def strata(cls, labels: list[Any]) -> Sequence[Hashable]:
        return labels

    @classmethod
    def fit(cls, labels: list[Any], settings: Settings) -> Self:
        counts = Counter(labels)
        classes = sorted(counts)
        target, wanted = cls(classes, [counts[label] for label in classes], balanced=False), settings.class_weight
        if isinstance(wanted, dict):
            target.check_known(list(wanted))
            return replace(target, weights=[wanted.get(label, 1.0) for label in classes])
        return replace(target, balanced=wanted is not None, favour=0.0 if wanted == "auto" else None)

    def check_known(self, labels: list[Any]) -> None:
        super().check_known(labels)
        if unknown := set(labels) - set(self.classes):
            raise InputError(
                f"Unknown labels: {_some(sorted(unknown), 5)}. The training rows have {_some(self.classes, 10)}."
            )

    @property
    def reading(self) -> dict[str, Any]:
        return {"regression": False}

    def matched(self, labels: list[Any]) -> list[Any]:
        return match_labels(labels, self.classes)

    def truths(self, labels: list[Any]) -> list[Any]:
        """A label that the model does not know is shown as it is."""
        known = {label_key(label) for label in self.classes}
        known |= {str(int(label)) for label in self.classes if isinstance(label, bool)}
        return [self.matched([label])[0] if label_key(label) in known else str(label) for label in labels]

    def encode(self, labels: list[Any]) -> Array:
        index = {label: code for code, label in enumerate(self.classes)}
        return np.array([index[label] for label in labels], np.int64)

    @cached_property
    def prior(self) -> Floats:
        counts = np.array(self.counts) * self._class_weights
        return np.log(counts / counts.sum()).astype(np.float32)

    @cached_property
    def skew(self) -> Floats:
        logs = np.log(np.multiply(self.counts, self.weights or 1))
        return (logs - logs.mean()).astype(np.float32)

    @property
    def choices(self) -> list[Any]:
        return self.classes

    def values(self, outputs: Floats) -> Floats:
        return softmax(self._tempered(outputs), axis=1)

    def decide(self, values: Floats) -> Array:
        return self._merits(values).argmax(axis=1)

    def told_decision(self, values: Floats, *, flip: bool) -> Array:
        return self._merits(values).argpartition(-2, axis=1)[:, -2] if flip else self.decide(values)

    def sides(self, evidence: Floats, outputs: Floats | None, row: Ints) -> Floats:
        if outputs is None or self.width == 2:
            return evidence
        running = self._merits(self.values(outputs)).argpartition(-2, axis=1)[:, -2:]
        return np.take_along_axis(evidence, running[row], axis=1)

    def decode(self, values: Floats) -> tuple[list[Any], list[float | None]]:
        decided = self.decide(values)
        return [self.classes[code] for code in decided], list(self.confidence(values, decided).tolist())

    def details(self, values: Floats) -> list[dict[str, Any]]:
        return [{"probabilities": dict(zip(self.classes, row, strict=True))} for row in values.tolist()]

    def confidence(self, values: Floats, decided: Array) -> Floats:
        return values[np.arange(len(values)), decided]

    @property
    def relevant(self) -> int | None:
        """Of two classes, the one named like a match, or else the rarer."""
        if len(self.classes) != 2:
            return None
        named = [code for code, label in enumerate(self.classes) if str(label).casefold() in _RELEVANT]
        return named[0] if len(named) == 1 else min((1, 0), key=lambda code: self.counts[code])

    def losses(self, outputs: "Tensor", coded: "Tensor") -> "Tensor":
        """Cross-entropy."""
        return -self._shifted(outputs).log_softmax(dim=1).gather(1, coded[:, None])[:, 0]

    def bounded_losses(self, outputs: "Tensor", coded: "Tensor", *, hard: bool) -> "Tensor":
        """The chance of a wrong answer."""
        if hard:
            return (outputs.argmax(dim=1) != coded).float()
        return 1 - self._shifted(outputs).softmax(dim=1).gather(1, coded[:, None])[:, 0]

    def weighted(self, coded: Array, weights: Floats) -> tuple[Self, Floats]:
        """A class's mean weight becomes its own, or else calibration on unweighted rows would undo it."""
        means = np.bincount(coded, weights) / self.counts
        return replace(self, weights=(means * (self.weights or 1)).tolist()), weights / means[coded]

    def row_weights(self, coded: Array) -> Floats:
        return self._balance[0][coded]

    def told(self, outputs: "Tensor", flip: "Tensor") -> "Tensor":
        ranked = outputs.topk(2, dim=1).indices
        return (outputs * 0).scatter(1, ranked, flip * flip.new_tensor([-1, 1]) + flip.new_tensor([1, 0]))

    def contrasts(self, weights: Numbers) -> Numbers:
        return weights - weights.mean(0)

    def qualities(self, outputs: Floats, coded: Array) -> Floats:
        return (self.decide(self.values(outputs)) == coded).astype(float)

    def fits(self, outputs: Floats, coded: Array) -> Floats:
        """The probability of the true class."""
        return self.confidence(self.values(outputs), coded)

    def merit(self, outputs: Floats, coded: Array) -> float:
        return float((self.qualities(outputs, coded) + self.fits(outputs, coded)).mean() / 2)

    def held_out_loss(self, outputs: Floats, coded: Array) -> float:
        """Cross-entropy against Platt's smoothed targets, which keep a small, separable set from claiming certainty."""
        log_p = log_softmax(self._tempered(outputs), axis=1)
        doubt = 2 / (len(coded) + 2)
        losses = -(1 - doubt) * log_p[np.arange(len(coded)), coded] - doubt * log_p.mean(axis=1)
        if self.balanced and self.favour is None:
            return float(np.average(losses, weights=1 / np.bincount(coded)[coded]))
        return float(np.average(losses, weights=None if self.weights is None else np.array(self.weights)[coded]))

    def expected_quality(self, outputs: Floats, reference: Floats) -> Floats:
        merits = self._merits(self.values(reference))
        return self.confidence(merits, self.decide(self.values(outputs))) / merits.sum(axis=1)

    def calibrated(self, outputs: Floats, coded: Array) -> Self:
        from scipy.optimize import minimize_scalar

        def loss(temperature: float) -> float:
            return replace(self, temperature=temperature).held_out_loss(outputs, coded)

        target = replace(self, temperature=float(minimize_scalar(loss, bounds=(0.25, 10), method="bounded").x))
        return target if self.favour is None else replace(target, favour=target._best_favour(outputs, coded))

    def figures(self, outputs: Floats, labels: list[Any]) -> dict[str, Any]:
        """Balanced accuracy averages over the true classes, and macro-F1 over those and the decided ones."""
        from sklearn.metrics import accuracy_score, f1_score, recall_score

        coded, decided = self.encode(labels), self.decide(self.values(outputs))
        return {
            "accuracy": float(accuracy_score(coded, decided)),
            "balanced_accuracy": float(recall_score(coded, decided, labels=np.unique(coded), average="macro")),
            "macro_f1": float(f1_score(coded, decided, average="macro")),
        }

    def view_figures(self, views: dict[str, Floats | None], labels: list[Any]) -> dict[str, float | None]:
        coded = self.encode(labels)
        found = {view: None if outputs is None else self.quality(outputs, coded) for view, outputs in views.items()}
        quotes, flipped = found.pop("quotes"), found.pop("flipped")
        drop = None if quotes is None or flipped is None else quotes - flipped
        return {f"{view}_accuracy": figure for view, figure in found.items()} | {"flip_drop": drop}

    def kinds(self, coded: Array) -> Array:
        return coded

    def fair_weights(self, coded: Array) -> Floats:
        return 1 / np.maximum(np.bincount(coded), _SMALL_CLASS)[coded]

    def credit(self, decided: Array, coded: Array) -> tuple[Floats, Floats]:
        return (decided == coded).astype(float), np.ones(len(coded))

    def skill(self, decided: Array, coded: Array) -> tuple[Floats, Floats]:
        weights = self.fair_weights(coded)
        constant = np.bincount(coded, weights).max() / weights.sum()
        return weights * ((decided == coded) - constant), weights * (1 - constant)

    def differs(self, decided: Array, others: Array) -> Mask:
        return decided != others

    def columns(self, coded: Array) -> Floats:
        return (coded[:, None] == np.arange(len(self.classes))).astype(np.float32)

    def from_columns(self, columns: Floats) -> Array:
        return columns.argmax(axis=-1)

    def guessed(self, estimates: Floats, known: Floats) -> Floats:
        chances = softmax(SHARPNESS * estimates, axis=1)
        for _ in range(_BALANCING_STEPS):
            chances *= (known.mean(axis=0) + 1e-3) / (chances.mean(axis=0) + 1e-9)
            chances /= chances.sum(axis=1, keepdims=True)
        return chances

    def is_wrong(self, label: Any, truth: Any) -> bool:
        return bool(label != truth)

    def names(self, decided: list[Any], others: Sequence[Any] = ()) -> dict[Any, str]:
        labels = dict.fromkeys([*decided, *others])
        return {label: str(label) for label in sorted(labels, key=lambda label: (isinstance(label, str), label))}

    def _tempered(self, outputs: Floats) -> Floats:
        """The temperature scales the evidence and leaves the prior alone. Under `auto` the data's prior comes back."""
        prior = self.prior if self.favour is None else self.skew
        return (outputs.astype(np.float64) - self.prior) / self.temperature + prior

    def _merits(self, values: Floats) -> Floats:
        return values / np.power(self.counts, self.favour) if self.favour else values

    def _best_favour(self, outputs: Floats, coded: Array) -> float:
        """As much as gains more macro-F1 than it costs accuracy.

        A rare class has few held-out rows, so there the chances stand in for the labels.
        """
        if max(self.counts) < _UNEVEN * min(self.counts):  # No class is rare.
            return 0.0
        values = self.values(outputs)
        labels = self.columns(coded)
        trust = labels.sum(axis=0) / (labels.sum(axis=0) + _HALF_TRUSTED)
        truth = trust * labels + (1 - trust) * values

        def worth(favour: float) -> float:
            decided = self.columns(replace(self, favour=favour).decide(values))
            right = (truth * decided).sum(axis=0)
            return float((2 * right / ((truth + decided).sum(axis=0) + 1e-9)).mean() + right.sum() / len(coded))

        return max(_FAVOURS, key=worth)

    def _shifted(self, outputs: "Tensor") -> "Tensor":
        return outputs + outputs.new_tensor(self._balance[1])

    @cached_property
    def _class_weights(self) -> Floats:
        return 1 / np.array(self.counts) if self.balanced else np.array(self.weights or [1.0] * len(self.classes))

    @cached_property
    def _balance(self) -> tuple[Floats, Floats]:
        """[classes] row weights, and a shift of the logits in training. Each does half of the weighting.

        Weights alone let a class with a few rows swamp a batch, and a shift alone would let the generator neglect it.
        """
        scarcity = 1 / self._class_weights
        weights = (scarcity + _FLOOR * scarcity.max()) ** -0.5
        weights /= np.average(weights, weights=self.counts)
        return weights.astype(np.float32), np.log(weights * scarcity).astype(np.float32)


def _some(labels: list[Any], most: int) -> str:
    return ", ".join(f"{label!r:.60}" for label in labels[:most]) + (", ..." if len(labels) > most else "")
