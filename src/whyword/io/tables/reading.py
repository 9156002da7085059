"""Read a whole source into memory, ready for training or evaluation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from whyword.io.labelling.label_cells import Across, LabelCells, is_filled
from whyword.io.labelling.own_output import TRUTHS
from whyword.io.labelling.several import check_doubts, has_several, read_labels
from whyword.io.tables.labels import is_missing, label_key, merge_labels, merge_within
from whyword.io.tables.names import counted, is_number, plain_name
from whyword.io.tables.numbers import parse_targets
from whyword.io.tables.opening import open_cells, open_table
from whyword.io.tables.read_options import ReadOptions, takes_read_options
from whyword.io.tables.records import JoinedTexts, NoLabels, Record, Spans, Table
from whyword.io.tables.source import Source, source_name
from whyword.io.tables.span_cells import literal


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
            spellings of a label. None does the same, but needs no label column, and keeps the rows without a label.
            False needs no label column, and keeps every row and label as it is.
        pairs: True demands a second text, and False never uses one. None uses it if named or called text_pair.
        regression: Read the labels as floats.
        balance: Cut the larger class of a beer training file to the size of the smaller.
        split: The part of an ERASER data set or a JSON file to read: train, val or test.
        seed: For the rows that `balance` keeps, and the pairs drawn from AskUbuntu's training file.

    Raises:
        InputError: With the cause and the fix, if the source is unreadable or ambiguous.
    """
    wanted = ReadOptions(**options)
    if wanted.labelled is not False:
        return tidied(read_labelled(source, wanted), wanted)
    stream = open_table(source, **options)
    records = list(stream)
    several = has_several([record.label for record in records], stream.label_column or "", wanted, [])
    return _table(Labelled(records, several, stream.notices, stream.text_columns), wanted)


class Labelled(NamedTuple):
    """The rows that have a text, with their labels or None, as the file spells them."""

    records: list[Record]
    several: bool
    notices: list[str]
    text_columns: Sequence[str]
    label_columns: Sequence[Any] = ()


def read_labelled(source: Source, wanted: ReadOptions, *, last_wins: bool = False) -> Labelled:
    """With `last_wins`, the table is a log: a text's last label counts, and a null takes back the ones before it."""
    stream = open_cells(source, wanted)
    rows, notices, column = list(stream), stream.notices, stream.label_column or ""
    records = with_text(rows, notices)
    if last_wins and not (wanted.several and all(isinstance(literal(r.label), str) for r in records)):
        last: dict[Any, Record] = {}
        for record in records:
            if record.text not in last or record.label is None or is_filled(record.label):
                last[record.text] = record
        records = list(last.values())
    cells = LabelCells([record.label for record in records], column, wanted)
    names = cells.names if records and isinstance(records[0].label, Across) and cells.form != "slots" else []
    texts, places = [record.text for record in records], [record.where for record in records]
    labels, several = read_labels(cells, places, column, wanted, notices)
    if wanted.labelled and labels.count(None) == len(labels):
        fix = f"Fill in its column {column}" if column in TRUTHS else "Check the file"
        raise NoLabels(
            f"{source_name(source)} has no row with both a text and a label ({len(rows) - len(records):,} lack a text "
            f"and {len(labels):,} a label). {fix}, or name the columns with --text and --label."
        )
    records = _relabelled(records, labels)
    if not (wanted.regression or wanted.format) and check_doubts(labels, texts, places, wanted, notices):
        records = _merged_by_text(records)
    return Labelled(records, several, notices, stream.text_columns, names)


def tidied(read: Labelled, wanted: ReadOptions) -> Table:
    """Each label gets one spelling and type, also in the names of the spans."""
    labelled = [record for record in read.records if record.label is not None]
    labels, names = [record.label for record in labelled], {}
    if wanted.regression:
        labels = parse_targets([record.shaped(several=False) for record in labelled], read.notices, wanted.decimal)
    else:
        labels = merge_within(labels, partial(merge_labels, notices=read.notices, exact=wanted.exact_labels))
    if read.several and not wanted.exact_labels:
        distinct = {name for own in labels for name in (own if isinstance(own, list | dict) else [own])}
        names = {label_key(name): str(name) for name in distinct}
    for record in _relabelled(labelled, labels):
        record.rationales = _spans([record], names) if names and record.rationales else record.rationales
    if not wanted.labelled:
        return _table(read, wanted)
    if aside := [record for record in read.records if record.label is None]:
        read.notices.append(f"Set aside {counted(len(aside), 'row')} without a label (first at {aside[0].where}).")
    return replace(_table(read._replace(records=labelled), wanted), set_aside=aside)


def _table(read: Labelled, wanted: ReadOptions) -> Table:
    records = [record.shaped(several=read.several) for record in read.records]
    texts, grouped = [r.text for r in records], wanted.group is not None or any(r.group is not None for r in records)
    return Table(
        texts=JoinedTexts(texts, read.text_columns) if read.text_columns[1:] else texts,
        labels=[record.label for record in records],
        groups=[record.group or record.where for record in records] if grouped else None,  # alone, without one
        rationales=[record.rationales if read.several else record.rationale for record in records],
        records=records,
        notices=read.notices,
        label_columns=list(read.label_columns),
    )


def with_text(records: list[Record], notices: list[str]) -> list[Record]:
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


def _relabelled(records: list[Record], labels: list[Any]) -> list[Record]:
    for record, label in zip(records, labels, strict=True):
        record.label = label
    return records


def _merged_by_text(records: list[Record]) -> list[Record]:
    """Each text's first labelled row, with the labels and spans of all its rows."""
    same = defaultdict(list)
    for record in records:
        if record.label is not None:
            same[record.text].append(record.shaped(several=True))
    names = {text: list(dict.fromkeys(name for row in rows for name in row.label)) for text, rows in same.items()}
    merged = [replace(rows[0], label=names[text], rationales=_spans(rows, {}) or None) for text, rows in same.items()]
    return merged + [record for record in records if record.label is None]


def _spans(records: list[Record], names: dict[str, str]) -> dict[str, Spans]:
    spans: defaultdict[str, Spans] = defaultdict(list)
    for name, own in (pair for record in records for pair in (record.rationales or {}).items()):
        spans[names.get(label_key(name), name)] += own
    return dict(spans)
