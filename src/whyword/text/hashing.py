"""Hashes of tokens, and the keys that a saved model holds in place of their spelling.

The quick hash can be undone step by step, so it is never saved whole. A key is the start of a one-way digest of it.
"""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from whyword.arrays import Array, Ints, bounds_of
from whyword.compiling import compiled

START = np.uint64(0xCBF29CE484222325)
_SPARE_BITS = 20  # At most one unknown token in a million is given another's row. Longer keys make guessing surer.


def code_points(strings: Sequence[str]) -> tuple[Array, Ints]:
    """All their characters end to end, and the bounds of each."""
    points = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), np.uint32)
    return points, bounds_of(np.fromiter(map(len, strings), np.int64, len(strings)))


def hashes_of(strings: Sequence[str]) -> Array:
    return hashes(*code_points(strings))


@compiled
def mixed(state: np.uint64, value: int | np.uint64) -> np.uint64:
    """A 64-bit hash of what came before and one more value."""
    state = (state ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(29))


@compiled
def hashes(points: Array, bounds: Ints) -> Array:
    found = np.empty(len(bounds) - 1, np.uint64)
    for string in range(len(found)):
        state = START
        for point in points[bounds[string] : bounds[string + 1]]:
            state = mixed(state, point)
        found[string] = state
    return found


def digests(hashes: Array) -> Array:
    """One-way. The top bit is always set, so that a key shows where it was cut."""
    found = b"".join([blake2b(own, digest_size=8).digest() for own in hashes.astype("<u8").view("V8").tolist()])
    return np.frombuffer(found, "<u8") | np.uint64(1 << 63)


def keys_of(hashes: Array) -> tuple[Array, Ints]:
    """The keys of a table's rows, sorted and as short as tells them apart, and the row that each stands for."""
    whole = digests(hashes)
    order = whole.argsort()
    cut = 63 - _SPARE_BITS - len(whole).bit_length()
    while cut and not np.diff(whole[order] >> np.uint64(cut)).all():
        cut -= 1
    return whole[order] >> np.uint64(cut), order


def rows_of(keys: Array, digests: Array) -> Ints:
    """Where the key of each digest stands in `keys`, or -1."""
    if not len(keys):
        return np.full(len(digests), -1)
    wanted = digests >> np.uint64(64 - int(keys[0]).bit_length())
    rows = keys.searchsorted(wanted).clip(max=len(keys) - 1)
    return np.where(keys[rows] == wanted, rows, -1)
