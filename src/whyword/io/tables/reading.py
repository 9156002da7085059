"""Read a whole source into memory, ready for training or evaluation."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import Any

from whyword.errors import InputError
from whyword.io.labelling.label_cells import Across, LabelCells
from whyword.io.labelling.several import check_doubts, has_several, read_labels
from whyword.io.tables.labels import is_missing, label_key, merge_labels, merge_within
from whyword.io.tables.names import counted, is_number, plain_name
from whyword.io.tables.numbers import parse_targets
from whyword.io.tables.opening import open_cells, open_table
from whyword.io.tables.read_options import ReadOptions, takes_read_options
from whyword.io.tables.records import JoinedTexts, Record, Spans, Table
from whyword.io.tables.source import Source, source_name


@takes_read_options
def read_table(source: Source, **options: Any) -> Table:
    """Read texts and labels from a table, a folder of `LABEL/*.txt` or standard input.

    Args:
        source: A CSV, TSV, text, JSON, JSON Lines, Parquet or Excel file, gzipped or not; a folder; or "-".
        text, text_pair, label: Columns, by name or by number from 1. Each is found when that is unambiguous.
            `text` may be a list, whose filled cells are joined by a blank line. Offsets then refer to the joined text.
            `label` may be a list: of 0/1 columns, or of one column for each aspect. "3:9" and "late:wet" are ranges.
        usual_text: The columns to join if `text` is not given and the table has them all, such as a model's.
        label_separator: What stands between the labels in one cell.
        several: True gives each row a list of labels or a dict of aspects, and False demands one label. None reads a
            file in which no row has more or fewer than one as a one-label file. True also merges columns or rows that
            each hold one of a text's labels.
        by_aspect: Read repeated columns, or an object's keys, as aspects even if all their classes look like ticks.
        blank: What an empty cell of several labels means: "none", that no label applies, or "unlabelled".
        missing_label: A value that stands for no label, such as -1.
        tick: What says that a column's label applies, where that is not 1, x, yes or the like.
        label_threshold: The least share or number of votes at which a label applies.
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
    wanted = ReadOptions(**options)
    stream = open_cells(source, wanted) if wanted.labelled else open_table(source, **options)
    records, notices, column = list(stream), stream.notices, stream.label_column or ""
    unlabelled, names = [], []
    if wanted.labelled:
        rows, records = len(records), _with_text(records, notices)
        cells = LabelCells([record.label for record in records], column, wanted)
        names = cells.names if records and isinstance(records[0].label, Across) and cells.form != "slots" else []
        texts, places = [record.text for record in records], [record.where for record in records]
        labels, several = read_labels(cells, places, column, wanted, notices)
        aside = [record for record, label in zip(records, labels, strict=True) if label is None]
        if len(aside) == len(records):
            raise InputError(
                f"{source_name(source)} has no row with both a text and a label ({rows - len(records):,} lack a text "
                f"and {len(aside):,} a label). Check the file, or name the columns with --text and --label."
            )
        if aside:
            notices.append(f"Set aside {counted(len(aside), 'row')} without a label (first at {aside[0].where}).")
        merge = not (wanted.regression or wanted.format) and check_doubts(labels, texts, places, wanted, notices)
        records = _labelled(records, labels, several, wanted, notices)
        records, unlabelled = _merged_by_text(records) if merge else records, [record.text for record in aside]
    else:
        several = has_several([record.label for record in records], column, wanted, [])
        records = list(map(Record.with_several_labels if several else Record.with_one_label, records))
    groups = None
    if wanted.group is not None or any(record.group is not None for record in records):
        groups = [record.group or record.where for record in records]  # a row with no group is a group of its own
    texts = [record.text for record in records]
    return Table(
        texts=JoinedTexts(texts, stream.text_columns) if stream.text_columns[1:] else texts,
        labels=[record.label for record in records],
        groups=groups,
        rationales=[record.rationales if several else record.rationale for record in records],
        records=records,
        notices=notices,
        unlabelled=unlabelled,
        label_columns=names,
    )


def _with_text(records: list[Record], notices: list[str]) -> list[Record]:
    """Without a closing row of totals either."""
    kept = [record for record in records if record.has_text]
    if len(kept) < len(records):
        first = next(record.where for record in records if not record.has_text)
        notices.append(f"Left out {counted(len(records) - len(kept), 'row')} without a text (first at {first}).")
    if kept[1:] and plain_name(kept[-1].parts[0][:50]).rstrip(":") in ("total", "totals", "grand_total", "sum"):
        last = kept[-1].label
        sums = [cell for cell in last.values() if not is_missing(cell)] if isinstance(last, Across) else [last]
        if all(is_number(str(cell)) for cell in sums) and all(record.label != last for record in kept[:-1]):
            notices.append(f"Left out the totals row at {kept.pop().where}.")
    return kept


def _labelled(
    records: list[Record], labels: list[Any], several: bool, wanted: ReadOptions, notices: list[str]
) -> list[Record]:
    """The records that have a label. Each label gets one spelling, also in the names of the spans."""
    if not wanted.regression:
        labels = merge_within(labels, partial(merge_labels, notices=notices, exact=wanted.exact_labels))
    shape = Record.with_several_labels if several else Record.with_one_label
    records = [shape(record) for record in _relabelled(records, labels) if record.label is not None]
    if wanted.regression:
        return _relabelled(records, parse_targets(records, notices, wanted.decimal))
    if not several or wanted.exact_labels:
        return records
    names = {label_key(name): str(name) for name in {name for record in records for name in record.label}}
    return [replace(r, rationales=_spans([r], names)) if r.rationales else r for r in records]


def _relabelled(records: list[Record], labels: list[Any]) -> list[Record]:
    for record, label in zip(records, labels, strict=True):
        record.label = label
    return records


def _merged_by_text(records: list[Record]) -> list[Record]:
    """Each text's first row, with the labels and spans of all its rows."""
    same = defaultdict(list)
    for record in records:
        same[record.text].append(record)
    return [
        replace(
            rows[0], label=list(dict.fromkeys(n for r in rows for n in r.label)), rationales=_spans(rows, {}) or None
        )
        for rows in same.values()
    ]


def _spans(records: list[Record], names: dict[str, str]) -> dict[str, Spans]:
    spans: defaultdict[str, Spans] = defaultdict(list)
    for name, own in (pair for record in records for pair in (record.rationales or {}).items()):
        spans[names.get(label_key(name), name)] += own
    return dict(spans)
