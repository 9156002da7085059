"""Accuracy and word F1 on the test rows: python -m benchmarks.quality TABLE"""

from argparse import Namespace
from typing import Any

from benchmarks.peers.running import results
from benchmarks.runs import Result, mean, print_table, run_table, seeded, spread
from benchmarks.sets import JOBS, KEEP, SEVERAL, reference_settings

VARIANTS: dict[str, dict[str, Any]] = {
    "neither": {"adversary": False, "introspect": False},
    "adversary": {"introspect": False},
    "introspection": {"adversary": False},
    "both": {},
}
_COST = ["CPU seconds", "Peak MB"]
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def jobs(options: Namespace) -> None:
    """Ordinary jobs with no settings, beside TF-IDF on the whole text."""

    def row(name: str) -> list[object]:
        found, baseline = seeded(name, {}, options), results("tfidf", name, options)[0]
        chosen = sorted({f"{result['held_out']['kind']}, {result['held_out']['unit']}" for result in found})
        figures = (spread(found, figure) for figure in ("accuracy", "macro_f1"))
        means = (mean(found, figure) for figure in ("full_text_accuracy", "character_share", "at_start"))
        tfidf = f"{100 * baseline['accuracy']:.1f} / {100 * baseline['macro_f1']:.1f}"
        return [name, tfidf, *figures, *means, mean(found, "greeted_accuracy"), "; ".join(chosen), *_cost(found)]

    header = ["Set", "TF-IDF", "Accuracy", "Macro-F1", "Whole text", "Share", "At start", "Greeted", "Chosen", *_COST]
    print_table(header, map(row, options.sets or JOBS))


def spans(options: Namespace, *, own_keep: bool = True) -> None:
    def row(name: str) -> list[object]:
        found = seeded(name, reference_settings(name) if own_keep else {}, options)
        figures = (spread(found, figure) for figure in ("balanced_accuracy", "f1"))
        flip = f"{max(result['flip_drop'] for result in found):.3f}"
        return [name, found[0]["settings"]["keep"], mean(found, "share"), *figures, flip, *_cost(found)]

    header = ["Set", "keep", "Share", "Balanced accuracy", "Word F1", "Worst flip_drop", *_COST]
    print_table(header, map(row, options.sets or (KEEP if own_keep else ["restaurants-service", "aspects", "mixed"])))


def several(options: Namespace, *, own_settings: bool = True) -> None:
    """Several labels or aspects a text. With one label and a background, micro-F1 is the accuracy."""

    def row(name: str) -> list[object]:
        settings = {key: value for key, value in SEVERAL[name].items() if own_settings or key == "background"}
        found = seeded(name, settings, options)
        figures = (spread(found, figure) for figure in ("micro_f1", "macro_f1", "f1"))
        chosen = sorted({f"{result['held_out']['unit']}, {result['held_out']['keep']}" for result in found})
        return [name, "; ".join(chosen), *figures, mean(found, "share"), *_cost(found)]

    header = ["Set", "unit, keep", "Micro-F1", "Macro-F1", "Word F1", "Share", *_COST]
    print_table(header, map(row, options.sets or SEVERAL))


def _cost(found: list[Result]) -> list[str]:
    return [mean(found, "cpu_seconds", scale=1, digits=0), f"{max(result['peak_mb'] for result in found):.0f}"]


def ablation(options: Namespace) -> None:
    def row(name: str, variant: str) -> list[object]:
        found = seeded(name, {"keep": KEEP[name]} | VARIANTS[variant], options)
        means = (mean(found, figure) for figure in ("balanced_accuracy", "complement_accuracy", "precision", "recall"))
        return [name, variant, *means, spread(found, "f1")]

    header = ["Set", "Players", "Balanced accuracy", "Complement accuracy", "Precision", "Recall", "Word F1"]
    sets = options.sets or ["restaurants-service", "aspects", "entangled"]
    print_table(header, (row(name, variant) for name in sets for variant in VARIANTS))


def curve(options: Namespace) -> None:
    def row(name: str, rows: int) -> list[object]:
        found = seeded(name, {"keep": KEEP[name]}, options, rows=rows)
        return [name, rows, spread(found, "balanced_accuracy"), spread(found, "f1")]

    sets = options.sets or ["restaurants-service", "aspects"]
    print_table(
        ["Set", "Rows", "Balanced accuracy", "Word F1"], (row(s, n) for s in sets for n in (100, 300, 1000, 3000))
    )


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
    "several": several,
    "several-auto": lambda options: several(options, own_settings=False),
    "ablation": ablation,
    "curve": curve,
    "supervision": supervision,
    "encoder": encoder,
}

if __name__ == "__main__":
    run_table(__doc__, TABLES)
