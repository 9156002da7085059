"""The headings under which decisions are listed."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from whyword.model.targets import Target

_BANDS = 4


def headings(target: Target, decided: list[Any], others: Sequence[Any] = ()) -> dict[Any, str]:
    """For each of these labels, in order. Numbers get bands that hold about equal shares of the decisions."""
    labels = sorted({*decided, *others}, key=lambda label: (isinstance(label, str), label))
    if target.scored:
        return {label: str(label) for label in labels}
    if not decided:
        return {}
    edges = np.unique([float(f"{edge:.3g}") for edge in np.quantile(decided, np.arange(1, _BANDS) / _BANDS)])
    inner = [f"{low:g} to {high:g}" for low, high in pairwise(edges)]
    bands = [f"under {edges[0]:g}", *inner, f"{edges[-1]:g} and over"]
    return {value: bands[edges.searchsorted(value, "right")] for value in labels}
