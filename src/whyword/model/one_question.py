"""One of a decider's several questions alone, as a decider of classes. A model with a `background` answers so."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from whyword.arrays import Floats
from whyword.batches.batch import Batch
from whyword.model.decider import Decider
from whyword.model.targets import Question, Several, Target
from whyword.scorers.architecture import Role
from whyword.scorers.networks import Proposal


@dataclass(frozen=True)
class QuestionDecider(Decider):
    target: Question

    @classmethod
    def of(cls, decider: Decider, index: int) -> "QuestionDecider":
        assert isinstance(decider.target, Several)
        return cls(**_parts(decider, Question.of(decider.target, index)))

    @property
    def whole(self) -> Decider:
        return Decider(**_parts(self, self.target.several))

    def propose(self, batch: Batch, *, flip: bool = False) -> Proposal:
        scores, outputs = self.whole.propose(batch)
        return Proposal(np.ascontiguousarray(scores[:, self.target.index]), outputs[:, self.target.own_columns])

    def outputs(self, shown: Batch, role: Role = "predictor") -> Floats:
        """In format 3, a `background` decision has the score that goes with having no quote."""
        target, outputs = self.target, self.whole.outputs(shown, role)[:, self.target.own_columns]
        if role != "predictor" or target.several.form != "background" or target.several.ranks_background:
            return outputs
        return np.where(target.found(target.values(outputs))[:, None], outputs, target.nothing)


def _parts(decider: Decider, target: Target) -> dict[str, Any]:
    return {field.name: getattr(decider, field.name) for field in fields(Decider)} | {"target": target}
