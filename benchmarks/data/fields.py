"""The messy jobs, whose texts come in several fields. They have no dev rows."""

import csv
import json
import re

from benchmarks.data.rows import Built, Row, shuffled
from benchmarks.data.sources import Files

ISSUE_FILES = {part: f"data/issues_{part}.csv" for part in ("train", "test")}
SCREENING_FILE = "datasets/Bannach-Brown_2019/output/Bannach-Brown_2019.csv"
_LONGEST_CELL = 1 << 30
_MASKS = {  # mail addresses, host names, the names of home folders, and what looks like a key
    r"\b[\w.+-]{1,64}@(?:[\w-]+\.)+[a-z]{2,}\b": "name@example.org",
    r"\b(?:[\w-]{1,63}\.){1,5}(?:org|com|net)\b": "example.org",
    r"(?<=/home/)[^/\s]+|(?<=/Users/)[^/\s]+": "name",
    r"\b(?:gh[pousr]_|AKIA|sk-|xox[bp]-)[\w-]{12,}": "KEY",
}


def issues(files: Files) -> Built:
    """The competition's own split."""

    def row(issue: dict[str, str]) -> Row:
        fields = {name: _masked(issue[name]) for name in ("title", "body")}
        return _joined(issue["label"], fields) | {"repo": issue["repo"]}

    before = csv.field_size_limit(_LONGEST_CELL)
    try:
        return _written({part: list(map(row, files.table(path))) for part, path in ISSUE_FILES.items()})
    finally:
        csv.field_size_limit(before)


def screening(files: Files) -> Built:
    rows = shuffled(
        _joined(
            "include" if paper["label_included"] == "1" else "exclude", {n: paper[n] for n in ("title", "abstract")}
        )
        for paper in files.table(SCREENING_FILE)
    )
    return _written({"train": rows[::2], "test": rows[1::2]})


def _joined(label: str, fields: dict[str, str]) -> Row:
    return {"text": "\n\n".join(fields.values()).strip(), "label": label, **fields}


def _masked(text: str) -> str:
    for pattern, mask in _MASKS.items():
        text = re.sub(pattern, mask, text)
    return text


def _written(parts: dict[str, list[Row]]) -> Built:
    return {f"{name}.jsonl": "".join(f"{json.dumps(row)}\n" for row in rows).encode() for name, rows in parts.items()}
