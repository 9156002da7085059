"""Penalised least squares, for the linear scorers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from whyword.arrays import Floats
from whyword.scorers.ngrams import Design

_ITERATIONS, _TOLERANCE, _HINGE_TOLERANCES = 100, 0.01, (0.1, 0.025)  # The two together take as long as the one.
_BLOCK = 256  # rows whose products with all the others are worked out at once


@dataclass(frozen=True)
class Regression:
    """The rows' sparse features are `slots @ grams + pairs`, as in a `Design`. That product would be far larger."""

    slots: Any
    grams: Any
    pairs: Any
    dense: Floats  # [rows, width] the mean vector, and then any states of the frozen encoder

    @classmethod
    def of(cls, design: Design, *states: Floats) -> "Regression":
        slots, vectors = design.multiplied_out()
        return cls(slots, design.grams.matrix(), design.pairs.matrix(), np.hstack((vectors, *states)))

    def weights(self, duals: Floats) -> tuple[Floats, Floats]:
        """Those of the sparse and the dense features: the sum of the rows' features times `duals`."""
        return self.grams.T @ (self.slots.T @ duals) + self.pairs.T @ duals, self.dense.T @ duals

    def outputs(self, by_gram: Floats, by_dense: Floats) -> Floats:
        return self.slots @ (self.grams @ by_gram) + self.pairs @ by_gram + self.dense @ by_dense

    def kernel(self) -> Floats:
        """[rows, rows] the products of the rows' features."""
        rows = len(self.dense)
        blocks = (np.eye(rows, min(_BLOCK, rows - first), -first, np.float32) for first in range(0, rows, _BLOCK))
        return np.hstack([self.outputs(*self.weights(block)) for block in blocks])

    def solve(
        self, aims: Floats, weights: Floats, penalty: float, *, hinge: bool = False
    ) -> tuple[tuple[Floats, Floats], Floats]:
        """The weights and the bias, for `aims` [rows, outputs] and `weights` [rows, 1 or outputs].

        With `hinge` the aims are 0 or 1, and going past them is no error, as in a support vector machine. A rough
        first solution shows which rows do, and they are left out of the second.
        """
        weights, duals = (weights + 1e-9) / (weights + 1e-9).mean(axis=0), np.zeros(aims.shape, np.float32)
        if hinge:
            duals = self._duals(aims, weights, penalty, duals, _HINGE_TOLERANCES[0])
            errs = duals * (aims - 0.5) > 0  # A row's dual is its error.
            weights, duals = weights * errs + 1e-9, duals * errs
        found = self.weights(self._duals(aims, weights, penalty, duals, _HINGE_TOLERANCES[1] if hinge else _TOLERANCE))
        return found, ((aims - self.outputs(*found)) * weights).sum(axis=0) / weights.sum(axis=0)

    def _duals(self, aims: Floats, weights: Floats, penalty: float, start: Floats, tolerance: float) -> Floats:
        """It solves for the rows, which are fewer than the features, and for all outputs in one pass over those."""
        roots, totals = np.sqrt(weights).astype(np.float32), weights.sum(axis=0).astype(np.float32)

        def centred(values: Floats) -> Floats:  # leaves the bias out of the penalty
            return values - roots * (roots * values).sum(axis=0) / totals

        def product(flat: Floats) -> Floats:
            duals = flat.reshape(aims.shape)
            return (centred(roots * self.outputs(*self.weights(roots * centred(duals)))) + penalty * duals).ravel()

        wanted = centred(roots * aims.astype(np.float32))
        lengths = np.linalg.norm(wanted, axis=0) + 1e-9  # A rare class is solved as closely as a common one.
        system, first = LinearOperator((aims.size, aims.size), product, dtype=np.float32), start / roots / lengths
        duals, _ = cg(system, (wanted / lengths).ravel(), first.ravel(), rtol=tolerance, maxiter=_ITERATIONS)
        return roots * centred(duals.reshape(aims.shape) * lengths)
