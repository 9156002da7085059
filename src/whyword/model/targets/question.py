"""One question of several, as a target of classes. A model with a `background` is this, with one question."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np

from whyword.arrays import Array, Floats, Mask
from whyword.errors import InputError
from whyword.io.tables.labels import label_key
from whyword.io.tables.names import listed
from whyword.model.targets.answers import Aspects
from whyword.model.targets.base import Wording
from whyword.model.targets.classes import Classes
from whyword.model.targets.several import Several
from whyword.settings import Settings

NOT_MENTIONED = "not mentioned"
_ONLY = "label"  # the name of a background model's one question


@dataclass(frozen=True)
class Question(Classes):
    """Its outputs are its own columns of those of `several`. Its values have absent as one of the classes."""

    several: Several = field(kw_only=True)
    index: int = field(kw_only=True)

    by_presence = True

    @classmethod
    def of(cls, several: Several, index: int) -> "Question":
        """A label's classes are False and True. An aspect's start with NOT_MENTIONED."""
        own, counts = several.classes[index], several.counts[index]
        if several.form == "background":
            classes = sorted([several.background, *own])
            counts = [counts[[several.background, *own].index(label)] for label in classes]
            return cls(classes, counts, balanced=False, several=several, index=index)
        classes = [False if own == [True] else NOT_MENTIONED, *own]
        return OneOfSeveral(classes, counts, balanced=False, several=several, index=index)

    @classmethod
    def fit(cls, labels: list[Any], settings: Settings) -> Self:
        classes, weights = sorted(set(labels)), settings.class_weight
        alike = [label for label in classes if label_key(label) == label_key(settings.background)]
        if not alike:
            raise InputError(f"The background {settings.background!r:.40} is none of the classes {listed(classes)}.")
        background = settings.background if settings.background in alike else alike[0]
        background = classes[classes.index(background)]
        if isinstance(weights, dict):
            Classes.fit(labels, settings)  # refuses weights for unknown classes
            base = weights.get(background, 1.0)
            weights = {label: weights.get(label, 1.0) / base for label in classes if label != background}
        rows = [{} if label == background else {_ONLY: label} for label in labels]
        several = Aspects.fit(rows, settings.model_copy(update={"class_weight": weights}))
        return cast(Self, cls.of(replace(several, form="background", background=background, ranks_background=True), 0))

    @property
    def trained(self) -> Several:
        return self.several

    def for_training(self, labels: list[Any]) -> list[Any]:
        return [{} if label == self.several.background else {_ONLY: label} for label in labels]

    @property
    def own_columns(self) -> slice:
        return slice(*self.several.bounds[self.index : self.index + 2])

    @cached_property
    def absent(self) -> int:
        return self.classes.index(self.several.background) if self.several.form == "background" else 0

    @cached_property
    def codes(self) -> Array:
        """[classes] the code that each has in `several`."""
        return np.insert(np.arange(1, len(self.classes)), self.absent, 0)

    @cached_property
    def prior(self) -> Floats:
        return self.several.prior[self.own_columns]

    @property
    def nothing(self) -> Floats:
        return self.several.nothing[self.own_columns]

    def values(self, outputs: Floats) -> Floats:
        wide = np.zeros((len(outputs), self.several.width))
        wide[:, self.own_columns] = outputs
        return self.several.chances(self.several.values(wide))[:, self.index, self.codes]

    def found(self, values: Floats) -> Mask:
        """A label or an aspect alone always shows its closest evidence."""
        return (self.decide(values) != self.absent) | (self.several.form != "background")

    def merits(self, values: Floats) -> Floats:
        if self.several.bars is None:
            return values
        return np.where(self.codes == 0, self.several.bars[self.index], values)


@dataclass(frozen=True)
class OneOfSeveral(Question):
    """The audit scores it by F1, as most labels are absent so often that any model would be accurate."""

    wording = Wording("F1", "f1", "has an F1 of {:.0%}", "other answer", "a text with another answer")
