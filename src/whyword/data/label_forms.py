"""The forms in which several labels a text come from Python, and go back: lists, dicts, a 0/1 matrix or a frame."""

from collections.abc import Mapping, Set
from typing import Any, NamedTuple

import numpy as np

from whyword.data.checks import (
    as_column,
    as_label_column,
    as_labels,
    as_named_spans,
    as_spans,
    column_names,
    plain,
    respelled,
    which_column,
)
from whyword.errors import InputError
from whyword.io.tables.labels import is_missing
from whyword.io.tables.names import listed
from whyword.model.targets import Aspects, Labels, Several, Target
from whyword.model.targets.several import Form
from whyword.tasks.single import Task


class Given(NamedTuple):
    kind: type[Several]
    labels: list[Any]  # a list or a dict for each row
    form: Form
    questions: list[Any]  # the columns of a matrix or a frame


def several_labels(labels: Any, rows: int) -> Given | None:
    """None where each row has one label. So has a table with a column `label`, or a row that is a tuple of one."""
    columns = column_names(labels)
    if "labels" in columns or "aspects" in columns:
        return several_labels(labels["labels" if "labels" in columns else "aspects"], rows)
    if "label" in columns:
        return None
    labels = labels.toarray() if hasattr(labels, "toarray") else labels
    values = as_column(labels, "labels", rows)
    if len(columns) > 1 or (len(getattr(labels, "shape", ())) == 2 and labels.shape[1] > 1) or _is_matrix(values):
        return _from_table(values, columns or list(range(len(values[0]))), "frame" if columns else "matrix")
    if any(isinstance(row, Mapping) for row in values):
        return Given(Aspects, [_mentioned(row) if isinstance(row, Mapping) else row for row in values], "records", [])
    if any(isinstance(row, list | Set) or (isinstance(row, tuple) and len(row) != 1) for row in values):
        lists = [
            list(dict.fromkeys(map(_hashable, row))) if isinstance(row, list | tuple | Set) else row for row in values
        ]
        return Given(Labels, lists, "records", [])
    return None


def like(known: Given, labels: Any, rows: int) -> list[Any]:
    """More labels of the `known` kind, in any form. A matrix has the known columns."""
    given = several_labels(labels, rows)
    if given is None or given.form == "records":
        return as_column(labels, "labels", rows) if given is None else given.labels
    names = given.questions
    if given.form == "matrix":
        names = known.questions or sorted({name for label in known.labels for name in label})
    if len(names) != len(given.questions):
        raise InputError(f"The labels have {len(given.questions)} columns, but the model has {listed(names)}.")
    table = as_column(labels.toarray() if hasattr(labels, "toarray") else labels, "labels", rows)
    return _from_table(table, names, given.form, known.kind).labels


def labels_for(target: Target, labels: Any, rows: int, *, strict: bool = True) -> list[Any]:
    """True labels as a trained target spells them. Unless `strict`, it need not know them."""
    if isinstance(target, Several):
        found = like(Given(type(target), [], target.form, target.questions), labels, rows)
        return target.matched(found) if strict or None in target.truths(found) else target.truths(found)
    return as_labels(labels, rows, target) if strict else respelled(as_label_column(labels, rows), target, [])


def classes_of(target: Target) -> Any:
    if isinstance(target, Aspects):
        return [np.array([None, *own], object) for own in target.classes]
    classes = target.choices or []
    return np.array(classes, dtype=object if isinstance(classes[0], str) else None)


def spans_for(target: Target, rationales: Any, rows: list[Any], task: Task) -> list[list[Any]]:
    """For each row, the human spans of each of its texts or else of each question."""
    rationales = [None] * len(rows) if rationales is None else rationales
    if isinstance(target, Several):
        return as_named_spans(rationales, rows, target.questions)
    return as_spans(rationales, rows, task)


def in_form(target: Target, labels: list[Any], index: Any = None) -> Any:
    """Decisions in the form that the training labels had. `index` is that of a frame's rows."""
    if not isinstance(target, Several):
        return np.array(labels, classes_of(target).dtype)
    if target.form == "records":
        return labels
    flags, answers = all(own == [True] for own in target.classes), map(target.answers, labels)
    table = [[int(name in row) if flags else row.get(name) for name in target.questions] for row in answers]
    matrix = np.array(table, np.int64 if flags else object).reshape(len(labels), len(target.questions))
    if target.form == "matrix":
        return matrix
    try:
        import pandas
    except ModuleNotFoundError:  # The frame was another library's, or the model has moved to another machine.
        return matrix
    return pandas.DataFrame(matrix, columns=target.questions, index=index if isinstance(index, pandas.Index) else None)


def _from_table(table: list[Any], columns: list[Any], form: Form, kind: type[Several] | None = None) -> Given:
    rows = [dict(zip(columns, row, strict=True)) for row in table]
    if kind is None and any(len(set(map(str, cells))) > max(len(table) / 2, 4) for cells in zip(*table, strict=True)):
        raise which_column("labels", columns)  # One of them holds ids or texts.
    if (kind or (Labels if all(_is_flag(cell) for row in table for cell in row) else Aspects)) is Aspects:
        return Given(Aspects, list(map(_mentioned, rows)), form, columns)
    if not all(_is_flag(cell) for row in table for cell in row):
        raise InputError("The model decides labels, so each column of the true labels must hold only 0 and 1.")
    return Given(Labels, [[name for name, cell in row.items() if cell] for row in rows], form, columns)


def _is_matrix(values: list[Any]) -> bool:
    """Lists of 0 and 1 that are all as long. As lists of labels they would repeat them."""
    sizes = {len(row) if isinstance(row, list | tuple) else 0 for row in values}
    return len(sizes) == 1 and min(sizes) > 1 and all(_is_flag(cell) for row in values for cell in row)


def _is_flag(cell: Any) -> bool:
    return isinstance(cell, bool | int | float) and cell in (0, 1)


def _mentioned(row: Mapping[Any, Any]) -> dict[Any, Any]:
    """A frame holds whole numbers as floats once a cell is empty."""
    cells = {name: plain(cell) for name, cell in row.items() if not is_missing(cell)}
    return {name: int(c) if isinstance(c, float) and c.is_integer() else c for name, c in cells.items()}


def _hashable(label: Any) -> Any:
    if isinstance(label := plain(label), list | dict | set):
        raise InputError(f"A label is {label!r:.40}. Each label must be a string, a number or a bool.")
    return label
