"""Read the sheet of a workbook that holds the table, with every cell as text."""

import datetime
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

from whyword.errors import InputError
from whyword.io.tables import limits
from whyword.io.tables.grid import named_rows
from whyword.io.tables.names import listed, plain_name
from whyword.io.tables.numbers import Numeral
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.records import Cells, Row

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


def workbook_rows(name: str, stream: IO[bytes], wanted: ReadOptions, notices: list[str]) -> Iterator[Row]:
    """The rows of the sheet that was named, or of the only one that holds a table. Closes `stream`."""
    import python_calamine as calamine

    try:
        with stream:
            _check_size(name, stream)
            stream.seek(0)
            book = calamine.load_workbook(stream)
        sheets = [meta for meta in book.sheets_metadata if meta.typ == calamine.SheetTypeEnum.WorkSheet]
        titles = [meta.name for meta in sheets]
        if wanted.sheet is None:
            visible = [meta.name for meta in sheets if meta.visible == calamine.SheetVisibleEnum.Visible]
            title = _find_sheet(name, book, visible or titles, wanted)
        else:
            title = _named_sheet(name, titles, str(wanted.sheet))
        grid = _grid(book, title)
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"Cannot read {name} as a workbook ({error}). If it is a zip archive, unpack it. "
            "Otherwise save it again, without a password."
        ) from error
    if len(titles) > 1:
        notices.append(f"Read the sheet {title!r}.")
    return named_rows(f"{name}, row", grid, wanted, notices)


def _check_size(name: str, stream: IO[bytes]) -> None:
    packed = stream.seek(0, os.SEEK_END)
    limits.check_size(name, packed, limits.MAX_WHOLE_BYTES)
    stream.seek(0)
    if stream.read(2) != b"PK":
        return
    with zipfile.ZipFile(stream) as archive:
        limit = min(limits.expansion_limit(packed), limits.MAX_WHOLE_BYTES)
        limits.check_size(name, sum(member.file_size for member in archive.infolist()), limit)
        for member in archive.infolist():
            with archive.open(member) as content:  # reading to the end also proves the declared size
                _check_extent(name, content)


def _check_extent(name: str, xml: IO[bytes]) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in its far corner would take all memory."""
    rows, columns, tail = 0, 0, b""
    while block := xml.read(1 << 20):
        if cells := _FILLED_CELL.findall(tail + block):
            letters = max({column for column, _ in cells}, key=lambda column: (len(column), column))
            columns = max(columns, sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1])))
            rows = max(rows, *(int(row) for _, row in cells))
        if rows * columns > limits.MAX_SHEET_CELLS:
            raise InputError(
                f"{name} has a sheet of {rows:,} rows by {columns:,} columns, and the limit is "
                f"{limits.MAX_SHEET_CELLS:,} cells. Delete stray cells far from the table, or save it as CSV."
            )
        tail = block[-200:]


def _named_sheet(name: str, titles: list[str], wanted: str) -> str:
    known = {str(number): title for number, title in enumerate(titles, 1)} | {plain_name(t): t for t in titles[::-1]}
    if plain_name(wanted) not in known:
        raise InputError(f"{name} has no sheet {wanted!r}. Give --sheet one of: {listed(titles)}.")
    return known[plain_name(wanted)]


def _find_sheet(name: str, book: Any, titles: list[str], wanted: ReadOptions) -> str:
    """The sheet with the most cells, if it also looks more like a table than any other."""

    def rank(title: str) -> tuple[int, int]:
        rows = list(_grid(book, title))
        named = any(wanted.knows(cell) for row in rows[: limits.TITLE_ROWS] for cell in row.cells)
        looks = 3 if named and len(rows) > 1 else (len(rows) > 1) + (sum(row.filled > 1 for row in rows) > 2)
        return looks, sum(row.filled for row in rows)

    if len(titles) == 1:
        return titles[0]
    ranks = {title: rank(title) for title in titles}
    filled = sorted((title for title in titles if ranks[title][1]), key=lambda title: -ranks[title][1])
    if not filled:
        raise InputError(f"{name} has no sheet with cells.")
    if any(ranks[title][0] >= ranks[filled[0]][0] for title in filled[1:]):
        raise InputError(f"{name} has several sheets with data: {listed(filled)}. Choose one with --sheet.")
    return filled[0]


def _grid(book: Any, title: str) -> Iterator[Cells]:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:  # OpenDocument
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:  # a label merged down several rows belongs to each
            if left < len(row):
                row[left] = rows[top][left]
    texts = ([_as_text(value) for value in row] for row in rows)
    return (Cells(number, number, cells) for number, cells in enumerate(texts, 1) if any(cells))


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else Numeral(f"{value:.15g}")  # as shown
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)
