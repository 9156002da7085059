"""The report: one HTML file that needs no network."""

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from statistics import fmean
from typing import Any, NamedTuple

from whyword.report import charts, labels, wording
from whyword.report.cases import Case
from whyword.report.rendering import render, source

PAGE = 25  # Texts on show at first. The others are hidden, which keeps a long report quick.


class Phrase(NamedTuple):
    code: int  # what `quoted_in` lists
    text: str
    rows: int


@dataclass(frozen=True)
class Report:
    """All that the page shows, as plain values."""

    cases: list[Case]
    names: dict[Any, str]  # the heading of each decision and true label, in order
    several: bool  # whether a text may have any number of labels
    questions: dict[str, str]  # There, the label or aspect that each heading belongs to.
    measure: str  # what the training curves show
    tolerance: float | None  # For numbers: a decision that misses by more is wrong.
    share: float | None  # of the words that are quoted
    agreement: Mapping[str, float] | None  # precision, recall and f1 of the quoted words against human spans
    agreement_by_label: Mapping[str, Mapping[str, float]]
    phrases: dict[str, list[Phrase]]  # by heading
    quoted_in: Mapping[int, list[int]]  # by the index of a case, the codes of the top phrases that it quotes
    audit: Mapping[str, Any] | None  # as `whyword audit --json` prints it
    held_out: Mapping[str, Any]
    history: Sequence[Mapping[str, Any]]
    positions: bool  # whether the predictor saw where the quotes stood
    model: str | None  # the names of the model and of the file, without their folders
    file: str | None
    notices: Sequence[str]  # how the file was read, and what was left out
    day: date

    def to_html(self) -> str:
        cases, names = self.cases, self.names
        single = [] if self.several else cases
        graded = [(truth, own.label) for case in single for truth in case.truths or () for own in case.decisions]
        order = list(dict.fromkeys(names.values()))
        confusion = charts.confusion([(names[truth], names[label]) for truth, label in graded], order)
        by_label = labels.label_figures(cases, order) if self.several else {}
        asked = any(case.review is not None for case in cases)
        review = sum(bool(case.review) for case in cases) if asked else None
        alone = [not case.wrong for case in cases if case.truths is not None and case.review is False]
        script = source("search.js") + source("labels.js") + source("report.js")
        return render(
            "report.html",
            **vars(self),
            stand_in=wording.stand_in(self.held_out["teacher"]) if "teacher" in self.held_out else None,
            checks=self.held_out.get("checks"),
            page=PAGE,
            numbers=self.tolerance is not None,
            codes={name: code for code, name in enumerate(order)},
            decided=Counter(names[decision.label] for case in cases for decision in case.decisions),
            question_codes={name: code for code, name in enumerate(dict.fromkeys(self.questions.values()))},
            labelled=any(case.truths is not None for case in cases),
            by_label=by_label,
            nothing=sum(case.nothing for case in cases),
            marked=sum(case.marked for case in cases),
            review=review,
            right_alone=fmean(alone) if alone else None,
            tiles=self._tiles(graded, review, labels.micro_f1(by_label)),
            confusion=confusion,
            by_class=confusion.by_class() if confusion and self.tolerance is None else None,
            trade_off=charts.trade_off(self.held_out.get("trade_off") or ()),
            curves=charts.training_curves(self.history, self.held_out.get("step")),
            plot=charts,
            style=source("report.css") + source("overview.css") + source("labels.css"),
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )

    def _tiles(
        self, graded: list[tuple[Any, Any]], review: int | None, micro_f1: float | None
    ) -> list[tuple[str, str]]:
        """The few figures at the head of the page. `graded` holds (true label, decision)."""
        tiles = [(f"{len(self.cases):,}", "text" if len(self.cases) == 1 else "texts")]
        if empty := sum(case.empty for case in self.cases):
            tiles.append((f"{empty:,}", "of them empty"))
        if graded and self.tolerance is not None:
            tiles.append((f"{fmean(abs(label - truth) for truth, label in graded):.3g}", "mean error"))
        elif right := [not case.wrong for case in self.cases if case.truths is not None]:
            tiles.append((f"{fmean(right):.1%}", "with every label right" if self.several else "decided correctly"))
        if micro_f1 is not None:
            tiles.append((f"{micro_f1:.1%}", "micro-F1"))
        if review is not None:
            tiles.append((f"{review:,}", "for a person to review"))
        if self.share is not None:
            tiles.append(
                (f"{self.share:.0%}", "of the words quoted for a label" if self.several else "of the words quoted")
            )
        if self.agreement:
            tiles.append((f"{self.agreement['f1']:.0%}", "agreement with people"))
        return tiles
