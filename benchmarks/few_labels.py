"""Training with few labels, on random samples of the training rows: python -m benchmarks.few_labels TABLE"""

import time
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.runs import Result, mean, print_table, recorded, run_table, spread
from benchmarks.scoring import score
from benchmarks.sets import read_set
from whyword import RationaleClassifier
from whyword.io.tables import Table

LABELS = {"ag_news": 100, "trec": 200, "restaurants-service": 100, "cfpb": 250}
ROUND, POOL = 50, 1500


def labels(options: Namespace, **run: Any) -> None:
    def row(name: str) -> list[object]:
        found = _seeded(options, set=name, rows=LABELS.get(name, 200), **run)
        speeds = (mean(found, figure, scale=1, digits=0) for figure in ("cpu_seconds", "texts_per_second"))
        chosen = "; ".join(sorted({result["reading"] for result in found}))
        return [
            name,
            found[0]["run"]["rows"],
            spread(found, "accuracy"),
            mean(found, "character_share"),
            chosen,
            *speeds,
        ]

    header = ["Set", "Labels", "Accuracy", "Share", "Chosen", "CPU seconds", "Texts a second"]
    print_table(header, map(row, options.sets or LABELS))


def aspects(options: Namespace) -> None:
    """A model that has settled on another aspect quotes next to nothing of the marked review."""
    found = _seeded(options, set="aspects", rows=300)
    figures = ("accuracy", "precision", "recall", "f1", "share")
    rows = ([seed, result["kind"], *(mean([result], key) for key in figures)] for seed, result in enumerate(found))
    print_table(["Seed", "Kind", "Accuracy", "Precision", "Recall", "Word F1", "Share"], rows)


def rounds(options: Namespace) -> None:
    """From 100 random labels, two rounds of `next_rows` beside as many more at random."""

    def row(name: str) -> list[object]:
        runs = ({"rows": 100}, {"rows": 100 + 2 * ROUND}, {"rows": 100, "rounds": 2})
        return [name, *(spread(_seeded(options, set=name, **run), "accuracy") for run in runs)]

    header = ["Set", "100 labels", "100 more at random", f"Two rounds of --next {ROUND}"]
    print_table(header, map(row, options.sets or ["ag_news", "trec"]))


def _seeded(options: Namespace, **run: Any) -> list[Result]:
    runs = ({"few_labels": True, "seed": seed} | run for seed in range(options.seeds))
    return [recorded(own, options, _perform, own, options.data) for own in runs]


def _perform(run: Result, data: Path) -> Result:
    parts = read_set(data, run["set"])
    train, order = parts.train, np.random.default_rng(run["seed"]).permutation(len(parts.train)).tolist()
    labelled, others = order[: run["rows"]], order[run["rows"] :]
    for _ in range(run.get("rounds", 0)):
        pool = others[:POOL]
        picked = [pool[row] for row in _fitted(run, train, labelled, []).next_rows(_texts(train, pool), ROUND)]
        labelled, others = labelled + picked, [row for row in others if row not in picked]
    started = time.process_time()
    model = _fitted(run, train, labelled, others if run.get("unlabelled") else [])
    trained = time.process_time()
    found = model.explain(parts.test.texts)
    cost = {"cpu_seconds": trained - started, "texts_per_second": len(found) / (time.process_time() - trained)}
    return score(parts.test, found) | cost | {key: model.held_out_.get(key, "builtin") for key in ("reading", "kind")}


def _fitted(run: Result, train: Table, labelled: list[int], others: list[int]) -> RationaleClassifier:
    model = RationaleClassifier(encoder=run.get("encoder"), random_state=run["seed"])
    return model.fit(_texts(train, labelled), [train.labels[row] for row in labelled], unlabelled=_texts(train, others))


def _texts(table: Table, rows: list[int]) -> list[str]:
    return [table.texts[row] for row in rows]


TABLES = {
    "labels": labels,
    "builtin": lambda options: labels(options, encoder="builtin"),
    "unlabelled": lambda options: labels(options, unlabelled=True),
    "aspects": aspects,
    "rounds": rounds,
}

if __name__ == "__main__":
    run_table(__doc__, TABLES)
