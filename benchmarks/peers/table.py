"""The results as one Markdown table for each set."""

from benchmarks.sets import KEEP

from .results import Result
from .sets import SETS

METHODS = {
    "whyword": "whyword",
    "tfidf": "TF-IDF weights",
    "fr": "pyhighlights FR",
    "mcd": "pyhighlights MCD",
    "lime": "LIME",
    "shap": "SHAP",
    "ig": "Integrated gradients",
}
SCORES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced",
    "share": "Kept",
    "f1": "Word F1",
    "sample_f1": "Sample F1",
}
HEADER = ["Method", *SCORES.values(), "Best F1", "To best (s)", "Training (s)", "Texts/s", "Run"]


def cells(result: Result) -> list[str]:
    scores = [f"{100 * result.scores[name]:.1f}" if name in result.scores else "-" for name in SCORES]
    amounts = map(amount, (result.best_f1_seconds, result.train_seconds, result.texts_per_second))
    run = f"{result.settings}, seed {result.seed}"
    return [METHODS[result.method], *scores, f"{100 * result.best_f1:.1f}", *amounts, run]


def amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def tables(results: dict[tuple[str, str], Result]) -> str:
    blocks = []
    for name in SETS:
        if rows := [cells(results[name, method]) for method in METHODS if (name, method) in results]:
            lines = [f"| {' | '.join(row)} |" for row in (HEADER, ["---"] * len(HEADER), *rows)]
            blocks += [f"### {name} (keep {KEEP[name]:.2f})", "\n".join(lines)]
    return "\n\n".join(blocks)
