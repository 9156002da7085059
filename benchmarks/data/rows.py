"""Rows with spans, their splits, and the files that they are written to."""

import json
import random
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, TypeVar

Row = dict[str, Any]
Splits = dict[str, list[Row]]
Spans = list[list[int]]
Built = dict[str, bytes]  # a set's files, by name
Item = TypeVar("Item")

SPLITS = ("train", "dev", "test")
MOST_ROWS = {"train": 12_000, "dev": 2_000, "test": 6_000}
_LINE_ENDS = {ord(mark): f"\\u{ord(mark):04x}" for mark in "\x85\u2028\u2029"}  # str.splitlines cuts at these


def tidy(text: str, spans: Iterable[Sequence[int]]) -> Spans:
    """In order, within the text, with no white space at their edges, and joined where only white space parts them."""
    kept: Spans = []
    for start, end in sorted((max(start, 0), max(end, 0)) for start, end in spans):
        part = text[start:end]
        if not part.strip():
            continue
        start, end = start + len(part) - len(part.lstrip()), start + len(part.rstrip())
        if kept and not text[kept[-1][1] : start].strip():
            kept[-1][1] = max(kept[-1][1], end)
        else:
            kept.append([start, end])
    return kept


def joined(parts: Sequence[str]) -> tuple[str, Spans]:
    """The parts with spaces between them, and where each one then stands."""
    starts = accumulate((len(part) + 1 for part in parts), initial=0)
    return " ".join(parts), [[start, start + len(part)] for start, part in zip(starts, parts, strict=False)]


def one_label(text: str, label: str, spans: Iterable[Sequence[int]] = ()) -> Row:
    rationale = tidy(text, spans)
    return {"text": text, "label": label} | ({"rationale": rationale} if rationale else {})


def several_labels(text: str, spans: Mapping[str, Spans]) -> Row:
    """Each key of `spans` is one of the text's labels."""
    return {"text": text, "labels": sorted(spans), "rationales": rationales(text, spans)}


def rationales(text: str, spans: Mapping[str, Spans]) -> dict[str, Spans]:
    return {name: own for name in sorted(spans) if (own := tidy(text, spans[name]))}


def shuffled(items: Iterable[Item], chance: random.Random | None = None) -> list[Item]:
    order = list(items)
    (chance or random.Random(0)).shuffle(order)
    return order


def split(items: Iterable[Item], *, dev: float = 0.1, test: float = 0.2) -> dict[str, list[Item]]:
    order = shuffled(items)
    test_end, dev_end = round(len(order) * test), round(len(order) * (test + dev))
    return {"train": order[dev_end:], "dev": order[test_end:dev_end], "test": order[:test_end]}


def distinct(splits: Splits) -> Splits:
    """Each text once, whatever its case and spacing: in test if it is there, else in dev. Shuffled, up to MOST_ROWS."""
    seen, kept = {""}, {}
    for name in reversed(SPLITS):
        rows = []
        for row in splits[name]:
            if (key := " ".join(row["text"].lower().split())) not in seen:
                seen.add(key)
                rows.append(row)
        kept[name] = shuffled(rows)[: MOST_ROWS[name]]
    return kept


def json_lines(splits: Splits) -> Built:
    def line(row: Row) -> bytes:
        return f"{json.dumps(row, ensure_ascii=False).translate(_LINE_ENDS)}\n".encode()

    return {f"{name}.jsonl": b"".join(map(line, splits[name])) for name in SPLITS}
