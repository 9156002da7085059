"""The default players, which share one encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from whyword import recipe
from whyword.players.base import Generated, Kind, Losses, Minibatch, Shape, span_loss
from whyword.players.encoders import Encoder, SentenceLSTM, WordLayer
from whyword.players.passages import PassagePlayers, Spread
from whyword.players.predictors import GatedPredictor, Head, gated_mean
from whyword.players.tensors import Inputs, gather, group_mean
from whyword.settings import Settings


class SharedPlayers(PassagePlayers):
    """The default. One encoder serves the full-text classifier, the generator and the predictor.

    A third opinion joins the gate and the topic model: the *strength* is how far the word leans towards any label.
    """

    kinds = ("passage", "anywhere")

    def __init__(self, settings: Settings, shape: Shape, encoder: Encoder | None = None) -> None:
        def head(width: int) -> Head:
            return Head(width=width, parts=shape.parts, target=shape.target)

        def lstm(width: int) -> Encoder:
            return SentenceLSTM(vectors=shape.vectors, width=width, relation=shape.relation)

        words = WordLayer(vectors=shape.vectors, width=recipe.COMPLEMENT_WIDTH, relation=shape.relation)
        adversary = GatedPredictor(words, head(recipe.COMPLEMENT_WIDTH))
        probe = GatedPredictor(lstm(recipe.COMPLEMENT_WIDTH), head(recipe.COMPLEMENT_WIDTH))
        super().__init__(settings, shape, (), adversary=adversary, probe=probe)
        encoder, outputs = encoder or lstm(settings.hidden or self.default_width(shape)), shape.target.width
        self.predictor = GatedPredictor(encoder, head(encoder.width))
        self.gate = nn.Linear(encoder.width, 2)  # from the word's own state, and from its sentence's
        self.label_gate = nn.Parameter(torch.zeros(outputs, encoder.width)) if settings.introspect else None
        self.strength_spread = Spread()
        self.leaning_moments: Tensor  # The mean word's outputs.
        self.register_buffer("leaning_moments", torch.zeros(outputs))

    @classmethod
    def default_width(cls, shape: Shape) -> int:
        return recipe.WIDTHS[shape.target.width > recipe.FEW_OUTPUTS or shape.parts > 1]

    def adopt(self, kind: Kind) -> None:
        """Evidence from anywhere is introspective by its widening (model/widening.py), and not by this term.

        A pair's words have no strength, since what each means for the label depends on the other text.
        """
        self.blend.copy_(
            torch.tensor(recipe.BLENDS[kind] if self.shape.parts == 1 else recipe.BLENDS[kind]._replace(strength=0.0))
        )
        self.introspection.fill_(float(self.label_gate is not None and kind == "passage"))

    def generate(self, inputs: Inputs) -> Generated:
        states, gate, outputs = self._read(inputs)
        gate, topic = self.gate_spread(gate), self._topic(inputs)
        opinions = gate, self.topic_spread(topic.detach()), self.strength_spread(self._strength(states))
        heard = None
        if self.label_gate is not None and (self.training or self.introspection):  # Eq. 12
            told = self.told(outputs, inputs["flip"]) @ self.label_gate
            heard = self.introspection * torch.tanh((gather(told, inputs["text"]) * states.detach()).sum(dim=1))
        return Generated(outputs, self._blended(opinions, heard, self.blend, inputs), opinions, topic)

    def predict(self, inputs: Inputs) -> Tensor:
        return self.predictor(inputs)

    def warm_up_losses(self, step: Minibatch) -> Losses:
        """The generator starts from the full-text classifier's gate, and the topic model from imitating that."""
        generated = self.generate(step.inputs)
        return {"full_text": step.loss(generated.outputs)} | self._topic_losses(generated, step, warm=True)

    def extra_losses(self, generated: Generated, step: Minibatch) -> Losses:
        """The warm-up's losses stay on, and the adversary now picks the topic model's hard negatives."""
        return {"full_text": step.loss(generated.outputs)} | self._topic_losses(generated, step, warm=False)

    def span_loss(self, inputs: Inputs, inside: Tensor, known: Tensor) -> Tensor:
        """The spans rank words within a text. The threshold says how many to keep."""
        _, scores, _, topic, _ = self.generate(inputs)
        assert topic is not None
        texts = inputs["text"], inputs["text_sizes"]
        scores = 2 * (scores - group_mean(scores, *texts)) + group_mean(inside, *texts).logit(recipe.SPAN_DOUBT)
        return span_loss(scores, inside, known) + functional.mse_loss(topic[known], inside[known])

    def policy_parameters(self) -> list[nn.Parameter]:
        return [] if self.label_gate is None else [self.label_gate]

    def _read(self, inputs: Inputs) -> tuple[Tensor, Tensor, Tensor]:
        states = self.predictor.encoder(inputs)
        own, shared = self.gate(states).unbind(dim=1)
        gate = own + self._context(shared, inputs) + recipe.GATE_START
        return states, gate, self.predictor.head(gated_mean(states, gate, inputs))

    def _strength(self, states: Tensor) -> Tensor:
        leanings = self.predictor.head.leanings(states).detach()
        if self.training:
            self.leaning_moments.lerp_(leanings.mean(dim=0), recipe.MOMENTUM)
        return (leanings - self.leaning_moments).square().sum(dim=1).sqrt()
