"""The geometry of the report's charts, and the counts of its confusion matrix."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from whyword.report.wording import Point, rarest_curves

MAX_MATRIX = 8  # With more classes, the commonest confusions are listed instead.
_PLAYERS = {
    "accuracy": "Predictor, from the quotes",
    "adversary_accuracy": "Adversary, from the rest",
    "full_text_accuracy": "From the whole text",
    "share": "Generator, share quoted",
}
_FIFTHS = {f"{step / 5:.0%}": step / 5 for step in range(6)}


@dataclass
class Chart:
    """Lines of (x, y), where x runs from 0 to 1 and y from `lowest` to 1."""

    EDGES: ClassVar = 38, 372, 10, 150  # left, right, top and bottom, in the SVG

    across: str  # what x is
    series: Mapping[str, Sequence[tuple[float, float]]]  # by title
    marks: Mapping[str, float]  # along x, by title
    lowest: float = 0
    steps: int = 4  # from there to 1
    warm_up: float | None = None  # where it ends in the SVG
    kept: float | None = None  # where the checkpoint that was kept stands

    def x(self, share: float) -> float:
        return round(self.EDGES[0] + (self.EDGES[1] - self.EDGES[0]) * share, 1)

    def y(self, value: float) -> float:
        return round(self.EDGES[2] + (self.EDGES[3] - self.EDGES[2]) * min((1 - value) / (1 - self.lowest), 1), 1)

    @property
    def lines(self) -> dict[str, str]:
        """SVG points. The last comes twice, so that a lone one is a line too, which its round ends make a dot."""
        drawn = {title: [*own, own[-1]] for title, own in self.series.items() if own}
        return {title: " ".join(f"{self.x(x)},{self.y(y)}" for x, y in own) for title, own in drawn.items()}

    @property
    def ticks(self) -> list[tuple[str, float]]:
        return [(title, self.x(share)) for title, share in self.marks.items()]

    @property
    def levels(self) -> list[tuple[str, float]]:
        values = (1 - (1 - self.lowest) * step / self.steps for step in range(self.steps + 1))
        return [(f"{abs(value):.0%}", self.y(value)) for value in values]


class Confusion(NamedTuple):
    names: list[str]
    counts: Counter[tuple[str, str]]  # by (true label, decision)
    totals: Counter[str]  # by true label
    commonest: list[tuple[tuple[str, str], int]] | None  # in place of a matrix that is too large


def training_curves(history: Sequence[Mapping[str, Any]], kept_step: int | None) -> Chart | None:
    if len(history) < 2:
        return None
    first, last = history[0]["step"], history[-1]["step"]

    def share(step: int) -> float:
        return (step - first) / (last - first)

    series = {
        title: [(share(entry["step"]), entry[key]) for entry in history if entry.get(key) is not None]
        for key, title in _PLAYERS.items()
    }
    marks = {f"{entry['step']:,}": share(entry["step"]) for entry in history[:: 1 + len(history) // 9]}
    chart = Chart("training step", series, marks)
    warm = max((entry["step"] for entry in history if entry["stage"] == "warm-up"), default=first)
    chart.warm_up = chart.x(share(warm)) if warm > first else None
    chart.kept = None if kept_step is None else chart.x(share(kept_step))
    return chart


def trade_off(points: Sequence[Point]) -> Chart | None:
    """Accuracy against the share decided. The accuracy axis spans only what the points need."""
    if not points:
        return None
    lowest = min(point["at_least"] for point in points)
    step = next((step for step in (0.01, 0.02, 0.05, 0.1) if 1 - lowest <= 5 * step), 0.2)
    steps = min(max(math.ceil((1 - lowest) / step), 1), 5)
    titles = {"accuracy": "Right", "at_least": "Right at least"}
    series = {title: [(point["decided"], point[key]) for point in points] for key, title in titles.items()}
    return Chart("share of rows that the model decides alone", series, _FIFTHS, 1 - steps * step, steps)


def recall(held_out: Mapping[str, Any]) -> Chart | None:
    """Recall against the share of rows read, for the rarest classes."""
    curves = rarest_curves(held_out).items()
    series = {name: [(0.0, 0.0), *((point["read"], point["recall"]) for point in own)] for name, own in curves}
    return Chart("share of rows read", series, _FIFTHS) if series else None


def confusion(pairs: Sequence[tuple[str, str]], names: list[str]) -> Confusion | None:
    if not pairs:
        return None
    counts = Counter(pairs)
    errors = [(pair, count) for pair, count in counts.most_common() if pair[0] != pair[1]]
    return Confusion(
        names, counts, Counter(truth for truth, _ in pairs), errors[:10] if len(names) > MAX_MATRIX else None
    )
