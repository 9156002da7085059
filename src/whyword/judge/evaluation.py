"""Run a model on labelled rows, and report how its three views and its rationales score."""

from collections import defaultdict
from typing import Any

import numpy as np

from whyword import checks
from whyword.arrays import Array
from whyword.errors import InputError
from whyword.game.decider import Role
from whyword.game.examples import UNMARKED
from whyword.game.targets import Classes
from whyword.judge import eraser, metrics
from whyword.model import Model
from whyword.reading import HumanSpans

AOPC_CHARACTERS = 500_000  # AOPC explains each text ten more times, so a larger file is sampled.
_COMPLEMENT_VIEWS: dict[str, Role] = {"complement": "probe", "adversary": "adversary"}
_ERASURES = ("comprehensiveness", "sufficiency")
_RELEVANT = {"1", "true", "yes", "duplicate", "similar", "same", "match", "relevant", "positive"}


def evaluate(
    model: Model, texts: Any, labels: Any, *, rationales: Any = None, groups: Any = None, aopc: bool = True
) -> dict[str, Any]:
    target, task = model.decider.target, model.reader.task
    rows = checks.as_rows(texts)
    if not rows:
        raise InputError("There are no rows to evaluate.")
    task.check(rows)
    labels = checks.as_labels(labels, len(rows), numbers=not isinstance(target, Classes))
    if isinstance(target, Classes):
        checks.check_known(labels, target.classes)
    queries = None if groups is None else checks.as_column(groups, "groups", len(rows))
    spans = checks.as_spans([None] * len(rows) if rationales is None else rationales, rows, task)
    seen, marked = _observe(model, rows, [side for row in spans for side in row])

    values = target.values(seen["rationale"])
    figures: dict[str, Any] = {"rows": len(rows)}
    views = ("full_text", *_COMPLEMENT_VIEWS)
    if isinstance(target, Classes):
        coded = target.encode(labels)
        figures |= metrics.class_scores(coded, values.argmax(axis=1))
        figures |= {f"{view}_accuracy": target.quality(seen[view], coded) if view in seen else None for view in views}
        figures["flip_drop"] = (
            figures["accuracy"] - target.quality(seen["flipped"], coded) if "flipped" in seen else None
        )
        if task.name == "relation" and any(metrics.DIRECTED.fullmatch(str(label)) for label in labels):
            figures["semeval_macro_f1"] = metrics.semeval_macro_f1(labels, target.decode(values)[0])
        if task.name == "pair" and queries is not None and target.width == 2:
            code = _relevant_class(target)
            figures |= metrics.ranking_scores(queries, (coded == code).tolist(), values[:, code].tolist())
    else:
        truth = np.array(labels, float)
        figures |= metrics.number_scores(truth, values)
        for view in views:
            figures[f"{view}_mse"] = (
                metrics.number_scores(truth, target.values(seen[view]))["mse"] if view in seen else None
            )

    kept, marks = seen["kept"], seen["marks"]
    texts_read = len(rows) * task.parts
    figures |= {
        "share": float(kept.sum() / max(len(kept), 1)),
        "words": float(kept.sum() / texts_read),
        "pieces": float(seen["pieces"].sum() / texts_read),
    }
    if (marks == 1).any():
        figures |= metrics.overlap_scores(kept[marks != UNMARKED], marks[marks != UNMARKED] == 1)
    if marked:
        figures |= eraser.agreement_scores(marked)
    if isinstance(target, Classes):
        figures |= dict(zip(_ERASURES, seen["erasure"].mean(axis=0).tolist(), strict=True))
        figures |= _aopc(model, rows, values) if aopc else {}
    return figures


def _aopc(model: Model, rows: list[Any], values: Array) -> dict[str, Any]:
    characters = sum(len(text) for row in rows for text in model.reader.task.texts(row))
    count = max(1, len(rows) * AOPC_CHARACTERS // max(characters, 1))
    chosen = np.random.default_rng(0).permutation(len(rows))[:count]
    reading = model.reader.rows([rows[row] for row in chosen])
    drops = eraser.aopc_drops(model, reading, model.decider.propose(reading.batch).scores, values[chosen])
    figures = {f"aopc_{name}": drop for name, drop in zip(_ERASURES, drops.mean(axis=0).tolist(), strict=True)}
    return figures | {"aopc_rows": len(chosen)}


def _observe(model: Model, rows: list[Any], spans: list[HumanSpans]) -> tuple[dict[str, Array], list[eraser.Marked]]:
    """Each view's outputs by row, and by word what was kept and what people marked. Then the marked texts."""
    decider = model.decider
    seen: defaultdict[str, list[Array]] = defaultdict(list)
    marked: list[eraser.Marked] = []
    done = 0
    for reading in model.readings(rows):
        batch = reading.batch
        proposal = decider.propose(batch)
        mask = decider.selector.select(proposal.scores, batch)
        seen["full_text"].append(proposal.full_outputs)
        seen["rationale"].append(model.decide(reading, mask, reading.spans(mask)))
        for view, role in _COMPLEMENT_VIEWS.items():
            if role in decider.engine.roles:
                seen[view].append(decider.read(batch, ~mask & batch.real, role))
        if decider.settings.introspect:
            flipped = decider.choose(batch, flip=True)
            seen["flipped"].append(model.decide(reading, flipped, reading.spans(flipped)))
        if isinstance(decider.target, Classes):
            values = decider.target.values(seen["rationale"][-1])
            seen["erasure"].append(eraser.erasure_drops(model, reading, mask, values))
        seen["kept"].append(mask[batch.real])
        seen["pieces"].append(batch.count(batch.piece_starts(mask)))
        human = spans[done : done + len(reading.texts)]
        seen["marks"].append(reading.marks(human)[batch.real])
        marked += eraser.marked_texts(reading, mask, proposal.scores, human)
        done += len(reading.texts)
    return {name: np.concatenate(parts) for name, parts in seen.items()}, marked


def _relevant_class(target: Classes) -> int:
    """The class that a ranking should put first: one named like a match, or else the rarer."""
    named = [code for code, label in enumerate(target.classes) if str(label).casefold() in _RELEVANT]
    return named[0] if len(named) == 1 else min((1, 0), key=lambda code: target.counts[code])
