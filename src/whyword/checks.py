"""Check what a caller passes, once, before any long work."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from numbers import Integral, Real
from typing import Any

import numpy as np

from whyword.errors import InputError
from whyword.explanation import Span
from whyword.reading import HumanSpans
from whyword.tasks.single import Task

MIN_ROWS = 10
MAX_CLASSES = 2000


def as_list(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes):
        raise InputError(f"{name} must be a list, not a lone string. Wrap it: [{values[:20]!r}].")
    if hasattr(values, "shape") and len(values.shape) == 2:  # a data frame's rows, not its column names
        return [row[0] if len(row) == 1 else tuple(row) for row in np.asarray(values, dtype=object).tolist()]
    if not isinstance(values, Iterable) or isinstance(values, Mapping | Set):
        raise InputError(f"{name} must be a list, not {type(values).__name__}.")
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def as_rows(texts: Any) -> list[Any]:
    return [tuple(row) if isinstance(row, list) else row for row in as_list(texts, "texts")]


def as_column(values: Any, name: str, rows: int) -> list[Any]:
    column = as_list(values, name)
    if len(column) != rows:
        raise InputError(f"There are {rows:,} texts but {len(column):,} {name}.")
    return column


def as_labels(labels: Any, rows: int, *, numbers: bool) -> list[Any]:
    column = as_column(labels, "labels", rows)
    for number, label in enumerate(column):
        usable = math.isfinite(label) if isinstance(label, Real) else isinstance(label, str) and not numbers
        if not usable:
            wanted = "a finite number" if numbers else "a string, a number or a bool"
            raise InputError(f"labels[{number}] is {label!r:.40}. Each row needs {wanted}; leave out rows without one.")
    if len({isinstance(label, str) for label in column}) > 1:
        raise InputError("The labels mix strings and numbers. Use one type for all of them.")
    return column


def check_learnable(labels: list[Any], *, numbers: bool) -> None:
    counts = Counter(labels)
    if len(labels) < MIN_ROWS:
        raise InputError(f"Too few rows: {len(labels)} have a text and a label, and training needs {MIN_ROWS} or more.")
    if len(counts) == 1:
        raise InputError(f"Every row has the label {labels[0]!r:.40}: that is one class, and training needs two.")
    if numbers:
        return
    if sum(count == 1 for count in counts.values()) > len(labels) / 2:
        raise InputError(
            f"The {len(labels):,} rows have {len(counts):,} different labels, so these look like ids or numbers rather "
            "than classes. Choose another label column (--label), or predict a number (--regression)."
        )
    if len(counts) > MAX_CLASSES:
        raise InputError(f"There are {len(counts):,} classes; the limit is {MAX_CLASSES:,}. Is the label column an id?")


def check_known(labels: list[Any], classes: list[Any]) -> None:
    unknown = set(labels) - set(classes)
    if unknown:
        named = ", ".join(f"{label!r:.40}" for label in sorted(unknown)[:5])
        known = ", ".join(f"{label!r:.40}" for label in classes[:10]) + (", ..." if len(classes) > 10 else "")
        raise InputError(f"Unknown labels: {named}. The training rows have {known}.")


def as_spans(rationales: Any, rows: list[Any], task: Task) -> list[list[HumanSpans]]:
    """For each row, the human spans of each of its texts. A pair's entry is (spans, spans_pair)."""
    found = []
    for number, (given, row) in enumerate(zip(as_column(rationales, "rationales", len(rows)), rows, strict=True)):
        sides = [given] * task.parts if task.parts == 1 or given is None else given
        try:
            found.append([_spans(side, text) for side, text in zip(sides, task.texts(row), strict=True)])
        except (TypeError, ValueError, KeyError) as error:
            raise InputError(f"rationales[{number}] is not a list of [start, end] spans of its text: {error}") from None
    return found


def _spans(spans: Any, text: str) -> HumanSpans:
    if spans is None:
        return None
    pairs = [
        (span.start, span.end)
        if isinstance(span, Span)
        else (span["start"], span["end"])
        if isinstance(span, Mapping)
        else span
        for span in spans
    ]
    for start, end in pairs:
        if not (isinstance(start, Integral) and isinstance(end, Integral) and 0 <= int(start) <= int(end) <= len(text)):
            raise ValueError(f"[{start}, {end}] is out of range for {len(text)} characters")
    return [(int(start), int(end)) for start, end in pairs]
