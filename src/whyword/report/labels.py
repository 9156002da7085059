"""The colours of labels and classes, and how often each was found, missed or wrongly found."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from whyword.report.cases import Case

_FIRST_HUE, _HUE_STEP = 205, 137.5  # The golden angle keeps neighbours apart, however many there are.


def colour(code: int) -> str:
    """As `labelColour` in templates/quotes.js."""
    return f"hsl({(_FIRST_HUE + _HUE_STEP * code) % 360:.0f} 85% 52%/.3)"


def background(codes: Sequence[int]) -> str:
    """A band for each label that quotes the same words."""
    if len(codes) == 1:
        return colour(codes[0])
    bands = (f"{colour(code)} 0 {(place + 1) / len(codes):.0%}" for place, code in enumerate(codes))
    return f"linear-gradient({','.join(bands)})"


def label_figures(cases: Sequence[Case], names: Mapping[Any, str]) -> dict[str, dict[str, Any]]:
    """For each heading that occurs, from the most errors and then the most found. Errors need the row's true labels."""
    found = Counter(names[own.label] for case in cases for own in case.decisions)
    missed = Counter(names[label] for case in cases for label in case.missed)
    extra = Counter(names[label] for case in cases for label in case.extra)
    right = [(names[own], names[own]) for case in cases for own in case.truths or () if own not in case.missed]
    pairs = [*right, *((title, None) for title in missed.elements()), *((None, title) for title in extra.elements())]
    figures = {
        title: own | {"found": found[title], "missed": missed[title], "extra": extra[title]}
        for title, own in class_figures(pairs, names.values()).items()
        if found[title] or own["count"]
    }
    several = any(case.several for case in cases)  # A wrong class is one error, which counts as missed.
    ranks = {name: (-own["missed"] - several * own["extra"], -several * own["found"]) for name, own in figures.items()}
    return {name: figures[name] for name in sorted(figures, key=ranks.__getitem__)}


def micro_f1(figures: dict[str, dict[str, Any]]) -> float | None:
    true, missed, extra = (sum(own[key] for own in figures.values()) for key in ("count", "missed", "extra"))
    return 2 * (true - missed) / (2 * true - missed + extra) if true + extra else None


def class_figures(pairs: Iterable[tuple[Any, Any]], classes: Iterable[Any]) -> dict[str, dict[str, Any]]:
    """By the name of each of `classes`, from (true label, decision) pairs. None stands for a division by zero."""
    pairs = list(pairs)
    true, decided = Counter(truth for truth, _ in pairs), Counter(label for _, label in pairs)
    hits = Counter(truth for truth, label in pairs if truth == label)

    def ratio(part: int, whole: int) -> float | None:
        return part / whole if whole else None

    return {
        str(label): {
            "precision": ratio(hits[label], decided[label]),
            "recall": ratio(hits[label], true[label]),
            "f1": ratio(2 * hits[label], true[label] + decided[label]),
            "count": true[label],
        }
        for label in classes
    }
