"""Know the records that `explain` wrote, whose decisions are no truth, and what its CSV does for Excel."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from whyword.io.decisions import spread_columns
from whyword.io.tables.labels import is_missing
from whyword.io.tables.names import name_aside, plain_name
from whyword.io.tables.records import Row
from whyword.io.tables.span_cells import literal
from whyword.report.marks import placed_marks
from whyword.report.wording import runner_up_of

TRUTHS = ("true_label", "true_labels", "true_aspects")
_TELLING = {"decisions", "label", "score", "input_score", "rationale", *TRUTHS}
_QUOTES = re.compile(r"""\s*\[\s*(?:\]|\{.*?["']text["'])""", re.DOTALL)
_DECISIONS = re.compile(r"""\s*\[\s*(?:\]|\{(?=.*?["']label["']).*?["']score["'])""", re.DOTALL)
_TYPED_ASPECTS = re.compile(r"(?:[^:;{]+:[^:;{]+(?:;\s*+|$))++")
_CONTINUED = re.compile(r"(.*) \(continued \d+\)", re.DOTALL)
_RISKY = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")


def continued(column: str, part: int) -> str:
    """The name of the column for a further part of a cell that is too long for Excel."""
    return f"{column} (continued {part})"


def is_own_output(rows: Sequence[dict[str, Any]]) -> bool:
    return not is_foreign(rows) and "ours" in map(kind_of, rows)


def is_foreign(rows: Sequence[dict[str, Any]]) -> bool:
    """Whether a table's columns only share the names of ours."""
    kinds = Counter(map(kind_of, rows))
    return kinds["other lists"] > 0 or kinds["words"] > kinds["ours"]


def kind_of(row: dict[str, Any]) -> str | None:
    """What stands in the columns of our decisions. They are empty in the rows to which our output was appended."""
    if not (names := _telling_columns(tuple(row))):
        return None
    cells = {name: str(row[column]) for name, column in names.items() if not is_missing(row[column])}
    if "decisions" in cells:
        held, form = cells["decisions"], _DECISIONS
    elif "score" in cells or re.search(r"^-?\d+[.,]\d", cells.get("label", "")):  # A predicted number has no score.
        held, form = cells.get("rationale", ""), _QUOTES
    else:
        return "empty"
    if form.match(held):
        return "ours"
    if form is _QUOTES and ("score" not in cells or "input_score" in names):
        return "empty"
    return "other lists" if held.startswith("[") else "words"


def typed_label(row: dict[str, Any]) -> Any:
    """What a person wrote beside our decision."""
    names = _telling_columns(tuple(row))
    return next((row[names[name]] for name in TRUTHS if name in names and not is_missing(row[names[name]])), None)


@lru_cache(maxsize=256)
def _telling_columns(columns: tuple[str, ...]) -> dict[str, str]:
    names = {plain_name(column): column for column in columns}
    if "decisions" not in names and not (names.keys() >= {"score", "rationale"} and names.keys() & {"label", *TRUTHS}):
        return {}
    return {name: column for name, column in names.items() if name in _TELLING}


def is_own_prodigy_task(row: dict[str, Any]) -> bool:
    """The very keys that we write, in their order. What comes back from Prodigy has more."""
    shapes = (["text", "tokens", "spans", *own, "meta"] for own in (["label"], ["options", "accept", "config"]))
    return list(row) in shapes and isinstance(row["meta"], dict) and "score" in row["meta"]


def earlier_marks(row: dict[str, Any]) -> dict[str, str]:
    """New names for what a row of our output says about an earlier decision. CSV has `review` as a word."""
    marks = [name for name in placed_marks(row) if name != "review" or str(row[name]).lower() in ("true", "false")]
    marks += ["runner_up"] * bool(runner_up_of({"runner_up": literal(row.get("runner_up"))}))
    return {name: name_aside(name, row) for name in marks}


def earlier_mark(columns: dict[str, Any], name: str) -> Any:
    """That mark among the other columns of a row that was read back. Ours stands before any of the user's."""
    return next((cell for column, cell in columns.items() if re.fullmatch(f"(?:input_)*{name}", column)), None)


def as_written(row: Row) -> Row:
    """Only our CSV has its lists as strings, and only it has continued cells, apostrophes and spread decisions."""
    values = row.values
    if isinstance(values.get("decisions", values.get("rationale")), str):
        cells = _whole(values).items()
        values = {restore(key): restore(cell) if isinstance(cell, str) else cell for key, cell in cells}
        repeated = spread_columns(values) if "decisions" in values else set()
        values = {key: cell for key, cell in values.items() if key not in repeated}
        if _TYPED_ASPECTS.fullmatch(typed := str(values.get("true_aspects"))):  # as the `found` column has them
            pairs = (part.split(":") for part in typed.split(";") if part.strip())
            values["true_aspects"] = {aspect.strip(): label.strip() for aspect, label in pairs}
    renamed = earlier_marks(values)
    return row._replace(values={renamed.get(key, key): cell for key, cell in values.items()})


def _whole(row: dict[str, Any]) -> dict[str, Any]:
    whole: dict[str, Any] = {}
    for column, cell in row.items():
        part = _CONTINUED.fullmatch(column)
        if part and isinstance(whole.get(part[1]), str) and isinstance(cell, str):
            whole[part[1]] += restore(cell)
        else:
            whole[column] = cell
    return whole


def protect(cell: str) -> str:
    """Put an apostrophe before a cell that starts like a formula, or like a formula that already has apostrophes."""
    return f"'{cell}" if _RISKY.match(cell) and not _NUMBER.fullmatch(cell) else cell


def restore(cell: str) -> str:
    """Undo `protect`, which keeps a spreadsheet from running a cell."""
    return cell[1:] if cell.startswith("'") and protect(cell[1:]) == cell else cell
