"""How figures and decisions are spelled, so that every view spells them alike."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

EMPTY = "empty text"  # in place of the decision on a text without a word, which is only the prior
NOTHING = "nothing found"
UNFOUND = "not found"  # a label whose quotes are only the closest evidence
UNUSED = "not used in the decision"  # the runner-up's closest evidence
NONE_LEFT = "The quotes leave no other evidence."
REVIEW = "for review"
TRADE_OFF_TITLES = ("Score from", "Decided alone", "For a person", "Right", "Right at least")
CLASS_FIGURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
_TRADE_OFF_ROWS = 10
_VERDICTS = ("degenerate", "suspect", None, "sound")

Point = Mapping[str, float]  # an entry of a model's `held_out["trade_off"]`


def is_empty(record: Mapping[str, Any]) -> bool:
    return not (record["text"].strip() or record.get("text_pair", "").strip())


def has_several(record: Mapping[str, Any]) -> bool:
    """Whether the record is of several labels or aspects. In one of a single label, `decisions` is a user's column."""
    return "decisions" in record and "rationale" not in record


def joined(spans: Iterable[Mapping[str, Any]]) -> list[dict[str, int]]:
    """The `start` and `end` of what the spans cover together, in order."""
    found: list[dict[str, int]] = []
    for start, end in sorted((span["start"], span["end"]) for span in spans):
        if found and start < found[-1]["end"]:
            found[-1]["end"] = max(found[-1]["end"], end)
        else:
            found.append({"start": start, "end": end})
    return found


def title_of(aspect: Any, label: Any) -> str:
    """How one of several decisions is called."""
    return str(label) if aspect is None else f"{aspect}: {label}"


def places_review(names: Iterable[str]) -> bool:
    """Whether `review` stands where we write it, just before the quotes. A user's column of that name follows them."""
    return any(name == "review" and after in ("rationale", "decisions") for name, after in pairwise(names))


def review_of(record: Mapping[str, Any]) -> bool | None:
    """None where the record does not say."""
    flag = record.get("review")
    return flag if isinstance(flag, bool) and places_review(record) else None


def runner_up_of(record: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """None where the record has none, or only a user's column of that name."""
    own = record.get("runner_up")
    return own if isinstance(own, dict) and own.get("used") is False and "rationale" in own else None


def quotes_of(record: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Those of both texts of a pair."""
    return [*record["rationale"], *(record.get("rationale_pair") or ())]


def worst_first(by_label: Mapping[Any, Mapping[str, Any]]) -> list[tuple[Any, Mapping[str, Any]]]:
    """Each label with its audit."""
    return sorted(by_label.items(), key=lambda item: _VERDICTS.index(item[1]["verdict"]))


def figure(value: float | None, key: str = "") -> str:
    """A finding's figure. Most are fractions."""
    if value is None:
        return "n/a"
    return f"{value:.1f}" if key in ("words", "pieces") else f"{round(100 * value)}%"


def percent(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.1%}"


def score_percent(score: float, digits: int = 0) -> float:
    """Rounded down, so that a score under 0.9 never reads as 90%."""
    return math.floor(round(score * 10 ** (2 + digits), 9)) / 10**digits


def sureness(score: float) -> str:
    return "over 99%" if score > 0.99 else f"{score_percent(score):.0f}%"


def trade_off_rows(points: Sequence[Point]) -> list[tuple[str, ...]]:
    """The cells under `TRADE_OFF_TITLES`. Of a long list, the points nearest to each tenth of the rows."""
    if len(points) > _TRADE_OFF_ROWS:
        aims = (step / _TRADE_OFF_ROWS for step in range(1, _TRADE_OFF_ROWS + 1))
        nearest = {min(range(len(points)), key=lambda index: abs(points[index]["decided"] - aim)) for aim in aims}
        points = [points[index] for index in sorted(nearest)]
    return [
        (
            f"{score_percent(point['score'], 1):.1f}%",
            f"{round(100 * point['decided'])}%",
            f"{100 - round(100 * point['decided'])}%",
            percent(point["accuracy"]),
            percent(point["at_least"]),
        )
        for point in points
    ]


TEACHER_FIGURES = {
    "teacher_agreement": "Decisions that agree with the teacher's",
    "teacher_keeps": "Decisions that the teacher keeps from the quotes alone",
    "teacher_loses": "Decisions that the teacher loses without the quotes",
}


def stand_in(teacher: str) -> str:
    return (
        f"This model is a stand-in for its teacher, {teacher}. The quotes are the evidence for its own decisions, "
        "and do not show how the teacher works inside."
    )
