"""Training with few labels, on random samples of the training rows: python -m benchmarks.few_labels TABLE"""

import time
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.runs import Result, mean, print_table, recorded, run_table, spread
from benchmarks.scoring import score
from benchmarks.sets import descriptions_of, read_set
from whyword import RationaleClassifier
from whyword.io.tables import Table

LABELS = {"ag_news": 100, "trec": 200, "restaurants-service": 100, "cfpb": 250}
DESCRIBED = "ag_news", "yelp_hat", "trec", "banking77", "cfpb", "issues"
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


def descriptions(options: Namespace) -> None:
    """No label at all. A set without descriptions has only the names of its classes."""

    def row(name: str) -> list[object]:
        found = _seeded(options, set=name, rows=0, unlabelled=True, described=True)
        figures = (spread(found, figure) for figure in ("accuracy", "macro_f1"))
        return [name, *figures, mean(found, "character_share"), mean(found, "texts_per_second", scale=1, digits=0)]

    print_table(["Set", "Accuracy", "Macro-F1", "Share", "Texts a second"], map(row, options.sets or DESCRIBED))


def both(options: Namespace) -> None:
    """A few labels and the other rows, with descriptions and without."""

    def row(name: str) -> list[object]:
        runs = ({"rows": rows} | more for rows in (30, 100) for more in ({}, {"described": True}))
        return [name, *(spread(_seeded(options, set=name, unlabelled=True, **run), "accuracy") for run in runs)]

    header = ["Set", "30 labels", "With descriptions", "100 labels", "With descriptions"]
    print_table(header, map(row, options.sets or ["ag_news", "yelp_hat", "trec", "cfpb"]))


def frozen(options: Namespace) -> None:
    """All the training rows."""

    def row(name: str) -> list[object]:
        found = _seeded(options, set=name, rows=10**9, encoder="frozen")
        shares = (mean(found, figure) for figure in ("character_share", "encoder_share"))
        return [name, spread(found, "accuracy"), *shares, mean(found, "texts_per_second", scale=1, digits=0)]

    header = ["Set", "Accuracy", "Share", "Read in context", "Texts a second"]
    print_table(header, map(row, options.sets or ["trec", "ag_news", "issues"]))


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
    return [recorded(own, options, _perform, own, options.data, options.cache) for own in runs]


def _perform(run: Result, data: Path, cache: Path | None) -> Result:
    run = run | {"cache": cache}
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
    chosen = {key: model.held_out_.get(key) for key in ("reading", "kind", "encoder_share")}
    return score(parts.test, found) | cost | chosen


def _fitted(run: Result, train: Table, labelled: list[int], others: list[int]) -> RationaleClassifier:
    model = RationaleClassifier(encoder=run.get("encoder"), random_state=run["seed"])
    about = (
        descriptions_of(run["set"]) or dict.fromkeys(sorted(set(train.labels)), "") if run.get("described") else None
    )
    texts, labels = _texts(train, labelled + others), [train.labels[row] for row in labelled] + [None] * len(others)
    return model.fit(texts, labels, descriptions=about, cache=run["cache"])


def _texts(table: Table, rows: list[int]) -> list[str]:
    return [table.texts[row] for row in rows]


TABLES = {
    "labels": labels,
    "builtin": lambda options: labels(options, encoder="builtin"),
    "unlabelled": lambda options: labels(options, unlabelled=True),
    "descriptions": descriptions,
    "both": both,
    "frozen": frozen,
    "aspects": aspects,
    "rounds": rounds,
}

if __name__ == "__main__":
    run_table(__doc__, TABLES)
