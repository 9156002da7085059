"""A teacher's answers about many texts: its decisions, and probabilities that agree with them."""

from collections import Counter
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from whyword.arrays import Floats, Ints, softmax
from whyword.errors import InputError
from whyword.io.tables.labels import is_missing, label_key, merge_labels
from whyword.model.targets import Classes, Number
from whyword.teaching.forms import SHAPES, Said

_ROUNDING = 0.05  # by which a row's probabilities may miss a sum of 1
_MOST_CONTRARY = 0.1  # Scores that go against more of the decisions than this are not scores of those classes.
_LEAST_LEAD = 1.0001  # of a decision's probability over that of a class which ties with it


class Answers(NamedTuple):
    labels: list[Any]  # the teacher's decisions, or its numbers
    classes: list[Any]  # sorted. Empty where it gave no probabilities.
    chances: Floats  # [rows, classes] highest for the decision

    def over(self, classes: list[Any]) -> Floats:
        """[rows, classes] the chances of these classes. A bare decision counts as certain."""
        if not self.classes:
            return np.array([[label == name for name in classes] for label in self.labels], float)
        columns = dict(zip(self.classes, self.chances.T, strict=True))
        return np.column_stack([columns.get(name, np.zeros(len(self.labels))) for name in classes])


@dataclass
class Habits:
    """What the training rows showed of a teacher. Its later answers are read in the same way."""

    classes: list[Any] = field(default_factory=list)  # each in the spelling that is kept
    leanings: dict[Any, float] = field(default_factory=dict)  # Added to log-probabilities, they give its thresholds.
    scored: bool = True  # False if its scores do not bear on its decisions

    def learn(self, said: list[Said], notices: list[str], *, exact: bool) -> None:
        """Unless `exact`, spellings are merged as those of labels are."""
        said = _with_chances(said)
        names = [name for own in said for name in (own.chances or [own.decision])]
        if not exact and all(isinstance(name, str) for name in names):
            spellings = Counter(map(label_key, set(names)))
            merged = dict(zip(names, merge_labels(names, notices), strict=True))
            names = [one if spellings[label_key(typed)] > 1 else typed for typed, one in merged.items()]
        self.classes, self.leanings, self.scored = list(dict.fromkeys(names)), {}, True
        found = self._as_given(said)
        if found.classes:
            logs, decided = _logs(found.chances), _codes(found)
            leanings = _leanings(logs, decided)
            self.leanings = {name: own for name, own in zip(found.classes, leanings.tolist(), strict=True) if own}
            self.scored = bool(np.mean(_lead(logs + leanings, decided) < 0) <= _MOST_CONTRARY)
            notices += ["The teacher's scores go against its decisions, so only those are learned."] * (not self.scored)

    def read(self, said: list[Said]) -> Answers:
        found = self._as_given(_with_chances(said))
        if not (found.classes and self.scored):
            return _bare(found.labels, Classes)
        chances, rows, decided = found.chances, np.arange(len(said)), _codes(found)
        if self.leanings:
            chances = softmax(_logs(chances) + [self.leanings.get(name, 0) for name in found.classes], axis=1)
        best = chances.argmax(axis=1)
        top = chances[rows, best] * np.where(best == decided, 1, _LEAST_LEAD)
        chances[rows, best] = chances[rows, decided]  # Where the two still differ, they change places.
        chances[rows, decided] = top
        return found._replace(chances=chances / chances.sum(axis=1, keepdims=True))

    def _as_given(self, said: list[Said]) -> Answers:
        decided = [own.decision for own in said if own.decision is not None or not own.chances]
        named = [name for own in said for name in own.chances]
        known = {label_key(name): name for name in self.classes if isinstance(name, str)}
        _bare(decided, Classes)
        spelled = {
            name: known.get(label_key(name), name) if isinstance(name, str) and name not in self.classes else name
            for name in {*decided, *named}
        }
        if not named:
            return _bare([spelled[label] for label in decided], Classes)
        if odd := [own.decision for own in said if not own.chances]:
            raise InputError(f"The teacher gave probabilities for some texts, and {odd[0]!r:.40} for another. {SHAPES}")
        classes = sorted(_bare(list({*spelled.values(), *self.classes}), Classes).labels)
        codes = {name: classes.index(own) for name, own in spelled.items()}
        chances = np.array([_chances(number, own.chances, codes, len(classes)) for number, own in enumerate(said)])
        best = (classes[code] for code in chances.argmax(axis=1))
        return Answers([spelled.get(own.decision, top) for own, top in zip(said, best, strict=True)], classes, chances)


def as_numbers(said: list[Said]) -> Answers:
    """A transformers pipeline gives its number as the score of its only class."""
    given = (own.chances or {None: own.decision} for own in said)
    return _bare([next(iter(own.values())) if len(own) == 1 else own for own in given], Number)


def _with_chances(said: list[Said]) -> list[Said]:
    """Lone numbers that are not all whole are the chances of class 1 against 0."""
    numbers = [own.decision for own in said if isinstance(own.decision, int | float) and not own.chances]
    if len(numbers) < len(said) or all(is_missing(number) or float(number).is_integer() for number in numbers):
        return said
    return [Said(None, {0: 1 - number, 1: number}) for number in numbers]


def _bare(labels: list[Any], kind: type[Classes | Number]) -> Answers:
    try:
        kind.check_labels([None if is_missing(label) else label for label in labels])
    except InputError as error:
        raise InputError(f"The teacher's answers cannot be learned from: {error}") from None
    return Answers(labels, [], np.zeros((len(labels), 0)))


def _chances(number: int, given: dict[Any, Any], codes: dict[Any, int], classes: int) -> Floats:
    """The classes that an answer leaves out share what its probabilities leave over, and stay below its best."""
    usable = all(isinstance(chance, Real) and 0 <= float(chance) <= 1 + 1e-6 for chance in given.values())
    own = [codes[name] for name in given]
    left, others = 1 - sum(given.values()) if usable else 0, classes - len(set(own))
    if not usable or left < -_ROUNDING or (left > _ROUNDING and not others and classes > 1):
        raise InputError(
            f"The teacher's answer for text {number + 1:,} is {given!r:.80}, and not probabilities that add up to 1. "
            "Turn scores or percentages into such. If a text can have several labels, train on those as on any labels."
        )
    named = np.bincount(own, np.array(list(given.values()), float) + 1e-12, classes)
    chances = np.where(named > 0, named, min(max(left, 0) / max(others, 1), named.max() / _LEAST_LEAD))
    return chances / chances.sum()


def _codes(found: Answers) -> Ints:
    index = {name: code for code, name in enumerate(found.classes)}
    return np.array([index[label] for label in found.labels])


def _logs(chances: Floats) -> Floats:
    return np.log(chances + 1e-12)


def _lead(logs: Floats, codes: Ints) -> Floats:
    """[rows] of one class in each row over the best of the others."""
    own = np.arange(logs.shape[1]) == codes[:, None]
    return logs[own] - np.where(own, -np.inf, logs).max(axis=1)


def _leanings(logs: Floats, decided: Ints) -> Floats:
    """[classes] as a tuned threshold adds them: for each class in turn, what makes the most rows go as was decided."""
    leanings = np.zeros(logs.shape[1])
    contrary = _lead(logs, decided) < 0
    for code in np.unique(np.append(decided[contrary], logs[contrary].argmax(axis=1))).tolist() * 3:
        leads = _lead(logs + leanings, np.full(len(logs), code))
        order = np.argsort(-leads)
        gains = np.where(decided[order] == code, 1, -1).cumsum()  # if the first so many rows went to this class
        cuts = np.flatnonzero(np.diff(leads[order]) < 0)
        if len(cuts) and gains[cut := cuts[gains[cuts].argmax()]] > np.where(decided == code, 1, -1)[leads > 0].sum():
            leanings[code] -= leads[order[cut : cut + 2]].mean()
    return leanings
