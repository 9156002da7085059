"""A file of texts with their labels or probabilities, such as an LLM's, as a teacher."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from whyword.errors import InputError
from whyword.io.tables.names import listed
from whyword.io.tables.numbers import parse_targets
from whyword.io.tables.opening import open_cells
from whyword.io.tables.read_options import ReadOptions
from whyword.teaching.columns import AnswerColumns
from whyword.teaching.teacher import Teacher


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
