"""The headline table: a block for each measure, which names every peer that beats whyword."""

from collections.abc import Mapping
from statistics import fmean, median
from typing import NamedTuple

from benchmarks.peers.running import OURS, OURS_FROZEN, PEERS
from benchmarks.runs import Result, print_table, spread

Runs = Mapping[str, list[Result]]  # of one set, by method


class Measure(NamedTuple):
    title: str
    figure: str
    timed: bool = False  # a median, with its ratio to whyword's
    sign: int = 1  # -1 where less is better


MEASURES = (
    Measure("Accuracy, or micro-F1 for several labels", "micro_f1"),
    Measure("Macro-F1", "macro_f1"),
    Measure("Word F1 against human spans", "f1"),
    Measure("CPU seconds to train", "cpu_seconds", timed=True, sign=-1),
    Measure("Texts a CPU second", "texts_per_second", timed=True),
    Measure("Accuracy with no labels", "zero_shot_accuracy"),
    Measure("Texts a CPU second with no labels", "zero_shot_speed", timed=True),
)


def print_headline(sets: Mapping[str, Runs]) -> None:
    for measure in MEASURES:
        held = {
            name: own
            for name, runs in sets.items()
            if (own := {method: found for method, found in runs.items() if found and measure.figure in found[0]})
        }
        if held:
            methods = [method for method in (OURS, *PEERS) if any(method in runs for runs in held.values())]
            verdict = ["Ahead of whyword"] * (OURS in methods and len(methods) > 1)
            header = ["Set", *(PEERS[method].title if method in PEERS else method for method in methods), *verdict]
            print(f"### {measure.title}\n")
            print_table(header, ([name, *_cells(runs, methods, measure)][: len(header)] for name, runs in held.items()))
            print()


def _cells(runs: Runs, methods: list[str], measure: Measure) -> list[str]:
    """A cell for each method, and then the peers that are ahead. Scores that print alike are level."""
    each = {method: [result[measure.figure] for result in own] for method, own in runs.items()}
    values = {method: median(own) if measure.timed else round(100 * fmean(own), 1) for method, own in each.items()}

    def cell(method: str) -> str:
        if method not in runs or not measure.timed:
            return spread(runs.get(method, []), measure.figure)
        compared = OURS in values and method != OURS
        return _amount(values[method]) + (f" ({_amount(values[method] / values[OURS])}×)" if compared else "")

    ahead = [method for method in values if measure.sign * (values[method] - values.get(OURS, values[method])) > 0]
    return [*map(cell, methods), ", ".join(PEERS[method].title for method in ahead if method != OURS_FROZEN) or "none"]


def _amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 9.95 else f"{value:.2g}"
