"""A file of texts and their probabilities, such as an LLM's, as a teacher."""

import json
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from whyword.errors import InputError
from whyword.io.tables import Record, read_table
from whyword.io.tables.names import listed, plain_name
from whyword.io.tables.numbers import parse_targets
from whyword.teaching.teacher import Teacher

_BY_CLASS = "probabilities"  # one column with a JSON object in each cell, as `explain --scores` writes it


def table_teacher(
    path: Path, *, regression: bool, columns: Sequence[str] = (), decimal: str | None = None, **reading: Any
) -> Teacher:
    """Its rows are matched to the user's by their texts, so their order does not matter."""
    records = [own for own in read_table(path, **reading, labelled=False).records if own.has_text]
    names = _named(path, records, columns) if columns else _found(path, records, regression)
    if regression and len(names) == 1:
        labelled = [replace(record, label=record.columns.get(names[0])) for record in records]
        answers = parse_targets(labelled, [], decimal)
    else:
        answers = [_answer(record, names) for record in records]
    known = {_key(record.text): own for record, own in zip(records, answers, strict=True)}

    def answer(rows: list[Any]) -> list[Any]:
        if missing := [row for row in rows if _key(row) not in known]:
            raise InputError(f"{path} has no row for {len(missing):,} of the texts, such as {missing[0]!r:.60}.")
        return [known[_key(row)] for row in rows]

    return Teacher(path.name, answer, regression, can_be_asked=False)


def _key(row: Any) -> tuple[str, ...]:
    return tuple(" ".join(text.split()) for text in ((row,) if isinstance(row, str) else row))


def _named(path: Path, records: list[Record], columns: Sequence[str]) -> list[str]:
    there = {plain_name(name): name for record in records for name in record.columns}
    if unknown := [name for name in columns if plain_name(name) not in there]:
        raise InputError(f"{path} has no column {listed(unknown)}. Beside the text it has {listed(there.values())}.")
    return [there[plain_name(name)] for name in columns]


def _found(path: Path, records: list[Record], regression: bool) -> list[str]:
    there = list(dict.fromkeys(name for record in records for name in record.columns))
    names = [name for name in there if plain_name(name) == _BY_CLASS]
    for name in [] if names else there:
        numbers = [_number(record.columns.get(name)) for record in records]
        fitting = sum(number is not None and (regression or 0 <= number <= 1) for number in numbers)
        names += [name] * (fitting > 0.9 * len(records))  # The other cells are then refused by their place.
    if not names or (regression and len(names) > 1):
        wanted = "one column of numbers" if regression else "a column of probabilities for each class"
        raise InputError(f"{path} needs {wanted}. Name them with --teacher-column: it has {listed(there)}.")
    logging.getLogger("whyword").warning(f"Read the teacher's answers from the columns {listed(names)}.")
    return names


def _answer(record: Record, names: list[str]) -> Any:
    cells = {name: record.columns.get(name) for name in names}
    if len(names) == 1:
        with suppress(ValueError, TypeError):
            cell: Any = cells[names[0]]
            if isinstance(by_class := cell if isinstance(cell, Mapping) else json.loads(cell), Mapping):
                return by_class
    numbers = {name: _number(cell) for name, cell in cells.items()}
    if odd := [name for name, number in numbers.items() if number is None]:
        raise InputError(f"{record.where}: the column {odd[0]!r} holds {cells[odd[0]]!r:.40}, and not a number.")
    return numbers if len(names) > 1 else numbers[names[0]]


def _number(cell: Any) -> float | None:
    """0.25, 0,25 and 25% are the same."""
    spelled = str(cell).strip().replace(",", ".")
    with suppress(ValueError):
        return float(spelled[:-1]) / 100 if spelled.endswith("%") else float(spelled)
    return None
