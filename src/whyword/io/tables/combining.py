"""Read several tables as one, in which a later table's label for a text replaces an earlier one's."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from whyword.errors import InputError
from whyword.io.tables import limits
from whyword.io.tables.formats import read_rows, suffix_of
from whyword.io.tables.labels import label_key
from whyword.io.tables.names import counted, plain_name
from whyword.io.tables.opening import open_cells
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.reading import Labelled, read_labelled, tidied, with_text
from whyword.io.tables.records import Record, Table
from whyword.io.tables.source import Source, source_name

_OF_THE_FILE = ("encoding", "separator", "quote", "header", "sheet", "format", "aspect", "split", "blank")
_OF_THE_COLUMN = {"text": (), "text_pair": (), "group": (), "label": ("tick", "label_threshold", "label_separator")}


def read_tables(sources: Sequence[Source], *, first_has_labels: bool = True, **options: Any) -> Table:
    """The options are `read_table`'s, and each applies to the tables that it fits. Only one table needs labels."""
    wanted = ReadOptions(**options)
    fitting = [_fitting(source, sources[0], wanted) for source in sources] if sources[1:] else [wanted]
    if unused := {role: options[role] for role in _OF_THE_COLUMN if role in options and _none_has(role, fitting)}:
        fitting[0] = replace(fitting[0], **unused)  # whose error lists the columns

    def read(labelled: bool | None) -> list[Labelled]:
        own = replace(fitting[0], labelled=labelled)
        if first_has_labels:
            first = read_labelled(sources[0], own)
        else:
            stream = open_cells(sources[0], own)
            records = [replace(record, label=None) for record in with_text(list(stream), stream.notices)]
            first = Labelled(records, False, stream.notices, stream.text_columns)
        pairs = len(first.records[0].parts) == 2 if first.records else None
        later = zip(sources[1:], fitting[1:], strict=True)
        return [
            first,
            *(read_labelled(s, replace(o, labelled=labelled, pairs=pairs), last_wins=True) for s, o in later),
        ]

    tables = read(None if sources[1:] else wanted.labelled)
    if wanted.labelled and not any(record.label is not None for table in tables for record in table.records):
        tables = read(True)  # No column is named like a label's, so it is guessed, or the error says what to do.
    records, notices = tables[0].records, [notice for table in tables for notice in table.notices]
    for source, table in zip(sources[1:], tables[1:], strict=True):
        records = _overlaid(records, table.records, source_name(source), notices)
    if len({isinstance(record.label, dict) for record in records if record.label is not None}) > 1:
        raise InputError("Some of these tables have aspects, and others have plain labels. Give them all one kind.")
    several = any(table.several for table in tables)
    return tidied(tables[0]._replace(records=records, several=several, notices=notices), wanted)


def _none_has(role: str, fitting: list[ReadOptions]) -> bool:
    return all(getattr(own, role) is None for own in fitting)


def _fitting(source: Source, first: Source, wanted: ReadOptions) -> ReadOptions:
    """Without the options for another kind of file than the `first`, and those for columns that this one lacks."""
    dropped: dict[str, Any] = {} if suffix_of(source) == suffix_of(first) else dict.fromkeys(_OF_THE_FILE)
    wanted = replace(wanted, **dropped)
    if wanted.format or not os.path.isfile(source):
        return wanted
    rows = islice(read_rows(source, replace(wanted, labelled=None), []), limits.HEAD_ROWS)
    names = {plain_name(name) for row in rows for name in row.values}
    numbered = source is first or suffix_of(source) != ".jsonl"  # Its keys have no fixed order.

    def has(column: str) -> bool:
        ends = [column] if plain_name(column) in names else re.split(r":|\.\.|(?<=\d)-(?=\d)", column)
        return all(plain_name(end) in names or (end.isdecimal() and numbered) for end in ends)

    for role, others in _OF_THE_COLUMN.items():
        if not all(map(has, wanted.columns(role))) and (role in names or not role.startswith("text")):
            dropped |= dict.fromkeys((role, *others))
    return replace(wanted, **dropped)


def _overlaid(earlier: list[Record], later: list[Record], name: str, notices: list[str]) -> list[Record]:
    """A row that is labelled again keeps its place and group, and also its spans if nothing else has changed."""
    labelled = {_key(record): record for record in later if record.label is not None}
    records, changed = [], 0
    for old in earlier:
        new = labelled.get(_key(old), old)
        same = label_key(new.label) == label_key(old.label)
        changed += old.label is not None and not same
        unmarked = new.rationale is None and new.rationale_pair is None and new.rationales is None
        records.append(old if new is old or (same and unmarked) else replace(new, group=old.group or new.group))
    if changed:
        notices.append(f"{name} changes the label of {counted(changed, 'earlier row')}.")
    elif later and not labelled:
        notices.append(f"Found no labels in {name}. If it has some, name their column with --label.")
    known = set(map(_key, earlier))
    return records + [record for record in later if _key(record) not in known]


def _key(record: Record) -> tuple[str, ...]:
    """A spreadsheet may have changed the line ends and spaces."""
    return tuple(" ".join(text.split()) for text in record.parts)
