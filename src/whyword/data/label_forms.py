"""Labels as Python holds them are read as a file's cells are, and decisions go back in the same form."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from whyword.data.checks import as_column, as_label_column, as_spans, column_names, plain, respelled, warn, which_column
from whyword.errors import InputError
from whyword.io.labelling.label_cells import Across, LabelCells, Unclear
from whyword.io.labelling.several import check_doubts, read_labels
from whyword.io.tables.names import listed, unrepeated
from whyword.io.tables.read_options import ReadOptions
from whyword.model.targets import Aspects, Classes, Labels, Several, Target
from whyword.model.targets.several import Form
from whyword.tasks.single import Task

_IN_PYTHON = (
    "Give each row one class, a list of its labels, or a dict from aspect to class. [] and {} say that nothing "
    "applies, and None that the row has no label yet. exact_labels=True takes each class as it stands."
)


class Given(NamedTuple):
    kind: type[Target]
    labels: list[Any]  # None for a row without one
    form: Form = "records"
    questions: Sequence[Any] = ()  # the columns of a matrix or a frame


def given_labels(labels: Any, rows: list[Any], notices: list[str], *, exact: bool = False, **options: Any) -> Given:
    """`exact` takes classes as they stand. The options are `read_table`'s, for labels of a known kind."""
    values, column, form = _cells(labels, len(rows), sure=bool(options))
    nested = any(isinstance(row, list | dict) for row in values)  # not spelled in strings, so they keep their form
    if exact and not (nested or options):
        return Given(Classes, values)
    options.setdefault("by_aspect", column != "cats" and dict in map(type, values))
    wanted = ReadOptions(**options)
    places = [f"labels[{row}]" for row in range(len(rows))]
    try:
        cells = LabelCells(values, column, wanted)
        found, several = read_labels(cells, places, column, replace(wanted, several=nested or wanted.several), notices)
        if not exact:
            check_doubts(found, [str(row).strip() for row in rows], places, wanted, notices)
    except Unclear as error:
        raise InputError(f"{error.args[0]} {_IN_PYTHON}") from None
    if not several:
        return Given(Classes, [label[0] if isinstance(label, list) else label for label in found])
    kind = Aspects if dict in map(type, found) else Labels
    if not nested:
        return Given(kind, [own if isinstance(own, list | dict | None) else [own] for own in found])
    form = "records" if cells.form == "slots" else "matrix" if cells.width else form
    return Given(kind, found, form, () if form == "records" else cells.names)


def _cells(labels: Any, rows: int, *, sure: bool) -> tuple[list[Any], str, Form]:
    """Each row's cell or cells, the name of their column, and their form. Unless `sure`, a table may hold no labels."""
    columns = column_names(labels)
    stems = list(map(unrepeated, columns))
    if name := next((n for n in ("labels", "aspects", "label") if n in columns and stems.count(n) == 1), None):
        labels, columns = labels[name], [name]
    values = as_column(labels.toarray() if hasattr(labels, "toarray") else labels, "labels", rows)
    if len(columns) < 2 and (len(getattr(labels, "shape", ())) != 2 or labels.shape[1] < 2):
        if all(isinstance(row, tuple) and len(row) == 1 for row in values):  # as a database's cursor gives them
            values = [row[0] for row in values]
        values = [_cell(row) if isinstance(row, list | tuple | Set | Mapping) else row for row in values]
        return values, str(columns[0] if columns else getattr(labels, "name", "")), "records"
    names = [f"{n} ({at})" if n in columns[:at] else n for at, n in enumerate(columns)] or list(range(labels.shape[1]))
    words = ({str(cell) for cell in own if not isinstance(cell, float)} for own in zip(*values, strict=True))
    if not sure and any(len(own) > max(rows / 2, 4) for own in words):
        raise which_column("labels", names)  # One of them holds ids or texts.
    return [Across(zip(names, map(_cell, row), strict=True)) for row in values], "", "frame" if columns else "matrix"


def more_labels(kind: type[Target], questions: Sequence[Any], labels: Any, rows: int, **options: Any) -> list[Any]:
    """More labels of a known kind, in any form. A matrix has the columns `questions`."""
    given = given_labels(labels, [None] * rows, [], exact=True, several=True, by_aspect=kind is Aspects, **options)
    if given.form != "matrix":
        return given.labels
    if len(given.questions) != len(questions):
        raise InputError(f"The labels have {len(given.questions)} columns, but the model has {listed(questions)}.")
    if given.kind is Aspects:
        return [row and {questions[at]: own for at, own in row.items()} for row in given.labels]
    return [row and [questions[at] for at in row] for row in given.labels]


def labels_for(target: Target, labels: Any, rows: int, *, strict: bool = True) -> list[Any]:
    """True labels as a trained target spells them. Unless `strict`, it need not know them."""
    if not isinstance(target, Several):
        notices: list[str] = []
        column = respelled(as_label_column(labels, rows), target, notices)
        if strict:
            target.check_known(column)
            warn(notices)
        return column
    answered = isinstance(target, Aspects) and len(getattr(labels, "shape", ())) == 2  # as `predict` writes "nothing"
    found = more_labels(type(target), target.questions, labels, rows, blank="none" if answered else None)
    if None in found:
        raise InputError(f"labels[{found.index(None)}] is missing. Leave out the rows that have no label.")
    return target.matched(found) if strict or None in target.truths(found) else target.truths(found)


def classes_of(target: Target) -> Any:
    if isinstance(target, Aspects):
        return [np.array([None, *own], object) for own in target.classes]
    classes = target.choices or []
    return np.array(classes, dtype=object if isinstance(classes[0], str) else None)


def spans_for(target: Target, rationales: Any, rows: list[Any], task: Task) -> list[list[Any]]:
    """For each row, the human spans of each of its texts or else of each question."""
    rationales = [None] * len(rows) if rationales is None else rationales
    return as_spans(rationales, rows, task, target.questions if isinstance(target, Several) else ())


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


def _cell(value: Any) -> Any:
    """In plain types. A frame holds whole numbers as floats once a cell is empty."""
    value = plain(value)
    if isinstance(value, Mapping):
        return {name: _cell(own) for name, own in value.items()}
    if isinstance(value, list | tuple | Set):
        return list(map(_cell, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
