"""Read human spans: `[start, end]` pairs or `{"start", "end"}` objects, as a list or as JSON in a cell."""

import ast
import json
import re
from typing import Any

from whyword.errors import InputError
from whyword.io.tables.labels import is_missing
from whyword.io.tables.records import Spans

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
    return (
        sorted(found, key=str) if isinstance(found, set) else found if isinstance(found, list | tuple | dict) else value
    )


def span_items(value: Any) -> list[Any] | None:
    """The list of pairs or objects in a value, or None if it holds something else, such as a written reason."""
    value = literal(value)
    if isinstance(value, list) and all(isinstance(item, list | tuple | dict) for item in value):
        return value
    return None


def parse_spans(where: str, value: Any, text: str) -> Spans | None:
    """The spans in a value, or None when it is empty. Each must lie in `text`, and match its quote if it has one."""
    if is_missing(value):
        return None
    items = span_items(value)
    malformed = f'{where}: write the rationale as [[start, end], ...] or [{{"start": 0, "end": 4}}, ...].'
    if items is None:
        raise InputError(malformed)
    spans = []
    for item in items:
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


def parse_named_spans(where: str, value: Any, text: str) -> dict[str, Spans] | None:
    """Spans by label or aspect."""
    if is_missing(value):
        return None
    if not isinstance(named := literal(value), dict):
        raise InputError(f'{where}: write the rationales as {{"NAME": [[start, end], ...], ...}}.')
    return {str(name): spans for name, own in named.items() if (spans := parse_spans(where, own, text)) is not None}


def _is_offset(value: Any) -> bool:
    if isinstance(value, str):
        return value.isdecimal() and len(value) < 16
    return type(value) in (int, float) and abs(value) < 1e15 and value == int(value)


def _encodable(text: str) -> bytes:
    """Text for comparison, where a lone surrogate equals the replacement character that CSV output has for it."""
    return text.replace("\ufffd", "?").encode(errors="replace")
