"""Read JSON Lines, and JSON documents that hold a table."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from whyword.errors import InputError
from whyword.io.tables import limits
from whyword.io.tables.decoding import split_lines
from whyword.io.tables.records import Row

_RECORD_START = re.compile(r'\s*(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:')


def looks_like_json(start: str) -> bool:
    """Whether text starts with an object or a list of objects."""
    return bool(_RECORD_START.match(start))


def json_rows(name: str, start: str, chunks: Iterator[str], *, suffix: str) -> Iterator[Row]:
    """The records of JSON text whose first chunk is `start`, whichever of the two forms it has."""
    first, *rest = re.split(r"[\r\n]+", start.strip(), maxsplit=1)
    if first.startswith("[") or (first.startswith("{") and _is_document(first, bool(rest), suffix)):
        return _document_rows(name, chain([start], chunks))
    return json_lines(name, split_lines(name, chain([start], chunks)))


def json_lines(name: str, lines: Iterable[str]) -> Iterator[Row]:
    """One record a line. Blank lines, comments, code fences and a comma after a record are passed over."""
    for number, line in enumerate(lines, 1):
        line = line.strip().lstrip("\ufeff").removesuffix(",")
        if line and not line.startswith(("//", "```")):
            where = f"{name}, line {number}"
            yield where, _record(where, _parse(name, line, number))


def _is_document(first_line: str, more_lines: bool, suffix: str) -> bool:
    if more_lines:
        return not first_line.rstrip(", \t").endswith("}")  # and not a whole record
    return suffix == ".json"


def _document_rows(name: str, chunks: Iterable[str]) -> Iterator[Row]:
    parts, size = [], 0
    for chunk in chunks:
        parts.append(chunk)
        size += len(chunk)
        limits.check_size(name, size, limits.MAX_WHOLE_BYTES)
    text = "".join(parts)
    del parts
    decoder, space, end, number = json.JSONDecoder(strict=False), re.compile(r"[\s,]*"), 0, 0
    # A file may hold several values, each on many lines, as jq writes them.
    while (gap := space.match(text, end)) and gap.end() < len(text):
        try:
            value, end = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            raise _invalid(name, 1, error) from error
        for item in _items(value) if number == 0 and not text[end:].strip() else [value]:
            number += 1
            where = f"{name}, record {number}"
            yield where, _record(where, item)


def _items(document: Any) -> list[Any]:
    """The records of a list, of an object that wraps one, or of an object of columns as pandas writes it."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if not values or isinstance(document.get("text"), str):
        return [document]
    names, data = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        return [dict(zip(map(str, names), row, strict=False)) for row in data]
    tables = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(tables) == 1:
        return tables[0]
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values) and not tables:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if all(isinstance(value, dict) for value in values):
        if any(key.isdigit() for key in document) or "text" in values[0]:  # records by id
            return [{"id": key} | value for key, value in document.items()]
        ids = dict.fromkeys(key for column in values for key in column)
        return [{name: column.get(key) for name, column in document.items()} for key in ids]
    return [document]


def _parse(name: str, line: str, number: int) -> Any:
    try:
        return json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        raise _invalid(name, number, error) from error


def _invalid(name: str, first_line: int, error: Exception) -> InputError:
    line = first_line + getattr(error, "lineno", 1) - 1
    cause = f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too deep or too long"
    return InputError(f"{name}, line {line}: this is not valid JSON ({cause}). Fix or remove the line.")


def _record(where: str, value: Any) -> dict[str, Any]:
    if isinstance(value, str):
        return {"text": value}
    if not isinstance(value, dict):
        raise InputError(f'{where}: expected an object such as {{"text": "...", "label": "..."}}.')
    return value
