"""Split lines of text into cells: find the separator, and tell quoting from quotation marks."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from whyword.errors import InputError
from whyword.io.tables import limits
from whyword.io.tables.names import is_number, like_labels, plain_name

Cells = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

_SEPARATORS = "\t;|,"  # rarest in prose first, which settles ties
_SEP_LINE = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')


@dataclass(frozen=True)
class Dialect:
    """How a file writes its cells."""

    separator: str
    width: int = 0  # cells in a usual row
    spaced: bool = False  # a space follows each separator
    bare_quotes: bool = False  # the writer did not quote cells, so quotation marks belong to the text


def split_cells(
    name: str, head: list[str], lines: Iterator[str], known: frozenset[str], *, suffix: str, may_be_prose: bool
) -> Iterator[Cells] | None:
    """The rows of a text table that starts with `head` and goes on with `lines`, or None for plain prose.

    `known` holds column names that give a header away. With `may_be_prose`, it takes more to be a table.
    """
    declared = _SEP_LINE.fullmatch(head[0]) if head else None
    if declared:
        head[0] = "\n"
    sample = _without_quoted(head)
    separator = declared[1] if declared else _find_separator(head, sample, known, suffix, may_be_prose)
    if separator is None:
        first = next((line for line in head if line.strip()), "")
        if suffix in (".csv", ".tsv") or plain_name(first.strip().strip('"')) in known:
            return _rows(name, chain(head, lines), Dialect(""))
        return None
    dialect = Dialect(separator, _usual_width(sample, separator)[0], _is_spaced(sample, separator))
    if separator == "\t":
        width = _usual_width(head, separator)[0]
        whole = (line.rstrip("\r\n").split("\t") for line in head if line.count("\t") == width - 1 > 0)
        bare = any('"' in cell.replace('""', "").strip().strip('"') for cells in whole for cell in cells)
        dialect = Dialect(separator, max(width, dialect.width), dialect.spaced, bare)
    return _rows(name, chain(head, lines), dialect)


def _without_quoted(lines: list[str]) -> list[str]:
    """The rows with each quoted stretch as one quotation mark, so that only real separators are left."""
    return [line for line in re.split(r"[\r\n]+", _QUOTED.sub('"', "".join(lines))) if line.strip()]


def _usual_width(lines: list[str], separator: str) -> tuple[int, float]:
    """The commonest number of cells above one, and the share of lines that have it."""
    filled = [line for line in lines if line.strip()]
    widths = Counter(line.count(separator) + 1 for line in filled if separator in line)
    width, count = widths.most_common(1)[0] if widths else (1, 0)
    return width, count / max(len(filled), 1)


def _is_spaced(sample: list[str], separator: str) -> bool:
    lines = [line.rstrip(separator + " ").replace(separator + '"', "") for line in sample]
    spaced = [line.count(separator) == line.count(separator + " ") for line in lines if separator in line]
    return bool(spaced) and spaced[0] and sum(spaced) >= 0.8 * len(spaced)


def _has_short_column(sample: list[str], separator: str) -> bool:
    """Whether the lines start or end with a number or a label, which prose does not."""
    columns = ([line.split(separator)[side] for line in sample[1:]] for side in (0, -1))
    return len(sample) > 2 and any(like_labels(cells) or all(map(is_number, cells)) for cells in columns)


def _find_separator(
    head: list[str], sample: list[str], known: frozenset[str], suffix: str, may_be_prose: bool
) -> str | None:
    def names_in(line: str, separator: str) -> int:
        return sum(plain_name(cell[:200].strip().strip('"')) in known for cell in line.split(separator))

    top = [line for line in head[:30] if line.strip()]
    shares = {separator: _usual_width(sample, separator)[1] for separator in _SEPARATORS}
    shares["\t"] = max(shares["\t"], _usual_width(head, "\t")[1])  # bare quotes spoil `sample`
    for number, line in enumerate(top):
        for separator in sorted(_SEPARATORS, key=lambda separator: -shares[separator]):
            names = names_in(line, separator) if separator in line else 0
            first = number == 0 and not _is_spaced([line], separator)
            likely = names and (first or shares[separator] >= max(0.5, *shares.values()))
            if names > 1 or (likely and (suffix in (".csv", ".tsv") or not _is_spaced(sample, separator))):
                return separator
    if top and plain_name(top[0][:200].strip().strip('"')) in known and max(shares.values()) < 0.9:
        return None

    for separator in sorted(_SEPARATORS, key=lambda separator: -shares[separator] - 0.2 * (separator == "\t")):
        having = sum(separator in line for line in sample) / max(len(sample), 1)
        if separator != "\t" and _is_spaced(sample, separator):  # as in prose, so only a perfect table counts
            if shares[separator] == 1 and suffix == ".csv" and len(sample) > 2:
                return separator
        elif separator != "\t" and may_be_prose and suffix != ".csv":
            if shares[separator] > 0.9 and _has_short_column(sample, separator):
                return separator
        elif shares[separator] > 0.6 or having > 0.9:
            return separator
    return None


def _rows(name: str, lines: Iterable[str], dialect: Dialect) -> Iterator[Cells]:
    source, again = iter(lines), deque[str]()
    taken: list[str] = []

    def next_line() -> str | None:
        return again.popleft() if again else next(source, None)

    def row_lines() -> Iterator[str]:
        yield taken[0]
        while (line := next_line()) is not None:
            taken.append(line)
            yield line

    number, separator = 1, dialect.separator
    while (line := next_line()) is not None:
        taken[:] = [line]
        line = line.rstrip("\r\n")
        cells = line.split(separator) if separator else [line]
        if dialect.spaced:
            cells = [cell.lstrip(" ") for cell in cells]
        if '"' in line and any(cell.startswith('"') for cell in cells):
            quoted = _parse_quoted(row_lines(), dialect)
            if quoted is None and separator not in ("", "\t"):
                raise InputError(
                    f"{name}, line {number}: a cell opens with a quotation mark, but does not end with one. "
                    'Put the whole cell in quotes, and write each " inside it as "".'
                )
            if quoted is None or _quotes_are_text(taken, cells, quoted, dialect):
                again.extendleft(reversed(taken[1:]))
                del taken[1:]
            else:
                cells = quoted
        yield number, cells if line else []
        number += len(taken)


def _parse_quoted(lines: Iterator[str], dialect: Dialect) -> list[str] | None:
    previous = csv.field_size_limit(limits.MAX_ROW_CHARS)  # the setting is the whole process's, so put it back
    try:
        return next(csv.reader(lines, delimiter=dialect.separator or ",", skipinitialspace=dialect.spaced, strict=True))
    except csv.Error:
        return None
    finally:
        csv.field_size_limit(previous)


def _quotes_are_text(lines: list[str], bare: list[str], quoted: list[str], dialect: Dialect) -> bool:
    """Whether a row that can be read as quoted cells is really text with quotation marks in it."""
    if not dialect.separator:
        return len(quoted) > 1
    if dialect.separator != "\t" or len(bare) != dialect.width:
        return False
    if len(lines) > 1:  # two stray marks would swallow the complete rows between them
        return all(line.count("\t") == dialect.width - 1 for line in lines if line.strip())
    return len(quoted) != dialect.width or dialect.bare_quotes
