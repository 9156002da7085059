"""A text cut at its quotes, for a notebook, which runs no script. Pages use templates/quotes.js."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

Spans = Sequence[Mapping[str, Any]]


class Layer(NamedTuple):
    """A part of a text that the same labels quote throughout."""

    text: str
    quoting: list[int]  # the codes of those labels
    ending: list[int]  # of those whose quote ends here


def layers(text: str, quotes: Mapping[int, Spans]) -> list[Layer]:
    """`quotes` are by the code of their label, and may overlap."""
    spans = [(code, span["start"], span["end"]) for code, own in quotes.items() for span in own]
    following = dict(pairwise(sorted({0, len(text), *(edge for _, *own in spans for edge in own)})))
    found = {start: Layer(text[start:end], [], []) for start, end in following.items()}
    for code, start, end in spans:
        while start < end:
            layer, start = found[start], following[start]
            layer.quoting.append(code)
            if start == end:
                layer.ending.append(code)
    return list(found.values())
