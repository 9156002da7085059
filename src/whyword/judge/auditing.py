"""The audit: whether a model's quotes can be trusted, judged without human spans. No torch."""

from typing import Any

import numpy as np

from whyword.data import checks
from whyword.data.label_forms import labels_for, spans_for
from whyword.errors import InputError
from whyword.io.output import output_record
from whyword.io.tables.records import Record
from whyword.judge.advice import Advice
from whyword.judge.audited_rows import AuditedRows, audited_rows
from whyword.judge.by_label import audit_labels
from whyword.judge.figures import by_class
from whyword.judge.findings import findings_of
from whyword.judge.folds import make_folds
from whyword.judge.measuring import Observed, measure
from whyword.judge.phrases import headings, top_phrases
from whyword.judge.result import Audit
from whyword.judge.terms import Terms
from whyword.judge.verdict import HeldOut, judgement_of
from whyword.model.findings import FindingsModel
from whyword.model.trained import Model
from whyword.report.wording import failing_classes

# (rows, characters). Past either, a seeded sample stands in for the data.
_FULL, _QUICK = (10_000, 10_000_000), (400, 500_000)


def audit(
    model: Any,
    texts: Any,
    labels: Any,
    *,
    groups: Any = None,
    rationales: Any = None,
    quick: bool = False,
    random_state: int = 0,
) -> Audit:
    """Check a fitted estimator on labelled rows that it was not trained on. docs/audit.md describes the checks.

    Args:
        model: A fitted or loaded estimator.
        texts: The rows to check it on. Those that it knows from training are left out.
        labels: Their true labels, in any form that `fit` takes.
        groups: Rows that share one are never split between a probe's learning and its scoring.
        rationales: Human spans. The report shows them, and no check reads them.
        quick: Look at 400 rows and the ten commonest labels, and leave out the sway test.
        random_state: The seed of the random comparisons and the bootstrap.
    """
    core = model if isinstance(model, Model) else getattr(model, "model_", None)
    if not isinstance(core, Model):
        raise InputError(f"audit needs a fitted whyword model, not {model!r:.60}. Call fit, or whyword.load(folder).")
    if not isinstance(random_state, int | np.integer) or random_state < 0:
        raise InputError(f"The seed (random_state) must be a whole number from 0 up, not {random_state!r:.40}.")
    task, target, rows = core.reader.task, core.decider.target, checks.as_rows(texts, core.columns)
    task.check(rows)
    labels = labels_for(target, labels, len(rows))
    groups = [None] * len(rows) if groups is None else checks.as_column(groups, "groups", len(rows))
    spans = spans_for(target, rationales, rows, task)
    given = audited_rows(core, rows, labels, groups, spans, limits=_QUICK if quick else _FULL, seed=random_state)
    rng = np.random.default_rng(random_state)
    if isinstance(core, FindingsModel):
        return audit_labels(core, given, rng, quick=quick)
    return _audit_decision(core, given, rng, quick=quick)


def _audit_decision(model: Model, given: AuditedRows, rng: np.random.Generator, *, quick: bool) -> Audit:
    """For a model that makes one decision a row."""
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
        **judgement._replace(notes=given.notes + judgement.notes)._asdict(),
        findings=findings_of(measures, judgement, target.wording, quick=quick),
        top_phrases=top_phrases(explanations, names),
        rows=len(rows),
        records=[
            output_record(found.to_dict(), Record(row, label, *marked))
            for found, row, label, marked in zip(explanations, rows, given.labels, given.spans, strict=True)
        ],
        model=model,
        numbers=given.numbers,
        cautions=failing_classes(by_class(target, given.labels, [found.label for found in explanations])),
    )
