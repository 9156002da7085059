"""Several decisions a text. Each answers a *question*: whether a label is there, or what is said about an aspect.

A question has classes that need evidence, and one more, *absent*, that needs none. Coded targets are [rows, questions]:
0 for absent, from 1 for the classes, and UNKNOWN where a row does not say. Outputs have a column for each class, and
hold its logit against absent. Values are those columns' probabilities.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from whyword import recipe
from whyword.arrays import Array, Floats, Ints, Mask, bounds_of, log_softmax, owners
from whyword.errors import InputError
from whyword.io.tables.names import listed
from whyword.model.targets.base import MIN_ROWS, Target, Wording
from whyword.settings import Settings

UNKNOWN = -1
MAX_COLUMNS = 1000
Form = Literal["records", "matrix", "frame", "background"]  # in which the labels came, and decisions go back
NEVER = -1e4  # the logit of a class that a question does not have


@dataclass(frozen=True)
class Several(Target):
    questions: list[Any]  # the names of the labels or aspects
    classes: list[list[Any]]  # for each question, all but absent
    counts: list[list[int]]  # for each question, the training rows of absent and then of each class
    tilts: list[float] | None = None  # [width] logits from `class_weight`. None is `auto`, which sets `bars` instead.
    form: Form = "records"
    background: Any = None  # the name of absent, where it has one
    temperature: float = 1.0
    shifts: list[float] | None = None  # [width] added to the logits, by calibration
    bars: list[float] | None = None  # [questions] the probability from which a class is found. None: the likeliest.
    unfound: list[float] | None = None  # [width] how often each class is true where nothing was found
    ranks_background: bool = False  # whether such a row is scored from its closest evidence. Not before format 4.

    scored = by_presence = True
    wording = Wording("micro-F1", "f1", "has a micro-F1 of {:.0%}", "other answer", "a text with another answer")

    # The user's labels

    @staticmethod
    @abstractmethod
    def answers(label: Any) -> dict[Any, Any]:
        """One row's label as {question: class}, for the questions that are not absent."""

    @abstractmethod
    def label_of(self, answers: dict[Any, Any]) -> Any:
        """The reverse."""

    @abstractmethod
    def heading(self, question: int, code: int) -> tuple[Any, Any]:
        """(aspect or None, label) of a decision."""

    @abstractmethod
    def title(self, question: Any, answer: Any) -> str:
        """How a decision is called in `choices` and `by_class`."""

    @classmethod
    def check_learnable(cls, labels: list[Any]) -> list[str]:
        if len(labels) < MIN_ROWS:
            super().check_learnable(labels)
        counts = Counter(pair for label in labels for pair in cls.answers(label).items())
        if not any(count < len(labels) for count in counts.values()):
            raise InputError("Every row has the same labels, so there is nothing to learn. Check --label.")
        if len(counts) > MAX_COLUMNS:
            raise InputError(f"There are {len(counts):,} labels; the limit is {MAX_COLUMNS:,}. Are they ids?")
        lone = [name if answer is True else f"{name}: {answer}" for (name, answer), n in counts.items() if n == 1]
        notice = f"Labels with a single row stay in training, but can hardly be learned: {listed(lone, 5)}."
        return [notice] if lone else []

    @classmethod
    def strata(cls, labels: list[Any]) -> Sequence[Hashable]:
        """Each row goes with its rarest label, so that every label has its share, and none leaves training."""
        rows = [list(cls.answers(label).items()) for label in labels]
        counts = Counter(pair for row in rows for pair in row)
        return [min(row, key=lambda pair: (counts[pair], repr(pair)), default=None) for row in rows]

    @classmethod
    def fit(cls, labels: list[Any], settings: Settings, questions: Sequence[Any] = ()) -> Self:
        """`questions` fixes their order, as a matrix or a frame does."""
        rows = list(map(cls.answers, labels))
        counts = Counter(pair for row in rows for pair in row.items())
        names = list(questions) or sorted({name for name, _ in counts})
        classes = [sorted(answer for own, answer in counts if own == name) or [True] for name in names]
        found = [[counts[name, answer] for answer in own] for name, own in zip(names, classes, strict=True)]
        target = cls(names, classes, [[len(rows) - sum(own), *own] for own in found])
        return target._with_class_weight(settings.class_weight)

    def check_known(self, labels: list[Any]) -> None:
        super().check_known(labels)
        if unknown := {name for label in labels for name in self.answers(label)} - set(self.questions):
            raise InputError(
                f"Unknown labels: {listed(sorted(unknown, key=str), 5)}. "
                f"The training rows have {listed(self.questions)}."
            )

    @property
    def reading(self) -> dict[str, Any]:
        return {"several": True}

    def encode(self, labels: list[Any]) -> Array:
        """A class that training never saw for its aspect is UNKNOWN."""
        index = {name: question for question, name in enumerate(self.questions)}
        codes = [{answer: code for code, answer in enumerate(own, 1)} for own in self.classes]
        coded = np.zeros((len(labels), len(index)), np.int64)
        for row, label in enumerate(labels):
            for name, answer in self.answers(label).items():
                coded[row, index[name]] = codes[index[name]].get(answer, UNKNOWN)
        return coded

    # Decisions

    @cached_property
    def bounds(self) -> Ints:
        """Question `q` owns the columns `bounds[q]:bounds[q + 1]`."""
        return bounds_of(np.array(list(map(len, self.classes))))

    @cached_property
    def owner(self) -> Ints:
        """[width] each column's question."""
        return owners(np.diff(self.bounds))

    @cached_property
    def slots(self) -> Ints:
        """[questions, codes] each code's column. `width` stands for absent, and `width + 1` for no class."""
        codes, sizes = np.arange(np.diff(self.bounds).max() + 1), np.diff(self.bounds)[:, None]
        slots = np.where(codes <= sizes, self.bounds[:-1, None] + codes - 1, self.width + 1)
        return np.where(codes == 0, self.width, slots)

    @cached_property
    def prior(self) -> Floats:
        return np.concatenate([np.log(np.add(own[1:], 0.5) / (own[0] + 0.5)) for own in self.counts]).astype("f4")

    @cached_property
    def skew(self) -> Floats:
        return np.full(self.width, recipe.ABSENCE_OFFSET, np.float32)

    @cached_property
    def nothing(self) -> Floats:
        """Nothing is ever found without a quote."""
        if self.unfound is None:
            return np.full(self.width, NEVER, np.float32)
        chances = np.array(self.unfound)
        logits = np.log(chances / (1 - np.add.reduceat(chances, self.bounds[:-1]))[self.owner])
        return ((logits - self._offsets) * self.temperature).astype(np.float32)

    def values(self, outputs: Floats) -> Floats:
        return np.exp(self.log_chances(outputs))[:, self.slots < self.width]

    def chances(self, values: Floats) -> Floats:
        """[rows, questions, codes] with absent's."""
        padded = np.pad(values, ((0, 0), (0, 2)))[:, self.slots]
        padded[:, :, 0] = np.maximum(1 - padded.sum(axis=2), 0)
        return padded

    def decide(self, values: Floats) -> Array:
        chances = self.chances(values)
        if self.bars is not None:
            chances[:, :, 0] = self.bars
        return chances.argmax(axis=2)

    def found(self, values: Floats) -> Mask:
        return self.decide(values) > 0

    def by_question(self, columns: Floats, join: np.ufunc) -> Floats:
        """[anything, width] gives [anything, questions]."""
        return columns if self.width == len(self.questions) else join.reduceat(columns, self.bounds[:-1], axis=1)

    def confidence(self, values: Floats, decided: Array) -> Floats:
        """[rows, questions]"""
        return np.take_along_axis(self.chances(values), decided[:, :, None], axis=2)[:, :, 0]

    def decode(self, values: Floats) -> tuple[list[Any], list[float | None]]:
        """A row's score is the chance that all its decisions are right."""
        decided = self.decide(values)
        rows = ({self.questions[q]: self.classes[q][row[q] - 1] for q in np.flatnonzero(row)} for row in decided)
        return list(map(self.label_of, rows)), list(self.confidence(values, decided).prod(axis=1).tolist())

    def is_wrong(self, label: Any, truth: Any) -> bool:
        return self.answers(label) != self.answers(truth)

    def columns(self, coded: Array) -> Floats:
        return (coded[:, self.owner] == np.arange(self.width) - self.bounds[self.owner] + 1).astype(np.float32)

    def from_columns(self, columns: Floats) -> Array:
        return self.chances(columns).argmax(axis=2)

    def quality(self, outputs: Floats, coded: Array, missed: int = 0) -> float:
        """Micro-F1 or, with a `background`, accuracy."""
        decided = self.decide(self.values(outputs))
        if self.form == "background":
            return float((decided == coded).sum() / (coded.size + missed))
        given = int((decided > 0).sum() + (coded != 0).sum()) + missed
        return 2 * int(((decided == coded) & (coded > 0)).sum()) / max(given, 1)

    def _with_class_weight(self, class_weight: Any) -> Self:
        if class_weight == "auto":
            return self
        if not isinstance(class_weight, dict):
            return replace(self, tilts=(-self.prior if class_weight else 0 * self.prior).tolist())
        columns = [self.heading(q, code)[1] for q, own in enumerate(self.classes) for code in range(1, len(own) + 1)]
        if unknown := set(class_weight) - set(columns):
            raise InputError(
                f"class_weight has the unknown labels {listed(unknown)}. There are {listed(set(columns))}."
            )
        return replace(self, tilts=[float(np.log(class_weight.get(label, 1.0))) for label in columns])

    @cached_property
    def _offsets(self) -> Floats:
        return np.add(self.shifts or 0.0, self.tilts or 0.0)

    def log_chances(self, outputs: Floats) -> Floats:
        """[rows, questions, codes]"""
        logits = outputs.astype(np.float64) / self.temperature + self._offsets
        return log_softmax(np.hstack((logits, np.tile([0, NEVER], (len(logits), 1))))[:, self.slots], axis=2)
