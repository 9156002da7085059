"""What a teacher said about some rows, in any of the shapes that models and tables give it."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from whyword.arrays import Floats
from whyword.data.checks import as_list, column_names, plain
from whyword.errors import InputError
from whyword.model.targets import Classes, Number

_ROUNDING = 0.05  # by which a row's probabilities may miss a sum of 1
_SHAPES = "Give for each text a probability for each class, as a row of numbers or a dict by class, or else a label."


class Answers(NamedTuple):
    labels: list[Any]  # the teacher's decisions, or its numbers
    classes: list[Any]  # sorted. Empty where it gave no probabilities.
    chances: Floats  # [rows, classes]

    def over(self, classes: list[Any]) -> Floats:
        """[rows, classes] the chances of these classes. A teacher may name only those that it finds likely."""
        columns = dict(zip(self.classes, self.chances.T, strict=True))
        return np.column_stack([columns.get(name, np.zeros(len(self.labels))) for name in classes])


def listed_answers(given: Any, rows: int, classes: Sequence[Any] = ()) -> list[Any]:
    """One entry for each row: a dict from class to probability, or a lone value. `classes` names an array's columns."""
    names = column_names(given) or list(classes)
    entries = as_list(given, "The teacher's answers")
    if len(entries) != rows:
        raise InputError(f"The teacher gave {len(entries):,} answers for {rows:,} texts. {_SHAPES}")
    return [_entry(entry, names) for entry in entries]


def as_answers(entries: list[Any], *, regression: bool) -> Answers:
    if regression:
        numbers = [next(iter(own.values())) if isinstance(own, dict) and len(own) == 1 else own for own in entries]
        return _plain_answers(numbers, Number)
    if all(isinstance(entry, float) for entry in entries) and not all(entry.is_integer() for entry in entries):
        entries = [{0: 1 - entry, 1: entry} for entry in entries]  # the chance of the second of two classes
    if not any(isinstance(entry, dict) for entry in entries):
        return _plain_answers(entries, Classes)
    if odd := [entry for entry in entries if not isinstance(entry, dict)]:
        raise InputError(f"The teacher gave probabilities for some texts, and {odd[0]!r:.40} for another. {_SHAPES}")
    named = list({name for entry in entries for name in entry})
    classes = sorted(_plain_answers(named, Classes).labels)
    chances = np.array([_chances(number, entry, classes) for number, entry in enumerate(entries)])
    return Answers([classes[code] for code in chances.argmax(axis=1)], classes, chances)


def _entry(entry: Any, names: list[Any]) -> Any:
    items = [entry] if isinstance(entry, Mapping) else entry if isinstance(entry, list | tuple) else None
    if items is None:
        return entry
    if items and all(isinstance(item, Mapping) and item.keys() == {"label", "score"} for item in items):
        return {plain(item["label"]): plain(item["score"]) for item in items}  # as a transformers pipeline gives them
    if isinstance(entry, Mapping):
        return {plain(name): plain(chance) for name, chance in entry.items()}
    if names and len(names) != len(items):
        raise InputError(f"The teacher has {len(names)} classes, but gave {len(items)} numbers for a text. {_SHAPES}")
    return plain(items[0]) if len(items) == 1 else dict(zip(names or range(len(items)), map(plain, items), strict=True))


def _plain_answers(labels: list[Any], kind: type[Classes | Number]) -> Answers:
    try:
        kind.check_labels(labels)
    except InputError as error:
        raise InputError(f"The teacher's answers cannot be learned from: {error}") from None
    return Answers(labels, [], np.zeros((len(labels), 0)))


def _chances(number: int, entry: dict[Any, Any], classes: list[Any]) -> Floats:
    """The classes that an entry leaves out share what its probabilities leave over."""
    usable = all(isinstance(chance, Real) and 0 <= float(chance) <= 1 + 1e-6 for chance in entry.values())
    left, others = 1 - sum(entry.values()) if usable else 0, len(classes) - len(entry)
    if not usable or not entry or left < -_ROUNDING or (left > _ROUNDING and not others):
        raise InputError(
            f"The teacher's answer for text {number + 1:,} is {entry!r:.80}, and not probabilities that add up to 1. "
            "Turn scores or percentages into such. If a text can have several labels, train on those as on any labels."
        )
    rest = min(max(left, 0) / max(others, 1), (1 - 1e-9) * max(entry.values()))
    chances = np.array([entry.get(name, rest) for name in classes], float)
    return chances / max(chances.sum(), 1e-12)
