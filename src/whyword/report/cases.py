"""Output records as the views show them."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from whyword.report.marks import marks_of
from whyword.report.wording import CHANCE, decision_title, has_several, is_empty, quotes_of, runner_up_of, warnings_of

Spans = Sequence[Mapping[str, Any]]


class Layer(NamedTuple):
    """A part of a text that the same labels quote throughout."""

    text: str
    quoting: list[int]  # the codes of those labels
    ending: list[int]  # of those whose quote ends here


def layers(text: str, quotes: Mapping[int, Spans]) -> list[Layer]:
    """A text cut at its quotes, for a notebook, which runs no script. They go by label code, and may overlap."""
    spans = [(code, span["start"], span["end"]) for code, own in quotes.items() for span in own]
    following = dict(pairwise(sorted({0, len(text), *(edge for _, *own in spans for edge in own)})))
    found = {start: Layer(text[start:end], [], []) for start, end in following.items()}
    for code, start, end in spans:
        while start < end:
            layer, start = found[start], following[start]
            layer.quoting.append(code)
            if start == end:
                layer.ending.append(code)
    return list(found.values())


class Passage(NamedTuple):
    """A text, or one text of a pair."""

    text: str
    quotes: Spans  # none where there are several decisions, as each then has its own
    human: Spans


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
    chance: float | None = None  # that all of several decisions are right, the absent ones included
    reason: str | None = None  # for review
    unfamiliar: bool = False
    checked: bool = False  # whether a person has given it a label, where other rows still wait for one

    @property
    def sureness(self) -> float | None:
        """The row's own chance or, where the record lacks it, its lowest score."""
        scores = [own.score for own in self.decisions if own.score is not None]
        return min(scores, default=None) if self.chance is None else self.chance

    @property
    def marks(self) -> list[tuple[str, str]]:
        """What a reader is told about trusting it, as (kind, words)."""
        warnings = warnings_of(bool(self.review) and not self.checked, self.reason, self.unfamiliar)
        return [("checked", "✓ checked")] * self.checked + list(warnings.items())

    @property
    def nothing(self) -> bool:
        """Whether a text with words got no quotes: it has none of the labels, or is of the background class."""
        return not (self.empty or any(decision.quotes for decision in self.decisions))

    @property
    def labels(self) -> list[Any]:
        return [own.label for own in self.decisions]

    @property
    def missed(self) -> list[Any]:
        return [truth for truth in self.truths or () if truth not in self.labels]

    @property
    def extra(self) -> list[Any]:
        """The labels that were wrongly found."""
        return [own.label for own in self.decisions if self.truths is not None and own.label not in self.truths]

    def layers(self, passage: Passage, codes: Mapping[str, int]) -> list[Layer]:
        quotes = {codes[own.title]: own.quotes for own in self.decisions} if self.several else {0: passage.quotes}
        return layers(passage.text, quotes)

    def spans(self, passage: Passage, codes: Mapping[str, int], questions: Mapping[str, int]) -> list[list[list[int]]]:
        """Its quotes and its human spans, as `drawStored` in templates/quotes.js reads them."""

        def listed(spans: Spans, *others: int) -> list[list[int]]:
            return [[span["start"], span["end"], *others] for span in spans]

        if not self.several:
            return [listed(passage.quotes), listed(passage.human)]
        quotes = (listed(own.quotes, questions.get(own.question, -1), codes[own.title]) for own in self.decisions)
        human = (listed(spans, questions.get(name, -2)) for name, spans in self.human.items())
        return [[span for own in kind for span in own] for kind in (quotes, human)]


def case_of(record: Mapping[str, Any], place: str = "") -> Case:
    """The record without a truth to compare it with."""
    empty, marks = is_empty(record), marks_of(record)
    review = marks["review"] if isinstance(marks.get("review"), bool) else None
    told: dict[str, Any] = {"reason": marks.get("review_reason"), "unfamiliar": marks.get("unfamiliar") is True}
    if has_several(record):
        given = [] if empty else record["decisions"]
        found, closest = ([_one_of(own) for own in given if own.get("found", True) is kind] for kind in (True, False))
        human = {str(name): own for name, own in (record.get("human_rationales") or {}).items() if own}
        passage = Passage(record["text"], (), [span for own in human.values() for span in own])
        closest.sort(key=lambda own: -(own.score or 0))
        told["chance"] = None if empty else record.get(CHANCE)
        return Case(place, [passage], found, empty, review, bool(human), True, closest, human, **told)
    texts = [
        Passage(record[f"text{side}"], record[f"rationale{side}"], record.get(f"human_rationale{side}") or ())
        for side in ("", "_pair")
        if f"text{side}" in record
    ]
    quotes = [span for passage in texts for span in passage.quotes]
    decisions = [] if empty else [Decision(record["label"], decision_title(record), record["score"], quotes)]
    if decisions and quotes and record.get("closest"):  # The background needs no evidence, so this is no reason.
        told["closest"], decisions = decisions, [decisions[0]._replace(quotes=())]
        texts = [passage._replace(quotes=()) for passage in texts]
    if not empty and (second := runner_up_of(record)):
        told["runner_up"] = Decision(second["label"], decision_title(second), second["score"], quotes_of(second))
    return Case(place, texts, decisions, empty, review, any(passage.human for passage in texts), **told)


def _one_of(decision: Mapping[str, Any]) -> Decision:
    title, question = decision_title(decision), str(decision.get("aspect", decision["label"]))
    return Decision(title, title, decision["score"], decision["rationale"], question)
