"""Penalised least squares, on features that are never multiplied out."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from whyword.arrays import Floats
from whyword.scorers.ngrams import Design

_ITERATIONS, _TOLERANCE = 100, 0.01
_BLOCK = 256  # rows whose products with all the others are worked out at once


@dataclass(frozen=True)
class Regression:
    design: Design  # by row, as matrices
    states: Floats  # [rows, the frozen encoder's width or 0]

    def weights(self, duals: Floats) -> tuple[Floats, Floats, Floats]:
        """Those of the n-grams, the vector and the states: the sum of the rows' features times `duals`."""
        design = self.design
        by_gram, by_vector = np.split(design.slots.T @ duals, [design.grams.shape[0]])
        return design.grams.T @ by_gram + design.pairs.T @ duals, design.vectors.T @ by_vector, self.states.T @ duals

    def outputs(self, by_gram: Floats, by_vector: Floats, by_state: Floats) -> Floats:
        return self.design.outputs(by_gram, by_vector) + self.states @ by_state

    def kernel(self) -> Floats:
        """[rows, rows] the products of the rows' features."""
        rows = len(self.states)
        blocks = (np.eye(rows, min(_BLOCK, rows - first), -first, np.float32) for first in range(0, rows, _BLOCK))
        return np.hstack([self.outputs(*self.weights(block)) for block in blocks])

    def solve(self, aims: Floats, weights: Floats, penalty: float) -> tuple[tuple[Floats, Floats, Floats], Floats]:
        """The weights and the bias, for `aims` [rows, outputs] and `weights` [rows, 1 or outputs].

        It solves for the rows, which are fewer than the features, and for all outputs in one pass over those.
        """
        weights = (weights + 1e-9) / (weights + 1e-9).mean(axis=0)
        roots = np.sqrt(weights).astype(np.float32)

        def centred(values: Floats) -> Floats:  # leaves the bias out of the penalty
            return values - roots * (roots * values).sum(axis=0) / len(roots)

        def product(flat: Floats) -> Floats:
            duals = flat.reshape(aims.shape)
            return (centred(roots * self.outputs(*self.weights(roots * centred(duals)))) + penalty * duals).ravel()

        wanted = centred(roots * aims.astype(np.float32))
        lengths = np.linalg.norm(wanted, axis=0) + 1e-9  # A rare class is solved as closely as a common one.
        system = LinearOperator((aims.size, aims.size), product, dtype=np.float32)
        duals, _ = cg(system, (wanted / lengths).ravel(), rtol=_TOLERANCE, maxiter=_ITERATIONS)
        found = self.weights(roots * centred(duals.reshape(aims.shape) * lengths))
        return found, ((aims - self.outputs(*found)) * weights).mean(axis=0)
