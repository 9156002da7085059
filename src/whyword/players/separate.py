"""The paper's players."""

import torch
from torch import nn

from whyword import recipe
from whyword.players.base import Generated, Losses, Minibatch, Players, Shape
from whyword.players.recurrent import MaxPredictor, TextRNN
from whyword.players.tensors import Inputs
from whyword.settings import Settings


class SeparatePlayers(Players):
    """Section 4.2: each player has its own recurrent encoder, and the told label starts the generator's.

    In the text, the classifier that tells the label is trained first and then frozen. In the authors' code it goes on
    learning, and its pooled state starts the generator too.
    """

    pace = recipe.PAPER_PACE

    def __init__(self, settings: Settings, shape: Shape) -> None:
        width = settings.hidden or 400

        def predictor() -> MaxPredictor:
            return MaxPredictor(TextRNN(shape, width, settings.encoder), shape)

        super().__init__(settings, shape, adversary=predictor(), probe=predictor())
        self.hidden, self.classifier, self.predictor = width, predictor(), predictor()
        self.generator, self.score = TextRNN(shape, width, settings.encoder), nn.Linear(width, 1)
        starts, introspect = self.generator.start_width, settings.introspect
        self.label_state = nn.Parameter(torch.randn(shape.target.width, starts)) if introspect else None
        self.summary = nn.Linear(width, starts) if introspect and settings.reward == "authors" else None

    def generate(self, inputs: Inputs) -> Generated:
        """Eqs. 11 and 12. The reward's gradient never reaches the classifier."""
        if self.label_state is None:  # Then nothing in training reads the classifier's outputs.
            outputs = inputs["flip"].new_empty(0) if self.training else self.classifier(inputs)
            return Generated(outputs, self.score(self.generator(inputs))[:, 0])
        with torch.set_grad_enabled(torch.is_grad_enabled() and self.summary is not None):
            pooled = self.classifier.pooled(inputs)
            outputs = self.classifier.head(pooled)
        start = self.told(outputs, inputs["flip"]) @ self.label_state
        if self.summary is not None:
            start = start + self.summary(pooled.detach()).tanh()
        return Generated(outputs, self.score(self.generator(inputs, start))[:, 0])

    def warm_up_losses(self, step: Minibatch) -> Losses:
        return {"full_text": step.loss(self.classifier(step.inputs))}

    def extra_losses(self, generated: Generated, step: Minibatch) -> Losses:
        return {} if self.summary is None else {"full_text": step.loss(generated.outputs)}

    def policy_parameters(self) -> list[nn.Parameter]:
        told = [] if self.label_state is None else [self.label_state]
        told += [] if self.summary is None else self.summary.parameters()
        return [*self.generator.parameters(), *self.score.parameters(), *told]
