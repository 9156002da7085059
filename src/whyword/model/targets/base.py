"""What every kind of target answers.

A decision takes four forms. *Labels* are the user's own values. *Coded* targets are labels as an array. *Outputs*
[rows, width] come from the networks. *Values* are what `verify` returns: probabilities, or numbers in the user's units.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np

from whyword.arrays import Array, Floats, Ints, Mask
from whyword.errors import InputError
from whyword.report.classes import class_figures
from whyword.settings import Settings

if TYPE_CHECKING:
    from torch import Tensor

MIN_ROWS = 10
SHARPNESS = 12.0  # turns estimates of `columns` into logits that are a little surer than is true
Numbers = TypeVar("Numbers", "Tensor", Floats)


class Wording(NamedTuple):
    """How people are told about a kind of target."""

    measure: str  # what `quality` is
    metric: str  # its name on the Hugging Face hub
    achieves: str  # completes "the model ...", given the quality
    other_label: str  # what the flip test tells the generator
    other_text: str  # where the sway test takes sentences from


@dataclass(frozen=True)
class Target(ABC):
    """The losses take and give tensors, but use only their methods, so that a target needs no torch.

    The methods that have no body here are about one decision a row. A target of several has a `question` for each.
    """

    kind: ClassVar[str]
    wording: ClassVar[Wording]
    column_scale: ClassVar[float] = 1.0  # about what turns estimates of `columns` into outputs
    penalty: ClassVar[float] = 1.5  # on the squared weights of a linear learner of them
    brevity: ClassVar[float] = 1.0  # how much shorter quotes are worth, against the quality
    by_presence: ClassVar[bool] = False  # whether it asks what is in a text, so that absence needs no evidence
    has_margins: ClassVar[bool] = False  # whether an estimate beyond one of `columns` is as good as an exact one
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
    @abstractmethod
    def strata(cls, labels: list[Any]) -> Sequence[Hashable]:
        """The kinds of row that the held-out part should have its share of."""

    @classmethod
    @abstractmethod
    def fit(cls, labels: list[Any], settings: Settings) -> Self:
        """The target of these training labels."""

    def check_known(self, labels: list[Any]) -> None:
        """Refuse labels that this target cannot be graded against."""
        self.check_labels(labels)

    @property
    @abstractmethod
    def reading(self) -> dict[str, Any]:
        """The keywords with which `read_table` gives labels of this kind."""

    @abstractmethod
    def matched(self, labels: list[Any]) -> list[Any]:
        """A file's labels as this target spells them."""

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
        """The target that the networks learn."""
        return self

    @property
    def learned(self) -> "Target":
        """The target that the model keeps once training is over."""
        return self

    def for_training(self, labels: list[Any]) -> list[Any]:
        """The labels as `trained` takes them."""
        return labels

    @property
    def width(self) -> int:
        return len(self.prior)

    @property
    @abstractmethod
    def choices(self) -> list[Any] | None:
        """Every label that can be decided, where they can be listed."""

    @abstractmethod
    def values(self, outputs: Floats) -> Floats: ...

    @abstractmethod
    def decide(self, values: Floats) -> Array:
        """[rows] coded decisions."""

    def decode(self, values: Floats) -> tuple[list[Any], list[float | None]]:
        """The decisions as labels, and their scores."""
        raise NotImplementedError

    def told_decision(self, values: Floats, *, flip: bool) -> Array:
        """[rows] the coded decision or, with `flip`, the most plausible wrong one."""
        raise NotImplementedError

    def sides(self, evidence: Floats, outputs: Floats | None, row: Ints) -> Floats:
        """[words, 2 or more] how far each word's evidence [words, width] speaks for each side of the question.

        Given the whole texts' `outputs` and each word's `row`, the question is between the two decisions that are in
        the running. Neither side is favoured.
        """
        raise NotImplementedError

    @property
    def skew(self) -> Floats:
        """[width] the direction in which outputs favour what is common over what is rare."""
        return np.zeros(self.width, np.float32)

    def details(self, values: Floats) -> list[dict[str, Any]]:
        """What a record can say of each row beyond its label and score."""
        return [{} for _ in values]

    def confidence(self, values: Floats, decided: Array) -> Floats:
        """[rows] the probability of the coded decisions, for a target that is `scored`."""
        raise NotImplementedError

    @property
    def relevant(self) -> int | None:
        """The column of the values by which candidates are ranked for a query, if there is one."""
        return None

    # Training

    @abstractmethod
    def losses(self, outputs: "Tensor", coded: "Tensor") -> "Tensor":
        """[rows] Eq. 7."""

    @abstractmethod
    def bounded_losses(self, outputs: "Tensor", coded: "Tensor", *, hard: bool) -> "Tensor":
        """[rows] the stand-in for `losses` in the generator's reward. `hard` asks for the paper's 0 or 1."""

    def column_weights(self, coded: Array, weights: Floats) -> Floats:
        """[rows, 1 or width] for `columns`, from the examples' weights. These must balance the classes alone."""
        return (weights * self.row_weights(coded))[:, None]

    def weighted(self, coded: Array, weights: Floats) -> tuple[Self, Floats]:
        """The target for training rows with the user's `weights`, and what is left of those for the rows."""
        return self, weights / weights.mean()

    def row_weights(self, coded: Array) -> Floats:
        """[rows] how much each training row counts. The mean over the training rows is 1."""
        return np.ones(len(coded), np.float32)

    def told(self, outputs: "Tensor", flip: "Tensor") -> "Tensor":
        """Eq. 11, [rows, width]: the decision, or where flip [rows, 1] is 1, the most plausible wrong one."""
        raise NotImplementedError

    def contrasts(self, weights: Numbers) -> Numbers:
        """A tensor or an array [width, anything], without any part that cannot change the values."""
        return weights

    # Held-out rows

    def qualities(self, outputs: Floats, coded: Array) -> Floats:
        """[rows] each row's part in the one figure that `wording.measure` names."""
        raise NotImplementedError

    def quality(self, outputs: Floats, coded: Array) -> float:
        return float(self.qualities(outputs, coded).mean())

    def fits(self, outputs: Floats, coded: Array) -> Floats:
        """[rows] like `qualities`, but without the noise of an all-or-nothing decision."""
        return self.qualities(outputs, coded)

    def merit(self, outputs: Floats, coded: Array) -> float:
        """What chooses between ways of reading."""
        return self.quality(outputs, coded)

    @abstractmethod
    def held_out_loss(self, outputs: Floats, coded: Array) -> float:
        """What chooses between checkpoints."""

    def expected_quality(self, outputs: Floats, reference: Floats) -> Floats:
        """[rows] the quality of deciding from `outputs`, if the outputs `reference` tell the truth's chances.

        It needs no labels, so it varies far less from one set of rows to another than `quality` does.
        """
        raise NotImplementedError

    def divergence(self, outputs: Floats, reference: Floats) -> float:
        """How far two views' values lie apart, on average."""
        return float(np.square(self.values(outputs) - self.values(reference)).mean())

    def calibrated(self, outputs: Floats, coded: Array) -> Self:
        return self

    # Metrics

    @abstractmethod
    def figures(self, outputs: Floats, labels: list[Any]) -> dict[str, Any]:
        """The target's part of `evaluate`."""

    def by_class(self, truths: list[Any], decided: list[Any]) -> dict[str, Any] | None:
        """Precision, recall, F1 and count for each of `choices`, from the true and the decided labels."""
        return class_figures(zip(truths, decided, strict=True), self.choices) if self.choices else None

    def shaped(self, values: Floats) -> Any:
        """The values as `predict_proba` and `verify` give them."""
        return values

    @abstractmethod
    def view_figures(self, views: dict[str, Floats | None], labels: list[Any]) -> dict[str, float | None]:
        """The main figure again for each other view's outputs, such as the full text's."""

    def kinds(self, coded: Array) -> Array:
        """[rows] whole numbers that are equal for like rows."""
        raise NotImplementedError

    def indicators(self, coded: Array) -> Floats:
        """[rows, kinds] 1 where a row is of a kind."""
        kinds = self.kinds(coded)
        return (kinds[:, None] == np.unique(kinds)).astype(np.float32)

    def fair_weights(self, coded: Array) -> Floats:
        """[rows] weights under which rare kinds count as much as common ones."""
        raise NotImplementedError

    def credit(self, decided: Array, coded: Array) -> tuple[Floats, Floats]:
        """[rows] what each decision earned and could have earned. The sums' ratio is the quality on these rows."""
        raise NotImplementedError

    def skill(self, decided: Array, coded: Array) -> tuple[Floats, Floats]:
        """Like `credit`, under `fair_weights`, and scaled so that the best constant guess has 0."""
        raise NotImplementedError

    def differs(self, decided: Array, others: Array) -> Mask:
        """[rows] where two coded decisions are too far apart to count as one."""
        raise NotImplementedError

    @abstractmethod
    def columns(self, coded: Array) -> Floats:
        """[rows, width] the values that a least-squares learner should aim for."""

    def from_columns(self, columns: Floats) -> Array:
        """Coded decisions from such a learner's estimates [..., width]."""
        raise NotImplementedError

    def guessed(self, estimates: Floats, known: Floats) -> Floats:
        """Such estimates [rows, width] as columns to learn from, with each label as common as in the `known` columns.

        Left to itself, self-training drifts towards the commonest label.
        """
        return estimates

    # Reports

    @property
    def tolerance(self) -> float | None:
        """How far a predicted number may miss before a report calls it wrong."""
        return None

    @abstractmethod
    def is_wrong(self, label: Any, truth: Any) -> bool: ...

    def names(self, decided: list[Any], others: Sequence[Any] = ()) -> dict[Any, str]:
        """The heading under which each of these labels is listed, in order."""
        raise NotImplementedError
