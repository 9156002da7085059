"""Names for the array types that pass between modules, and the ragged indexing that they share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def bounds_of(sizes: Array) -> Ints:
    """Sizes [2, 3] give bounds [0, 2, 5]."""
    return np.concatenate(([0], np.cumsum(sizes))).astype(np.int64)


def owners(sizes: Array) -> Ints:
    """Sizes [2, 3] give [0, 0, 1, 1, 1]."""
    return np.repeat(np.arange(len(sizes)), sizes)


def ranges(starts: Array, sizes: Array) -> Ints:
    """Starts [7, 0] and sizes [2, 3] give [7, 8, 0, 1, 2]."""
    bounds = bounds_of(sizes)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], sizes)
