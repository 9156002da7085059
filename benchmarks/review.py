"""How often `accuracy=0.9` is met on the test rows: python -m benchmarks.review --seeds 40

Each seed takes its own sample of the training rows. The model learns from its held-out rows after they set the bound.
"""

from argparse import Namespace
from pathlib import Path

import numpy as np

from benchmarks.runs import Result, print_table, recorded, run_table, spread
from benchmarks.sets import read_set
from whyword import RationaleClassifier

AIM, ROWS = 0.9, 2000


def met(options: Namespace) -> None:
    def row(name: str) -> list[object]:
        runs = ({"review": AIM, "set": name, "seed": seed} for seed in range(options.seeds))
        found = [recorded(run, options, _perform, run, options.data) for run in runs]
        missed = sum(own["decided_accuracy"] is not None and own["decided_accuracy"] < AIM for own in found)
        return [name, f"{len(found) - missed} of {len(found)}", *(spread(found, key) for key in _FIGURES)]

    print_table(["Set", "Aim met", "Decided alone", "Right among those"], map(row, options.sets or ["ag_news"]))


_FIGURES = "decided", "decided_accuracy"


def _perform(run: Result, data: Path) -> Result:
    parts = read_set(data, run["set"])
    texts, labels = parts.train.texts, parts.train.labels
    rows = np.random.default_rng(run["seed"]).permutation(len(texts))[:ROWS]
    model = RationaleClassifier(random_state=run["seed"]).fit([texts[i] for i in rows], [labels[i] for i in rows])
    found = zip(model.explain(parts.test.texts, accuracy=AIM), parts.test.labels, strict=True)
    right = [own.label == label for own, label in found if not own.review]
    return {"decided": len(right) / len(parts.test), "decided_accuracy": float(np.mean(right)) if right else None}


if __name__ == "__main__":
    run_table(__doc__, {"met": met})
