"""The audit of a model of several labels or aspects: each as a question of its own, and then all together."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from whyword.arrays import Array, Floats
from whyword.io.output import output_record
from whyword.io.tables.names import listed
from whyword.io.tables.records import Record
from whyword.judge.advice import Advice
from whyword.judge.audited_rows import AuditedRows
from whyword.judge.bootstrap import Bootstrap
from whyword.judge.figures import by_class
from whyword.judge.findings import findings_of
from whyword.judge.folds import make_folds
from whyword.judge.label_pass import LabelPass
from whyword.judge.measuring import Measures, measure
from whyword.judge.phrases import top_phrases
from whyword.judge.result import Audit
from whyword.judge.verdict import MIN_LABEL_ROWS, HeldOut, label_judgement, overall_judgement, remembered, too_few
from whyword.model.decider import Choice
from whyword.model.findings import FindingsModel
from whyword.model.targets.question import OneOfSeveral
from whyword.model.targets.several import UNKNOWN
from whyword.report.wording import failing_classes, named, shown_record

QUICK_LABELS = 10


def audit_labels(model: FindingsModel, given: AuditedRows, rng: np.random.Generator, *, quick: bool) -> Audit:
    target, rows = model.target, len(given.rows)
    names, coded = list(map(str, target.questions)), target.encode(given.labels)
    audited, left_out = _choose_labels(coded, names, quick=quick)
    shared = LabelPass(model, given, coded, make_folds(given.rows, given.groups, rng), audited)
    refusal = given.refusal or too_few(shared.folds.families, rows)
    measured = {q: _measure_label(model, given, shared, q, rng, quick=quick) for q in audited}

    advice = Advice.of(model)
    judged = {q: label_judgement(own, rows, advice, len(audited)) for q, (own, _) in measured.items()}
    judgement = overall_judgement({names[q]: own for q, own in judged.items()}, rows)
    if not refusal and judgement.verdict == "sound":
        strict = [own.among(len(audited)) for own, _ in measured.values()]
        refusal = remembered(*_micro_f1(shared, rng), strict, HeldOut.of(model))
    judgement = refusal or judgement
    each = {}
    for q, (measures, unfinished) in measured.items():
        own = refusal or judged[q]
        findings = findings_of(measures, own, OneOfSeveral.wording, quick=quick)
        each[names[q]] = unfinished(**own._asdict(), findings=findings)
    cautions = failing_classes(by_class(target, given.labels, [found.answer for found in shared.findings]))
    unjudged = [name for name in names if name not in each or not each[name].verdict]
    cautions += [f"Not judged: {named(unjudged)}."] * bool(unjudged and judgement.verdict)
    return Audit(
        **judgement._replace(notes=given.notes + left_out + judgement.notes)._asdict(),
        findings={},
        top_phrases={title: phrases for own in each.values() for title, phrases in own.top_phrases.items()},
        rows=rows,
        records=[
            output_record(shown_record(found), Record(row, label, rationales=_named(names, spans)))
            for found, row, label, spans in zip(shared.findings, given.rows, given.labels, given.spans, strict=True)
        ],
        model=model,
        numbers=given.numbers,
        by_label=each,
        cautions=cautions,
    )


def _choose_labels(coded: Array, names: list[str], *, quick: bool) -> tuple[list[int], list[str]]:
    """The questions to audit, and notes on the others. What counts is the rows without the commonest answer."""
    counts = [np.bincount(own[own != UNKNOWN], minlength=1) for own in coded.T]
    telling = np.array([own.sum() - own.max() for own in counts])
    able = [int(q) for q in np.argsort(-telling, kind="stable") if telling[q] >= MIN_LABEL_ROWS]
    most = QUICK_LABELS if quick else len(able)
    too_rare = [name for name, rows in zip(names, telling, strict=True) if rows < MIN_LABEL_ROWS]
    reasons = {
        f"Not audited, as under {MIN_LABEL_ROWS} of these rows have each, or lack it": too_rare,
        f"Not audited, as the quick checks take the {QUICK_LABELS} commonest": [names[q] for q in sorted(able[most:])],
    }
    notes = [f"{why}: {listed(own, 10 if quick else len(own))}." for why, own in reasons.items() if own]
    return sorted(able[:most]), notes


def _measure_label(
    model: FindingsModel, given: AuditedRows, shared: LabelPass, question: int, rng: np.random.Generator, *, quick: bool
) -> tuple[Measures, Callable[..., Audit]]:
    """Its audit still lacks the judgement. The records are its sample, with the closest evidence where need be."""
    alone, several = model.question(question), model.target
    classes, (rows, seen) = alone.decider.target.choices or [], shared.part(question, rng)
    explanations = alone.describe(seen.reading, Choice(np.empty(0), seen.full_outputs, seen.mask, seen.outputs))
    titles = {label: several.title(several.questions[question], label) for label in classes[1:]}
    return measure(alone, seen, rng, quick=quick), partial(
        Audit,
        model=alone,
        rows=len(given.rows),
        top_phrases=top_phrases(explanations, titles),
        records=[
            output_record(found.to_dict(), Record(given.rows[row], classes[code], given.spans[row][question]))
            for found, row, code in zip(explanations, rows, seen.coded, strict=True)
        ],
        numbers=[given.numbers[row] for row in rows],
    )


def _micro_f1(shared: LabelPass, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Of the quotes, and of the best constant guess, which gives every row the commonest few labels."""
    coded, draws = shared.coded, Bootstrap(shared.folds.family, rng)
    counts = np.array([np.bincount(own[own > 0], minlength=shared.target.slots.shape[1]) for own in coded.T])
    order = np.argsort(-counts.max(axis=1))
    scores = counts.max(axis=1)[order].cumsum() / (len(coded) * np.arange(1, len(order) + 1) + counts.sum())
    constant = counts.argmax(axis=1)
    constant[order[scores.argmax() + 1 :]] = 0

    def f1(decided: Array) -> Floats:
        right = (decided == coded) & (coded > 0)
        return draws.ratio(2 * right.sum(axis=1), (decided > 0).sum(axis=-1) + (coded != 0).sum(axis=1))

    return f1(shared.decided), f1(constant)


def _named(names: list[str], spans: list[Any]) -> dict[str, Any] | None:
    return {name: own for name, own in zip(names, spans, strict=True) if own is not None} or None
