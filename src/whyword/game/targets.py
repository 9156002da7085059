"""What is predicted, a class or a number: how to read the networks' outputs, score them and calibrate them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import log_softmax, softmax

from whyword.arrays import Array, Floats


@dataclass(frozen=True)
class Classes:
    """Outputs are logits; coded targets are indices into `classes`."""

    classes: list[Any]
    counts: list[int]  # training rows of each class
    balanced: bool
    temperature: float = 1.0

    @property
    def width(self) -> int:
        return len(self.classes)

    @property
    def prior(self) -> Floats:
        """The output that stands for no evidence."""
        counts = np.ones(self.width) if self.balanced else np.array(self.counts)
        return np.log(counts / counts.sum()).astype(np.float32)

    def encode(self, labels: list[Any]) -> Array:
        index = {label: code for code, label in enumerate(self.classes)}
        return np.array([index[label] for label in labels], np.int64)

    def values(self, outputs: Floats) -> Floats:
        """[rows, classes] probabilities. The temperature scales the evidence and leaves the prior alone."""
        return softmax(self._tempered(outputs, self.temperature), axis=1)

    def decode(self, values: Floats) -> tuple[list[Any], list[float | None]]:
        """The likeliest labels, and their probabilities."""
        return [self.classes[code] for code in values.argmax(axis=1)], list(values.max(axis=1).tolist())

    def quality(self, outputs: Floats, coded: Array) -> float:
        """Accuracy."""
        return float((self.values(outputs).argmax(axis=1) == coded).mean())

    def loss(self, outputs: Floats, coded: Array) -> float:
        """Cross-entropy against Platt's smoothed targets, which keep a small, separable set from claiming certainty."""
        seen = np.bincount(coded, minlength=self.width)[coded]
        log_p = log_softmax(self._tempered(outputs, self.temperature), axis=1)
        doubt = 2 / (len(coded) + 2)
        losses = -(1 - doubt) * log_p[np.arange(len(coded)), coded] - doubt * log_p.mean(axis=1)
        return float(np.average(losses, weights=1 / seen if self.balanced else None))

    def calibrated(self, outputs: Floats, coded: Array) -> "Classes":
        from scipy.optimize import minimize_scalar

        def loss(temperature: float) -> float:
            return replace(self, temperature=temperature).loss(outputs, coded)

        return replace(self, temperature=float(minimize_scalar(loss, bounds=(0.25, 10), method="bounded").x))

    def _tempered(self, outputs: Floats, temperature: float) -> Floats:
        return (outputs.astype(np.float64) - self.prior) / temperature + self.prior


@dataclass(frozen=True)
class Numbers:
    """Outputs and coded targets are in standard deviations from the training mean."""

    mean: float
    spread: float

    @property
    def width(self) -> int:
        return 1

    @property
    def prior(self) -> Floats:
        return np.zeros(1, np.float32)

    def encode(self, labels: list[Any]) -> Array:
        return ((np.array(labels, np.float64) - self.mean) / self.spread).astype(np.float32)

    def values(self, outputs: Floats) -> Floats:
        """[rows] predictions in the user's units."""
        return outputs[:, 0].astype(np.float64) * self.spread + self.mean

    def decode(self, values: Floats) -> tuple[list[Any], list[float | None]]:
        return values.tolist(), [None] * len(values)

    def quality(self, outputs: Floats, coded: Array) -> float:
        """The share of the training variance that is explained."""
        return 1 - self.loss(outputs, coded)

    def loss(self, outputs: Floats, coded: Array) -> float:
        return float(np.square(outputs[:, 0] - coded).mean())

    def calibrated(self, outputs: Floats, coded: Array) -> "Numbers":
        return self


Target = Classes | Numbers
