"""One class for each row."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from whyword.arrays import Array, Floats, softmax
from whyword.errors import InputError
from whyword.io.tables.labels import match_labels
from whyword.io.tables.names import listed
from whyword.model.targets.base import Target, Wording
from whyword.settings import Settings

MAX_CLASSES = 2000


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
    scored = True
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
        return [f"Classes with a single row stay in training, but can hardly be learned: {listed(lone, 5)}."]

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
                f"Unknown labels: {listed(sorted(unknown), 5)}. The training rows have {listed(self.classes, 10)}."
            )

    def matched(self, labels: list[Any]) -> list[Any]:
        return match_labels(labels, self.classes)

    def truths(self, labels: list[Any]) -> list[Any]:
        """A label that the model does not know is shown as it is."""
        matched = match_labels(labels, self.classes, strict=False)
        return [label if label in self.classes else str(label) for label in matched]

    def encode(self, labels: list[Any]) -> Array:
        index = {label: code for code, label in enumerate(self.classes)}
        return np.array([index[label] for label in labels], np.int64)

    @cached_property
    def prior(self) -> Floats:
        counts = np.array(self.counts) * self.class_weights
        return np.log(counts / counts.sum()).astype(np.float32)

    @cached_property
    def skew(self) -> Floats:
        logs = np.log(np.multiply(self.counts, self.weights or 1))
        return (logs - logs.mean()).astype(np.float32)

    @property
    def choices(self) -> list[Any]:
        return self.classes

    def values(self, outputs: Floats) -> Floats:
        return softmax(self.logits(outputs), axis=1)

    def decide(self, values: Floats) -> Array:
        return self.merits(values).argmax(axis=1)

    def runner_up(self, values: Floats) -> Array:
        """Never the decided class, even in a tie."""
        merits = self.merits(values).copy()
        merits[np.arange(len(merits)), merits.argmax(axis=1)] = -np.inf
        return merits.argmax(axis=1)

    def decode(self, values: Floats) -> tuple[list[Any], list[float | None]]:
        decided = self.decide(values)
        return [self.classes[code] for code in decided], list(self.confidence(values, decided).tolist())

    def confidence(self, values: Floats, decided: Array) -> Floats:
        return values[np.arange(len(values)), decided]

    def quality(self, outputs: Floats, coded: Array, missed: int = 0) -> float:
        return float((self.decide(self.values(outputs)) == coded).sum() / (len(coded) + missed))

    def columns(self, coded: Array) -> Floats:
        return (coded[:, None] == np.arange(len(self.classes))).astype(np.float32)

    def from_columns(self, columns: Floats) -> Array:
        return columns.argmax(axis=-1)

    def logits(self, outputs: Floats) -> Floats:
        """The temperature scales the evidence and leaves the prior alone. Under `auto` the data's prior comes back."""
        prior = self.prior if self.favour is None else self.skew
        return (outputs.astype(np.float64) - self.prior) / self.temperature + prior

    def merits(self, values: Floats) -> Floats:
        """The class with the highest is decided."""
        return values / np.power(self.counts, self.favour) if self.favour else values

    @cached_property
    def class_weights(self) -> Floats:
        return 1 / np.array(self.counts) if self.balanced else np.array(self.weights or [1.0] * len(self.classes))
