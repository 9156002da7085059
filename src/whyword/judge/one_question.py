"""The audit of a model that makes one decision a row."""

from dataclasses import replace
from typing import Any

import numpy as np

from whyword.explanation import Explanation, Span
from whyword.io.output import output_record
from whyword.io.tables.records import Record
from whyword.judge.advice import Advice
from whyword.judge.audited_rows import AuditedRows
from whyword.judge.figures import by_class
from whyword.judge.findings import WORDING, Finding, findings_of
from whyword.judge.folds import make_folds
from whyword.judge.measuring import Measures, Observed, measure
from whyword.judge.phrases import headings, top_phrases
from whyword.judge.result import Audit
from whyword.judge.rules import judged_checks
from whyword.judge.terms import Terms
from whyword.judge.verdict import HeldOut, Judgement, judgement_of
from whyword.model.targets.base import Wording
from whyword.model.trained import Model
from whyword.report.wording import failing_classes

_UNNAMED = "\0"
_CONTRAST = 2000  # characters of a text in which nothing was found


def audit_decision(model: Model, given: AuditedRows, rng: np.random.Generator, *, quick: bool) -> Audit:
    target, rows = model.decider.target, given.rows
    reading, absent = model.reader.rows(rows), getattr(target, "absent", None)
    choice, folds = model.choose(reading, closest=True), make_folds(rows, given.groups, rng)
    chosen = choice.mask, choice.outputs, choice.full_outputs
    terms = Terms.of(reading, model.reader.ignored)
    seen = Observed(reading, terms, folds, target.encode(given.labels), np.ones(len(rows)), *chosen, absent)
    measures = measure(model, seen, rng, quick=quick)
    judgement = given.refusal or judgement_of(measures, len(rows), Advice.of(model), HeldOut.of(model))

    explanations = model.describe(reading, choice) if absent is None else model.explain(rows)[0]
    names = headings(target, [found.label for found in explanations])
    if absent is not None and target.choices:
        names.pop(target.choices[absent], None)
    return Audit(
        verdict=judgement.verdict,
        summary=judgement.summary,
        reasons=judgement.reasons,
        findings=judged_findings(measures, judgement, target.wording, quick=quick),
        top_phrases=quoted_phrases(explanations, names),
        measure=target.wording.measure,
        rows=len(rows),
        notes=given.notes + judgement.notes,
        records=[
            output_record(found.to_dict(), Record(row, label, *marked))
            for found, row, label, marked in zip(explanations, rows, given.labels, given.spans, strict=True)
        ],
        model=model,
        numbers=given.numbers,
        cautions=failing_classes(by_class(target, given.labels, [found.label for found in explanations])),
    )


def quoted_phrases(explanations: list[Explanation], names: dict[Any, str]) -> dict[str, list[tuple[str, int]]]:
    """A decision without a name needs no evidence. Its texts stand in for its quotes, for the others to differ from."""

    def whole(found: Explanation) -> Explanation:
        text = found.text[:_CONTRAST]
        return replace(found, rationale=[Span(0, len(text), text)])

    unnamed = {found.label: _UNNAMED for found in explanations if found.label not in names}
    phrases = top_phrases(
        [whole(found) if found.label in unnamed else found for found in explanations], names | unnamed
    )
    return {name: own for name, own in phrases.items() if name != _UNNAMED}


def judged_findings(measures: Measures, judgement: Judgement, wording: Wording, *, quick: bool) -> dict[str, Finding]:
    """Each check that the verdict rests on also says whether it passed, and why."""
    findings = findings_of(measures, wording)
    if quick:
        findings["sway"] = replace(findings["sway"], sentence="The quick checks leave this one out.")
    failed = {reason.check: reason.reason for reason in judgement.reasons}
    for key in judged_checks(measures) if judgement.verdict else ():
        if findings[key].value is not None:
            findings[key] = replace(findings[key], passed=key not in failed, why=failed.get(key, WORDING[key].passed))
    return findings
