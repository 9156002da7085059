"""Open any source as a stream of records."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TypeVar

from whyword.errors import InputError
from whyword.io.labelling.label_cells import Across, LabelCells, is_filled
from whyword.io.labelling.own_output import TRUTHS, as_written, is_foreign, kind_of, typed_label
from whyword.io.labelling.tools import tool_rows
from whyword.io.tables import limits
from whyword.io.tables.columns import Columns
from whyword.io.tables.formats import read_rows
from whyword.io.tables.labels import BLANK, is_missing
from whyword.io.tables.names import OUTPUT_COLUMNS
from whyword.io.tables.read_options import ReadOptions, takes_read_options
from whyword.io.tables.records import Record, RecordStream, Row, joined_text
from whyword.io.tables.source import Source, source_name
from whyword.io.tables.span_cells import parse_named_spans, parse_spans
from whyword.text.finding import lost_notice

T = TypeVar("T")
_SPANS = (("rationale", parse_spans, 0), ("rationale_pair", parse_spans, 1), ("rationales", parse_named_spans, 0))


@takes_read_options
def open_table(source: Source, **options: Any) -> RecordStream:
    """Stream one record per row of `source`, in order. The arguments are those of `read_table`.

    Labels come as the file spells them, and rows without a text or label are kept.
    """
    wanted = ReadOptions(**options)
    stream = open_cells(source, wanted)
    head = _head(stream, lambda record: (*record.parts, *record.columns.values()))
    cells = LabelCells([record.label for record in head], stream.label_column or "", wanted)

    def read(record: Record) -> Record:
        try:
            label = cells.read(record.where, record.label)
        except InputError:
            if wanted.labelled:
                raise
            given = record.label if isinstance(record.label, Across) else {stream.label_column or "label": record.label}
            return replace(record, label=None, columns=record.columns | given)  # Nothing is graded on it.
        cells.unanswered.clear()
        if label is None or label is BLANK:
            label = ({} if cells.form == "aspects" else []) if wanted.blank == "none" else None
        record.label = label
        return record if wanted.several is None else record.shaped(several=wanted.several)

    return replace(stream, records=map(read, chain(head, stream)))


def open_cells(source: Source, wanted: ReadOptions) -> RecordStream:
    """Records whose `label` is still the row's cell, or its cells."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Give the path of a file or folder, or - for standard input, not a {type(source).__name__}.")
    name, notices = source_name(source), list[str]()
    if wanted.format not in (None, "lines"):
        from whyword.io.layouts.choice import read_layout  # layouts are built on this package

        return RecordStream(_checked(read_layout(source, wanted, notices), notices, []), notices)

    rows = tool_rows(read_rows(source, wanted, notices), notices)
    head = _head(rows, lambda row: row.values.values())
    if not head:
        if wanted.labelled:
            raise InputError(f"{name} has no rows of data. Check that the export worked.")
        return RecordStream(iter(()), [*notices, f"{name} has no rows of data."])
    found: dict[bool, Columns] = {}  # for the user's rows, and for those of our output: a table may have both
    foreign, lost = is_foreign([row.values for row in head]), list[str]()

    def is_ours(row: Row) -> bool:
        return not foreign and kind_of(row.values) not in (None, "empty")

    def columns_of(ours: bool, like: list[Row]) -> Columns:
        values, given = [(as_written(row) if ours else row).values for row in like], wanted
        if not (ours or foreign) and all(map(kind_of, values)):  # Our columns are none of these rows'.
            filled = {column for row in values for column, cell in row.items() if not is_missing(cell)}
            used = filled - {*TRUTHS} if "label" in filled else filled
            values = [{c: v for c, v in row.items() if c in used or c not in OUTPUT_COLUMNS} for row in values]
        if (theirs := found.get(False)) and wanted.labelled and wanted.label is None:
            given = replace(wanted, label=theirs.label_columns or theirs.roles.get("label"))
        return found.setdefault(ours, Columns(name, values, given, notices, ours))

    for ours in (False, True):
        if like := [row for row in head if is_ours(row) == ours]:
            columns_of(ours, like)

    def read(row: Row) -> Record:
        ours = is_ours(row)
        record = _record(as_written(row) if ours else row, found.get(ours) or columns_of(ours, [row]), wanted, lost)
        if foreign or not (ours or kind_of(row.values)):
            return record
        if ours and is_filled(record.label):
            return record
        typed, lone = typed_label(row.values), not isinstance(record.label, Across)
        return replace(record, label=typed) if typed is not None or (ours and lone) else record

    first, records = next(iter(found.values())), _checked(map(read, chain(head, rows)), notices, lost)
    return RecordStream(records, notices, first.roles.get("label"), list(first.texts.values()))


def _head(rows: Iterator[T], cells: Callable[[T], Iterable[Any]]) -> list[T]:
    """Enough rows to judge the columns by."""
    head, size = [], 0
    for row in islice(rows, limits.HEAD_ROWS):
        head.append(row)
        size += sum(len(cell) for cell in cells(row) if isinstance(cell, str))
        if size > limits.MAX_ROW_CHARS:
            break
    return head


def _checked(records: Iterable[Record], notices: list[str], lost: list[str]) -> Iterator[Record]:
    """Refuses a text that is too long, and at the end counts the quotes that were `lost`."""
    for record in records:
        for text in record.parts:
            limits.check_text(record.where, text)
        yield record
    notices += lost_notice(lost)


def _record(row: Row, columns: Columns, wanted: ReadOptions, lost: list[str]) -> Record:
    where, values, number = row
    found: dict[str, Any] = {}
    others: dict[str, Any] = {}
    for column, value in values.items():
        role = columns.role_of.get(column) or columns.late_role(column)
        if role and role not in found and (column in columns.role_of or columns.roles.get(role) not in values):
            found[role] = value
        elif column not in columns.label_columns:
            others[column] = value
    texts = [joined_text(where, list(map(found.get, columns.texts)))]
    if "text_pair" in columns.roles:
        texts.append(joined_text(where, [found.get("text_pair")]))
    if not texts[0] and (other := columns.other_text(values)):
        raise InputError(
            f"{where}: the row has no {columns.roles['text']!r}, but it has {other!r}. "
            "Give the text one name throughout the file."
        )
    spans: dict[str, Any] = {}
    for role, parse, side in _SPANS:
        if role not in found:
            continue
        before = len(lost)
        try:
            spans[role] = parse(where, found[role], texts[side], lost)
        except InputError:
            if wanted.labelled is not False and texts[side].strip():  # Otherwise nothing is graded on it.
                raise
        if role not in spans or len(lost) > before:  # What could not be read is passed on.
            others[columns.roles.get(role, columns.rationales)] = found[role]
    across = columns.label_columns and Across((name, values.get(name)) for name in columns.label_columns)
    group = values.get(columns.group) if columns.group else None
    return Record(
        text=texts[0] if len(texts) == 1 else (texts[0], texts[1]),
        label=across or found.get("label"),
        group=None if is_missing(group) else str(group).strip(),
        columns=others,
        where=where,
        row=number,
        **spans,
    )
