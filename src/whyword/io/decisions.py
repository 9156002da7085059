"""Records with several decisions: what their model was asked, and their columns for people in a spreadsheet."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from whyword.io.tables.names import name_aside, plain_name
from whyword.report.wording import decision_title

Decision = Mapping[str, Any]
_SPREAD = re.compile(r"found|.*: (?:found|label|score|quotes)", re.DOTALL)


@dataclass(frozen=True)
class Questions:
    """The labels or aspects of a model."""

    names: list[Any]
    classes: list[list[Any]] | None = None  # of each aspect

    @property
    def kind(self) -> str:
        """What a file calls the answers."""
        return "labels" if self.classes is None else "aspects"

    @property
    def headings(self) -> list[dict[str, Any]]:
        """How each possible decision starts."""
        if self.classes is None:
            return [{"label": name} for name in self.names]
        aspects = zip(self.names, self.classes, strict=True)
        return [{"aspect": name, "label": label} for name, own in aspects for label in own]

    @property
    def columns(self) -> list[str]:
        parts = ("found" if self.classes is None else "label", "score", "quotes")
        return ["found", *(f"{name}: {part}" for name in self.names for part in parts)]

    def spread(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """The record with `columns` after it. A user's column that has one of those names is set aside."""
        cells: list[Any] = ["; ".join(map(decision_title, found(record)))]
        decisions = {name_of(decision): decision for decision in record["decisions"]}
        for name in self.names:
            own = decisions.get(str(name), {"found": False, "score": None, "rationale": []})
            is_found = own.get("found", True)
            answer = ("yes" if is_found else "no") if self.classes is None else own["label"] if is_found else None
            cells += [answer, own["score"], " … ".join(span["text"] for span in own["rationale"])]
        added = dict(zip(self.columns, cells, strict=True))
        ours = set(map(plain_name, added))
        return {
            name_aside(key, record) if plain_name(key) in ours else key: cell for key, cell in record.items()
        } | added


def spread_columns(columns: Iterable[str]) -> set[str]:
    """Those of our CSV that only repeat `decisions`. They stand before it, and the user's after it."""
    return set(filter(_SPREAD.fullmatch, takewhile(lambda name: name != "decisions", columns)))


def found(record: Mapping[str, Any]) -> list[Decision]:
    """The decisions without those that `--all` adds."""
    return [decision for decision in record["decisions"] if decision.get("found", True)]


def lowest_score(record: Mapping[str, Any]) -> float | None:
    """For the tools that sort their tasks by one score."""
    return min((decision["score"] for decision in found(record)), default=None)


def name_of(decision: Decision) -> str:
    """The label or aspect, by which its spans go."""
    return str(decision.get("aspect", decision["label"]))
