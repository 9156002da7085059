"""Tell the header of a text table or a sheet from its titles and its data, and name the cells by it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from whyword.errors import InputError
from whyword.io.tables import limits
from whyword.io.tables.labels import label_key
from whyword.io.tables.names import OTHER_NAMES, count_words, counted, is_number, like_labels, listed, note, plain_name
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.records import Cells, Row

_QUOTE_IT = (
    "A text that contains the separator must be in quotes. Fix the row, "
    "or name the file's own marks with --quote and --separator."
)
_NUMBER_OR_DATE = re.compile(r"[+-]?\d[\d\s.,:/TZ+-]*")
_SURVEY_HEADING = re.compile(r'.*[?？]|(?:Open-Ended )?Response|\{"ImportId".*', re.DOTALL)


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


class _Column:
    """What a column holds, leaving aside the rows at the top that may be headers."""

    def __init__(self, rows: list[Cells], index: int) -> None:
        self.cells = [cell.strip() for row in rows for cell in row.cells[index : index + 1] if cell.strip()]
        self.full = len(self.cells) == len(rows)
        self.numbers = bool(self.cells) and all(map(_NUMBER_OR_DATE.fullmatch, self.cells))
        self.labels = Counter(map(label_key, self.cells)) if like_labels(self.cells) else Counter[str]()

    def holds(self, cell: str) -> bool:
        return bool(self.numbers and _NUMBER_OR_DATE.fullmatch(cell)) or label_key(cell[:500]) in self.labels

    def rejects(self, cell: str) -> int:
        """How much a cell stands out here. It takes 2 to call its row a header."""
        if self.holds(cell) or not (self.numbers or self.labels):
            return 0
        return 1 + bool(_SURVEY_HEADING.fullmatch(cell)) if cell else int(self.numbers and self.full)


def _against_columns(head: list[Cells], at: int, skip: int = 0) -> list[tuple[str, _Column]]:
    below = [row for row in head[at + 1 + skip : at + 300] if row.cells != head[at].cells]
    return [(cell.strip(), _Column(below, index)) for index, cell in enumerate(head[at].cells)]


def find_header(place: str, head: list[Cells], wanted: ReadOptions) -> int | None:
    """The header's index among the first filled rows, or None if the table has none."""
    if wanted.header is not None:
        at = next((at for at, row in enumerate(head) if row.row == wanted.header), None)
        if at is None and wanted.header:
            raise InputError(
                f"{place} {wanted.header} cannot be the header. Give --header a filled row, or 0 for none."
            )
        return at
    widths = Counter(row.filled for row in head)
    usual = max(widths, key=lambda filled: (widths[filled], filled))
    ranks: dict[int, tuple[int, ...]] = {}
    doubt, data, follows_full_row = None, 0, False
    for at, row in enumerate(head[: limits.TITLE_ROWS]):
        above = head[max(at - 1, 0)]
        set_apart = at > 0 and (row.row > above.row + 1 or not above.filled or above.cells[0].startswith("# "))
        follows_full_row &= not set_apart
        names = sum(map(wanted.knows, row.cells))
        sure = sum(wanted.knows(cell, surely=True) for cell in row.cells)
        if row.filled < min(usual, 2):
            continue
        if (sure and not data and (usual > 1 or at < 3)) or (names > 1 and _verdict(head, at, names) != "data"):
            ranks[at] = (sure, names, row.filled, -at)
        elif data or follows_full_row:
            data += bool(data) or _verdict(head, at, names) == "data"
        elif (verdict := _verdict(head, at, names)) == "header":
            ranks[at] = (0, names, set_apart + row.filled, -at)
        elif verdict == "doubtful" and row.filled >= usual:
            doubt = doubt or row
        elif row.filled >= usual:
            data += verdict == "data"
        follows_full_row |= row.filled >= usual
        if data > 2 or (usual == 1 and (ranks or at > 3)):
            break
    if doubt and not ranks:
        raise InputError(
            f"{place} {doubt.line}: cannot tell whether {listed(doubt.cells, 4)} is a header. "
            f"Give --header {doubt.row} if it is, or --header 0 if it is data."
        )
    return max(ranks, key=ranks.__getitem__, default=None)


def _verdict(head: list[Cells], at: int, names: int) -> str:
    """What a row is, by its contrast with those below: header, data, doubtful or, with nothing to go by, plain."""
    cells = [(cell, column) for cell, column in _against_columns(head, at) if cell]
    if len(cells) > 1 and [cell for cell, _ in cells] == list(map(str, range(len(cells)))):  # as pandas names them
        return "data" if all(column.numbers for _, column in cells) else "header"
    if not names and sum(len(row.cells) < len(cells) for row in head) > len(head) / 2:
        return "plain"  # with more cells than most rows, it is a broken one
    later = [pair for pair in _against_columns(head, at, 2) if pair[0]] if len(head) - at > 10 else cells
    if any(column.holds(cell) for cell, column in later):
        return "data"
    if any(column.numbers or column.rejects(cell) > 1 for cell, column in later):
        return "header"
    if len(cells) > 1 and any(label_key(cell) in map(label_key, column.cells[:50]) for cell, column in cells):
        return "data"
    if any(is_number(cell) for cell, _ in cells):
        return "plain"
    named = names or any(plain_name(cell) in OTHER_NAMES for cell, _ in cells)
    like_names = all(count_words(cell) <= 3 and cell[-1] not in ".!?。" for cell, _ in cells)
    if len(cells) == 1:
        return "header" if named and (at == 0 or _is_short(*cells[0])) else "plain"
    labels = [column.labels for _, column in cells if column.labels]
    if like_names and (labels or named):
        return "header" if any(_is_short(*pair) for pair in cells) else "doubtful"
    lone_label = any(counts.total() >= 20 and min(counts.values()) > 1 for counts in labels)
    return "doubtful" if names or lone_label else "plain"


def _is_short(cell: str, column: _Column) -> bool:
    """Whether a cell has fewer words than nearly all below it, as a name has."""
    return sum(count_words(other) <= count_words(cell) for other in column.cells) <= 0.2 * len(column.cells)


def further_headers(head: list[Cells], at: int) -> int:
    """How many rows under the header also describe the columns, as survey tools write them."""
    if len(head) - at < 8:
        return 0
    for further in range(2):
        cells = _against_columns(head, at + 1 + further, 1 - further)
        if any(column.holds(cell) for cell, column in cells) or not any(c and col.rejects(c) for c, col in cells):
            return further
        if sum(column.rejects(cell) for cell, column in cells) < 2:
            return further
    return 2
