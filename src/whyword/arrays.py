"""Names for the array types that pass between modules, and the ragged indexing and small sums that they share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whyword.compiling import MOST_AT_ONCE, compiled

Array = NDArray[Any]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def bounds_of(sizes: Array) -> Ints:
    """Sizes [2, 3] give bounds [0, 2, 5]."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=bounds[1:])
    return bounds


def sizes_of(bounds: Ints) -> Ints:
    """The reverse."""
    return bounds[1:] - bounds[:-1]


def owners(sizes: Array) -> Ints:
    """Sizes [2, 3] give [0, 0, 1, 1, 1]."""
    return np.arange(len(sizes)).repeat(sizes)


def ranges(starts: Array, sizes: Array) -> Ints:
    """Starts [7, 0] and sizes [2, 3] give [7, 8, 0, 1, 2]."""
    bounds = bounds_of(sizes)
    return np.arange(bounds[-1]) + (starts - bounds[:-1]).repeat(sizes)


def in_order(parts: Sequence[Floats], places: Sequence[Ints]) -> Floats:
    """One array, from parts of it and where each part's lines belong."""
    whole = np.empty((sum(map(len, parts)), *parts[0].shape[1:]), np.float32)
    for part, own in zip(parts, places, strict=True):
        whole[own] = part
    return whole


def shifted(values: Array, places: int) -> Array:
    """`np.roll` of a flat array, without its overhead."""
    return np.concatenate((values[-places:], values[:-places]))


class Bags(NamedTuple):
    """The rows of a sparse matrix. SciPy takes a third of a second to load, which one short text need not wait for."""

    weights: Floats
    columns: Ints
    bounds: Ints  # [rows + 1]
    width: int

    def matrix(self) -> Any:
        from scipy import sparse

        return sparse.csr_array(self[:3], shape=(len(self.bounds) - 1, self.width))

    def __matmul__(self, table: Floats) -> Floats:
        """A row's sum is the same to the last bit, whatever the other rows are."""
        sums = np.zeros((len(self.bounds) - 1, table.shape[1]), np.result_type(table, self.weights))
        _add_bags(self.columns, self.weights, self.bounds, table, sums)
        return sums


@compiled
def _add_bags(columns: Ints, weights: Floats, bounds: Ints, table: Floats, sums: Floats) -> None:
    for row in range(len(sums)):
        for entry in range(bounds[row], bounds[row + 1]):
            weight, column = weights[entry], columns[entry]
            if len(columns) <= MOST_AT_ONCE:  # Plain Python may be running this, and does better on a whole line.
                sums[row] += weight * table[column]
                continue
            for place in range(table.shape[1]):
                sums[row, place] += weight * table[column, place]


def log_softmax(logits: Floats, axis: int) -> Floats:
    lowered = logits - logits.max(axis=axis, keepdims=True)
    return lowered - np.log(np.exp(lowered).sum(axis=axis, keepdims=True))


def softmax(logits: Floats, axis: int) -> Floats:
    odds = np.exp(logits - logits.max(axis=axis, keepdims=True))
    return odds / odds.sum(axis=axis, keepdims=True)


def expit(logits: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -logits))
