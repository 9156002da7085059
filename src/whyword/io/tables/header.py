"""Find the header in a grid of cells, and name the cells of the rows below it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from whyword.errors import InputError
from whyword.io.tables.delimited import Cells
from whyword.io.tables.labels import label_key
from whyword.io.tables.names import (
    OTHER_NAMES,
    count_words,
    counted,
    is_number,
    like_labels,
    like_texts,
    listed,
    plain_name,
)
from whyword.io.tables.records import Row

_MOST_TITLE_ROWS = 30
_QUOTE_IT = "A text that contains the separator must be in quotes. Fix the row, or export the file again."


def named_rows(place: str, grid: Iterable[Cells], known: frozenset[str], notices: list[str]) -> Iterator[Row]:
    """The data rows of `grid`, without titles, empty rows or empty unnamed columns.

    `place` comes before a row's number in messages, as in "a.csv, line". A column with no name is `column_N`.
    """
    rows = (row for row in grid if row[1] == [""] or any(cell.strip() for cell in row[1]))
    head = list(islice(rows, 1000))
    if not head:
        return
    top = [cells for _, cells in head]
    at = _header_by_names(top, known)
    if at is None:
        at = _header_by_contrast(top, [number for number, _ in head])
    header = [] if at is None else [cell.strip() for cell in head[at][1]]
    titles = _titles_without_header(head) if at is None else at
    if titles:
        skipped = listed(" ".join(cells).strip() for _, cells in head[:titles])
        notices.append(f"Skipped {counted(titles, 'row')} above the table: {skipped}.")
    if at is None:
        notices.append("Found no header, so the first row is data and the columns are numbered.")
    body = head[titles + bool(header) :]
    width = len(header) or Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    names = _unique([*header, *[""] * (width - len(header))])
    named = [bool(cell) for cell in header] or [False] * width
    shown = [named[i] or any(cell.strip() for _, cells in body for cell in cells[i : i + 1]) for i in range(width)]
    filled = _filled_width(header) or Counter(_filled_width(cells) for _, cells in body).most_common(1)[0][0]
    last = [cells[filled - 1] for _, cells in body if _filled_width(cells) == filled > 0]
    labels = set(map(label_key, last)) if like_labels(last) else set()

    short = spilled = False
    for number, cells in chain(body, rows):
        where = f"{place} {number}"
        if width > 1 and (cells == [""] or [cell.strip("\ufeff ") for cell in cells] == header):
            continue  # the header again, where two exports were joined
        if len(cells) > filled and (used := _filled_width(cells)) > filled:
            if used > width:
                raise InputError(f"{where}: the row has {used} cells, but the table has {width} columns. {_QUOTE_IT}")
            if label_key(cells[used - 1]) in labels and label_key(cells[filled - 1]) not in labels:
                raise InputError(f"{where}: the row's cells have shifted to the right. {_QUOTE_IT}")
            if not spilled:
                spilled = True
                notices.append(
                    f"Some rows have cells past the table's last column (first at {where}). They are kept as other "
                    "columns. If they belong to the text, put that text in quotes."
                )
        elif len(cells) < filled and not short:
            short = True
            notices.append(f"Some rows have too few cells (first at {where}). The missing cells count as empty.")
        cells = cells + [""] * (width - len(cells))
        yield where, {name: cell for name, cell, show in zip(names, cells, shown, strict=False) if show or cell.strip()}


def _filled_width(cells: list[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def _count_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _column(rows: list[list[str]], index: int) -> list[str]:
    return [cells[index] for cells in rows if index < len(cells) and cells[index].strip()]


def _unique(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell or f"column_{number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)


def _usually_filled(rows: list[list[str]]) -> int:
    counts = Counter(map(_count_filled, rows))
    return max(counts, key=lambda filled: (counts[filled], filled))


def _header_by_names(rows: list[list[str]], known: frozenset[str]) -> int | None:
    """The row above the data that has the most names that we know."""
    usual = _usually_filled(rows)
    best, most, widest = None, 0, 0
    for at, cells in enumerate(rows[:_MOST_TITLE_ROWS]):
        names = sum(plain_name(cell[:200]) in known for cell in cells)
        if names < 2 and _is_data(cells, rows[at + 1 :]):
            if _count_filled(cells) >= usual:
                break
        elif names and (names, _count_filled(cells)) > (most, widest) and _count_filled(cells) >= min(usual, 2):
            best, most, widest = at, names, _count_filled(cells)
        if most > 1 or (usual == 1 and len(cells) == 1 and (most or at == 2)):
            break
    return best


def _header_by_contrast(rows: list[list[str]], numbers: list[int]) -> int | None:
    """The first full row, or one that an empty row sets apart from a title, if it is unlike the rows below it."""
    usual = _usually_filled(rows)
    first = next(at for at, cells in enumerate(rows) if _count_filled(cells) >= usual)
    places = [first]
    if first and _count_filled(rows[first - 1]) == usual - 1 > 1:
        places.append(first - 1)  # an index column has no name
    for at in range(first + 1, min(_MOST_TITLE_ROWS, len(rows))):
        if _is_data(rows[at - 1], rows[at:]):
            break
        if numbers[at] > numbers[at - 1] + 1 and not any("\n" in cell for cell in rows[at - 1]):
            places.insert(0, at)
    return next((at for at in places if at < _MOST_TITLE_ROWS and _is_header(rows[at], rows[at + 1 :])), None)


def _is_data(cells: list[str], below: list[list[str]]) -> bool:
    """Whether one of the row's values comes again in its column, as labels do."""
    others = [row for row in below if row != cells]
    for index, cell in enumerate(cells):
        column = [value for value in _column(others, index) if len(value) < 200] if 0 < len(cell) < 200 else []
        if label_key(cell) in map(label_key, column) and (like_labels(column) or not like_texts(column)):
            return True
    return False


def _is_header(cells: list[str], below: list[list[str]]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    if len(filled) > 1 and filled == [str(i) for i in range(len(filled))]:  # as pandas names columns
        return not all(is_number(cell) for row in below[:1] for cell in row)
    if _is_data(cells, below) or any(map(is_number, filled)):
        return False
    like_names = all(count_words(cell) <= 3 and cell[-1] not in ".!?。" for cell in filled)
    if like_names and any(plain_name(cell) in OTHER_NAMES for cell in filled):
        return True
    for index, cell in enumerate(cells):
        column = _column(below, index)
        if not cell.strip() or not column:
            continue
        if all(map(is_number, column)):
            return True
        if len(filled) > 1 and like_labels(column):
            one_of_a_kind = len(column) >= 20 and min(Counter(map(label_key, column)).values()) > 1
            if like_names or (one_of_a_kind and all(c.endswith("?") or count_words(c) <= 3 for c in filled)):
                return True
    return False


def _titles_without_header(head: list[Cells]) -> int:
    """How many lone cells stand above a table with no header, set apart from it by an empty row."""
    first = next((at for at, (_, cells) in enumerate(head) if _count_filled(cells) > 1), 0)
    return first if 0 < first < _MOST_TITLE_ROWS and head[first][0] > head[first - 1][0] + 1 else 0
