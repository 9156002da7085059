"""Run a model on labelled rows, and report how its three views and its rationales score."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from whyword.arrays import Array, Floats, Ints, Mask
from whyword.batches.reader import UNMARKED, HumanSpans, Reading
from whyword.data import checks
from whyword.data.label_forms import labels_for, spans_for
from whyword.errors import InputError
from whyword.io.layouts.eraser_predictions import predictions
from whyword.io.output import output_record
from whyword.io.tables import Record
from whyword.judge import erasure, metrics
from whyword.judge.aims import aim_figures
from whyword.judge.comparison import check_comparable, compare
from whyword.judge.fidelity import fidelity
from whyword.judge.figures import figures_of, relevant_class
from whyword.judge.soft_scores import soft_scores
from whyword.model.decider import Read
from whyword.model.findings import FindingsModel
from whyword.model.review import Review
from whyword.model.trained import Model, chunks
from whyword.scorers.architecture import Role
from whyword.teaching.teacher import Teacher

# The erasure metrics explain each text twice more, and their AOPC forms ten times, so larger data is sampled for them.
ERASURE_CHARACTERS, AOPC_CHARACTERS = 200_000, 50_000
_COMPLEMENTS: dict[str, Role] = {"complement": "probe", "adversary": "adversary"}
_ERASURES = ("comprehensiveness", "sufficiency")


def evaluate(
    model: Model,
    texts: Any,
    labels: Any,
    *,
    teacher: Teacher | None = None,
    rationales: Any = None,
    groups: Any = None,
    aopc: bool = True,
    full: bool = False,
    accuracy: float | None = None,
    recall: Any = None,
    spot_check: Any = None,
    against: Model | None = None,
) -> dict[str, Any]:
    target, task, rows = model.decider.target, model.reader.task, checks.as_rows(texts, model.columns)
    checked = np.array(checks.as_column(spot_check, "spot_check", len(rows)), bool) if np.ndim(spot_check) else None
    review = Review.of(model, accuracy, recall, spot_check if checked is None else 0, quiet=checked is not None)
    if against is not None:
        check_comparable(model, against)
    if not rows:
        raise InputError("There are no rows to evaluate.")
    task.check(rows)
    taught = None if teacher is None else _taught(model, teacher, rows)
    if labels is None and (labels := taught) is None:
        if against is None or review.asked:
            raise InputError("evaluate needs the true labels, or a teacher whose decisions count as true.")
        return {"rows": len(rows), "against": compare(model, against, rows, None)}
    labels, spans = labels_for(target, labels, len(rows)), spans_for(target, rationales, rows, task)
    queries = None if groups is None else checks.as_column(groups, "groups", len(rows))
    figures: dict[str, Any] = {"rows": len(rows), "training_rows": _training_rows(model, rows)}
    figures |= _view_figures(model, rows, labels, spans, queries)
    if target.scored and not isinstance(model, FindingsModel):
        figures |= _erasures(model, _sample(model, rows, None if full else ERASURE_CHARACTERS))
        figures |= _aopc(model, _sample(model, rows, None if full else AOPC_CHARACTERS)) if aopc else {}
    if teacher is not None and taught is not None:
        figures |= fidelity(model, teacher, rows, taught)
    if against is not None:
        _training_rows(against, rows, "old model")
        figures["against"] = compare(model, against, rows, labels)
    return figures | (aim_figures(review, rows, labels, checked) if review.asked else {})


def _taught(model: Model, teacher: Teacher, rows: list[Any]) -> list[Any]:
    if isinstance(model, FindingsModel):
        raise InputError("A teacher gives one decision a text, and this model gives several. Leave out the teacher.")
    if notice := teacher.too_long(rows):
        logging.getLogger("whyword").warning(notice)
    return model.decider.target.matched(teacher.ask(rows).labels)


def _view_figures(
    model: Model, rows: list[Any], labels: list[Any], spans: list[list[Any]], queries: list[Any] | None
) -> dict[str, Any]:
    """With several decisions, sizes are over those that were found, and agreement over the right ones."""
    target, task = model.decider.target, model.reader.task
    seen, marked = _observe(model, rows, target.encode(labels), spans)
    values = target.values(seen["quotes"])
    views = {view: seen.get(view) for view in ("full_text", *_COMPLEMENTS, "flipped")}
    figures = figures_of(target, labels, seen["quotes"], views)
    if task.name == "relation" and any(metrics.DIRECTED.fullmatch(str(label)) for label in labels):
        figures["semeval_macro_f1"] = metrics.semeval_macro_f1(labels, target.decode(values)[0])
    if task.name == "pair" and queries is not None and (wanted := relevant_class(target)) is not None:
        relevant = (target.encode(labels) == wanted).tolist()
        figures |= metrics.ranking_scores(queries, relevant, values[:, wanted].tolist())

    kept, marks, pieces = seen["kept"], seen["marks"], seen["pieces"]
    if isinstance(model, FindingsModel):
        figures["decisions"] = len(pieces) / len(rows)
    figures["share"] = float(kept.sum() / max(len(kept), 1))
    if "at_start" in seen:
        figures["character_share"] = float(seen["characters"].sum() / max(_characters(model, rows), 1))
        figures["at_start"] = float(seen["at_start"].mean())
    figures |= {name: float(own.sum() / max(len(pieces), 1)) for name, own in (("words", kept), ("pieces", pieces))}
    if (marks == 1).any():
        figures |= metrics.overlap_scores(kept[marks != UNMARKED], marks[marks != UNMARKED] == 1)
    if marked:
        figures |= erasure.agreement_scores(marked)
    return figures


def eraser_figures(model: Model, records: Sequence[Record]) -> dict[str, float]:
    """Agreement with the evidence of an ERASER data set, as its scorer finds it in our prediction file.

    Unlike `evaluate`, that counts documents without evidence, and keeps overlapping pieces of evidence apart.
    """
    marked = []
    for chunk in chunks((record, sum(map(len, record.parts))) for record in records):
        rows = [record.text for record in chunk]
        found, values = model.explain(rows)
        outputs = zip(found, soft_scores(model, rows, values), chunk, strict=True)
        predicted = predictions(output_record(own.to_dict() | scores, record) for own, scores, record in outputs)
        for prediction, record in zip(predicted, chunk, strict=True):
            evidence = {docid: set(spans) for docid, spans in (record.evidence or {}).items()}
            for document in prediction["rationales"]:
                ours = {(span["start_token"], span["end_token"]) for span in document["hard_rationale_predictions"]}
                soft = np.array(document["soft_rationale_predictions"])
                marked.append(erasure.Marked(ours, evidence.pop(document["docid"], set()), soft))
            marked += [erasure.Marked(set(), unread, np.empty(0)) for unread in evidence.values()]
    if not any(text.theirs for text in marked):
        return {}
    return erasure.pooled_scores(marked) | erasure.agreement_scores(marked)


def _training_rows(model: Model, rows: list[Any], called: str = "model") -> int | None:
    """None for a model that holds no fingerprints, and so cannot tell."""
    if not model.trained_on:
        return None
    count = int(model.trained_on.recognises(rows).sum())
    if count:
        logging.getLogger("whyword").warning(
            f"The {called} was trained on {count:,} of these {len(rows):,} rows, so the figures flatter it. "
            "Evaluate it on rows that it has not seen."
        )
    return count


def _characters(model: Model, rows: list[Any]) -> int:
    return sum(len(text) for row in rows for text in model.reader.task.texts(row))


def _sample(model: Model, rows: list[Any], characters: int | None) -> list[Any]:
    count = len(rows) if characters is None else len(rows) * characters // max(_characters(model, rows), 1)
    return [rows[row] for row in np.sort(np.random.default_rng(0).permutation(len(rows))[: max(count, 1)])]


def _erasures(model: Model, rows: list[Any]) -> dict[str, Any]:
    drops = []
    for reading in model.readings(rows):
        choice = model.choose(reading)
        drops.append(erasure.erasure_drops(model, reading, choice.mask, model.decider.target.values(choice.outputs)))
    return dict(zip(_ERASURES, np.concatenate(drops).mean(axis=0).tolist(), strict=True)) | {"erasure_rows": len(rows)}


def _aopc(model: Model, rows: list[Any]) -> dict[str, Any]:
    drops = []
    for reading in model.readings(rows):
        proposal = model.decider.propose(reading.batch)
        values = model.decider.target.values(model.choose(reading, proposal=proposal).outputs)
        drops.append(erasure.aopc_drops(model, reading, proposal.scores, values))
    means = np.concatenate(drops).mean(axis=0).tolist()
    return {f"aopc_{name}": drop for name, drop in zip(_ERASURES, means, strict=True)} | {"aopc_rows": len(rows)}


def _observe(
    model: Model, rows: list[Any], coded: Array, spans: list[Any]
) -> tuple[dict[str, Array], list[erasure.Marked]]:
    """Each view's outputs by row, and by word what was kept and what people marked. Then the marked texts."""
    decider, target, done = model.decider, model.decider.target, 0
    seen: defaultdict[str, list[Array]] = defaultdict(list)
    marked: list[erasure.Marked] = []
    for reading in model.readings(rows):
        batch, proposal = reading.batch, decider.propose(reading.batch)
        read = _remembering(partial(model.decide, reading))
        choice = decider.choose(batch, proposal, read=read)
        true, given, done = coded[done : done + len(batch)], spans[done : done + len(batch)], done + len(batch)
        seen["full_text"].append(choice.full_outputs)
        seen["quotes"].append(choice.outputs)
        for view, role in _COMPLEMENTS.items():
            if role in decider.roles:
                seen[view].append(decider.read_left(batch, choice.mask, role, true))
        if isinstance(model, FindingsModel):
            cases, mask, human = _found(reading, choice.mask, target.decide(target.values(choice.outputs)), true, given)
        else:
            cases, mask, human = reading, choice.mask, [side for row in given for side in row]
            seen["characters"].append(np.array(list(map(len, reading.quotes(mask).texts))))
            seen["at_start"].append(mask[batch.bounds[:-1]])
            if decider.settings.introspect:
                misled = proposal if model.held_out.get("introspection") == 0 else decider.propose(batch, flip=True)
                seen["flipped"].append(decider.choose(batch, misled, flip=True, read=read).outputs)
            marked += erasure.marked_texts(reading, mask, choice.scores, human) if any(human) else []
        runs, real = cases.words.runs(), cases.batch.real
        seen["kept"].append(np.maximum.reduceat(mask[real], runs))
        seen["marks"].append(np.maximum.reduceat(cases.marks(human)[real], runs))
        seen["pieces"].append(cases.batch.count(cases.batch.piece_starts(mask)))
    return {name: np.concatenate(parts) for name, parts in seen.items()}, marked


def _found(
    reading: Reading, mask: Mask, decided: Array, true: Array, spans: list[Any]
) -> tuple[Reading, Mask, list[HumanSpans]]:
    """A text for each decision that was found, with its quotes and, if it is right, its human spans."""
    batch, (rows, questions) = reading.batch, np.nonzero(decided)
    human = [spans[r][q] if decided[r, q] == true[r, q] else None for r, q in zip(rows, questions, strict=True)]
    return reading.take(rows), mask[batch.words_of(rows), np.repeat(questions, batch.sizes[rows])], human


def _remembering(read: Read) -> Read:
    """Where only the widening hears the told label, a wrong one gives the same first quotes. They are read once."""
    known: dict[bytes, Floats] = {}

    def remembered(rows: Ints, mask: Mask) -> Floats:
        if (key := rows.tobytes() + mask.tobytes()) not in known:
            known[key] = read(rows, mask)
        return known[key].copy()

    return remembered
