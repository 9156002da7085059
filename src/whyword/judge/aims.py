"""Whether the aims of a review are met on labelled rows."""

from typing import Any

import numpy as np

from whyword.arrays import Mask
from whyword.model.review import Review, is_right
from whyword.model.trade_off import lower_bound
from whyword.report.marks import SPOT_CHECK


def aim_figures(review: Review, rows: list[Any], labels: list[Any], checked: Mask | None) -> dict[str, Any]:
    """`checked` are the rows that were drawn for spot checks, where a file says so."""
    target, found = review.model.decider.target, review.mark(review.model.explain(rows)[0])
    right = np.array([is_right(target, own, truth) for own, truth in zip(found, labels, strict=True)])
    alone = np.array([not own.review for own in found])
    if checked is None and review.spot_check is not None:
        checked = np.array([own.review_reason == SPOT_CHECK for own in found])
    graded = right[alone if checked is None else checked]  # Of a partly labelled file, only the sample is fair.
    figures: dict[str, Any] = {"decided_rows": len(graded), "decided": float(alone.mean()) if checked is None else None}
    figures["decided_accuracy"] = float(graded.mean()) if len(graded) else None
    if checked is not None:
        figures["spot_check"] = _spot_check(graded, review.accuracy)
    if review.recall:
        names, answers = list(map(str, target.choices or ())), [own.answer for own in found]
        true, decided = (target.columns(target.encode(own)).T > 0 for own in (labels, answers))
        figures["recall_targets"] = {
            name: {"aim": aim} | _recall(true[names.index(name)], decided[names.index(name)] | ~alone)
            for name, aim in review.recall.items()
        }
    return figures


def _spot_check(right: Mask, aim: float | None) -> dict[str, Any]:
    rows, hits = len(right), int(right.sum())
    figures = {"rows": rows, "right": hits, "accuracy": None, "at_least": None, "at_most": None, "aim": aim}
    if not rows:
        return figures | {"verdict": None}
    low, high = float(lower_bound(hits, rows)), 1 - float(lower_bound(rows - hits, rows))
    verdict = None if aim is None else "holds" if low >= aim else "fails" if high < aim else "unclear"
    return figures | {"accuracy": hits / rows, "at_least": low, "at_most": high, "verdict": verdict}


def _recall(true: Mask, read: Mask) -> dict[str, Any]:
    recall = float(read[true].mean()) if true.any() else None
    return {"recall": recall, "read": float(read.mean()), "count": int(true.sum())}
