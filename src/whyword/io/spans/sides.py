"""What the tools' formats all need of a record."""

from collections.abc import Iterator, Mapping
from typing import Any

from whyword.explanation import SIDES
from whyword.io.decisions import found, name_of
from whyword.io.tables.names import our_columns
from whyword.report.marks import MARKS
from whyword.report.wording import predicts_number

EVIDENCE = "evidence"


def sides(record: Mapping[str, Any]) -> Iterator[tuple[str, str, list[dict[str, Any]]]]:
    """("" or "_pair", text, spans) for the one text, or the two of a pair. The closest evidence is no finding."""
    for side in SIDES:
        if f"rationale{side}" in record:
            yield side, record[f"text{side}"], [] if record.get("closest") else record[f"rationale{side}"]


def named_spans(record: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The quotes of all that was found, in order, each with its label or aspect as `label`. They may overlap."""
    spans = (span | {"label": name_of(own)} for own in found(record) for span in own["rationale"])
    return sorted(spans, key=lambda span: (span["start"], span["end"]))


def span_label(record: Mapping[str, Any]) -> str:
    """The class that the quotes speak for. A regressor's numbers would make a new label of each."""
    return EVIDENCE if predicts_number(record) else str(record["label"])


def own_columns(record: Mapping[str, Any]) -> dict[str, Any]:
    """The user's other columns, and our marks, by which a tool can filter its tasks."""
    ours = set(our_columns(record)) - set(MARKS)
    return {name: value for name, value in record.items() if name not in ours}
