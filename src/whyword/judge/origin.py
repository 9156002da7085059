"""Where a report's rows came from, told without the folders of the user's machine."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whyword.errors import InputError
from whyword.io.tables.labels import is_missing
from whyword.io.tables.names import counted, listed, our_columns, plain_name
from whyword.io.tables.records import Record
from whyword.io.tables.source import Source, source_name

_SCORES = ("probabilities", "word_scores", "word_scores_pair")
# What identifies a row. Any `..._id` would not do: `patient_id` and `tax_id` identify a person.
_IDENTIFIER = re.compile(
    r"id|uuid|ticket|(?:row|record|text|doc|document|item|annotation|ticket|issue|case|complaint|review|comment|message"
    r"|post|tweet|response)_?(?:id|key|no|number)"
)


@dataclass(frozen=True)
class Origin:
    model: str | None = None  # its name
    file: str | None = None  # its name
    inputs: Sequence[Record] = ()  # the rows that were read from the file and given to the model
    notices: Sequence[str] = ()  # how the file was read, and what was left out
    label_column: str | None = None  # where the true labels came from
    label_named: bool = False  # whether the user chose that column, or it was guessed
    shown: Sequence[str] = ()  # the columns that the user asked to see

    @classmethod
    def of(cls, model: Source, data: Source, inputs: Sequence[Record], notices: Sequence[str], **own: Any) -> "Origin":
        """From the paths as the user gave them. The keywords are the last three fields."""
        there = dict.fromkeys(name for record in inputs for name in record.columns) if own.get("shown") else {}
        known = {plain_name(name) for name in (*there, own.get("label_column") or "")}
        if inputs and (unknown := [name for name in own.get("shown", ()) if plain_name(name) not in known]):
            raise InputError(f"--show-column {listed(unknown)} is none of the other columns: {listed(there)}.")
        told = [_without_folder(notice, source_name(data)) for notice in notices] + _gaps(inputs)
        return cls(_base_name(model), _base_name(source_name(data)), inputs, told, **own)

    def places(self, numbers: Sequence[int]) -> list[str]:
        rows = [self.inputs[number - 1].row if self.inputs else None for number in numbers]
        return [f"#{number}" if row is None else f"row {row}" for number, row in zip(numbers, rows, strict=True)]

    def columns(self, record: Mapping[str, Any], aside: dict[str, Any]) -> list[tuple[str, str]]:
        """The row's identifier and the columns asked for. A report is passed round, and others may be private.

        `aside` is the column of the true labels, where it counts as any other.
        """
        ours = {*our_columns(record), *_SCORES}
        own = {name: value for name, value in record.items() if name not in ours} | aside
        asked = {prefix + plain_name(name) for name in self.shown for prefix in ("", "input_")}
        identifier = next((name for name in own if _IDENTIFIER.fullmatch(plain_name(name))), None)
        wanted = (name for name in own if name == identifier or plain_name(name) in asked)
        return [(name, _cell(own[name])) for name in wanted if not is_missing(own[name])]


def _cell(value: Any) -> str:
    """A workbook gives the id 1001 as 1001.0."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _gaps(inputs: Sequence[Record]) -> list[str]:
    """Reading passes over empty rows without a notice, but a report's reader sees the numbers jump."""
    rows = {record.row for record in inputs if record.row is not None}
    missing = max(rows) - min(rows) + 1 - len(rows) if rows else 0
    if not missing:
        return []
    return [f"Empty or left out, between rows {min(rows)} and {max(rows)}: {counted(missing, 'row')} in all."]


def _base_name(path: Source) -> str:
    """Also of a path such as `.` or `model/`."""
    return os.path.basename(os.path.abspath(path))


def _without_folder(notice: str, path: str) -> str:
    """A notice spells a path as it was typed, or as pathlib tidies it, and may name a file that lies beside it."""
    for spelling in (path, str(Path(path))):
        folder = os.path.dirname(spelling.rstrip("/" + os.sep))
        if folder.strip("./" + os.sep):
            notice = notice.replace(spelling[: len(folder) + 1], "")
    return notice
