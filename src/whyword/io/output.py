"""Join explanations with the user's rows, and write them as JSON Lines or CSV."""

import base64
import codecs
import csv
import datetime
import json
import logging
import math
import re
import tempfile
from collections.abc import Iterable, Mapping
from typing import IO, Any

from whyword.explanation import SIDES, Span
from whyword.io.decisions import Questions
from whyword.io.labelling.own_output import TRUTHS, continued, protect
from whyword.io.tables.names import OUTPUT_COLUMNS, listed, name_aside, our_columns, plain_name
from whyword.io.tables.records import Record, Spans

EXCEL_CELL = 32_767  # UTF-16 units
_SURROGATE = re.compile("[\ud800-\udfff]")
# What JSON leaves bare, but UTF-8 cannot hold, a terminal would obey or str.splitlines would split at.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def output_record(found: dict[str, Any], record: Record) -> dict[str, Any]:
    """An explanation's record, then the user's label, spans and other columns.

    A user's column that has one of our names is kept with `input_` before it.
    """
    joined = dict(found)
    if record.label is not None:
        several = "true_aspects" if isinstance(record.label, dict) else "true_labels"
        joined[several if isinstance(record.label, list | dict) else "true_label"] = record.label
    if record.rationales is not None:
        joined["human_rationales"] = {name: _quoted(own, record.parts[0]) for name, own in record.rationales.items()}
    for side, text, spans in zip(SIDES, record.parts, (record.rationale, record.rationale_pair), strict=False):
        if spans is not None:
            joined[f"human_rationale{side}"] = _quoted(spans, text)
    ours = our_columns(found)
    for name, value in record.columns.items():
        clashes = plain_name(name) in ours or plain_name(name) in found
        joined[name_aside(name, [*record.columns, *joined]) if clashes else name] = value
    return joined


def _quoted(spans: Spans, text: str) -> list[dict[str, Any]]:
    return [Span(start, end, text[start:end]).to_dict() for start, end in spans]


def write_jsonl(records: Iterable[Mapping[str, Any]], stream: IO[str]) -> None:
    """Write one strict JSON object a line. NaN and infinity become null, and dates ISO 8601 text."""
    for record in records:
        stream.write(as_json(record) + "\n")


def write_csv(records: Iterable[Mapping[str, Any]], stream: IO[str], questions: Questions | None = None) -> None:
    """Write CSV for Excel to a UTF-8 stream opened with `newline=""`. Spans and other nested values are JSON.

    Any record may bring a new column, so the rows wait in a temporary file until the header is known.
    A cell that is too long for Excel goes on in further columns at the end.
    With `questions`, each label or aspect gets columns to read and filter, after the text.
    """
    seen: dict[str, None] = {}
    ours: set[str] = set()
    further: dict[str, int] = {}  # the most further parts of a column's cells
    with tempfile.TemporaryFile("w+", encoding="ascii") as waiting:
        for record in records if questions is None else map(questions.spread, records):
            seen.update(dict.fromkeys(record))
            ours.update(record.keys() & our_columns(record))
            cells: dict[str, str] = {}
            for name, value in record.items():
                first, *rest = _parts(_cell(value))
                cells |= {name: first} | {continued(name, number): part for number, part in enumerate(rest, 1)}
                further[name] = max(further.get(name, 0), len(rest))
            waiting.write(json.dumps(cells) + "\n")
        if "review" in ours and ours.isdisjoint(TRUTHS):  # an empty column for the reviewer's answers
            ours.add("true_label" if questions is None else f"true_{questions.kind}")
        usual = ["text", "label", "score", "rationale"] if questions is None else ["text", "decisions"]
        names = [name for name in OUTPUT_COLUMNS if name in ours] or usual
        names[1:1] = [] if questions is None else questions.columns
        names += [name for name in seen if name not in names]
        if added := [continued(name, number + 1) for name, most in further.items() for number in range(most)]:
            names += added
            message = "Excel holds %s characters in a cell, so longer ones go on in %s. JSON Lines keeps them whole."
            logging.getLogger("whyword").warning(message, f"{EXCEL_CELL:,}", listed(added, 3))
        if "sig" not in (getattr(stream, "encoding", None) or ""):
            stream.write("\ufeff")  # without it, Excel reads UTF-8 as Windows-1252
        writer = csv.writer(stream)
        writer.writerow(map(_cell, names))
        waiting.seek(0)
        for row in map(json.loads, waiting):
            writer.writerow(row.get(name, "") for name in names)


def _cell(value: Any) -> str:
    value = _plain(value)
    if isinstance(value, str):
        return protect(_SURROGATE.sub("\ufffd", value))  # one character for one, so offsets hold
    return "" if value is None else as_json(value)


def _parts(cell: str) -> list[str]:
    """Each fits Excel, and none runs as a formula."""
    if 2 * len(cell) <= EXCEL_CELL or len(units := cell.encode("utf-16-le")) <= 2 * EXCEL_CELL:
        return [cell]
    decoder, step = codecs.getincrementaldecoder("utf-16-le")(), 2 * (EXCEL_CELL - 2)  # room for ' and half a pair
    first, *rest = (decoder.decode(units[start : start + step]) for start in range(0, len(units), step))
    return [first, *map(protect, rest)]


def as_json(value: Any) -> str:
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(_plain(value), ensure_ascii=False))


def _plain(value: Any) -> Any:
    """`value` in JSON's types."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if hasattr(value, "tolist") and type(native := value.tolist()) is not type(value):  # NumPy's values
        return _plain(native)
    return str(value)
