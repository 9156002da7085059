"""What changed between an old model's decisions and a new one's, on the same rows."""

from collections import Counter
from typing import Any

import numpy as np

from whyword.arrays import Floats
from whyword.data.copies import near_copies
from whyword.errors import InputError
from whyword.judge.bootstrap import Bootstrap, interval
from whyword.judge.figures import title_pairs, titles
from whyword.model.targets import Several, Target
from whyword.model.trained import Model
from whyword.report.labels import class_figures

_MOST_FAMILIES = 5000  # More are drawn in groups, which bounds the memory and leaves the interval as it is.
_OUTCOMES = {(True, False): "fixed", (False, True): "broken", (True, True): "still wrong"}
_GRADES = ("measure", "old", "new", "difference", "interval", "fixed", "broken", "verdict")


def check_comparable(new: Model, old: Model) -> None:
    def job(model: Model) -> str:
        target = model.decider.target
        decides = (
            f"several {target.kind}" if isinstance(target, Several) else "a class" if target.scored else "a number"
        )
        return f"{decides} for each {model.reader.task.name}"

    if job(new) != job(old):
        raise InputError(f"The new model gives {job(new)}, and the old one {job(old)}. They cannot be compared.")


def compare(new: Model, old: Model, rows: list[Any], truths: list[Any] | None) -> dict[str, Any]:
    """`evaluate`'s `against`. The two need not have the same classes."""
    target, before, after = new.decider.target, old.explain(rows)[0], new.explain(rows)[0]
    was, now = target.truths([own.answer for own in before]), [own.answer for own in after]
    changed = [row for row, pair in enumerate(zip(now, was, strict=True)) if target.is_wrong(*pair)]
    moves = (
        Counter(pair for pair in title_pairs(target, was, now) if pair[0] != pair[1]) if target.scored else Counter()
    )

    def change(row: int) -> dict[str, Any]:
        truth = truths and truths[row]
        outcome = truths and _OUTCOMES.get((target.is_wrong(was[row], truth), target.is_wrong(now[row], truth)))
        return {
            "row": row,
            "truth": truth,
            "outcome": outcome,
            "old": before[row].to_dict(),
            "new": after[row].to_dict(),
        }

    changes = list(map(change, changed))
    figures = {
        "rows": len(rows),
        "changed": len(changed),
        "moves": [{"old": pair[0], "new": pair[1], "count": count} for pair, count in moves.most_common()],
        "by_class": _by_class(target, was, now, truths) if target.scored else {},
    } | dict.fromkeys(_GRADES)
    if truths is not None:
        figures |= _difference(target, rows, was, now, truths)
        figures |= {name: sum(own["outcome"] == name for own in changes) for name in ("fixed", "broken")}
    return figures | {"changes": changes}


def _by_class(target: Target, was: list[Any], now: list[Any], truths: list[Any] | None) -> dict[str, Any]:
    old, new = titles(target, was), titles(target, now)
    old_rows, new_rows = (Counter(name for row in own for name in row) for own in (old, new))
    names = list(dict.fromkeys([*map(str, target.choices or ()), *sorted(old_rows)]))
    by_class: dict[str, Any] = {name: {"old_rows": old_rows[name], "new_rows": new_rows[name]} for name in names}
    if truths is None:
        return by_class
    rows = list(zip(titles(target, truths), old, new, strict=True))
    gained = Counter(name for true, before, after in rows for name in true & after - before)
    lost = Counter(name for true, before, after in rows for name in true & before - after)
    for side, answers in (("old", was), ("new", now)):
        for name, own in class_figures(title_pairs(target, truths, answers), names).items():
            by_class[name] |= {"count": own.pop("count"), "gained": gained[name], "lost": lost[name], side: own}
    return by_class


def _difference(target: Target, rows: list[Any], was: list[Any], now: list[Any], truths: list[Any]) -> dict[str, Any]:
    """Both models are scored on the same draws of the rows, in which near-copies stay together."""
    draws = Bootstrap(near_copies(rows) % _MOST_FAMILIES, np.random.default_rng(0))

    def quality(answers: list[Any]) -> Floats:  # With one class a row, micro-F1 is the accuracy.
        if not target.scored:
            return draws.mean(np.abs(np.subtract(answers, truths)))
        pairs = zip(titles(target, truths), titles(target, answers), strict=True)
        return draws.ratio(*np.array([(2 * len(true & own), len(true) + len(own)) for true, own in pairs]).T)

    old, new = quality(was), quality(now)
    low, high = interval(new - old)
    return {
        "measure": "micro_f1" if isinstance(target, Several) else "accuracy" if target.scored else "mae",
        "old": float(old[0]),
        "new": float(new[0]),
        "difference": float(new[0] - old[0]),
        "interval": [low, high],
        "verdict": "unclear" if low <= 0 <= high else "better" if (low > 0) == target.scored else "worse",
    }
