"""Scores of predictions: for classes, numbers, marked words, SemEval's relations and ranked lists."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean

import numpy as np

from whyword.arrays import Array, Mask

DIRECTED = re.compile(r"(.+)\(e[12],e[12]\)")


def class_scores(truth: Array, predicted: Array) -> dict[str, float]:
    """Balanced accuracy averages over the classes in `truth`, and macro-F1 over those in either."""
    size = int(max(truth.max(), predicted.max())) + 1
    actual, guessed, hits = (
        np.bincount(codes, minlength=size) for codes in (truth, predicted, truth[truth == predicted])
    )
    either = actual + guessed > 0
    return {
        "accuracy": float(hits.sum() / len(truth)),
        "balanced_accuracy": float((hits[actual > 0] / actual[actual > 0]).mean()),
        "macro_f1": float((2 * hits[either] / (actual + guessed)[either]).mean()),
    }


def number_scores(truth: Array, predicted: Array) -> dict[str, float | None]:
    mse = float(np.square(truth - predicted).mean())
    r2 = 1 - mse / float(truth.var()) if truth.var() else None
    return {"mse": mse, "mae": float(np.abs(truth - predicted).mean()), "r2": r2}


def overlap_scores(ours: Mask, theirs: Mask) -> dict[str, float]:
    """Precision, recall and F1, pooled over words."""
    both, kept, marked = int((ours & theirs).sum()), int(ours.sum()), int(theirs.sum())
    return {"precision": both / max(kept, 1), "recall": both / max(marked, 1), "f1": 2 * both / max(kept + marked, 1)}


def semeval_macro_f1(truth: Sequence[str], predicted: Sequence[str | None]) -> float:
    """SemEval-2010 Task 8's official score: the mean F1 of the relations in `truth` other than Other.

    The two directions of a relation are pooled, but an answer with the wrong direction is wrong. None is no answer.
    """

    def relation(label: str) -> str:
        return match[1] if (match := DIRECTED.fullmatch(label)) else label

    actual = Counter(map(relation, truth))
    guessed = Counter(relation(label) for label in predicted if label is not None)
    hits = Counter(relation(label) for label, guess in zip(truth, predicted, strict=True) if label == guess)
    scores = [2 * hits[name] / (count + guessed[name]) for name, count in actual.items() if name != "Other"]
    return fmean(scores) if scores else 0.0


def ranking_scores(queries: Sequence[Hashable], relevant: Sequence[bool], scores: Sequence[float]) -> dict[str, float]:
    """MAP, MRR and P@1 over the queries that have a relevant candidate. Ties keep their order."""
    lists: defaultdict[Hashable, list[int]] = defaultdict(list)
    for row, query in enumerate(queries):
        lists[query].append(row)
    ranks = [
        [rank for rank, row in enumerate(sorted(rows, key=lambda row: -scores[row]), 1) if relevant[row]]
        for rows in lists.values()
    ]
    ranks = [found for found in ranks if found]
    if not ranks:
        return {}
    return {
        "map": fmean(fmean(hit / rank for hit, rank in enumerate(found, 1)) for found in ranks),
        "mrr": fmean(1 / found[0] for found in ranks),
        "p_at_1": fmean(found[0] == 1 for found in ranks),
    }
