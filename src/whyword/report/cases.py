"""Output records as the views show them."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from whyword.report.stretches import Layer, Spans, Stretch, layers, stretches
from whyword.report.terminal import decision_title
from whyword.report.wording import has_several, is_empty, quotes_of, review_of, runner_up_of


class Passage(NamedTuple):
    """A text, or one text of a pair."""

    text: str
    quotes: Spans  # none where there are several decisions, as each then has its own
    human: Spans

    def stretches(self) -> list[Stretch]:
        return stretches(self.text, self.quotes, self.human)


class Decision(NamedTuple):
    label: Any  # for one of several, its title
    title: str  # the label as people read it
    score: float | None
    quotes: Spans
    question: str = ""  # for one of several, the name of its label or aspect


class Case(NamedTuple):
    place: str  # such as "row 40" in a file, or "#36" in a list
    texts: list[Passage]
    decisions: list[Decision]  # none for an empty text, and none where no label was found
    empty: bool
    review: bool | None  # whether a person should check it. None where that was not asked for.
    marked: bool  # whether it has human spans
    several: bool = False  # whether it comes from a model of several labels or aspects
    closest: Sequence[Decision] = ()  # what was not found, where the record gives its closest evidence
    human: Mapping[str, Spans] = {}  # by question
    truths: Sequence[Any] | None = None  # None where the row's labels are not known
    wrong: bool = False
    columns: Sequence[tuple[str, str]] = ()  # the user's own, such as an id
    runner_up: Decision | None = None  # with its closest evidence, where the record gives it

    @property
    def nothing(self) -> bool:
        """Whether a text with words got no quotes: it has none of the labels, or is of the background class."""
        return not (self.empty or any(decision.quotes for decision in self.decisions))

    @property
    def missed(self) -> list[Any]:
        return [truth for truth in self.truths or () if all(truth != own.label for own in self.decisions)]

    @property
    def extra(self) -> list[Any]:
        """The labels that were wrongly found."""
        return [own.label for own in self.decisions if self.truths is not None and own.label not in self.truths]

    def layers(self, codes: Mapping[str, int]) -> list[tuple[bool, list[Layer]]]:
        """Of several decisions: the stretches of the text, each with whether any of them quotes it."""
        (passage,) = self.texts
        cut = layers(passage.text, {codes[own.title]: own.quotes for own in self.decisions}, passage.human)
        return [(quoted, list(own)) for quoted, own in groupby(cut, lambda layer: bool(layer.quoting))]

    def edges(self, questions: Mapping[str, int]) -> dict[int, list[list[int]]]:
        """By the code of each question, the starts and ends of its quotes, and those of its human spans."""
        kinds = {own.question: own.quotes for own in self.decisions}, self.human
        return {
            questions[name]: [[span[edge] for span in own.get(name, ()) for edge in ("start", "end")] for own in kinds]
            for name in {**kinds[0], **kinds[1]}
            if name in questions
        }


def case_of(record: Mapping[str, Any], place: str = "") -> Case:
    """The record without a truth to compare it with."""
    empty, review = is_empty(record), review_of(record)
    if has_several(record):
        given = [] if empty else record["decisions"]
        found, closest = ([_one_of(own) for own in given if own.get("found", True) is kind] for kind in (True, False))
        human = {str(name): own for name, own in (record.get("human_rationales") or {}).items() if own}
        passage = Passage(record["text"], (), [span for own in human.values() for span in own])
        closest.sort(key=lambda own: -(own.score or 0))
        return Case(place, [passage], found, empty, review, bool(human), True, closest, human)
    texts = [
        Passage(record[f"text{side}"], record[f"rationale{side}"], record.get(f"human_rationale{side}") or ())
        for side in ("", "_pair")
        if f"text{side}" in record
    ]
    quotes = [span for passage in texts for span in passage.quotes]
    decisions = [] if empty else [Decision(record["label"], decision_title(record), record["score"], quotes)]
    runner_up = None
    if not empty and (second := runner_up_of(record)):
        runner_up = Decision(second["label"], decision_title(second), second["score"], quotes_of(second))
    return Case(place, texts, decisions, empty, review, any(passage.human for passage in texts), runner_up=runner_up)


def _one_of(decision: Mapping[str, Any]) -> Decision:
    title, question = decision_title(decision), str(decision.get("aspect", decision["label"]))
    return Decision(title, title, decision["score"], decision["rationale"], question)
