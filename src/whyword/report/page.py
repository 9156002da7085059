"""The report: one HTML file that needs no network."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from whyword.report import charts, labels, wording
from whyword.report.cases import Case
from whyword.report.rendering import render_page

Tiles = list[tuple[str, str]]  # (figure, title)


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
    aims: Sequence[str]  # of the review, in words
    undecided: Sequence[Any]  # the model's classes that no text got
    unmeasured: bool  # whether the model has no accuracy from training

    def to_html(self) -> str:
        cases, names, held_out = self.cases, self.names, self.held_out
        codes = {name: code for code, name in enumerate(dict.fromkeys(names.values()))}
        labelled = [case for case in cases if case.truths is not None]
        single = [] if self.several else labelled
        graded = [(truth, own.label) for case in single for truth in case.truths or () for own in case.decisions]
        numbers = self.tolerance is not None
        by_class = {} if numbers else labels.label_figures(cases if self.several else labelled, names)
        waiting = [case for case in cases if case.review and not case.checked]
        review = len(waiting) if any(case.review is not None for case in cases) else None
        alone = [not case.wrong for case in labelled if case.review is False]
        partly = 0 < len(labelled) < sum(not case.empty for case in cases)
        each = [name for name in codes if name in self.questions]  # the labels that can be chosen alone
        return render_page(
            "report.html",
            ["search.js", "report.js"],
            **vars(self),
            title="Audit of a text model" if self.audit else "Decisions and their evidence",
            kind="audit" if self.audit else "report",
            about={"Model": self.model},
            checks=held_out.get("checks"),
            cautions=self._cautions(by_class),
            numbers=numbers,
            codes=codes,
            listed=lambda own: " ".join([str(codes[names[label]]) for label in own]) or "none",
            decided=Counter(names[decision.label] for case in cases for decision in case.decisions),
            question_codes={name: code for code, name in enumerate(dict.fromkeys(self.questions.values()))},
            labelled=bool(labelled),
            partly=partly,
            by_class=by_class,
            nothing=sum(case.nothing for case in cases),
            marked=any(case.marked for case in cases),
            review=review,
            reasons=Counter(case.reason for case in waiting if case.reason).most_common(),
            checked=sum(bool(case.review) and case.checked for case in cases),
            unfamiliar=sum(case.unfamiliar for case in cases),
            advice=[]
            if review is None
            else wording.review_advice(self.aims, self.undecided, {c.reason for c in waiting}),
            right_alone=fmean(alone) if alone else None,
            tiles={"": self._tiles(graded, review, labels.micro_f1(by_class) if self.several else None, partly)}
            | {codes[name]: self._label_tiles(name, by_class.get(name, {}), bool(labelled)) for name in each},
            agreements=self._agreements(codes, each),
            confusion=charts.confusion([(names[truth], names[label]) for truth, label in graded], list(codes)),
            trade_off=charts.trade_off(held_out.get("trade_off") or ()),
            recall=charts.recall(held_out),
            curves=charts.training_curves(self.history, held_out.get("step")),
        )

    def _cautions(self, by_class: Mapping[str, Mapping[str, Any]]) -> list[str]:
        """What a verdict on the quotes must not hide. Without labels here, training's own figures speak."""
        if self.audit:
            return self.audit.get("cautions", [])
        if any(case.truths is not None for case in self.cases):
            return wording.failing_classes({name: own for name, own in by_class.items() if name != wording.UNKNOWN})
        failing = [f"In training: {said}" for said in wording.failing_classes(self.held_out.get("by_class") or {})]
        return failing + [wording.UNMEASURED] * self.unmeasured

    def _agreements(self, codes: Mapping[str, int], each: list[str]) -> dict[Any, dict[str, Any]]:
        """For all labels, and by code for each, with the number of texts that it rests on."""
        marked = [case for case in self.cases if case.marked]
        rows = Counter(own.title for case in marked for own in case.decisions if own.question in case.human)
        return {"": {"name": "", "rows": len(marked), **(self.agreement or {})}} | {
            codes[name]: {"name": name, "rows": rows[name], **self.agreement_by_label.get(name, {})} for name in each
        }

    def _tiles(self, graded: list[tuple[Any, Any]], review: int | None, micro_f1: float | None, partly: bool) -> Tiles:
        """The few figures at the head of the page. `graded` holds (true label, decision)."""
        tiles = [(f"{len(self.cases):,}", "text" if len(self.cases) == 1 else "texts")]
        if empty := sum(case.empty for case in self.cases):
            tiles.append((f"{empty:,}", "of them empty"))
        right = [not case.wrong for case in self.cases if case.truths is not None]
        among = f", of the {len(right):,} labelled" * partly
        if graded and self.tolerance is not None:
            tiles.append((f"{fmean(abs(label - truth) for truth, label in graded):.3g}", "mean error" + among))
        elif right:
            title = "with every label right" if self.several else "decided correctly"
            tiles.append((f"{fmean(right):.1%}", title + among))
        if micro_f1 is not None:
            tiles.append((f"{micro_f1:.1%}", "micro-F1" + among))
        if review is not None:
            tiles.append((f"{review:,}", "for a person to review"))
        if self.share is not None:
            tiles.append((f"{self.share:.0%}", "of the words quoted" + " for a label" * self.several))
        if self.agreement:
            tiles.append((f"{self.agreement['f1']:.0%}", "agreement with people"))
        return tiles

    def _label_tiles(self, name: str, own: Mapping[str, Any], labelled: bool) -> Tiles:
        """Those that take their place when one of several labels is chosen."""
        tiles = [(f"{own.get('found', 0):,}", f"of {len(self.cases):,} texts were given “{name}”")]
        if labelled:
            tiles += [(f"{own.get('missed', 0):,}", "missed"), (f"{own.get('extra', 0):,}", "wrongly found")]
            tiles.append((wording.percent(own.get("f1")), "F1"))
        if name in self.agreement_by_label:
            tiles.append((f"{self.agreement_by_label[name]['f1']:.0%}", "agreement with people"))
        return tiles
