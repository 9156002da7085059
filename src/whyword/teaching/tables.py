"""A file of texts with their labels or probabilities, such as an LLM's, as a teacher."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

from whyword.errors import InputError
from whyword.io.tables import Record
from whyword.io.tables.labels import is_missing, label_key
from whyword.io.tables.names import like_labels, listed, plain_name
from whyword.io.tables.numbers import parse_targets, share_in
from whyword.io.tables.opening import open_cells
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.span_cells import literal
from whyword.teaching.forms import BY_CLASS, Said, all_said, confidence_names, decision_names
from whyword.teaching.teacher import Teacher

_FITTING = 0.9  # of a column's filled cells. The others are then refused by their place.


def table_teacher(
    path: Path, *, regression: bool, columns: Sequence[str] = (), decimal: str | None = None, **reading: Any
) -> Teacher:
    """Its rows are matched to the user's by their texts, so their order does not matter."""
    stream = open_cells(path, ReadOptions(**reading, labelled=False))
    table = AnswerColumns(path, [own for own in stream if own.has_text], stream.label_column)
    if columns:
        names = table.named(columns)
    else:
        there = [name for name in table.cells if name != stream.label_column or not reading.get("label")]  # no truth
        names = table.of_numbers(there) if regression else table.of_classes(there)
        logging.getLogger("whyword").warning(f"Read the teacher's answers from the columns {listed(names)}.")
    answers: list[Any]
    if regression and len(names) == 1:
        labelled = [replace(own, label=cell) for own, cell in zip(table.records, table.cells[names[0]], strict=True)]
        answers = parse_targets(labelled, [], decimal)
    else:
        answers = table.said(names, chosen=bool(columns))
    known = {_key(own.text): said for own, said in zip(table.records, answers, strict=True) if said is not None}

    def answer(rows: list[Any]) -> list[Any]:
        if missing := [row for row in rows if _key(row) not in known]:
            raise InputError(
                f"{path} has no answer for {len(missing):,} of the texts, such as {missing[0]!r:.60}. "
                "Add their answers, or leave those texts out."
            )
        return [known[_key(row)] for row in rows]

    return Teacher(path.name, answer, regression, can_be_asked=False)


def _key(row: Any) -> tuple[str, ...]:
    return tuple(" ".join(text.split()) for text in ((row,) if isinstance(row, str) else row))


class AnswerColumns:
    """The columns beside the text."""

    def __init__(self, path: Path, records: list[Record], label_column: str | None) -> None:
        self.path, self.records = path, records
        self.cells = {} if label_column is None else {label_column: [literal(own.label) for own in records]}
        for name in dict.fromkeys(name for record in records for name in record.columns):
            self.cells[name] = [literal(own.columns.get(name)) for own in records]

    def named(self, columns: Sequence[str]) -> list[str]:
        there = {plain_name(name): name for name in self.cells}
        if unknown := [name for name in columns if plain_name(name) not in there]:
            raise InputError(f"{self.path} has no column {listed(unknown)}. It has {listed(there.values())}.")
        return [there[plain_name(name)] for name in columns]

    def of_numbers(self, there: list[str]) -> list[str]:
        names = [name for name in there if self._mostly(name, lambda cell: share_in(cell) is not None)]
        names = decision_names(names, predicted=True) or [n for n in names if plain_name(n) != "label"] or names
        if len(names) != 1:
            raise self._unclear("needs one column of numbers")
        return names

    def of_classes(self, there: list[str]) -> list[str]:
        """A column `label` beside each class's probability may be a person's, so there it is not the teacher's."""
        discrete = [name for name in there if not self._has_fractions(name)]
        labels, predicted = decision_names(discrete), decision_names(discrete, predicted=True)[:1]
        shares = [name for name in there if name not in labels and self._has_shares(name)]
        scores = [name for name in confidence_names(there) if name in shares or self._holds(name, list)]
        if by_class := [name for name in there if plain_name(name) == BY_CLASS]:
            return (labels if len(labels) == 1 and scores else predicted) + by_class
        if not labels and len(others := [name for name in there if name not in scores]) == 1 and others != shares:
            labels = others if like_labels(list(map(str, self.cells[others[0]]))) else []
        if len(labels) == 1 and (len(scores) == 1 or not any(map(self._has_fractions, shares))):
            return labels + scores[:1]
        if len(shares) > 1 or (shares and not labels):
            return predicted + shares
        raise self._unclear("needs one column of labels, or a column of probabilities for each class")

    def said(self, names: list[str], *, chosen: bool) -> list[Said | None]:
        """None for a row without an answer. `chosen` columns are the user's choice."""
        label = next(iter(self._labels_among(names)), None)
        rest = [name for name in names if name != label]
        fields: dict[str, list[Any]] = {} if label is None else {"label": self.cells[label]}
        if len(rest) > 1:
            by_class = (dict(zip(rest, row, strict=True)) for row in zip(*map(self._numbers, rest), strict=True))
            fields[BY_CLASS] = [None if all(own is None for own in row.values()) else row for row in by_class]
        elif rest and (self._holds(rest[0], Mapping) or self._holds(rest[0], list)):
            fields[BY_CLASS if self._holds(rest[0], Mapping) else "scores"] = self.cells[rest[0]]
        elif rest:
            fields |= self._confidences(label, rest[0], chosen) if label else {"label": self._numbers(rest[0])}
        rows = (dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True))
        return list(map(_said, self.records, rows))

    def _labels_among(self, names: list[str]) -> list[str]:
        simple = [name for name in names if not (self._has_fractions(name) or self._holds(name, Mapping))]
        words = [name for name in simple if self._mostly(name, lambda cell: share_in(cell) is None)]
        others = [name for name in names if name not in confidence_names(names)]
        lone = len(others) == 1 and others[0] in simple and (len(names) > 1 or not self._has_shares(others[0]))
        return decision_names(simple) or (others if lone else words)

    def _confidences(self, label: str, name: str, chosen: bool) -> dict[str, list[Any]]:
        """With two classes, a score under a half is seldom a confidence. It may be the chance of one of them."""
        scores, by_class = self._numbers(name), dict[str, list[float]]()
        for own, score in zip(self.cells[label], scores, strict=True):
            if score is not None and not is_missing(own):
                by_class.setdefault(label_key(own), []).append(score)
        given = [score for own in by_class.values() for score in own]
        if len(by_class) == 2 and min(given) < 0.5 and not plain_name(name).endswith(("confidence", "certainty")):
            low, high = sorted(by_class.values(), key=min)
            if max(low) <= min(high):  # A threshold on it made the labels.
                return {}
            if not chosen:
                raise InputError(
                    f"{self.path}: {name!r} may be the confidence in {label!r}, or the chance of one class. Name the "
                    "teacher's with --teacher-column: its labels, its labels and their confidence, or the chance alone."
                )
        return {"score": [median(given) if score is None else score for score in scores]} if given else {}

    def _numbers(self, name: str) -> list[float | None]:
        numbers = list(map(share_in, self.cells[name]))
        for record, cell, number in zip(self.records, self.cells[name], numbers, strict=True):
            if number is None and not is_missing(cell):
                raise InputError(f"{record.where}: the column {name!r} holds {cell!r:.40}, and not a number.")
        return numbers

    def _mostly(self, name: str, fits: Callable[[Any], bool]) -> bool:
        filled = [cell for cell in self.cells[name] if not is_missing(cell)]
        return sum(map(fits, filled)) > _FITTING * len(filled)

    def _holds(self, name: str, kind: type) -> bool:
        return self._mostly(name, lambda cell: isinstance(cell, kind))

    def _has_shares(self, name: str) -> bool:
        return self._mostly(name, lambda cell: (number := share_in(cell)) is not None and 0 <= number <= 1)

    def _has_fractions(self, name: str) -> bool:
        return self._has_shares(name) and any(0 < (share_in(cell) or 0) < 1 for cell in self.cells[name])

    def _unclear(self, need: str) -> InputError:
        return InputError(f"{self.path} {need}. Name them with --teacher-column: it has {listed(self.cells)}.")


def _said(record: Record, fields: dict[str, Any]) -> Said | None:
    first = next(iter(fields.values()))
    try:
        return None if is_missing(first) else all_said([first if len(fields) == 1 else fields], 1)[0]
    except InputError as error:
        raise InputError(f"{record.where}: {error}") from None
