"""Compare a report's records with the user's own labels, where a column holds them."""

from collections.abc import Mapping, Sequence
from statistics import pstdev
from typing import Any, NamedTuple

from whyword.io.tables.labels import match_labels
from whyword.judge.phrases import headings
from whyword.model.targets import Classes, Number, Target
from whyword.model.targets.answers import Aspects, Labels
from whyword.model.targets.several import Several
from whyword.report.cases import Case
from whyword.report.wording import has_several, predicts_number

Records = Sequence[Mapping[str, Any]]


class Truths(NamedTuple):
    rows: list[list[Any] | None]  # each record's true labels as the model spells them. None where it has none to give.
    known: list[bool]  # for each label that was given, whether the model has it

    def fit_the_model(self, *, named: bool) -> bool:
        """A guessed column must mostly hold the model's labels: stars from 1 to 5 share one with classes 0 and 1."""
        return not self.known or (any(self.known) if named else 2 * sum(self.known) >= len(self.known))


class OneLabel:
    """Grades records that have one decision each."""

    several = False

    def __init__(self, target: Target) -> None:
        self.target = target
        self.questions: dict[str, str] = {}  # the label or aspect that each title belongs to

    def given(self, record: Mapping[str, Any]) -> Any:
        return record.get("true_label")

    def truths(self, records: Records) -> Truths:
        given = [self.given(record) for record in records]
        distinct, choices = {str(label): label for label in given if label is not None}, self.target.choices
        spelled = dict(zip(distinct, self.target.truths(list(distinct.values())), strict=True))
        truths = [None if label is None else spelled[str(label)] for label in given]
        pairs = zip(given, truths, strict=True)
        known = [own is not None and (choices is None or own in choices) for label, own in pairs if label is not None]
        return Truths([None if truth is None else [truth] for truth in truths], known)

    def graded(self, case: Case, truths: list[Any] | None) -> Case:
        if truths is None or case.empty:
            return case
        return case._replace(truths=truths, wrong=self.target.is_wrong(case.decisions[0].label, truths[0]))

    def names(self, cases: Sequence[Case]) -> dict[Any, str]:
        decided = [own.label for case in cases for own in case.decisions]
        return headings(self.target, decided, [truth for case in cases for truth in case.truths or ()])


class SeveralLabels(OneLabel):
    """Grades records of several labels or aspects, in which a label goes by its title."""

    several = True
    target: Several

    def __init__(self, target: Several) -> None:
        self.target, asked = target, zip(target.questions, target.classes, strict=True)
        self.questions = {target.title(name, answer): str(name) for name, own in asked for answer in own}

    def given(self, record: Mapping[str, Any]) -> Any:
        return record.get("true_labels", record.get("true_aspects", record.get("true_label")))

    def truths(self, records: Records) -> Truths:
        target, given = self.target, map(self.given, records)
        listed = [own if own is None or isinstance(own, list | dict) else [own] for own in given]
        rows = [
            None if own is None else [target.title(*answer) for answer in target.answers(own).items()]
            for own in target.truths(listed)
        ]
        known = [title in self.questions for row in rows for title in row or ()]
        unfit = [False for own, row in zip(listed, rows, strict=True) if own is not None and row is None]
        return Truths(rows, known + unfit)

    def graded(self, case: Case, truths: list[Any] | None) -> Case:
        if case.human:
            names = match_labels(case.human, map(str, self.target.questions), strict=False)
            case = case._replace(human=dict(zip(names, case.human.values(), strict=True)))
        if truths is None or case.empty:
            return case
        return case._replace(truths=truths, wrong=set(truths) != {own.title for own in case.decisions})

    def names(self, cases: Sequence[Case]) -> dict[Any, str]:
        """All the model's labels come first, so that each has the same number and colour in every report."""
        titles = [*self.questions, *sorted({truth for case in cases for truth in case.truths or ()})]
        return {title: title for title in titles}


def grader_of(target: Target | None, records: Records) -> OneLabel:
    """Records that come without their model imply a target."""
    if target is None:
        target = _implied_several(records) if any(map(has_several, records)) else _implied(records)
    return SeveralLabels(target) if isinstance(target, Several) else OneLabel(target)


def _implied(records: Records) -> Target:
    labels = [record["label"] for record in records]
    if any(map(predicts_number, records)):
        return Number(0.0, pstdev(labels) or 1.0)
    classes = list(dict.fromkeys(labels))
    return Classes(classes, [1] * len(classes), balanced=True)


def _implied_several(records: Records) -> Target:
    decisions = [own for record in records for own in record["decisions"]]
    aspects = any("aspect" in own for own in decisions) or any("true_aspects" in record for record in records)
    seen = {(own["aspect"], own["label"]) if aspects else (own["label"], True) for own in decisions}
    names = sorted({name for name, _ in seen})
    classes = [sorted(answer for own, answer in seen if own == name) for name in names]
    return (Aspects if aspects else Labels)(names, classes, [[1] * (len(own) + 1) for own in classes])
