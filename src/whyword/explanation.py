"""What `explain` returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from whyword.report.marks import MARKS, marks_of
from whyword.report.wording import runner_up_of, shown_record

SIDES = ("", "_pair")  # What the keys of a record end in, for its text and for the second text of a pair.
_SPANS = ("rationale", "rationale_pair", "closest")


@dataclass(frozen=True, slots=True)
class Span:
    """A quote: `text[span.start:span.end] == span.text`.

    Attributes:
        start: Where the quote starts in its text, in Python characters.
        end: Where it ends, exclusive.
        text: The quoted characters.
        distances: In a relation, how many words lie from the quote's first word to each entity.
        speaks_for: The class whose probability it raises most when read alone. None unless `all` was asked for.
    """

    start: int
    end: int
    text: str
    distances: tuple[int, int] | None = None
    speaks_for: Any = field(default=None, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The span as it stands in a record."""
        record: dict[str, Any] = {"start": self.start, "end": self.end, "text": self.text}
        if self.distances is not None:
            record["distances"] = list(self.distances)
        if self.speaks_for is not None:
            record["speaks_for"] = self.speaks_for
        return record


@dataclass(frozen=True, slots=True)
class RunnerUp:
    """The class that came second, and the closest evidence for it, which the decision did not use.

    Attributes:
        label: The class.
        score: Its probability, from the quotes that were used.
        rationale: The unquoted passage from which it is likeliest. Empty where the quotes leave none.
        rationale_pair: The same for the second text of a pair.
    """

    label: Any
    score: float
    rationale: list[Span]
    rationale_pair: list[Span] | None = None

    used: ClassVar[bool] = False

    def to_dict(self) -> dict[str, Any]:
        """The runner-up as it stands in a record."""
        return {"label": self.label, "score": self.score, "used": self.used} | _quotes(self)


@dataclass(frozen=True, slots=True)
class Explanation:
    """A decision, and the quotes that it was made from.

    Attributes:
        text: The text, untouched.
        label: A class, or a regressor's number.
        score: The label's probability, or None for a number.
        rationale: The quotes, in reading order.
        text_pair: The second text of a pair.
        rationale_pair: Its quotes.
        review: Whether a person should check the decision. None unless `explain` was given an aim.
        runner_up: The class that came second. None unless a model of classes was asked for `all`.
        unfamiliar: Whether the text is unlike the training texts. None for a model from whyword 0.3 or earlier.
        review_reason: Why it is for review: "unsure", "unfamiliar", "empty" or "spot check".
        accuracy_aim: The accuracy that was asked for, where there are spot checks to test it.
        closest: The evidence that a row of the `background` class was scored from, which is no finding. It is empty
            for the other classes, and None for a model without a background.
    """

    text: str
    label: Any
    score: float | None
    rationale: list[Span]
    text_pair: str | None = None
    rationale_pair: list[Span] | None = None
    review: bool | None = None
    runner_up: RunnerUp | None = None
    unfamiliar: bool | None = None
    review_reason: str | None = None
    accuracy_aim: float | None = None
    closest: list[Span] | None = field(default=None, compare=False)

    @property
    def answer(self) -> Any:
        """What `predict` gives for the row."""
        return self.label

    @property
    def sureness(self) -> float:
        """The chance that the answer is right, by the model's own account."""
        return self.score or 0.0

    def to_dict(self) -> dict[str, Any]:
        """The record that `whyword explain` writes."""
        record: dict[str, Any] = {"text": self.text}
        if self.text_pair is not None:
            record["text_pair"] = self.text_pair
        record |= {"label": self.label, "score": self.score} | _marks(self) | _quotes(self)
        if self.runner_up is not None:
            record["runner_up"] = self.runner_up.to_dict()
        if self.closest is not None:
            record["closest"] = [span.to_dict() for span in self.closest]
        return record

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Explanation":
        """The explanation in a `record` that `to_dict` or `whyword explain` wrote."""
        second = runner_up_of(record)
        runner_up = None if second is None else RunnerUp(**_decision(second))
        fields = _decision(record) | marks_of(record)
        return cls(record["text"], **fields, text_pair=record.get("text_pair"), runner_up=runner_up)

    def _repr_html_(self) -> str:
        from whyword.report.notebook import records_html

        return records_html([shown_record(self)])


@dataclass(frozen=True, slots=True)
class Decision:
    """One of a text's several decisions, and the quotes that it was made from.

    Attributes:
        label: The label, or the aspect's class.
        score: Its probability.
        rationale: The quotes, in reading order.
        aspect: The aspect, in a model that has them.
        found: False for what is not there, whose quotes are the closest evidence. None unless `all` was asked for.
    """

    label: Any
    score: float
    rationale: list[Span]
    aspect: Any = None
    found: bool | None = None

    def to_dict(self) -> dict[str, Any]:
        """The decision as it stands in a record."""
        record = {"aspect": self.aspect, "label": self.label, "score": self.score, "found": self.found}
        record = {key: value for key, value in record.items() if value is not None}
        return record | {"rationale": [span.to_dict() for span in self.rationale]}


@dataclass(frozen=True, slots=True)
class Findings:
    """What a model of several labels or aspects found in a text.

    Attributes:
        text: The text, untouched.
        decisions: One for each thing that was found, in the order of `classes_`.
        review: Whether a person should check the decisions. None unless `explain` was given an aim.
        answer: The labels as a list, or the aspects as a dict.
        sureness: The chance that all the decisions are right, the absent ones included.
        unfamiliar, review_reason, accuracy_aim: As in an `Explanation`.
    """

    text: str
    decisions: list[Decision]
    review: bool | None = None
    answer: Any = field(default=None, compare=False)
    sureness: float = field(default=0.0, compare=False)
    unfamiliar: bool | None = None
    review_reason: str | None = None
    accuracy_aim: float | None = None

    text_pair: ClassVar[None] = None

    def to_dict(self) -> dict[str, Any]:
        """The record that `whyword explain` writes."""
        return {"text": self.text} | _marks(self) | {"decisions": [decision.to_dict() for decision in self.decisions]}

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Findings":
        """The findings in a `record` that `to_dict` or `whyword explain` wrote."""
        decisions = [
            Decision(own["label"], own["score"], _spans(own["rationale"]), own.get("aspect"), own.get("found"))
            for own in record["decisions"]
        ]
        return cls(record["text"], decisions, **marks_of(record))

    _repr_html_ = Explanation._repr_html_


def _marks(found: Explanation | Findings) -> dict[str, Any]:
    """Where there is `review` there is `review_reason`, so that all rows of a file have the same keys."""
    marks = {name: getattr(found, name) for name in MARKS}
    return {name: own for name, own in marks.items() if (found.review if name == "review_reason" else own) is not None}


def _quotes(found: Explanation | RunnerUp) -> dict[str, Any]:
    record = {"rationale": [span.to_dict() for span in found.rationale]}
    if found.rationale_pair is not None:
        record["rationale_pair"] = [span.to_dict() for span in found.rationale_pair]
    return record


def _decision(record: Mapping[str, Any]) -> dict[str, Any]:
    quotes = {name: _spans(record[name]) for name in _SPANS if record.get(name) is not None}
    return {"label": record["label"], "score": record["score"]} | quotes


def _spans(records: Iterable[Mapping[str, Any]]) -> list[Span]:
    return [
        Span(own["start"], own["end"], own["text"], tuple(own.get("distances") or ()) or None, own.get("speaks_for"))
        for own in records
    ]
