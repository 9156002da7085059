"""What every kind of target answers.

A decision takes four forms. *Labels* are the user's own values. *Coded* targets are labels as an array. *Outputs*
[rows, width] come from the scorers. *Values* are what `verify` returns: probabilities, or numbers in the user's units.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from whyword.arrays import Array, Floats, Mask
from whyword.errors import InputError
from whyword.settings import Settings

MIN_ROWS = 10


class Wording(NamedTuple):
    """How people are told about a kind of target."""

    measure: str  # what `quality` is
    metric: str  # its name on the Hugging Face hub
    achieves: str  # completes "the model ...", given the quality
    other_label: str  # what the flip test tells the generator
    other_text: str  # where the sway test takes sentences from


@dataclass(frozen=True)
class Target(ABC):
    """The questions that a model answers: one for classes or a number, and many for `Several`.

    How a kind is learned, tuned and graded is in players/losses.py, train/tuner/criteria.py and judge/.
    """

    kind: ClassVar[str]
    wording: ClassVar[Wording]
    by_presence: ClassVar[bool] = False  # whether it asks what is in a text, so that absence needs no evidence
    scored: ClassVar[bool]  # whether a decision has a probability

    # The user's labels

    @classmethod
    @abstractmethod
    def check_labels(cls, labels: list[Any]) -> None:
        """Refuse labels of a type that this kind cannot use."""

    @classmethod
    def check_learnable(cls, labels: list[Any]) -> list[str]:
        """Refuse labels that nothing can be learned from. Gives notices about lesser troubles."""
        if len(labels) < MIN_ROWS:
            raise InputError(
                f"Too few rows: {len(labels)} have a text and a label, and training needs {MIN_ROWS} or more."
            )
        if len(set(labels)) == 1:
            raise InputError(f"Every row has the label {labels[0]!r:.40}: that is one class, and training needs two.")
        return []

    @classmethod
    def strata(cls, labels: list[Any]) -> Sequence[Hashable]:
        """The kinds of row that the held-out part should have its share of."""
        return labels

    @classmethod
    @abstractmethod
    def fit(cls, labels: list[Any], settings: Settings) -> Self:
        """The target of these training labels."""

    def check_known(self, labels: list[Any]) -> None:
        """Refuse labels that this target cannot be graded against."""
        self.check_labels(labels)

    @property
    def reading(self) -> dict[str, Any]:
        """The keywords with which `read_table` gives labels of this kind."""
        return {"regression": not self.scored}

    def matched(self, labels: list[Any]) -> list[Any]:
        """A file's labels as this target spells them."""
        return labels

    @abstractmethod
    def truths(self, labels: list[Any]) -> list[Any]:
        """Like `matched`, but for a report, so nothing is refused. None stands for a label that cannot be compared."""

    @abstractmethod
    def encode(self, labels: list[Any]) -> Array:
        """[rows] coded targets."""

    # Decisions

    @property
    @abstractmethod
    def prior(self) -> Floats:
        """[width] the output that stands for no evidence."""

    @property
    def nothing(self) -> Floats:
        """[width] the output for a rationale without a word."""
        return self.prior

    @property
    def trained(self) -> "Target":
        """The target that the scorers learn."""
        return self

    def for_training(self, labels: list[Any]) -> list[Any]:
        """The labels as `trained` takes them."""
        return labels

    @property
    def width(self) -> int:
        return len(self.prior)

    @property
    def choices(self) -> list[Any] | None:
        """Every label that can be decided, where they can be listed."""
        return None

    @abstractmethod
    def values(self, outputs: Floats) -> Floats: ...

    @abstractmethod
    def decide(self, values: Floats) -> Array:
        """[rows] coded decisions."""

    @property
    def skew(self) -> Floats:
        """[width] the direction in which outputs favour what is common over what is rare."""
        return np.zeros(self.width, np.float32)

    def details(self, values: Floats) -> list[dict[str, Any]]:
        """What a record can say of each row beyond its label and score."""
        names = self.choices
        return [{"probabilities": dict(zip(names, row, strict=True))} if names else {} for row in values.tolist()]

    @abstractmethod
    def decode(self, values: Floats) -> tuple[list[Any], list[float | None]]:
        """The decisions as labels, and their scores."""

    def confidence(self, values: Floats, decided: Array) -> Floats:
        """The probability of the coded decisions, or 0 where the target is not `scored`."""
        return np.zeros(len(values))

    def runner_up(self, values: Floats) -> Array:
        """The second-best decisions. Several questions have none, and give the decisions themselves."""
        return self.decide(values)

    def found(self, values: Floats) -> Mask:
        """Which decisions need evidence."""
        return np.ones(len(values), bool)

    def shaped(self, values: Floats) -> Any:
        """The values as `predict_proba` and `verify` give them."""
        return values

    @abstractmethod
    def columns(self, coded: Array) -> Floats:
        """[rows, width] the values that a least-squares learner should aim for."""

    @abstractmethod
    def from_columns(self, columns: Floats) -> Array:
        """Coded decisions from such a learner's estimates [..., width]."""

    # Right and wrong

    @abstractmethod
    def quality(self, outputs: Floats, coded: Array, missed: int = 0) -> float:
        """The one figure that `wording.measure` names. `missed` counts more true labels, which it does not know."""

    def differs(self, decided: Array, others: Array) -> Mask:
        """Where two coded decisions are too far apart to count as one."""
        return decided != others

    def is_wrong(self, label: Any, truth: Any) -> bool:
        return bool(label != truth)

    @property
    def tolerance(self) -> float | None:
        """How far a predicted number may miss before it counts as wrong."""
        return None
