"""Read a regression's targets, with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Sequence

from whyword.errors import InputError
from whyword.io.tables.names import listed
from whyword.io.tables.records import Record

# For each decimal mark: a number that may have the other mark, or spaces, between its thousands.
_FORMS = {
    decimal: re.compile(rf"[+-]?(?:[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+|\d*)(?:[{decimal}]\d*)?(?:[eE][+-]?\d+)?")
    for decimal, other in (".,", ",.")
}


def parse_targets(records: Sequence[Record], notices: list[str]) -> list[float]:
    """The records' labels as finite floats. One decimal mark must fit them all."""
    readings: dict[str, list[float]] = {".": [], ",": []}
    for record in records:
        values = {mark: value for mark in _FORMS if (value := _number(record.label, mark)) is not None}
        if not values:
            raise InputError(
                f"{record.where}: the label {listed([record.label])} is not a number, which regression needs. "
                "Correct it, or empty the cell to leave the row out."
            )
        readings = {mark: numbers for mark, numbers in readings.items() if mark in values}
        if not readings:
            raise InputError(
                f"{record.where}: the label {listed([record.label])} has another decimal mark than the rows above. "
                "Use either points or commas throughout."
            )
        for mark, numbers in readings.items():
            numbers.append(values[mark])
    if "." not in readings:
        notices.append("Read the commas in the labels as decimal commas.")
        return readings[","]
    if "," in readings and (doubtful := next((record for record in records if "," in str(record.label)), None)):
        raise InputError(
            f"{doubtful.where}: the comma in {listed([doubtful.label])} may mark decimals or thousands. "
            "Write the numbers with a decimal point and no thousands mark."
        )
    return readings["."]


def _number(label: object, decimal: str) -> float | None:
    text = unicodedata.normalize("NFKC", str(label)).strip().replace("\u2212", "-")
    if isinstance(label, str):
        if not _FORMS[decimal].fullmatch(text):
            return None
        text = re.sub(rf"[^\d{decimal}eE+-]", "", text).replace(",", ".")
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None
