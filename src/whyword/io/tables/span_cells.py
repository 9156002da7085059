"""Read human spans: `[start, end]` pairs, `{"start", "end"}` objects or quotes, as a list or as JSON in a cell."""

import ast
import json
import re
from typing import Any

from whyword.errors import InputError
from whyword.io.tables.labels import is_missing
from whyword.io.tables.records import Spans
from whyword.text.finding import QuoteFinder

_NUMPY_ITEM = re.compile(r"""('[^']*'|"[^"]*"|[\d.]++)(\s++(?=['"\d]))?""")  # which has no comma after it


def literal(value: Any) -> Any:
    """The list or object that a cell spells, as JSON or as Python, NumPy and R print one. Any other value as it is."""
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{", "(", 'c("', "array([", "set()")):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        try:
            spelled = re.sub(r"(?s)^(?:c\(|array\(\[)(.*?)(?:\](?:, dtype=.*)?)?\)$", r"[\1]", value.strip())
            spelled = re.sub(r"np\.\w+(?=\()", "", spelled)
            found = ast.literal_eval(_NUMPY_ITEM.sub(lambda item: item[1] + "," * bool(item[2]), spelled))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return value
    found = sorted(found, key=str) if isinstance(found, set) else found
    return found if isinstance(found, list | tuple | dict) else value


def span_items(value: Any) -> list[Any] | None:
    """The list of pairs, objects or quotes in a value, or None if it holds something else, such as a written reason."""
    value = literal(value)
    if isinstance(value, list) and all(isinstance(item, list | tuple | dict | str) for item in value):
        return value
    return None


def parse_spans(where: str, value: Any, text: str, lost: list[str]) -> Spans | None:
    """The spans in a value, or None when it is empty. Each must lie in `text`, and match its quote if it has one.

    A quote without offsets is looked for, and added to `lost` if it is not there.
    """
    if is_missing(value):
        return None
    items = span_items(value)
    malformed = f'{where}: write the rationale as [[start, end], ...], [{{"start": 0, "end": 4}}, ...] or ["quote"].'
    if items is None:
        raise InputError(malformed)
    spans, finder = [], QuoteFinder(text, lost)
    for item in items:
        if isinstance(item, str):
            spans += finder.find(item)
            continue
        offsets: Any = (item.get("start"), item.get("end")) if isinstance(item, dict) else item
        if len(offsets) != 2 or not all(map(_is_offset, offsets)):
            raise InputError(malformed)
        start, end = (int(float(offset)) for offset in offsets)
        if not 0 <= start <= end <= len(text):
            raise InputError(
                f"{where}: the span [{start}, {end}] is out of range for a text of {len(text):,} characters. "
                "Offsets count characters from 0, and the end is exclusive."
            )
        quote = item.get("text") if isinstance(item, dict) else None
        if isinstance(quote, str) and _encodable(quote) != _encodable(text[start:end]):
            raise InputError(
                f"{where}: the span [{start}, {end}] quotes {quote[:40]!r}, but the text there is "
                f"{text[start:end][:40]!r}. Correct the offsets, which count characters from 0."
            )
        spans.append((start, end))
    return spans


def parse_named_spans(where: str, value: Any, text: str, lost: list[str]) -> dict[str, Spans] | None:
    """Spans by label or aspect."""
    if is_missing(value):
        return None
    if not isinstance(named := literal(value), dict):
        raise InputError(f'{where}: write the rationales as {{"NAME": [[start, end], ...], ...}}.')
    parsed = {str(name): parse_spans(where, own, text, lost) for name, own in named.items()}
    return {name: spans for name, spans in parsed.items() if spans is not None}


def _is_offset(value: Any) -> bool:
    if isinstance(value, str):
        return value.isdecimal() and len(value) < 16
    return type(value) in (int, float) and abs(value) < 1e15 and value == int(value)


def _encodable(text: str) -> bytes:
    """Text for comparison, where a lone surrogate equals the replacement character that CSV output has for it."""
    return text.replace("\ufffd", "?").encode(errors="replace")
