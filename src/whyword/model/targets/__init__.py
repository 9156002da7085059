"""What is predicted. Each kind of target is one class, which turns labels into arrays, and outputs into decisions."""

from whyword.model.targets.answers import Aspects, Labels
from whyword.model.targets.base import Target
from whyword.model.targets.classes import Classes
from whyword.model.targets.number import Number
from whyword.model.targets.question import Question
from whyword.model.targets.several import Several

__all__ = ["TARGETS", "Aspects", "Classes", "Labels", "Number", "Question", "Several", "Target"]


TARGETS: dict[str, type[Target]] = {target.kind: target for target in (Classes, Number, Labels, Aspects)}
