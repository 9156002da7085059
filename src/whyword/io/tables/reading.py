"""Read a whole source into memory, ready for training or evaluation."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from whyword.errors import InputError
from whyword.io.labelling.several import merge_several, settled
from whyword.io.tables.labels import merge_labels
from whyword.io.tables.names import counted, is_number, listed, plain_name
from whyword.io.tables.numbers import parse_targets
from whyword.io.tables.opening import open_table
from whyword.io.tables.read_options import ReadOptions, takes_read_options
from whyword.io.tables.records import Record, Table
from whyword.io.tables.source import Source, source_name


@takes_read_options
def read_table(source: Source, **options: Any) -> Table:
    """Read texts and labels from a table, a folder of `LABEL/*.txt` or standard input.

    Args:
        source: A CSV, TSV, text, JSON, JSON Lines, Parquet or Excel file, gzipped or not; a folder; or "-".
        text, text_pair, label: Columns, by name or by number from 1. Each is found when that is unambiguous.
            `label` may be a list: of 0/1 columns, or of one column for each aspect.
        label_separator: What stands between the labels in one cell.
        several: True gives each row a list of labels or a dict of aspects, and False demands one label. None reads a
            file in which no row has more or fewer than one as a one-label file.
        by_aspect: Read repeated columns, or an object's keys, as aspects even if all their classes look like ticks.
        exact_labels: Keep labels apart that differ only in case or spacing.
        group: The column whose equal values must stay on one side of a split.
        encoding: For text that is not UTF-8, UTF-16 or Windows-1252.
        separator, quote: A text table's marks, where they are not found: one character, tab, or for `quote`, none.
        header: The header's row number, or 0 for a table without one.
        decimal: The decimal mark of a regression's labels, where 1.200 could be read in two ways.
        sheet: A workbook's sheet, by name or by number from 1.
        format: A benchmark's layout (semeval, askubuntu, beer, beer-single, eraser), or lines for one text a line.
        aspect: The beer aspect, by name or by number from 0.
        labelled: True leaves out rows without a text, puts those without a label in `unlabelled`, and merges
            spellings of a label. False needs no label column, and keeps every row and label as it is.
        pairs: True demands a second text, and False never uses one. None uses it if named or called text_pair.
        regression: Read the labels as floats.
        balance: Cut the larger class of a beer training file to the size of the smaller.
        split: The part of an ERASER data set or a JSON file to read: train, val or test.
        seed: For the rows that `balance` keeps, and the pairs drawn from AskUbuntu's training file.

    Raises:
        InputError: With the cause and the fix, if the source is unreadable or ambiguous.
    """
    wanted, stream = ReadOptions(**options), open_table(source, **options)
    records, notices = list(stream), stream.notices
    records, several = settled(records, stream.label_column, wanted, notices)
    unlabelled = []
    if wanted.labelled:
        unlabelled = [own.text for own in records if own.label is None and own.has_text]
        records = _usable(source_name(source), records, notices)
        records = merge_several(records, wanted, notices) if several else _tidied(records, wanted, notices)
        if not wanted.regression:
            _note_doubts(records, several, notices)
    groups = None
    if wanted.group is not None or any(record.group is not None for record in records):
        groups = [record.group or record.where for record in records]  # a row with no group is a group of its own
    return Table(
        texts=[record.text for record in records],
        labels=[record.label for record in records],
        groups=groups,
        rationales=[record.rationales if several else record.rationale for record in records],
        records=records,
        notices=notices,
        unlabelled=unlabelled,
    )


def _tidied(records: list[Record], wanted: ReadOptions, notices: list[str]) -> list[Record]:
    if wanted.regression:
        labels = parse_targets(records, notices, wanted.decimal)
    else:
        labels = merge_labels([record.label for record in records], notices, exact=wanted.exact_labels)
    return [
        record if record.label == label and type(record.label) is type(label) else replace(record, label=label)
        for record, label in zip(records, labels, strict=True)
    ]


def _note_doubts(records: list[Record], several: bool, notices: list[str]) -> None:
    """What is read as it stands, but is seldom meant."""
    counts = Counter(record.text for record in records)
    given = defaultdict(list)
    for record in (record for record in records if counts[record.text] > 1):
        given[record.text].append(record)
    spelled = (lambda label: sorted(map(str, label.items() if isinstance(label, dict) else label))) if several else str
    if split := [same for same in given.values() if any(spelled(r.label) != spelled(same[0].label) for r in same)]:
        notices.append(
            f"Found {counted(len(split), 'text')} with more than one label, in different rows "
            f"(first at {split[0][0].where}). All those rows are kept."
        )
    if not several and (nulls := {record.label for record in records} & {"NA", "N/A", "#N/A", "NULL", "null", "nan"}):
        notices.append(f"Read {listed(sorted(nulls))} as a class. If it means no label, empty those cells.")


def _usable(name: str, records: list[Record], notices: list[str]) -> list[Record]:
    usable: list[Record] = []
    lacking: dict[str, list[str]] = {"text": [], "label": []}
    for record in records:
        if not record.has_text:
            lacking["text"].append(record.where)
        elif record.label is None:
            lacking["label"].append(record.where)
        else:
            usable.append(record)
    if not usable:
        raise InputError(
            f"{name} has no row with both a text and a label ({len(lacking['text']):,} lack a text and "
            f"{len(lacking['label']):,} a label). Check the file, or name the columns with --text and --label."
        )
    if _is_total(usable[-1], usable[:-1]):
        notices.append(f"Left out the totals row at {usable.pop().where}.")
    for what, places in lacking.items():
        if places:
            done = "Set aside" if what == "label" else "Left out"
            notices.append(f"{done} {counted(len(places), 'row')} without a {what} (first at {places[0]}).")
    return usable


def _is_total(last: Record, others: list[Record]) -> bool:
    called_total = plain_name(last.parts[0][:50]).rstrip(":") in ("total", "totals", "grand_total", "sum")
    return called_total and is_number(str(last.label)) and bool(others) and all(r.label != last.label for r in others)
