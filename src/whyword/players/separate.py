"""The paper's players."""

import torch
from torch import Tensor, nn

from whyword.players.base import Generated, Lesson, Losses, Pace, Players, Shape
from whyword.players.encoders import Encoder
from whyword.players.predictors import Head
from whyword.players.recurrent import MaxPredictor, TextRNN
from whyword.players.tensors import Inputs
from whyword.settings import Settings


class SeparatePlayers(Players):
    """Section 4.2: each player has its own recurrent encoder, and the told label starts the generator's."""

    pace = Pace(flipped_share=0.0, memory=0.0, with_ngrams=False, like_lengths=True, introspection_steps=(1.0,))

    def __init__(self, settings: Settings, shape: Shape) -> None:
        width = settings.hidden or self.default_width(shape)

        def encoder() -> Encoder:
            return TextRNN(vectors=shape.vectors, width=width, relation=shape.relation, cell=settings.encoder)

        def predictor() -> nn.Module:
            return MaxPredictor(encoder(), Head(width=width, parts=shape.parts, target=shape.target))

        super().__init__(settings, shape, adversary=predictor(), probe=predictor())
        self.classifier, self.predictor = predictor(), predictor()
        self.generator, self.score = encoder(), nn.Linear(width, 1)
        self.label_state = nn.Parameter(torch.randn(shape.target.width, width)) if settings.introspect else None

    @classmethod
    def default_width(cls, shape: Shape) -> int:
        return 400

    def generate(self, inputs: Inputs) -> Generated:
        """The classifier is pretrained (Eq. 11), so it takes no gradient here."""
        with torch.no_grad():
            outputs = self.classifier(inputs)
        start = None if self.label_state is None else self.told(outputs, inputs["flip"]) @ self.label_state
        return Generated(outputs, self.score(self.generator(inputs, start))[:, 0])

    def predict(self, inputs: Inputs) -> Tensor:
        return self.predictor(inputs)

    def warm_up_losses(self, lesson: Lesson) -> Losses:
        return {"full_text": lesson.loss(self.classifier(lesson.inputs))}

    def policy_parameters(self) -> list[nn.Parameter]:
        told = [] if self.label_state is None else [self.label_state]
        return [*self.generator.parameters(), *self.score.parameters(), *told]
