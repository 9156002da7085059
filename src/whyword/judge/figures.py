"""The figures that each kind of target has in `evaluate`."""

from typing import Any

import numpy as np

from whyword.arrays import Floats
from whyword.model.targets import Classes, Several, Target
from whyword.report.labels import class_figures

_RELEVANT = {"1", "true", "yes", "duplicate", "similar", "same", "match", "relevant", "positive"}


def figures_of(target: Target, labels: list[Any], quotes: Floats, views: dict[str, Floats | None]) -> dict[str, Any]:
    """From the outputs for the quotes. The main figure comes again for each other view, such as the full text."""
    from sklearn import metrics

    values, coded, flipped = target.values(quotes), target.encode(labels), views.pop("flipped", None)
    if not target.scored:
        errors = {
            f"{view}_mse": None if own is None else float(metrics.mean_squared_error(labels, target.values(own)))
            for view, own in views.items()
        }
        return {
            "mse": float(metrics.mean_squared_error(labels, values)),
            "mae": float(metrics.mean_absolute_error(labels, values)),
            "r2": float(metrics.r2_score(labels, values)) if len(set(labels)) > 1 else None,
        } | errors
    measure, decided = "micro_f1" if isinstance(target, Several) else "accuracy", target.decode(values)[0]
    others = {f"{view}_{measure}": None if own is None else target.quality(own, coded) for view, own in views.items()}
    if isinstance(target, Several):
        figures = _several_figures(target, labels, decided) | others
    else:  # Balanced accuracy averages over the true classes, and macro-F1 over those and the decided ones.
        codes, accuracy = target.decide(values), target.quality(quotes, coded)
        figures = {
            "accuracy": accuracy,
            "balanced_accuracy": float(metrics.recall_score(coded, codes, labels=np.unique(coded), average="macro")),
            "macro_f1": float(metrics.f1_score(coded, codes, average="macro")),
            **others,
            "flip_drop": None if flipped is None else accuracy - target.quality(flipped, coded),
        }
    return figures | {"by_class": by_class(target, labels, decided)}


def by_class(target: Target, truths: list[Any], decided: list[Any]) -> dict[str, Any]:
    """Precision, recall, F1 and count for each of the target's `choices`, from the true and the decided labels."""
    if isinstance(target, Several):
        return class_figures(title_pairs(target, truths, decided), map(str, target.choices or ()))
    return class_figures(zip(truths, decided, strict=True), target.choices or ())


def relevant_class(target: Target) -> int | None:
    """By which candidates are ranked for a query: of two classes, the one named like a match, or else the rarer."""
    if not isinstance(target, Classes) or len(target.classes) != 2:
        return None
    named = [code for code, label in enumerate(target.classes) if str(label).casefold() in _RELEVANT]
    return named[0] if len(named) == 1 else min((1, 0), key=target.counts.__getitem__)


def _several_figures(target: Several, labels: list[Any], decided: list[Any]) -> dict[str, Any]:
    """`accuracy` is the share of rows with every decision right. Macro-F1 is over the labels that rows have."""
    pairs = title_pairs(target, labels, decided)
    each = [own["f1"] for own in class_figures(pairs, {name for name, _ in pairs if name is not None}).values()]
    given = sum(name is not None for pair in pairs for name in pair)
    return {
        "accuracy": float(np.mean([not target.is_wrong(*pair) for pair in zip(decided, labels, strict=True)])),
        "micro_f1": 2 * sum(true == ours for true, ours in pairs) / max(given, 1),
        "macro_f1": float(np.mean(each)) if each else None,
    }


def titles(target: Target, labels: list[Any]) -> list[set[str]]:
    """What each row is said to have, by the names in `by_class`."""
    if isinstance(target, Several):
        return [{target.title(*answer) for answer in target.answers(label).items()} for label in labels]
    return [{str(label)} for label in labels]


def title_pairs(target: Target, truths: list[Any], decided: list[Any]) -> list[tuple[Any, ...]]:
    """(true title, decided title) for each question of each row that either has. None is absent."""
    if not isinstance(target, Several):
        return list(zip(map(str, truths), map(str, decided), strict=True))
    rows = ([target.answers(label) for label in row] for row in zip(truths, decided, strict=True))
    return [
        tuple(target.title(name, own[name]) if name in own else None for own in (true, ours))
        for true, ours in rows
        for name in true | ours
    ]
