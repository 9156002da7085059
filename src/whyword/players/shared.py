"""The default players, which share one encoder."""

import torch
from torch import Tensor, nn

from whyword import recipe
from whyword.players.base import Generated, Kind, Shape
from whyword.players.encoders import Encoder
from whyword.players.passages import PassagePlayers, RunningNorm
from whyword.players.predictors import GatedPredictor, gated_mean
from whyword.players.tensors import Inputs, gather
from whyword.settings import Settings


class SharedPlayers(PassagePlayers):
    """The default. One encoder serves the full-text classifier, the generator and the predictor.

    A third term joins the gate and the topic model: the *strength* is how far the word leans towards any label.
    """

    kinds = ("passage", "anywhere")
    predictor_type, span_scale = GatedPredictor, 2

    def __init__(self, settings: Settings, shape: Shape, encoder: Encoder | None) -> None:
        super().__init__(settings, shape, encoder)
        self.pace = recipe.SHARED_PACE if encoder is None else recipe.PRETRAINED_PACE
        width, outputs = self.predictor.encoder.width, shape.target.width
        self.gate = nn.Linear(width, 2)  # from the word's own state, and from its sentence's
        self.label_gate = nn.Parameter(torch.zeros(outputs, width)) if settings.introspect else None
        self.strength_spread = RunningNorm()
        self.leaning_moments: Tensor  # The mean word's outputs.
        self.register_buffer("leaning_moments", torch.zeros(outputs))

    def adopt(self, kind: Kind) -> None:
        """Only passages have the label's term. Other rationales use the label when they widen (model/widening.py).

        A pair's words have no strength, since what each means for the label depends on the other text.
        """
        blend = recipe.BLENDS[kind]
        self.blend.copy_(torch.tensor(blend if self.shape.parts == 1 else blend._replace(strength=0.0)))
        self.introspection.fill_(float(self.label_gate is not None and kind == "passage"))

    def generate(self, inputs: Inputs) -> Generated:
        states = self.predictor.encoder(inputs)
        own, shared = self.gate(states).unbind(dim=1)
        gate = own + self._context(shared, inputs) + recipe.GATE_START
        outputs = self.predictor.head(gated_mean(states, gate, inputs))
        gate, topic = self.gate_spread(gate), self._topic(inputs)
        terms = gate, self.topic_spread(topic.detach()), self.strength_spread(self._strength(states))
        label_term = None
        if self.label_gate is not None and (self.training or self.introspection):  # Eq. 12
            told = self.told(outputs, inputs["flip"]) @ self.label_gate
            label_term = self.introspection * (gather(told, inputs["text"]) * states.detach()).sum(dim=1).tanh()
        return Generated(outputs, self._blended(terms, label_term, self.blend, inputs), terms, topic)

    def policy_parameters(self) -> list[nn.Parameter]:
        return [] if self.label_gate is None else [self.label_gate]

    def _strength(self, states: Tensor) -> Tensor:
        logits = self.predictor.head.word_logits(states).detach()
        if self.training:
            self.leaning_moments.lerp_(logits.mean(dim=0), recipe.MOMENTUM)
        return (logits - self.leaning_moments).square().sum(dim=1).sqrt()
