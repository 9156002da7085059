"""Explain a batch that comes as columns, the way Ray Data and `datasets` hand them over."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any
from weakref import WeakSet

import pyarrow as pa

from whyword.data.checks import as_list, joined_columns, usual_columns, warn
from whyword.errors import InputError
from whyword.explanation import SIDES
from whyword.io.decisions import Questions
from whyword.io.labelling.own_output import TRUTHS
from whyword.io.output import output_record
from whyword.io.tables.names import listed, name_aside, our_columns, plain_name, text_roles
from whyword.io.tables.records import Record
from whyword.io.tables.span_cells import parse_spans
from whyword.model.familiarity import Familiarity, UnfamiliarCount
from whyword.model.review import Review
from whyword.model.trained import Model
from whyword.report.marks import MARKS, placed_marks
from whyword.report.wording import runner_up_of
from whyword.text.finding import lost_notice

Roles = Mapping[str, str]
"""The user's column for each of text, text+1..., text_pair, label, rationale, rationale_pair and rationales."""

_SPAN = [("start", pa.int64()), ("end", pa.int64()), ("text", pa.string())]
_MARK_TYPES = dict(zip(MARKS, (pa.bool_(), pa.float64(), pa.string(), pa.bool_()), strict=True))
_WARNED: WeakSet[Familiarity] = WeakSet()  # One data set comes in many batches, and needs one notice.


class _Typed(list[Any]):
    """A list that keeps its Arrow type, which cannot be inferred from a batch without a single span."""

    def __init__(self, values: Iterable[Any] = (), kind: pa.DataType | None = None) -> None:
        super().__init__(values)
        self.kind = kind

    def __arrow_array__(self, type: pa.DataType | None = None) -> pa.Array:
        return pa.array(list(self), type or self.kind)


def explain_batch(model: Model, batch: Mapping[str, Any], review: Review, *, closest: bool = False) -> dict[str, Any]:
    """The columns that `datasets.map(batched=True)` adds to a batch. The user's are found by their standard names."""
    sides = SIDES[: model.reader.task.parts]
    ours, questions = ["label", "score", *(f"rationale{side}" for side in sides)], model.questions
    again = "text" in batch and all(name in batch for name in (ours if questions is None else ["decisions"]))
    joined = [] if again else usual_columns(model.columns, batch)  # An earlier call has joined them.
    roles = {f"text{side}": f"text{side}" for side in sides} | text_roles(joined)
    for name in roles.values():
        if name not in batch:
            usual = f" (nor all of {listed(model.columns)})" if model.columns and name == "text" else ""
            raise InputError(
                f"The batch has no column {name!r}{usual}, only {listed(batch)}. Rename one, or give a list."
            )
        if isinstance(batch[name], str):
            raise InputError("This is one row and not a batch. Give a list of texts, or call map with batched=True.")
    if not all(name in batch for name in ours):  # Earlier predictions never become the truth.
        moved = {"label": "true_label"} | {f"rationale{side}": f"human_rationale{side}" for side in sides}
        roles |= {name: name for name, target in moved.items() if name in batch and target not in batch}
    if questions is not None:
        ours = ["decisions"]
        roles |= {role: name for role, name in (("label", questions.kind), ("rationales",) * 2) if name in batch}
    truths = {target: _copy(batch, name) for target, name in _truths(model, roles).items() if target not in batch}
    marks, stale = _mark_types(review), placed_marks(batch)
    if "review" in stale and not all(isinstance(flag, bool | None) for flag in as_list(batch["review"], "review")):
        stale = ()  # It is the user's.
    earlier = "runner_up" in batch and any(runner_up_of({"runner_up": own}) for own in batch["runner_up"])
    ours += [*marks, *stale] + ["runner_up"] * (earlier or (closest and model.has_runner_up))
    has_closest, had_closest = model.has_closest(asked=closest), "closest" in batch and "score" in batch
    ours += ["closest"] * (has_closest or had_closest)
    kept = {name_aside(name, batch): batch[name] for name in ours if name in batch and name not in roles}
    # What was said of the earlier decisions is emptied, as `map` cannot be told to drop a column.
    kept |= {name: _Typed([None] * len(batch[name]), _MARK_TYPES[name]) for name in stale if name not in marks}
    if earlier and not (closest and model.has_runner_up):
        kept["runner_up"] = _Typed([None] * len(batch["runner_up"]), pa.null())
    if had_closest and not has_closest:
        kept["closest"] = _Typed([None] * len(batch["closest"]), pa.null())
    if joined and "text" in batch:
        kept[name_aside("text", batch)] = batch["text"]
    return _columns(model, roles, review, lambda name: as_list(batch[name], name), closest) | truths | kept


def _copy(batch: Mapping[str, Any], name: str) -> _Typed:
    """With the type that `datasets` holds it in, which a batch of empty lists does not show."""
    table = getattr(batch, "pa_table", None)
    return _Typed(as_list(batch[name], name), None if table is None else table[name].type)


def _truths(model: Model, roles: Roles) -> dict[str, str]:
    """The user's columns that come back as they are, by their names in a record."""
    questions, label = model.questions, roles.get("label")
    name = label if label in TRUTHS else "true_label" if questions is None else f"true_{questions.kind}"
    pairs = (name, label), ("human_rationales", roles.get("rationales"))
    return {str(target): column for target, column in pairs if column is not None}


def explain_table(model: Model, table: pa.Table, roles: Roles, review: Review, *, closest: bool = False) -> pa.Table:
    """The records of `whyword explain` as a table. The user's other columns keep their types."""
    roles = {role: name for role, name in roles.items() if name in table.column_names}
    found = _columns(model, roles, review, lambda name: table[name].to_pylist(), closest)
    columns = {name: pa.array(values) for name, values in found.items()}
    ours = {*our_columns({}), *found}
    columns |= {target: table[name] for target, name in _truths(model, roles).items()}
    spans = [roles.get(f"rationale{side}") for side in SIDES]
    for name in table.column_names:
        quotes = name in spans and getattr(table[name].type, "value_type", None) in (pa.string(), pa.large_string())
        if name not in roles.values() or quotes:  # Some quotes may not have been found.
            clashes = plain_name(name) in ours
            columns[name_aside(name, [*table.column_names, *columns]) if clashes else name] = table[name]
    return pa.table(columns)


def _columns(
    model: Model, roles: Roles, review: Review, column: Callable[[str], list[Any]], closest: bool
) -> dict[str, Any]:
    task, choices, questions = model.reader.task, model.decider.target.choices, model.questions
    sides = SIDES[: task.parts]
    texts = [["" if text is None else text for text in column(roles[f"text{side}"])] for side in sides]
    if more := [name for role, name in roles.items() if role.startswith("text+")]:
        texts[0] = joined_columns([texts[0], *map(column, more)])
    rows = texts[0] if task.parts == 1 else list(zip(*texts, strict=True))
    explanations = review.mark(model.explain(rows, closest=closest)[0])
    notices = UnfamiliarCount().add((own.text, own.unfamiliar) for own in explanations).notices
    if notices and model.familiarity and model.familiarity not in _WARNED:
        _WARNED.add(model.familiarity)
        warn(notices)

    label, contrasts = pa.array(choices).type if choices else pa.float64(), closest and model.has_runner_up
    distances = [("distances", pa.list_(pa.int64()))] * (task.name == "relation")
    span = pa.struct(_SPAN + distances + [("speaks_for", label)] * contrasts)
    kinds = {f"text{side}": pa.string() for side in sides}
    marks = _mark_types(review)
    if questions is None:
        decision = {"label": label, "score": pa.float64()}
        quotes = {f"rationale{side}": pa.list_(span) for side in sides}
        kinds |= decision | marks | quotes
        kinds |= {"closest": pa.list_(span)} if model.has_closest(asked=closest) else {}
        kinds |= {"runner_up": pa.struct(decision | {"used": pa.bool_()} | quotes)} if contrasts else {}
    else:
        kinds |= marks | {"decisions": pa.list_(_decision_type(questions, span, closest))}
    human: list[dict[str, Any]] = [{} for _ in rows]
    lost: list[str] = []
    for side, own in zip(sides, texts, strict=True):
        if name := roles.get(f"rationale{side}"):
            kinds[f"human_rationale{side}"] = pa.list_(pa.struct(_SPAN))
            for spans, value, text in zip(human, column(name), own, strict=True):
                spans[f"rationale{side}"] = parse_spans(f"The column {name!r}", value, text, lost)
    warn(lost_notice(lost))
    records = [
        output_record(found.to_dict(), Record(row, **spans))
        for found, row, spans in zip(explanations, rows, human, strict=True)
    ]
    if questions is not None and _mixes_types(questions):
        for decision in (own for record in records for own in record["decisions"]):
            decision["label"] = str(decision["label"])
    return {name: _Typed((record.get(name) for record in records), kind) for name, kind in kinds.items()}


def _mark_types(review: Review) -> dict[str, pa.DataType]:
    """Of the marks that its records have."""
    has = {"unfamiliar": review.model.familiarity, "accuracy_aim": review.recorded_aim}
    return {name: kind for name, kind in _MARK_TYPES.items() if has.get(name, review.asked)}


def _decision_type(questions: Questions, span: pa.DataType, closest: bool) -> pa.DataType:
    fields = {key: pa.scalar(value).type for key, value in questions.headings[0].items()}
    fields |= {"label": pa.string()} if _mixes_types(questions) else {}
    fields |= {"score": pa.float64()} | ({"found": pa.bool_()} if closest else {})
    return pa.struct(fields | {"rationale": pa.list_(span)})


def _mixes_types(questions: Questions) -> bool:
    """One aspect's classes may be numbers and another's words, but a column has one type."""
    return len({type(own["label"]) for own in questions.headings}) > 1
