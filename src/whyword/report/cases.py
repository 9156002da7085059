"""Output records as the views show them: each text cut at its quotes, and again at its human spans."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from whyword.errors import InputError
from whyword.io.tables.labels import label_key, match_labels
from whyword.io.tables.names import OUTPUT_COLUMNS
from whyword.io.tables.numbers import parse_targets
from whyword.io.tables.records import Record

_MAX_COLUMNS, _MAX_CELL = 6, 60
_SCORES = ("probabilities", "word_scores", "word_scores_pair")


class Stretch(NamedTuple):
    """Quoted and unquoted stretches take turns, and a text starts and ends with an unquoted one, maybe empty."""

    quoted: bool
    parts: list[tuple[str, bool]]  # each with whether it lies in a human span


class Case(NamedTuple):
    number: int
    texts: list[list[Stretch]]
    label: Any
    score: float | None
    truth: Any  # None where the row has no label
    wrong: bool
    marked: bool  # whether it has human spans
    columns: list[tuple[str, str]]  # the user's own short columns, such as an id


def cases_of(records: Sequence[Mapping[str, Any]], classes: Sequence[Any] = (), tolerance: float = 0) -> list[Case]:
    """A predicted number is wrong when it misses by more than `tolerance`."""
    classes = classes or list(dict.fromkeys(record["label"] for record in records if record["score"] is not None))
    given = {str(record["true_label"]): record["true_label"] for record in records if "true_label" in record}
    truths = _as_classes(given, classes) if classes else _as_numbers(given)
    cases = []
    for number, record in enumerate(records, 1):
        label, truth = record["label"], truths.get(str(record["true_label"])) if "true_label" in record else None
        wrong = truth is not None and (label != truth if classes else abs(label - truth) > tolerance)
        sides = [side for side in ("", "_pair") if f"text{side}" in record]
        human = [record.get(f"human_rationale{side}") or () for side in sides]
        texts = [
            stretches(record[f"text{s}"], record[f"rationale{s}"], own) for s, own in zip(sides, human, strict=True)
        ]
        cases.append(Case(number, texts, label, record["score"], truth, wrong, any(human), _columns(record)))
    return cases


def stretches(text: str, quotes: Sequence[Mapping[str, Any]], human: Sequence[Mapping[str, Any]]) -> list[Stretch]:
    edges = [0, *(quote[edge] for quote in quotes for edge in ("start", "end")), len(text)]
    marked = bytearray(len(text))
    for span in human:
        marked[span["start"] : span["end"]] = b"\1" * (span["end"] - span["start"])
    found = []
    for index, (start, end) in enumerate(pairwise(edges)):
        parts = []
        while start < end:
            change = marked.find(1 - marked[start], start, end)
            stop = end if change < 0 else change
            parts.append((text[start:stop], bool(marked[start])))
            start = stop
        found.append(Stretch(index % 2 == 1, parts))
    return found


def _as_classes(given: dict[str, Any], classes: Sequence[Any]) -> dict[str, Any]:
    """A label that the model does not know is shown as it is."""
    known = {label_key(label) for label in classes} | {str(int(label)) for label in classes if isinstance(label, bool)}
    return {
        name: match_labels([label], classes)[0] if label_key(label) in known else name for name, label in given.items()
    }


def _as_numbers(given: dict[str, Any]) -> dict[str, float]:
    """Labels that are not numbers cannot be compared with a regressor's answers, so they go unused."""
    try:
        return dict(zip(given, parse_targets([Record("", label) for label in given.values()], []), strict=True))
    except InputError:
        return {}


def _columns(record: Mapping[str, Any]) -> list[tuple[str, str]]:
    own = ((name, value) for name, value in record.items() if name not in OUTPUT_COLUMNS and name not in _SCORES)
    cells = [(name, str(value)) for name, value in own if value is not None]
    return [(name, cell) for name, cell in cells if 0 < len(cell) <= _MAX_CELL][:_MAX_COLUMNS]
