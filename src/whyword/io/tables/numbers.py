"""Read a regression's targets, with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from whyword.errors import InputError
from whyword.io.tables.labels import is_missing
from whyword.io.tables.names import listed
from whyword.io.tables.records import Record

# For each decimal mark: a number that may have the other mark, or spaces, between its thousands.
_FORMS = {
    decimal: re.compile(rf"[+-]?(?:[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+|\d*)(?:[{decimal}]\d*)?(?:[eE][+-]?\d+)?")
    for decimal, other in (".,", ",.")
}


class Numeral(str):
    """A spreadsheet's number as text. Its point is a decimal point for certain."""


def parse_targets(records: Sequence[Record], notices: list[str], decimal: str | None = None) -> list[float]:
    """The records' labels as finite floats. One decimal mark, which `decimal` may name, must fit them all."""
    readings = {mark: [_number(record.label, mark) for record in records] for mark in decimal or _FORMS}
    for row, record in enumerate(records):
        readings = {mark: numbers for mark, numbers in readings.items() if numbers[row] is not None}
        if not readings:
            problem = "has another decimal mark than the table. Use either points or commas throughout."
            if all(_number(record.label, mark) is None for mark in _FORMS):
                problem = "is not a number, which regression needs. Correct it, or empty the cell to leave the row out."
            raise InputError(f"{record.where}: the label {listed([record.label])} {problem}")
    if "." not in readings:
        notices.append("Read the commas in the labels as decimal commas.")
        return readings[","]
    for record, point, comma in zip(records, readings["."], readings.get(",", ()), strict=False):
        if point != comma:
            raise InputError(
                f"{record.where}: the {'comma' if ',' in record.label else 'point'} in {listed([record.label])} may "
                "mark decimals or thousands. Name the decimal mark with --decimal . or --decimal ,"
            )
    return readings["."]


def _number(label: object, decimal: str) -> Any:
    """A float, or None if the label is none with this decimal mark."""
    text = unicodedata.normalize("NFKC", str(label)).strip().replace("\u2212", "-")
    if isinstance(label, str) and not isinstance(label, Numeral):
        if not _FORMS[decimal].fullmatch(text):
            return None
        text = re.sub(rf"[^\d{decimal}eE+-]", "", text).replace(",", ".")
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def share_in(cell: Any) -> float | None:
    """0.25, 0,25 and 25% are the same."""
    spelled = str(cell).strip().replace(",", ".")
    with suppress(ValueError):
        return None if is_missing(cell) else float(spelled[:-1]) / 100 if spelled.endswith("%") else float(spelled)
    return None
