"""The audit of a model of several labels or aspects: each as a question of its own, and then all together."""

from typing import Any, NamedTuple

import numpy as np

from whyword.arrays import Array, Floats
from whyword.io.output import output_record
from whyword.io.tables.names import listed
from whyword.io.tables.records import Record
from whyword.judge.advice import Advice
from whyword.judge.audited_rows import AuditedRows
from whyword.judge.bootstrap import Bootstrap
from whyword.judge.figures import by_class
from whyword.judge.folds import make_folds
from whyword.judge.label_pass import LabelPass
from whyword.judge.label_verdicts import MIN_LABEL_ROWS, label_judgement, overall_judgement
from whyword.judge.measuring import Measures, measure
from whyword.judge.one_question import judged_findings, quoted_phrases
from whyword.judge.result import Audit
from whyword.judge.verdict import HeldOut, Judgement, remembered, too_few
from whyword.model.decider import Choice
from whyword.model.findings import FindingsModel
from whyword.model.targets.several import UNKNOWN
from whyword.model.trained import Model
from whyword.report.wording import failing_classes, named, shown_record

QUICK_LABELS = 10


class _Measured(NamedTuple):
    """One label, before any verdict."""

    model: Model
    measures: Measures
    top_phrases: dict[str, list[tuple[str, int]]]
    records: list[dict[str, Any]]  # the rows of its sample, with the closest evidence where nothing was found
    numbers: list[int]


def audit_labels(model: FindingsModel, given: AuditedRows, rng: np.random.Generator, *, quick: bool) -> Audit:
    target, rows = model.target, len(given.rows)
    names, coded = list(map(str, target.questions)), target.encode(given.labels)
    audited, left_out = _choose_labels(coded, names, quick=quick)
    shared = LabelPass(model, given, coded, make_folds(given.rows, given.groups, rng), audited)
    refusal = given.refusal or too_few(shared.folds.families, rows)
    measured = {q: _measure_label(model, given, shared, q, rng, quick=quick) for q in audited}

    advice = Advice.of(model)
    judged = {q: label_judgement(own.measures, rows, advice, len(audited)) for q, own in measured.items()}
    judgement = overall_judgement({names[q]: own for q, own in judged.items()}, rows)
    if not refusal and judgement.verdict == "sound":
        strict = [own.measures.among(len(audited)) for own in measured.values()]
        refusal = remembered(*_micro_f1(shared, rng), strict, HeldOut.of(model))
    judgement = refusal or judgement
    each = {names[q]: _label_audit(own, given, refusal or judged[q], quick=quick) for q, own in measured.items()}
    cautions = failing_classes(by_class(target, given.labels, [found.answer for found in shared.findings]))
    unjudged = [name for name in names if name not in each or not each[name].verdict]
    cautions += [f"Not judged: {named(unjudged)}."] * bool(unjudged and judgement.verdict)
    return Audit(
        verdict=judgement.verdict,
        summary=judgement.summary,
        reasons=judgement.reasons,
        findings={},
        top_phrases={title: phrases for own in each.values() for title, phrases in own.top_phrases.items()},
        measure=target.wording.measure,
        rows=rows,
        notes=given.notes + left_out + judgement.notes,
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
) -> _Measured:
    alone, several = model.question(question), model.target
    classes, (rows, seen) = alone.decider.target.choices or [], shared.part(question, rng)
    explanations = alone.describe(seen.reading, Choice(np.empty(0), seen.full_outputs, seen.mask, seen.outputs))
    titles = {label: several.title(several.questions[question], label) for label in classes[1:]}
    return _Measured(
        model=alone,
        measures=measure(alone, seen, rng, quick=quick),
        top_phrases=quoted_phrases(explanations, titles),
        records=[
            output_record(found.to_dict(), Record(given.rows[row], classes[code], given.spans[row][question]))
            for found, row, code in zip(explanations, rows, seen.coded, strict=True)
        ],
        numbers=[given.numbers[row] for row in rows],
    )


def _label_audit(label: _Measured, given: AuditedRows, judgement: Judgement, *, quick: bool) -> Audit:
    wording = label.model.decider.target.wording
    return Audit(
        verdict=judgement.verdict,
        summary=judgement.summary,
        reasons=judgement.reasons,
        findings=judged_findings(label.measures, judgement, wording, quick=quick),
        top_phrases=label.top_phrases,
        measure=wording.measure,
        rows=len(given.rows),
        notes=judgement.notes,
        records=label.records,
        model=label.model,
        numbers=label.numbers,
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
