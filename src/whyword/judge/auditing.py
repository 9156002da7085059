"""The audit: whether a model's quotes can be trusted, judged without human spans. No torch."""

from typing import Any

import numpy as np

from whyword.data import checks
from whyword.data.label_forms import labels_for, spans_for
from whyword.errors import InputError
from whyword.judge.audited_rows import audited_rows
from whyword.judge.by_label import audit_labels
from whyword.judge.one_question import audit_decision
from whyword.judge.result import Audit
from whyword.model.findings import FindingsModel
from whyword.model.trained import Model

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
    return audit_decision(core, given, rng, quick=quick)
