"""Read the tasks of a Label Studio export as rows. Only people's annotations count, and never predictions."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from whyword.errors import InputError

if TYPE_CHECKING:
    from whyword.io.tables.records import Row

_SIDES = ("", "_pair")


def annotated_rows(rows: Iterable["Row"]) -> Iterator["Row"]:
    """Each task becomes its data with `label` and `rationale`. Other JSON records pass unchanged."""
    for where, row in rows:
        if isinstance(row.get("data"), dict) and any(
            isinstance(row.get(k), list) for k in ("annotations", "predictions")
        ):
            try:
                row = _flattened(where, row)
            except (LookupError, TypeError, AttributeError):
                raise InputError(f"{where}: this Label Studio task is malformed. Export the project as JSON.") from None
        yield where, row


def _flattened(where: str, task: dict[str, Any]) -> dict[str, Any]:
    row = dict(task["data"])
    for name in ("label", "rationale", "rationale_pair"):  # What the user had before the review.
        truth = "true_label" if name == "label" else f"human_{name}"
        for earlier in (truth, f"input_{name}"):
            if earlier in row:
                row[name] = row.pop(earlier)
    row.setdefault("label", None)
    done = [annotation for annotation in task.get("annotations") or () if not annotation.get("was_cancelled")]
    if not done:
        return row
    chosen = max(reversed(done), key=lambda a: (bool(a.get("ground_truth")), a.get("updated_at") or ""))
    results = [result for result in chosen["result"] if "value" in result]

    decisions = [r for r in results if r["type"] in ("choices", "number", "rating") and "start" not in r["value"]]
    decisions = [result for result in decisions if result["from_name"] == "label"] or decisions
    if len(decisions) > 1:
        raise InputError(f"{where}: the task answers several questions. Name the one to learn 'label' in the config.")
    for decision in decisions:
        value = decision["value"][decision["type"]]
        row["label"] = (value[0] if len(value) == 1 else value or None) if isinstance(value, list) else value

    regions = [result for result in results if result["type"] == "labels"]
    for side in _SIDES[: 1 + ("text_pair" in row)]:
        own = [region for region in regions if (region["to_name"] == "text_pair") == bool(side)]
        text = _text(where, task["data"], own[0]["to_name"]) if own else ""
        row[f"rationale{side}"] = _spans(where, text, [region["value"] for region in own])
    return row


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
    readings.sort(key=lambda spans: spans.count(None))  # A task that both kinds of version saved has some of each.
    spans = []
    for value, likelier, other in zip(values, *readings, strict=True):
        if (span := likelier or other) is None:
            raise InputError(
                f"{where}: the span [{value['start']}, {value['end']}] does not fit the text or its own quote. "
                "Mark it again in Label Studio."
            )
        spans.append(span)
    return sorted(spans)


def _located(text: str, value: dict[str, Any], counting: dict[int, int]) -> list[int] | None:
    start, end = counting.get(value["start"]), counting.get(value["end"])
    if start is None or end is None or start > end:
        return None
    quote = value.get("text")
    return [start, end] if quote is None or _squeezed(quote) == _squeezed(text[start:end]) else None


def _squeezed(quote: str) -> str:
    """The editor stores a line break as a backslash and an n."""
    return " ".join(quote.replace("\\n", " ").split())
