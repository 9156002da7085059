"""Check what a caller passes, once, before any long work."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral, Real
from typing import Any

import numpy as np

from whyword.arrays import Floats
from whyword.errors import InputError
from whyword.explanation import Span
from whyword.io.tables.labels import label_key
from whyword.io.tables.names import listed, plain_name
from whyword.io.tables.records import Spans, joined_text
from whyword.model.targets import Target
from whyword.tasks.single import Task
from whyword.text.finding import QuoteFinder, lost_notice

log = logging.getLogger("whyword")
_SPANS = "[start, end] spans of its text, or quotes from it"


def as_list(values: Any, name: str) -> list[Any]:
    """Plain Python values from a list, an array, a tensor or a column. A table gives its rows."""
    if isinstance(values, str | bytes):
        raise InputError(f"{name} must be a list, not a lone string. Wrap it: [{values[:20]!r}].")
    if hasattr(values, "column_names") and (columns := column_names(values)):  # Arrow's and Hugging Face's tables
        return _rows_of([as_list(values[column], name) for column in columns])
    if len(getattr(values, "shape", ())) == 2:  # a data frame's rows, not its column names
        table = plain(values) if hasattr(values, "tolist") else np.asarray(values, dtype=object).tolist()
        return _rows_of([list(map(plain, column)) for column in zip(*table, strict=True)])
    values = plain(values)
    if not isinstance(values, Iterable) or isinstance(values, Mapping | Set):
        raise InputError(f"{name} must be a list, not {type(values).__name__}.")
    return list(map(plain, values))


def as_rows(texts: Any, usual: Sequence[str] = ()) -> list[Any]:
    """Texts, or pairs as tuples. A table of two columns holds pairs, unless one is `text` and the other `label`.

    A table that has all the `usual` columns, which are a model's, gives those joined.
    """
    columns = column_names(texts)
    if found := usual_columns(usual, columns):
        pair = [as_list(texts["text_pair"], "texts")] if "text_pair" in columns else []
        return _rows_of([joined_columns([as_list(texts[name], "texts") for name in found]), *pair])
    if "text" in columns and (len(columns) > 2 or {"label", "labels"} & set(columns)):
        return _rows_of([as_list(texts[name], "texts") for name in ("text", "text_pair") if name in columns])
    if len(columns) > 2:
        raise which_column("texts", columns)
    return [tuple(row) if isinstance(row, list) else row for row in _unwrapped(as_list(texts, "texts"))]


def usual_columns(usual: Sequence[str], columns: Iterable[Any]) -> list[Any]:
    """The table's own names for a model's columns. Empty unless it has them all."""
    there = {plain_name(str(name)): name for name in columns} if usual else {}
    return [there[plain_name(name)] for name in usual] if there.keys() >= set(map(plain_name, usual)) else []


def joined_columns(columns: list[list[Any]]) -> list[str]:
    return [joined_text(f"texts[{row}]", cells) for row, cells in enumerate(zip(*columns, strict=True))]


def warn(notices: list[str]) -> None:
    for notice in notices:
        log.warning(notice)


def as_column(values: Any, name: str, rows: int) -> list[Any]:
    column = as_list(values, name)
    if len(column) != rows:
        raise InputError(f"There are {rows:,} texts but {len(column):,} {name}.")
    return column


def as_label_column(labels: Any, rows: int) -> list[Any]:
    """One label for each row, as it was typed. A table gives its only column, or the one named `label`."""
    columns = column_names(labels)
    if len(columns) > 1 and "label" not in columns:
        raise which_column("labels", columns)
    return _unwrapped(as_column(labels["label"] if "label" in columns else labels, "labels", rows))


def respelled(labels: list[Any], target: Target, notices: list[str]) -> list[Any]:
    """A label that is no class, but differs from just one only in case or spacing, becomes that class."""
    classes = defaultdict(list)
    for choice in target.choices or ():
        if isinstance(choice, str):
            classes[label_key(choice)].append(choice)
    alike = {label: classes[label_key(label)] for label in {label for label in labels if isinstance(label, str)}}
    meant = {label: same[0] for label, same in sorted(alike.items()) if len(same) == 1 and label not in same}
    if meant:
        notices.append(f"Read the labels {listed(meant)} as {listed(meant.values())}.")
    return [meant.get(label, label) if isinstance(label, str) else label for label in labels]


def as_weights(sample_weight: Any, rows: int) -> Floats:
    weights = _unwrapped(as_column(sample_weight, "weights in sample_weight", rows))
    for number, weight in enumerate(weights):
        if not (isinstance(weight, Real) and 0 <= float(weight) < np.inf):
            raise InputError(f"sample_weight[{number}] is {weight!r:.40}. Each row needs a finite number from 0 up.")
    if not any(weights):
        raise InputError("Every weight in sample_weight is zero, which leaves no row to train on.")
    return np.array(weights, np.float64)


def as_spans(rationales: Any, rows: list[Any], task: Task, questions: Sequence[Any] = ()) -> list[list[Any]]:
    """For each row, the human spans of each of its texts. A pair's entry is (spans, spans_pair).

    With `questions`, those of each question, from a dict by the name of the label or aspect.
    """
    found, lost, names = [], list[str](), list(map(label_key, questions))
    for number, (given, row) in enumerate(zip(as_column(rationales, "rationales", len(rows)), rows, strict=True)):
        try:
            if questions:
                named = {label_key(name): _spans(own, row, lost) for name, own in (given or {}).items()}
                found.append(list(map(named.get, names)))
            else:
                sides = [given] * task.parts if task.parts == 1 or given is None else given
                found.append([_spans(side, text, lost) for side, text in zip(sides, task.texts(row), strict=True)])
        except (TypeError, ValueError, KeyError, AttributeError) as error:
            form = "a dict from labels or aspects to" if questions else "a list of"
            raise InputError(f"rationales[{number}] is not {form} {_SPANS}: {error}") from None
    warn(lost_notice(lost))
    return found


def _spans(spans: Any, text: str, lost: list[str]) -> Spans | None:
    if spans is None:
        return None
    if isinstance(spans, str) and spans:
        raise TypeError(f"{spans!r:.40} is a lone string")
    pairs, finder = [], QuoteFinder(text, lost)
    for span in spans:
        own = span.to_dict() if isinstance(span, Span) else span
        if isinstance(own, str):
            pairs += finder.find(own)
        else:
            pairs.append((own["start"], own["end"]) if isinstance(own, Mapping) else own)
    for start, end in pairs:
        if not (isinstance(start, Integral) and isinstance(end, Integral) and 0 <= int(start) <= int(end) <= len(text)):
            raise ValueError(f"[{start}, {end}] is out of range for {len(text)} characters")
    return [(int(start), int(end)) for start, end in pairs]


def plain(value: Any) -> Any:
    """The Python form of what NumPy, pandas, torch or Arrow holds."""
    if not isinstance(value, str) or isinstance(value, np.generic):
        for method in ("to_pylist", "as_py", "tolist"):
            if hasattr(value, method):
                return getattr(value, method)()
    return value


def _rows_of(columns: list[list[Any]]) -> list[Any]:
    return columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))


def _unwrapped(rows: list[Any]) -> list[Any]:
    """Rows of one item each, as a database's cursor or `csv.reader` gives them, stand for those items."""
    return [row[0] for row in rows] if all(isinstance(row, list | tuple) and len(row) == 1 for row in rows) else rows


def column_names(values: Any) -> list[Any]:
    """Empty for what is not a table. A pandas series would answer any name that is in its index."""
    if hasattr(values, "column_names") and not isinstance(values, Mapping):
        return list(values.column_names or ())
    return list(getattr(values, "columns", ())) if len(getattr(values, "shape", ())) == 2 else []


def which_column(name: str, columns: list[Any]) -> InputError:
    return InputError(f"The {name} are a table with the columns {listed(columns)}. Give the column that holds them.")
