"""`evaluate` for a model of several labels or aspects."""

from collections import defaultdict
from typing import Any

import numpy as np

from whyword.arrays import Array
from whyword.judge import metrics
from whyword.judge.figures import figures_of
from whyword.model.findings import FindingsModel
from whyword.scorers.architecture import Role

COMPLEMENT_VIEWS: dict[str, Role] = {"complement": "probe", "adversary": "adversary"}


def findings_figures(
    model: FindingsModel, rows: list[Any], labels: list[Any], spans: list[list[Any]]
) -> dict[str, Any]:
    """Sizes are over the decisions that were found. Agreement is over the right ones that have human spans."""
    target, seen = model.target, _observe(model, rows, model.target.encode(labels), spans)
    views = {view: seen.get(view) for view in ("full_text", *COMPLEMENT_VIEWS)}
    figures = figures_of(target, labels, seen["quotes"], views)
    found = max(len(seen["pieces"]), 1)
    figures |= {
        "decisions": len(seen["pieces"]) / len(rows),
        "share": float(seen["kept"].sum() / max(len(seen["kept"]), 1)),
        "words": float(seen["kept"].sum() / found),
        "pieces": float(seen["pieces"].sum() / found),
    }
    if (seen["marks"] == 1).any():
        judged = seen["marks"] >= 0
        figures |= metrics.overlap_scores(seen["kept"][judged], seen["marks"][judged] == 1)
    return figures


def _observe(model: FindingsModel, texts: list[Any], coded: Array, spans: list[list[Any]]) -> dict[str, Array]:
    """The complements are read for what was found, and for what is truly there."""
    decider, target, done = model.decider, model.target, 0
    seen: defaultdict[str, list[Array]] = defaultdict(list)
    for reading in model.readings(texts):
        batch, choice = reading.batch, model.choose(reading)
        true, decided = coded[done : done + len(batch)], target.decide(target.values(choice.outputs))
        seen["quotes"].append(choice.outputs)
        seen["full_text"].append(choice.full_outputs)
        for view, role in COMPLEMENT_VIEWS.items():
            if role in decider.roles:
                seen[view].append(decider.read_left(batch, choice.mask, role, true))
        rows, questions = np.nonzero(decided)
        cases, mask = reading.take(rows), choice.mask[batch.words_of(rows), np.repeat(questions, batch.sizes[rows])]
        human = [
            spans[done + r][q] if decided[r, q] == true[r, q] else None for r, q in zip(rows, questions, strict=True)
        ]
        seen["kept"].append(np.maximum.reduceat(mask[cases.batch.real], cases.words.runs()))
        seen["marks"].append(np.maximum.reduceat(cases.marks(human)[cases.batch.real], cases.words.runs()))
        seen["pieces"].append(cases.batch.count(cases.batch.piece_starts(mask)))
        done += len(batch)
    return {name: np.concatenate(parts) for name, parts in seen.items()}
