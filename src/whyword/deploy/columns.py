"""Explain a batch that comes as columns, the way Ray Data and `datasets` hand them over."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pyarrow as pa

from whyword.errors import InputError
from whyword.game.targets import Classes
from whyword.io.tables.names import OUTPUT_COLUMNS, listed, plain_name
from whyword.io.tables.spans import parse_spans
from whyword.model import Model

Roles = Mapping[str, str]
"""The user's column for each of text, text_pair, label, rationale and rationale_pair."""

_SPAN = [("start", pa.int64()), ("end", pa.int64()), ("text", pa.string())]
_SIDES = ("", "_pair")


class _Typed(list[Any]):
    """A list that keeps its Arrow type, which cannot be inferred from a batch without a single span."""

    def __init__(self, values: Iterable[Any] = (), kind: pa.DataType | None = None) -> None:
        super().__init__(values)
        self.kind = kind

    def __arrow_array__(self, type: pa.DataType | None = None) -> pa.Array:
        return pa.array(list(self), type or self.kind)


def explain_batch(model: Model, batch: Mapping[str, Any]) -> dict[str, Any]:
    """The columns that `datasets.map(batched=True)` adds to a batch. The user's are found by their standard names."""
    sides = _SIDES[: model.reader.task.parts]
    for name in (f"text{side}" for side in sides):
        if name not in batch:
            raise InputError(f"The batch has no column {name!r}, only {listed(batch)}. Rename one, or give a list.")
        if isinstance(batch[name], str):
            raise InputError("This is one row and not a batch. Give a list of texts, or call map with batched=True.")
    roles = {f"text{side}": f"text{side}" for side in sides}
    ours = ["label", "score", *(f"rationale{side}" for side in sides)]
    if not all(name in batch for name in ours):  # Earlier predictions never become the truth.
        moved = {"label": "true_label"} | {f"rationale{side}": f"human_rationale{side}" for side in sides}
        roles |= {name: name for name, target in moved.items() if name in batch and target not in batch}
    kept = {_aside(name, batch): batch[name] for name in ours if name in batch and name not in roles}
    return _columns(model, roles, lambda name: list(batch[name])) | kept


def explain_table(model: Model, table: pa.Table, roles: Roles) -> pa.Table:
    """The records of `whyword explain` as a table. The user's other columns keep their types."""
    roles = {role: name for role, name in roles.items() if name in table.column_names}
    columns = {
        name: pa.array(values) for name, values in _columns(model, roles, lambda n: table[n].to_pylist()).items()
    }
    if "label" in roles:
        columns["true_label"] = table[roles["label"]]
    for name in table.column_names:
        if name not in roles.values():
            clashes = plain_name(name) in OUTPUT_COLUMNS
            columns[_aside(name, [*table.column_names, *columns]) if clashes else name] = table[name]
    return pa.table(columns)


def _columns(model: Model, roles: Roles, column: Callable[[str], list[Any]]) -> dict[str, Any]:
    task, target = model.reader.task, model.decider.target
    texts = {side: ["" if t is None else t for t in column(roles[f"text{side}"])] for side in _SIDES[: task.parts]}
    rows = texts[""] if task.parts == 1 else list(zip(*texts.values(), strict=True))
    records = [found.to_dict() for found in model.explain(rows)[0]]

    span = pa.struct(_SPAN + ([("distances", pa.list_(pa.int64()))] if task.name == "relation" else []))
    kinds = {f"text{side}": pa.string() for side in texts}
    kinds |= {"label": pa.array(target.classes).type if isinstance(target, Classes) else pa.float64()}
    kinds |= {"score": pa.float64()} | {f"rationale{side}": pa.list_(span) for side in texts}
    columns: dict[str, Any] = {name: _Typed((r[name] for r in records), kind) for name, kind in kinds.items()}
    if "label" in roles:
        columns["true_label"] = column(roles["label"])
    for side, own in texts.items():
        if name := roles.get(f"rationale{side}"):
            marked = (_human_spans(name, value, text) for value, text in zip(column(name), own, strict=True))
            columns[f"human_rationale{side}"] = _Typed(marked, pa.list_(pa.struct(_SPAN)))
    return columns


def _human_spans(column: str, value: Any, text: str) -> list[dict[str, Any]] | None:
    spans = parse_spans(f"The column {column!r}", value, text)
    return None if spans is None else [{"start": start, "end": end, "text": text[start:end]} for start, end in spans]


def _aside(name: str, taken: Iterable[str]) -> str:
    """The name under which a user's column is kept when we write one of the same name."""
    name = f"input_{name}"
    return _aside(name, taken) if name in taken else name
