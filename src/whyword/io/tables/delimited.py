"""Split lines of text into cells: choose the separator once, and let the csv module do the rest."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import Any

from whyword.errors import InputError
from whyword.io.tables import limits
from whyword.io.tables.grid import named_rows
from whyword.io.tables.names import is_number, like_labels, note
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.records import Cells, Row
from whyword.io.tables.text_files import line_rows

_SEPARATORS = "\t;|,"  # rarest in prose first, which settles ties
_ONE_COLUMN = "\uffff"  # a separator that no text has
_SEP_LINE = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)
_NULLS = ("NA", "NULL", "NaN", "\\N")  # as R and databases write a missing value
_BARE_VALUE = re.compile(r"NA|NULL|NaN|\\N|TRUE|FALSE|\d[eT]")


def text_rows(name: str, lines: Iterator[str], suffix: str, wanted: ReadOptions, notices: list[str]) -> Iterator[Row]:
    """The rows of a text table, or the lines of prose."""
    head = list(islice(lines, limits.HEAD_ROWS))
    marks = "".join(head).count('"')
    while marks % 2 and len(head) < 20 * limits.HEAD_ROWS and (line := next(lines, None)):  # to a quoted cell's end
        head.append(line)
        marks += line.count('"')
    declared = _SEP_LINE.fullmatch(head[0]) if head else None
    head, quote = head[bool(declared) :], wanted.quote_mark
    quoted = rf"(?<![^,;|\s]){re.escape(quote)}(?:[^{quote}]|{quote}{quote})*+{quote}" if quote else "(?!)"
    sample = [line for line in re.split(r"[\r\n]+", re.sub(quoted, '"', "".join(head))) if line.strip()]
    separator = wanted.separator_mark or (declared[1] if declared else _find_separator(head, sample, suffix, wanted))
    if separator is None:
        separator = _ONE_COLUMN
        if suffix not in (".csv", ".tsv") and not (wanted.header or wanted.knows(next(filter(str.strip, head), ""))):
            notices.append(f"Found no columns in {name}, so each line is one text.")
            return line_rows(name, chain(head, lines))
    width = _usual_width(head, separator)[0]
    if separator == "\t" and wanted.quote is None:
        whole = (line.rstrip("\r\n").split("\t") for line in head if line.count("\t") == width - 1 > 0)
        if any('"' in cell.replace('""', "").strip().strip('"') for cells in whole for cell in cells):
            quote = ""  # no writer of quoted cells leaves such a mark
    bare = _BARE_VALUE.sub("", "".join(sample))
    quotes_all_text = bool(quote) and '"' in bare and separator != _ONE_COLUMN and not any(map(str.isalpha, bare))
    reader = _Reader(name, separator, quote, width, _is_spaced(sample, separator), quotes_all_text, notices)
    return named_rows(f"{name}, line", reader.rows(chain(head, lines), 1 + bool(declared)), wanted, notices)


def _usual_width(lines: list[str], separator: str) -> tuple[int, float]:
    """The commonest number of cells above one, and the share of lines that have it."""
    widths = Counter(line.count(separator) + 1 for line in lines if separator in line)
    width, having = widths.most_common(1)[0] if widths else (1, 0)
    return width, having / max(sum(bool(line.strip()) for line in lines), 1)


def _is_spaced(sample: list[str], separator: str) -> bool:
    """Whether a space follows each separator, as in prose."""
    lines = [line.rstrip(separator + " ").replace(separator + '"', "") for line in sample]
    spaced = [line.count(separator) == line.count(separator + " ") for line in lines if separator in line]
    return bool(spaced) and spaced[0] and sum(spaced) >= 0.8 * len(spaced)


def _find_separator(head: list[str], sample: list[str], suffix: str, wanted: ReadOptions) -> str | None:
    """The one that stands between column names, or else the one that cuts most lines alike."""
    shares = {separator: _usual_width(sample, separator)[1] for separator in _SEPARATORS}
    shares["\t"] = max(shares["\t"], _usual_width(head, "\t")[1])  # bare quotes spoil `sample`
    ranked = sorted(_SEPARATORS, key=lambda separator: -shares[separator] - 0.2 * (separator == "\t"))
    top = [line for line in head[: limits.TITLE_ROWS] if line.strip()]
    for number, line in enumerate(top):
        for separator in (separator for separator in ranked if separator in line):
            names = sum(map(wanted.knows, line.split(separator)))
            if names > 1 or (names and number == 0 and not _is_spaced([line], separator)):
                return separator
    if top and wanted.knows(top[0]) and max(shares.values()) < 0.9:
        return None
    for separator in ranked:
        if separator != "\t" and (_is_spaced(sample, separator) or (wanted.may_be_prose and suffix != ".csv")):
            edges = ([line.split(separator)[side] for line in sample[1:]] for side in (0, -1))
            if shares[separator] > 0.9 and sample[2:] and any(like_labels(e) or all(map(is_number, e)) for e in edges):
                return separator  # prose does not start or end every line with a label or a number
        elif shares[separator] > 0.6 or sum(separator in line for line in sample) > 0.9 * len(sample):
            return separator
    return None


@dataclass
class _Reader:
    name: str
    separator: str
    quote: str  # empty when quotation marks belong to the text
    width: int  # cells in a usual line
    spaced: bool
    quotes_all_text: bool  # so a bare NA is no text
    notices: list[str]

    def rows(self, lines: Iterable[str], number: int) -> Iterator[Cells]:
        taken: list[str] = []

        def feed() -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield line

        quoting: Any = {"quotechar": self.quote} if self.quote else {"quoting": csv.QUOTE_NONE}
        reader = csv.reader(feed(), delimiter=self.separator, skipinitialspace=self.spaced, strict=True, **quoting)
        row = count(1)
        while (cells := _next_cells(reader)) is not None or taken:
            if cells is None or (self.separator == "\t" and self._joins_whole_rows(taken, cells)):
                yield from (Cells(number + n, next(row), own) for n, own in enumerate(self._as_typed(taken, number)))
            else:
                if self.quotes_all_text and any(cell in _NULLS for cell in cells):
                    cells = self._split("".join(taken))
                yield Cells(number, next(row), cells)
            number += len(taken)
            taken.clear()

    def _joins_whole_rows(self, lines: list[str], cells: list[str]) -> bool:
        """Whether stray quotation marks have made one cell of several."""
        unusual = len(lines) > 1 or 0 < len(cells) != self.width
        return unusual and all(line.count("\t") == self.width - 1 for line in lines if line.strip())

    def _as_typed(self, lines: list[str], number: int) -> list[list[str]]:
        """Lines whose quotation marks do not quote cells."""
        if self.separator in ("\t", _ONE_COLUMN):
            return [line.rstrip("\r\n").split(self.separator) for line in lines]
        if len(lines) > 1 or lines[0].count(self.quote) % 2:
            raise InputError(
                f"{self.name}, line {number}: a cell opens with a quotation mark, but does not end with one. "
                'Put the whole cell in quotes, and write each " inside it as "". If none is quoted, use --quote none.'
            )
        note(self.notices, "Quotation marks that do not enclose a cell are read as text", f"{self.name}, line {number}")
        return [self._split(lines[0])]

    def _split(self, row: str) -> list[str]:
        """The csv module can neither keep a leading quotation mark nor say whether a cell was quoted."""
        mark, end = self.quote, re.escape(self.separator)
        cell = rf"{' *' * self.spaced}(?:{mark}((?:[^{mark}]|{mark}{mark})*+){mark}|([^{end}]*)){end}"
        found = re.findall(cell, row.rstrip("\r\n") + self.separator)
        nulls = _NULLS if self.quotes_all_text else ()
        return [quoted.replace(2 * mark, mark) or ("" if bare in nulls else bare) for quoted, bare in found]


def _next_cells(reader: Iterator[list[str]]) -> list[str] | None:
    previous = csv.field_size_limit(limits.MAX_ROW_CHARS)  # the setting is the whole process's, so put it back
    try:
        return next(reader, None)
    except csv.Error:
        return None
    finally:
        csv.field_size_limit(previous)
