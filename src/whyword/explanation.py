"""What `explain` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, SupportsIndex, overload


@dataclass(frozen=True, slots=True)
class Span:
    """A quote: `text[start:end] == span.text`, in Python characters."""

    start: int
    end: int
    text: str
    distances: tuple[int, int] | None = None  # In a relation, from the first word to each entity, in words.

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {"start": self.start, "end": self.end, "text": self.text}
        return record if self.distances is None else record | {"distances": list(self.distances)}


@dataclass(frozen=True, slots=True)
class Explanation:
    """A decision, and the quotes that it was made from."""

    text: str
    label: Any  # A class, or a regressor's number.
    score: float | None  # The label's probability; None for a number.
    rationale: list[Span]
    text_pair: str | None = None
    rationale_pair: list[Span] | None = None

    def to_dict(self) -> dict[str, Any]:
        """The record that `whyword explain` writes."""
        record: dict[str, Any] = {"text": self.text}
        if self.text_pair is not None:
            record["text_pair"] = self.text_pair
        record |= {"label": self.label, "score": self.score, "rationale": [span.to_dict() for span in self.rationale]}
        if self.rationale_pair is not None:
            record["rationale_pair"] = [span.to_dict() for span in self.rationale_pair]
        return record

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Explanation":
        def spans(key: str) -> list[Span]:
            return [
                Span(
                    span["start"], span["end"], span["text"], tuple(span["distances"]) if "distances" in span else None
                )
                for span in record[key]
            ]

        pair = spans("rationale_pair") if "rationale_pair" in record else None
        return cls(record["text"], record["label"], record["score"], spans("rationale"), record.get("text_pair"), pair)

    def _repr_html_(self) -> str:
        return Explanations([self])._repr_html_()


class Explanations(list[Explanation]):
    """A list that displays itself in Jupyter, as its slices do."""

    def to_html(self) -> str:
        """The report of these texts, as one self-contained page."""
        from whyword.report.page import report_page

        return report_page(found.to_dict() for found in self)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Explanation: ...
    @overload
    def __getitem__(self, index: slice) -> "Explanations": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "Explanation | Explanations":
        return Explanations(super().__getitem__(index)) if isinstance(index, slice) else super().__getitem__(index)

    def _repr_html_(self) -> str:
        from whyword.report.notebook import explanations_html

        return explanations_html(self)
