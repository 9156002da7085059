"""How figures and decisions are spelled, so that every view spells them alike."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from whyword.report.marks import SPOT_CHECK, UNFAMILIAR

EMPTY = "empty text"  # in place of the decision on a text without a word, which is only the prior
NOTHING = "nothing found"
UNFOUND = "not found"  # a label whose quotes are only the closest evidence
UNUSED = "not used in the decision"  # the runner-up's closest evidence
NONE_LEFT = "The quotes leave no other evidence."
REVIEW = "for review"
UNKNOWN = "(unknown to the model)"  # the heading of true labels that are none of its own
CHANCE = "\0chance"  # a key of `shown_record`, which no user's column has
UNMEASURED = (
    "No labelled rows were held out to test this model, so its accuracy is not known. Label some to measure it."
)
RECALL_TITLES = ("Class", "Rows read", "Recall", "Recall at least")
RECALL_NOTE = "“Recall at least” allows for the luck of the sample."
MEANINGS = {
    "Precision": "of these decisions were right",
    "Recall": "of its texts were found",
    "F1": "both in one figure",
}
TRADE_OFF_TITLES = ("Score from", "Decided alone", "For a person", "Right", "Right at least")
CLASS_FIGURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
_TRADE_OFF_ROWS = 10
_RECALLS = (0.8, 0.9, 0.95, 1)  # for which a table gives the rows to read
_CURVES = 3
_FEW = 3  # Fewer texts of a class say little about its recall.
_NAMED = 12
_VERDICTS = ("degenerate", "suspect", None, "sound")

Point = Mapping[str, float]  # an entry of a model's `held_out["trade_off"]`


def shown_record(found: Any) -> dict[str, Any]:
    """An explanation's record for the report. One of several decisions also gets the row's own chance."""
    record = found.to_dict()
    return record | {CHANCE: found.sureness} if has_several(record) and found.answer is not None else record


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


def predicts_number(record: Mapping[str, Any]) -> bool:
    """Whether the record's label is a predicted number. By the output's format, those alone have no score."""
    return record.get("score", 0) is None


def decision_title(record: Mapping[str, Any]) -> str:
    """Of a record with one decision, or of one of a record's `decisions`."""
    if predicts_number(record):
        return f"{record['label']:.4g}"
    return title_of(record.get("aspect") if "text" not in record else None, record["label"])


def warnings_of(review: bool, reason: str | None, unfamiliar: bool) -> dict[str, str]:
    """What stands beside a decision, by its kind."""
    said = {"review": f"{REVIEW}: {reason}" if reason else REVIEW} if review else {}
    return said | ({UNFAMILIAR: UNFAMILIAR} if unfamiliar and not (review and reason == UNFAMILIAR) else {})


def named(names: Iterable[Any]) -> str:
    return _listed([f"“{name}”" for name in names])


def _listed(shown: list[str]) -> str:
    return ", ".join(shown[:_NAMED]) + (f" and {len(shown) - _NAMED:,} more" if len(shown) > _NAMED else "")


def review_advice(aims: Sequence[str], undecided: Sequence[Any], reasons: Container[Any]) -> list[str]:
    """What whoever works through the rows for review needs to know. `undecided` are the classes that no row got."""
    said = [f"The review was set for {' and '.join(aims)}."] if aims else []
    if undecided:
        said.append(f"The model never predicted {named(undecided)} here, so look out for such texts yourself.")
    if SPOT_CHECK in reasons:
        said.append("Label every spot check, right or wrong. Then `whyword evaluate MODEL review.csv` tests the aim.")
    return [
        *said,
        "To record labels, open the rows with `whyword label DATA --model MODEL --out FOLDER`. Or explain them to "
        "`review.csv`, fill in its empty column of true labels, and add it to the training: "
        "`whyword train DATA review.csv`.",
    ]


def failing_classes(by_class: Mapping[Any, Mapping[str, Any]]) -> list[str]:
    """A sentence, if the model misses most texts of a class. Sound quotes do not rule that out."""
    weak = [
        (own["recall"], f"“{name}” ({round(own['recall'] * own['count']):,} of {own['count']:,})")
        for name, own in by_class.items()
        if own["count"] >= _FEW and own["recall"] < 0.5
    ]
    return [f"The model finds under half of the texts of {_listed([own for _, own in sorted(weak)])}."] * bool(weak)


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


def rarest_curves(held_out: Mapping[str, Any]) -> dict[str, Sequence[Point]]:
    """The points of recall against rows read. The commonest class is nobody's search, unless it is the only one."""
    curves = sorted((held_out.get("recall_curves") or {}).items(), key=lambda item: item[1]["share"])
    return dict([(name, own["points"]) for name, own in curves[:-1] or curves if own["points"]][:_CURVES])


def recall_rows(held_out: Mapping[str, Any]) -> list[tuple[str, ...]]:
    """The cells under `RECALL_TITLES`: for each of the rarest classes, the first points that reach some usual aims."""
    rows = []
    for name, points in rarest_curves(held_out).items():
        reaching = (next((point for point in points if point["recall"] >= aim), points[-1]) for aim in _RECALLS)
        rows += [(name, *(percent(point[key]) for key in ("read", "recall", "at_least"))) for point in reaching]
    return list(dict.fromkeys(rows))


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
