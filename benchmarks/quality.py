"""Accuracy and word F1 on the test rows: python -m benchmarks.quality TABLE"""

from argparse import Namespace
from typing import Any

from benchmarks.cebab import ASPECTS, MARKED
from benchmarks.runs import Result, mean, print_table, run_table, seeded, spread
from benchmarks.sets import JOBS, KEEP, SEVERAL, reference_settings

_COST = ["CPU seconds", "Peak MB"]
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def jobs(options: Namespace) -> None:
    """What quoting costs on ordinary jobs, with no settings."""

    def row(name: str) -> list[object]:
        found = seeded(name, {}, options)
        for result in found:
            result["quoting"] = result["accuracy"] - result["full_text_accuracy"]
            result["greeting"] = result["greeted_accuracy"] - result["accuracy"]
        chosen = sorted({f"{result['held_out']['kind']}, {result['held_out']['unit']}" for result in found})
        figures = (spread(found, figure) for figure in ("full_text_accuracy", "quoting", "character_share"))
        means = (mean(found, figure) for figure in ("at_start", "greeting"))
        return [name, *figures, *means, "; ".join(chosen), _cost(found)[1]]

    header = ["Set", "Whole text", "Quoting", "Share", "At start", "Greeting", "Chosen", _COST[1]]
    print_table(header, map(row, options.sets or JOBS))


def spans(options: Namespace, *, own_keep: bool = True) -> None:
    def row(name: str) -> list[object]:
        found = seeded(name, reference_settings(name) if own_keep else {}, options)
        figures = (spread(found, figure) for figure in ("balanced_accuracy", "f1"))
        flip = f"{max(result['flip_drop'] for result in found):.3f}"
        return [name, found[0]["settings"]["keep"], mean(found, "share"), *figures, flip, *_cost(found)]

    header = ["Set", "keep", "Share", "Balanced accuracy", "Word F1", "Worst flip_drop", *_COST]
    sets = [name for name in KEEP if name not in JOBS] if own_keep else ["restaurants-service", "aspects", "mixed"]
    print_table(header, map(row, options.sets or sets))


def passages(options: Namespace) -> None:
    """The stand-ins for beer: no settings against a given `keep`, and one model of all aspects against one for each.

    With several aspects, word F1 counts the right decisions only.
    """

    def row(name: str, keep: float) -> list[object]:
        free, given = (seeded(name, settings, options) for settings in ({}, {"keep": keep}))
        figures = (spread(found, figure) for found in (free, given) for figure in ("share", "micro_f1", "f1"))
        return [name, keep, *figures]

    sets = MARKED | {f"three-aspects-{aspect}": MARKED["three-aspects"] for aspect in ASPECTS}
    header = ["Set", "keep", "No settings: share", "Accuracy", "Word F1", "With keep: share", "Accuracy", "Word F1"]
    print_table(header, (row(name, sets[name]) for name in options.sets or sets))


def several(options: Namespace) -> None:
    """Several labels or aspects, with no unit or size given. With a background, micro-F1 is the accuracy."""

    def row(name: str) -> list[object]:
        settings = {key: value for key, value in SEVERAL[name].items() if key == "background"}
        found = seeded(name, settings, options)
        figures = (spread(found, figure) for figure in ("micro_f1", "macro_f1", "f1"))
        chosen = sorted({f"{result['held_out']['unit']}, {result['held_out']['keep']}" for result in found})
        return [name, "; ".join(chosen), *figures, mean(found, "share"), *_cost(found)]

    header = ["Set", "unit, keep", "Micro-F1", "Macro-F1", "Word F1", "Share", *_COST]
    print_table(header, map(row, options.sets or [name for name in SEVERAL if "keep" in SEVERAL[name]]))


def _cost(found: list[Result]) -> list[str]:
    return [mean(found, "cpu_seconds", scale=1, digits=0), f"{max(result['peak_mb'] for result in found):.0f}"]


def supervision(options: Namespace) -> None:
    def row(name: str, marked: int) -> list[object]:
        settings = {"keep": KEEP[name]} | ({"supervise": True} if marked else {})
        found = seeded(name, settings, options, marked=marked or None)
        return [name, marked, spread(found, "balanced_accuracy"), spread(found, "f1")]

    sets = options.sets or ["tweets", "movies"]
    print_table(["Set", "Marked rows", "Balanced accuracy", "Word F1"], (row(s, n) for s in sets for n in (0, 50, 500)))


def encoder(options: Namespace) -> None:
    runs: dict[str, dict[str, Any]] = {
        "restaurants-service": {"keep": KEEP["restaurants-service"]},
        "semeval2010_task8": {"keep": 6, "pieces": 3, "class_weight": None},
    }

    def row(name: str) -> list[object]:
        found = seeded(name, runs[name] | {"encoder": MINILM}, options)
        figures = (spread(found, figure) for figure in ("accuracy", "full_text_accuracy", "balanced_accuracy", "f1"))
        return [name, *figures, mean(found, "cpu_seconds", scale=1, digits=0)]

    header = ["Set", "Accuracy", "From the full text", "Balanced accuracy", "Word F1", "CPU seconds"]
    print_table(header, map(row, options.sets or runs))


TABLES = {
    "jobs": jobs,
    "spans": spans,
    "auto-keep": lambda options: spans(options, own_keep=False),
    "passages": passages,
    "several": several,
    "supervision": supervision,
    "encoder": encoder,
}

if __name__ == "__main__":
    run_table(__doc__, TABLES)
