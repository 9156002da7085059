"""How results show themselves in Jupyter: static HTML with inline styles, so that a saved notebook shows it too."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from whyword.explanation import Explanation
from whyword.report.cases import cases_of
from whyword.report.rendering import render

if TYPE_CHECKING:
    from whyword.judge.result import Audit

SHOWN = 25


def explanations_html(explanations: Sequence[Explanation]) -> str:
    cases = cases_of([found.to_dict() for found in explanations[:SHOWN]])
    return render("notebook.html", cases=cases, more=len(explanations) - len(cases), audit=None)


def audit_html(audit: "Audit") -> str:
    return render("notebook.html", cases=[], more=0, audit=audit)
