"""The default players, which share one encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from whyword import recipe
from whyword.players.base import Generated, Kind, Losses, Minibatch, Players, Shape, span_loss
from whyword.players.encoders import Encoder, SentenceLSTM, WordLayer
from whyword.players.predictors import GatedPredictor, Head, gated_mean
from whyword.players.tensors import Inputs, drop, gather, group_mean, total
from whyword.players.topic import hardness, position_loss, topic_loss
from whyword.settings import Settings


class Spread(nn.Module):
    """Standardise by running statistics, so that selection costs mean the same on every data set."""

    def __init__(self) -> None:
        super().__init__()
        self.moments: Tensor
        self.register_buffer("moments", torch.tensor([0.0, 1.0]))

    def forward(self, values: Tensor) -> Tensor:
        if self.training:
            with torch.no_grad():
                self.moments.lerp_(torch.stack((values.mean(), values.std(correction=0))), recipe.MOMENTUM)
        mean, spread = self.moments.clone().unbind()
        return (values - mean) / (spread + 1e-3)


class SharedPlayers(Players):
    """The default. One encoder serves the full-text classifier, the generator and the predictor.

    A word's score joins three opinions, which `blend` weighs. The *gate* is the word's weight in the full-text
    classifier, so the generator never starts from nothing. The *topic model* is linear in the frozen vectors of the
    word's clause and sentence, and learns from the selection itself: too simple to memorise, it keeps what the evidence
    has in common and drops the rest. The *strength* is how far the word leans towards any label.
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
        super().__init__(settings, shape, adversary=adversary, probe=probe)
        encoder, outputs = encoder or lstm(settings.hidden or self.default_width(shape)), shape.target.width
        self.predictor = GatedPredictor(encoder, head(encoder.width))
        self.gate = nn.Linear(encoder.width, 2)  # from the word's own state, and from its sentence's
        self.sentence_gate = nn.Parameter(torch.zeros(shape.vectors))
        self.topic = nn.Parameter(torch.zeros(2, shape.vectors))  # for the word's clause, and for its sentence
        self.place = nn.Parameter(torch.zeros(2, recipe.PLACES))  # for the gate, and for the topic model
        self.label_gate = nn.Parameter(torch.zeros(outputs, encoder.width)) if settings.introspect else None
        self.gate_spread, self.topic_spread, self.strength_spread = Spread(), Spread(), Spread()
        self.leaning_moments: Tensor  # The mean word's outputs.
        self.register_buffer("leaning_moments", torch.zeros(outputs))
        self.poorest: Tensor
        self.register_buffer("poorest", torch.tensor(recipe.POOREST))
        self.blend: Tensor
        self.register_buffer("blend", torch.tensor(recipe.GATE_ALONE))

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
        gate_place, topic_place = self._places(inputs)
        states, gate, outputs = self._read(inputs, gate_place)
        gate, topic = self.gate_spread(gate), self._topic(inputs) + topic_place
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
        _, scores, _, topic = self.generate(inputs)
        assert topic is not None
        texts = inputs["text"], inputs["text_sizes"]
        scores = 2 * (scores - group_mean(scores, *texts)) + group_mean(inside, *texts).logit(recipe.SPAN_DOUBT)
        return span_loss(scores, inside, known) + functional.mse_loss(topic[known], inside[known])

    def policy_parameters(self) -> list[nn.Parameter]:
        return [] if self.label_gate is None else [self.label_gate]

    def _read(self, inputs: Inputs, place: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        states = self.predictor.encoder(inputs)
        own, shared = self.gate(states).unbind(dim=1)
        vectors, sizes = drop(inputs["vectors"], recipe.DROPOUT, self.training), inputs["sentence_sizes"]
        bag = gather(functional.linear(vectors, self.sentence_gate[None]).view(-1), inputs["ids"])
        by_sentence = total(shared, inputs["sentence"], sizes.shape[0]) / sizes
        by_sentence = by_sentence + total(bag, inputs["sentence"], sizes.shape[0]) / sizes.sqrt() + recipe.GATE_START
        gate = own + gather(by_sentence, inputs["sentence"]) + place
        return states, gate, self.predictor.head(gated_mean(states, gate, inputs))

    def _topic(self, inputs: Inputs) -> Tensor:
        in_clause, in_sentence = gather(functional.linear(inputs["vectors"], self.topic), inputs["ids"]).unbind(dim=1)
        clause = group_mean(in_clause, inputs["clause"], inputs["clause_sizes"], recipe.TOPIC_POWER)
        sentence = group_mean(in_sentence, inputs["sentence"], inputs["sentence_sizes"], recipe.TOPIC_POWER)
        return recipe.TOPIC_PARTS[0] * clause + recipe.TOPIC_PARTS[1] * sentence

    def _topic_losses(self, generated: Generated, step: Minibatch, *, warm: bool) -> Losses:
        """In the warm-up it imitates the gate alone, so that it does not learn from its own first guesses."""
        if step.select is None:
            return {}
        assert generated.topic is not None
        inputs, blend = step.inputs, self.blend.new_tensor(recipe.GATE_ALONE if warm else recipe.BLENDS["passage"])
        with torch.no_grad():
            chosen = step.select(self._blended(generated.opinions, None, blend, inputs))
        hard = hardness(self.adversary, inputs) if isinstance(self.adversary, GatedPredictor) and not warm else None
        loss = topic_loss(generated.topic, chosen, hard) + recipe.TOPIC_DECAY * self.topic.square().sum()
        return {"topic": loss + position_loss(generated.topic, self._places(inputs)[1])}

    def _strength(self, states: Tensor) -> Tensor:
        leanings = self.predictor.head.leanings(states).detach()
        if self.training:
            self.leaning_moments.lerp_(leanings.mean(dim=0), recipe.MOMENTUM)
        return (leanings - self.leaning_moments).square().sum(dim=1).sqrt()

    def _places(self, inputs: Inputs) -> tuple[Tensor, ...]:
        """Piecewise-linear functions of the relative position, for texts that follow a fixed order."""
        knots = torch.arange(recipe.PLACES, dtype=torch.float32, device=self.device)
        nearness = (1 - (inputs["place"][:, None] * (recipe.PLACES - 1) - knots).abs()).relu()
        return functional.linear(nearness, self.place).unbind(dim=1)

    def _blended(self, opinions: tuple[Tensor, ...], heard: Tensor | None, blend: Tensor, inputs: Inputs) -> Tensor:
        """Locality raises the bar in texts that are rich in evidence, and lowers it in the others."""
        (gate, topic, strength), (topic_weight, strength_weight, locality) = opinions, blend.unbind()
        summed = gate + topic_weight * topic + strength_weight * strength
        spread = 1 + recipe.OPINION_SPREADS[0] * topic_weight + recipe.OPINION_SPREADS[1] * strength_weight
        scores = (summed if heard is None else summed + heard) / spread
        richness = group_mean(scores.clamp(-20, 20).exp(), inputs["text"], inputs["text_sizes"]).log()
        return scores - locality * richness.maximum(self.poorest)
