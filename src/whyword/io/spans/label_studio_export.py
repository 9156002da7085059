"""Read the tasks of a Label Studio export as rows. Only people's annotations count, and never predictions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from whyword.errors import InputError
from whyword.explanation import SIDES
from whyword.io.spans.label_studio_names import DECIDES, UNPICTURED, aspect_of
from whyword.io.spans.sides import EVIDENCE
from whyword.io.tables.labels import is_missing
from whyword.io.tables.names import note
from whyword.io.tables.records import Row
from whyword.io.tables.span_cells import literal

_ANSWERS = ("choices", "taxonomy", "number", "rating")
# Where a task keeps what the user had before the review.
_EARLIER = {
    "label": ("true_label", "true_labels", "true_aspects", "input_label"),
    **{name: (f"human_{name}", f"input_{name}") for name in ("rationale", "rationale_pair", "rationales")},
}
_OF_ANNOTATION = ("annotation_id", "annotator", "lead_time", "created_at", "updated_at", "agreement")
_NO_ANSWERS = ("input_label", "input_rationales")  # An aspect in them may be called `rating`, and is still no answer.


class _Review(NamedTuple):
    """The annotation that counts."""

    answers: dict[str, Any]  # by the name of their question
    regions: list[dict[str, Any]]


def is_export(row: dict[str, Any]) -> bool:
    return _is_task(row) or is_flat(row)


def annotated_rows(rows: Iterable[Row], notices: list[str]) -> Iterator[Row]:
    """Each task becomes its data with `label` and `rationale`, or with `rationales` where texts have several labels."""
    rows = list(rows)
    tasks = tasks_of(rows) if is_flat(rows[0].values) else rows
    reviews = [_guarded(row, _review, notices) if _is_task(row.values) else None for row in tasks]
    questions: dict[str, bool] = {}  # whether each takes several answers
    for question, answer in (pair for review in reviews if review for pair in review.answers.items()):
        questions[question] = questions.get(question, False) or isinstance(answer, list)
    found = [
        row._replace(values=_guarded(row, _flattened, review, questions)) if _is_task(row.values) else row
        for row, review in zip(tasks, reviews, strict=True)
    ]
    for column in {"label", *questions}:  # One tick among multiple choices is a list too.
        if any(isinstance(row.values.get(column), list) and row.values[column] for row in found):
            for row in (row for row in found if not isinstance(row.values.get(column), list | dict | None)):
                row.values[column] = [row.values[column]]
    return iter(found)


def _is_task(row: dict[str, Any]) -> bool:
    return isinstance(row.get("data"), dict) and any(
        isinstance(row.get(k), list) for k in ("annotations", "predictions")
    )


def _guarded(row: Row, read: Callable[..., Any], *more: Any) -> Any:
    try:
        return read(row.where, row.values, *more)
    except (LookupError, TypeError, AttributeError):
        raise InputError(f"{row.where}: this Label Studio task is malformed. Export the project as JSON.") from None


def _review(where: str, task: dict[str, Any], notices: list[str]) -> _Review | None:
    done = [annotation for annotation in task.get("annotations") or () if not annotation.get("was_cancelled")]
    if not done:
        return None
    if len(done) > 1:
        note(notices, "Of a task's annotations, the ground truth counts, or else the last updated", where)
    chosen = max(reversed(done), key=lambda a: (bool(a.get("ground_truth")), a.get("updated_at") or ""))
    results = [result for result in chosen["result"] if "value" in result]
    whole = [result for result in results if result["type"] != "labels" and "start" not in result["value"]]
    answers = {r["from_name"]: _answer(r) for r in whole if r["type"] in _ANSWERS or r["from_name"] == "label"}
    return _Review(answers, [result for result in results if result["type"] == "labels"])


def _flattened(where: str, task: dict[str, Any], review: _Review | None, questions: dict[str, bool]) -> dict[str, Any]:
    row = dict(task["data"])
    for name, places in _EARLIER.items():
        for earlier in filter(row.__contains__, places):
            row[name] = row.pop(earlier)
    if DECIDES in row:
        return _several(where, row, review)
    if len(questions) > 1 and "label" not in questions:  # Each answer is a column, for --label to choose from.
        row |= {"input_label": row.pop("label")} if "label" in row else {}
    elif questions:
        row.setdefault("label", None)
    if review is None:
        return row
    answers, regions = review
    if len(questions) > 1:
        row |= dict.fromkeys(questions) | answers
    elif questions and (answers or any(questions.values()) or isinstance(row["label"], list)):
        row["label"] = next(iter(answers.values()), [])  # No answer is no box ticked.
    for side in SIDES[: 1 + ("text_pair" in row)]:
        own = [region for region in regions if (region["to_name"] == "text_pair") == bool(side)]
        text = _text(where, task["data"], own[0]["to_name"]) if own else ""
        spans = _spans(where, text, [region["value"] for region in own])
        row[f"rationale{side}"] = sorted(spans)
        if not side and questions and (named := _by_name(own, spans, ignored={EVIDENCE})):
            row["rationales"] = named
    return row


def _several(where: str, row: dict[str, Any], review: _Review | None) -> dict[str, Any]:
    """One of our own tasks with several decisions. An annotation replaces all that the user had, even by nothing."""
    kind, label = row.pop(DECIDES), row.pop("label", None)
    if review is not None:
        ticked = review.answers.get("label", [])
        aspects = {aspect: own for name, own in review.answers.items() if (aspect := aspect_of(name)) is not None}
        label = aspects if kind == "aspects" else ticked if isinstance(ticked, list) else [ticked]
        spans = _spans(where, row.get("text", ""), [region["value"] for region in review.regions])
        row |= {"rationale": None, "rationales": _by_name(review.regions, spans, ignored=set())}
    return row | {f"true_{kind}": label}


def _by_name(regions: list[dict[str, Any]], spans: list[list[int]], ignored: set[str]) -> dict[str, list[list[int]]]:
    named = defaultdict(list)
    for region, span in zip(regions, spans, strict=True):
        for name in set(region["value"].get("labels", ())) - ignored:
            named[str(name).translate(UNPICTURED)].append(span)
    return {name: sorted(own) for name, own in named.items()}


def _answer(result: dict[str, Any]) -> Any:
    """One label, or a list of several. A taxonomy's path is one label."""
    value = result["value"]["text" if result["type"] == "textarea" else result["type"]]
    if not isinstance(value, list):
        return value
    labels = [" / ".join(item) if isinstance(item, list) else item for item in value]
    labels = [label.translate(UNPICTURED) if isinstance(label, str) else label for label in labels]
    return labels[0] if len(labels) == 1 else labels


def _text(where: str, data: dict[str, Any], tag: str) -> str:
    """A region names its tag in the config, which need not be the name of the field that the tag shows."""
    strings = {name: value for name, value in data.items() if isinstance(value, str)}
    name = next((name for name in (tag, "text") if name in strings), None)
    if name is None and len(strings) != 1:
        raise InputError(f"{where}: cannot tell which field the spans lie in. Give the Text tag its field's name.")
    return strings[name or next(iter(strings))]


def _spans(where: str, text: str, values: list[dict[str, Any]]) -> list[list[int]]:
    """Label Studio counts code points, and its older versions UTF-16 units. The stored quotes tell which."""
    if not values:
        return []
    units = accumulate((1 + (character > "\uffff") for character in text), initial=0)
    countings = ({n: n for n in range(len(text) + 1)}, {unit: n for n, unit in enumerate(units)})
    readings = [[_located(text, value, counting) for value in values] for counting in countings]
    quotes = [str(value.get("text")).replace("\\n", "\n") for value in values]

    def misfit(spans: list[list[int] | None]) -> tuple[int, int]:
        return spans.count(None), sum(
            bool(span and text[slice(*span)] != q) for span, q in zip(spans, quotes, strict=True)
        )

    readings.sort(key=misfit)  # A task that both kinds of version saved has some of each.
    spans = []
    for value, likelier, other in zip(values, *readings, strict=True):
        if (span := likelier or other) is None:
            raise InputError(
                f"{where}: the span [{value['start']}, {value['end']}] does not fit the text or its own quote. "
                "Mark it again in Label Studio."
            )
        spans.append(span)
    return spans


def _located(text: str, value: dict[str, Any], counting: dict[int, int]) -> list[int] | None:
    start, end = counting.get(value["start"]), counting.get(value["end"])
    if start is None or end is None or start > end:
        return None
    quote = value.get("text")
    return [start, end] if quote is None or _squeezed(quote) == _squeezed(text[start:end]) else None


def _squeezed(quote: str) -> str:
    """The editor stores a line break as a backslash and an n."""
    return " ".join(quote.replace("\\n", " ").split())


def is_flat(row: dict[str, Any]) -> bool:
    return row.keys() >= {"id", "annotation_id", "annotator", "lead_time"}


def tasks_of(rows: list[Row]) -> list[Row]:
    """The JSON-MIN and CSV exports, which have a row for each annotation, put back into tasks.

    An answer stands beside the task's data, and is known by its shape. A single choice is a bare string.
    """
    questions = {name for row in rows for name, cell in row.values.items() if _holds(literal(cell), "choices")}
    questions |= {name for row in rows for name in row.values if aspect_of(name) is not None}
    if any(isinstance(row.values.get("label"), str) and not _results("label", row.values["label"]) for row in rows):
        questions.add("label")
    elif not questions:  # Under another config, the corrections are the column that shares the earlier labels.
        earlier = {str(row.values["input_label"]) for row in rows if not is_missing(row.values.get("input_label"))}
        cells = ((name, cell) for row in rows for name, cell in row.values.items() if isinstance(cell, str))
        questions = {name for name, cell in cells if cell in earlier} - {"id", "input_label", *_OF_ANNOTATION}
    tasks: dict[str, Row] = {}
    for row in rows:
        annotated, data, results = not is_missing(row.values.get("annotation_id")), {}, []
        for name, cell in row.values.items():
            if annotated and name not in _NO_ANSWERS and (own := _results(name, cell, name in questions)):
                results += own
            elif name not in _OF_ANNOTATION and not is_missing(cell):
                data[name] = cell
        key = str(row.values.get("id", row.where))
        task = tasks.setdefault(key, row._replace(values={"data": data, "annotations": []})).values
        if annotated:
            updated = str(row.values.get("updated_at") or "")
            if all(updated >= other["updated_at"] for other in task["annotations"]):
                task["data"] = data  # which may hold this annotator's choices
            task["annotations"].append({"result": results, "updated_at": updated})
    return list(tasks.values())


def _holds(value: Any, key: str) -> bool:
    return isinstance(value, dict) and key in value


def _results(name: str, cell: Any, is_question: bool = False) -> list[dict[str, Any]]:
    value = literal(cell)
    if is_question and isinstance(value, str) and not is_missing(value):
        value = {"choices": [value]}
    kinds = ("labels", "choices", "taxonomy", "number", "rating")
    return [
        {"from_name": name, "to_name": "text_pair" if name == "rationale_pair" else "text", "type": kind, "value": item}
        for item in (value if isinstance(value, list) else [value])
        for kind in kinds
        if _holds(item, kind) and (kind != "labels" or "start" in item)
    ]
