"""Name the cells of a text table or a sheet by its header."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from whyword.errors import InputError
from whyword.io.tables import limits
from whyword.io.tables.header import find_header, further_headers
from whyword.io.tables.labels import label_key
from whyword.io.tables.names import counted, like_labels, listed, note
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.records import Cells, Row

_QUOTE_IT = (
    "A text that contains the separator must be in quotes. Fix the row, "
    "or name the file's own marks with --quote and --separator."
)


def named_rows(place: str, grid: Iterable[Cells], wanted: ReadOptions, notices: list[str]) -> Iterator[Row]:
    """The data rows of `grid`, without titles, empty rows or empty unnamed columns.

    `place` comes before a row's number in messages, as in "a.csv, line". A column with no name is `column_N`.
    """
    rows: Iterator[Cells] = (row for row in grid if row.cells == [""] or any(map(str.strip, row.cells)))
    head = list(islice(rows, limits.HEAD_ROWS))
    header, body = _parted(place, head, wanted, notices) if head else ([], [])
    if not body:
        return
    width = len(header) or Counter(len(row.cells) for row in body).most_common(1)[0][0]
    names = _unique(header or [""] * width)
    shown = [
        any(map(str.strip, header[i : i + 1] + [c for r in body for c in r.cells[i : i + 1]])) for i in range(width)
    ]
    filled = _filled_width(header) or Counter(_filled_width(row.cells) for row in body).most_common(1)[0][0]
    last = [row.cells[filled - 1] for row in body if _filled_width(row.cells) == filled > 0]
    labels = set(map(label_key, last)) if like_labels(last) else set()

    for line, row, cells in (rows := chain(body, rows)):
        where = f"{place} {line}"
        if width > 1 and (cells == [""] or [cell.strip("\ufeff ") for cell in cells] == header):
            continue  # the header again, where two exports were joined
        if cells[0].lstrip("\ufeff") == "text" and ("label" in cells or "decisions" in cells):  # another table's header
            again = Cells(line, row, ["text", *cells[1:]])
            yield from named_rows(place, chain([again], rows), replace(wanted, header=row), notices)
            return
        if len(cells) > filled and (used := _filled_width(cells)) > filled:
            if any(cell.startswith(('[{"start"', '[{"label"', '[{"aspect"')) for cell in cells[filled:]):
                raise InputError(
                    f"{where}: this is whyword's output, under another header. Add its own header above it."
                )
            if used > width:
                raise InputError(f"{where}: the row has {used} cells, but the table has {width} columns. {_QUOTE_IT}")
            if label_key(cells[used - 1]) in labels and label_key(cells[filled - 1]) not in labels:
                raise InputError(f"{where}: the row's cells have shifted to the right. {_QUOTE_IT}")
            note(
                notices, "Cells past the last column are kept apart. If they belong to a text, put it in quotes", where
            )
        elif len(cells) < filled:
            note(notices, "Some rows have too few cells, and the missing ones count as empty", where)
        cells = cells + [""] * (width - len(cells))
        values = {name: cell for name, cell, show in zip(names, cells, shown, strict=False) if show or cell.strip()}
        yield Row(where, values, row)


def _parted(place: str, head: list[Cells], wanted: ReadOptions, notices: list[str]) -> tuple[list[str], list[Cells]]:
    """The column names, and the data among the first rows."""
    at = titles = find_header(place, head, wanted)
    if titles is None:  # lone cells that an empty row sets apart from the table
        first = next((at for at, row in enumerate(head[: limits.TITLE_ROWS]) if row.filled > 1), 0)
        titles = first if first and head[first].row > head[first - 1].row + 1 else 0
    further = 0 if at is None or wanted.header else further_headers(head, at)
    start = titles + (at is not None) + further
    for skipped, side in ((head[:titles], "above the table"), (head[start - further : start], "of further headers")):
        if skipped:
            shown = listed(" ".join(row.cells).strip() for row in skipped)
            notices.append(f"Skipped {counted(len(skipped), 'row')} {side}: {shown}. To read more, use --header.")
    if at is None:
        notices.append("Found no header, so the first row is data and the columns are numbered.")
    return [] if at is None else [cell.strip() for cell in head[at].cells], head[start:]


def _filled_width(cells: list[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def _unique(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell or f"column_{number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)
