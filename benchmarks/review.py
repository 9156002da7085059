"""The figures of docs/review.md: python -m benchmarks.review [met | unfamiliar | recall]

`met` counts how often `accuracy=0.9` is met, with a sample of the training rows for each seed. `unfamiliar` gives the
share of each set's test rows that a model marks. `recall` asks for 95% of the papers that a review included.
"""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.baseline import tfidf_pipeline
from benchmarks.runs import Result, mean, print_table, recorded, run_table, spread
from benchmarks.sets import require
from whyword import RationaleClassifier, read_table

AIM, ROWS, RECALL = 0.9, 2000, 0.95
STRANGERS = ("cfpb", "yelp_hat", "unfair_tos_en", "screening", "issues", "ag_news", "gnad")


def met(options: Namespace) -> None:
    def row(name: str) -> list[object]:
        found = _seeded(_met, name, options)
        missed = sum(own["right"] is not None and own["right"] < AIM for own in found)
        return [name, f"{len(found) - missed} of {len(found)}", spread(found, "decided"), spread(found, "right")]

    print_table(["Set", "Aim met", "Decided alone", "Right among those"], map(row, options.sets or ["ag_news"]))


def unfamiliar(options: Namespace) -> None:
    def row(name: str) -> list[object]:
        found = _seeded(_unfamiliar, name, options)
        others = (mean(found, other, digits=0) * (other != name) for other in STRANGERS)
        return [name, spread(found, name), *others, spread(found, "no_class")]

    print_table(["Model", "Its own", *STRANGERS, "No class"], map(row, options.sets or [*STRANGERS[:-1], "clinc"]))


def recall(options: Namespace) -> None:
    def row(settings: dict[str, Any]) -> list[object]:
        found = _seeded(_recall, "screening", options, **settings)
        return [settings or "none", *(spread(found, figure) for figure in ("recall", "read", "ranking", "tfidf"))]

    header = ["Settings", "Recall", "Rows read", "Average precision", "TF-IDF's"]
    print_table(header, map(row, [{}, {"background": "exclude"}]))


def _seeded(perform: Callable[..., Result], name: str, options: Namespace, **settings: Any) -> list[Result]:
    runs: list[Result] = [settings | {"random_state": seed} for seed in range(options.seeds)]
    key = {"review": perform.__name__, "set": name}
    return [recorded(key | run, options, perform, RationaleClassifier(**run), options.data, name) for run in runs]


def _part(data: Path, name: str, part: str) -> tuple[list[Any], list[Any]]:
    require(data, name)
    table = read_table(data / name / f"{part}.jsonl", text="text", labelled=part == "train")
    return table.texts, table.labels


def _met(model: Any, data: Path, name: str) -> Result:
    (texts, labels), (tested, truths) = _part(data, name, "train"), _part(data, name, "test")
    rows = np.random.default_rng(model.random_state).permutation(len(texts))[:ROWS]
    found = model.fit([texts[row] for row in rows], [labels[row] for row in rows]).explain(tested, accuracy=AIM)
    right = [own.label == truth for own, truth in zip(found, truths, strict=True) if not own.review]
    return {"decided": len(right) / len(tested), "right": float(np.mean(right)) if right else None}


def _unfamiliar(model: Any, data: Path, name: str) -> Result:
    model.set_params(encoder="ngrams").fit(*_part(data, name, "train"))  # The mark is the same with any encoder.
    parts = {other: (other, "test") for other in (name, *STRANGERS)}
    parts |= {"no_class": (name, "no_class_test")} if name == "clinc" else {}
    found = {key: model.explain(_part(data, *part)[0]) for key, part in parts.items()}
    return {key: float(np.mean([own.unfamiliar for own in rows])) for key, rows in found.items()}


def _recall(model: Any, data: Path, name: str) -> Result:
    train, (texts, labels) = _part(data, name, "train"), _part(data, name, "test")
    reached = model.fit(*train).evaluate(texts, labels, recall={"include": RECALL}, aopc=False)["recall_targets"]
    scores = {
        "ranking": model.predict_proba(texts)[:, 1],
        "tfidf": tfidf_pipeline().fit(*train).decision_function(texts),
    }
    precisions = {key: average_precision_score(labels, own, pos_label="include") for key, own in scores.items()}
    return reached["include"] | precisions


if __name__ == "__main__":
    run_table(__doc__, {"met": met, "unfamiliar": unfamiliar, "recall": recall})
