"""Mark the rows that a person should check, so that the others are as accurate as was asked."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Self

import numpy as np

from whyword.arrays import Ints
from whyword.errors import InputError
from whyword.explanation import Explanation
from whyword.model.targets import Target
from whyword.model.trade_off import lower_bound, trade_off
from whyword.model.trained import Model
from whyword.report.wording import Point
from whyword.text.ignoring import Ignored


def is_right(target: Target, found: Explanation, truth: Any) -> bool:
    return not target.is_wrong(found.answer, truth)


def is_blank(found: Explanation, ignored: Ignored) -> bool:
    """Either text of a pair counts, as the model was never measured on such rows."""
    return any(text is not None and ignored.blank(text) for text in (found.text, found.text_pair))


def measured_trade_off(model: Model, found: Sequence[Explanation], truths: Sequence[Any], copies: Ints) -> list[Any]:
    """What `held_out["trade_off"]` holds. Blank rows always go to a person, so they are not counted."""
    rows = [row for row, own in enumerate(found) if not is_blank(own, model.reader.ignored)]
    right = np.array([is_right(model.decider.target, found[row], truths[row]) for row in rows])
    return trade_off(np.array([found[row].sureness for row in rows]), right, copies[rows])


@dataclass(frozen=True)
class Review:
    """Which of a model's rows go to a person."""

    target: Target
    threshold: float | None = None  # the lowest sureness that is decided alone. None where nobody asked.
    notice: str | None = None  # why no row is decided alone
    ignored: Ignored = field(default_factory=Ignored)

    @classmethod
    def of(cls, model: Model, accuracy: Any, *, quiet: bool = False) -> Self:
        """Logs the notice, unless `quiet`. With an `accuracy` of None, nothing is marked."""
        target, points = model.decider.target, model.held_out.get("trade_off")
        if accuracy is None:
            return cls(target)
        if isinstance(accuracy, bool) or not isinstance(accuracy, Real) or not 0 < float(accuracy) <= 1:
            raise InputError(f"The accuracy is {accuracy!r:.40}. Give a share between 0 and 1, such as 0.9 for 90%.")
        if not target.scored:
            raise InputError("A predicted number has no score, so no row can be marked for review. Leave out accuracy.")
        if not points:
            raise InputError(
                "This model was saved without the held-out figures that mark rows for review. "
                "Train it again, or leave out accuracy."
            )
        aim = float(accuracy)
        if enough := [point["score"] for point in points if point["at_least"] >= aim]:
            return cls(target, min(enough), ignored=model.reader.ignored)
        notice = _shortfall(points, model.held_out["held_out_rows"], aim)
        if not quiet:
            logging.getLogger("whyword").warning(notice)
        return cls(target, math.inf, notice)

    @property
    def asked(self) -> bool:
        return self.threshold is not None

    def mark(self, explanations: list[Explanation]) -> list[Explanation]:
        if self.threshold is None:
            return explanations
        return [
            replace(found, review=is_blank(found, self.ignored) or found.sureness < self.threshold)
            for found in explanations
        ]


def _shortfall(points: Sequence[Point], rows: int, aim: float) -> str:
    """More rows would help if these could not show the aim even when all are right, or if enough of them meet it."""

    def could_show(share: float) -> bool:
        count = max(round(share * rows), 1)
        return bool(lower_bound(count, count) >= aim)

    met = any(point["accuracy"] >= aim and could_show(point["decided"]) for point in points)
    if aim < 1 and (met or not could_show(1)):
        cause = f"The {rows:,} held-out rows are too few to show an accuracy of {100 * aim:g}%"
        fix = "Train with more held-out rows (--dev), or ask for less."
    else:
        cause, fix = f"An accuracy of {100 * aim:g}% is out of this model's reach", "Ask for less."
    best = math.floor(1000 * max(point["at_least"] for point in points) + 1e-9) / 10
    return f"{cause}, so every row is marked for review. The most that it can promise is {best:g}%. {fix}"
