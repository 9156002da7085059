"""The generator, the predictor and the complement predictors, in the two architectures."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from whyword.arrays import Floats
from whyword.game.decider import Role
from whyword.game.encoders import DROPOUT, Encoder, SentenceLSTM, TextRNN, WordLayer
from whyword.game.layout import Arrays
from whyword.game.readers import GatedReader, Head, MaxReader, gated_mean
from whyword.game.tensors import Inputs, drop, gather, group_mean, to_tensors
from whyword.settings import Settings

_PLACES = 6


@dataclass(frozen=True)
class Shape:
    """The sizes of the networks."""

    hidden: int
    vectors: int
    prior: Floats
    parts: int
    relation: bool


class Blend(NamedTuple):
    """What counts in a word's score, beside the gate with its weight of 1."""

    topic: float
    strength: float
    locality: float  # 0 ranks words across all texts, 1 within each text.


GATE_ALONE = Blend(topic=0.0, strength=0.0, locality=0.4)


class Generated(NamedTuple):
    outputs: Tensor  # [rows, outputs] from the whole text
    scores: Tensor  # [words]
    untold: Tensor | None = None  # [words] the scores without the told label's part
    topic: Tensor | None = None  # [words] the topic model's estimate of the chance of being selected


class Players(nn.Module):
    """`adversary` plays in the game. `probe` is trained afresh on the final complements."""

    def __init__(self, settings: Settings, shape: Shape, *, adversary: nn.Module, probe: nn.Module) -> None:
        super().__init__()
        self.parts, self.outputs = shape.parts, len(shape.prior)
        self.adversary = adversary if settings.adversary else None
        self.probe: nn.Module | None = probe
        self.introspection: Tensor  # How much of the told label's effect is let through.
        self.register_buffer("introspection", torch.tensor(float(settings.introspect)))

    def generate(self, inputs: Inputs) -> Generated:
        raise NotImplementedError

    def classify(self, inputs: Inputs) -> Tensor:
        """The outputs from the whole text."""
        raise NotImplementedError

    def predict(self, inputs: Inputs) -> Tensor:
        raise NotImplementedError

    def policy_parameters(self) -> list[nn.Parameter]:
        """Those that only the generator's reward trains."""
        raise NotImplementedError

    def told(self, outputs: Tensor, flip: Tensor) -> Tensor:
        """Eq. 11, [texts, outputs]: the likeliest label, or the runner-up where `flip` is 1. A number is mirrored."""
        outputs, flip = outputs.detach(), flip[:, None]
        if self.outputs == 1:
            told = outputs * (1 - 2 * flip)
        else:
            best = functional.one_hot(outputs.topk(2, dim=1).indices, self.outputs).to(outputs.dtype)
            told = best[:, 0] * (1 - flip) + best[:, 1] * flip
        return torch.cat([told] * self.parts, dim=1).view(-1, self.outputs)

    @property
    def device(self) -> torch.device:
        return self.introspection.device

    @property
    def roles(self) -> tuple[Role, ...]:
        optional: tuple[Role, ...] = ("adversary", "probe")
        return ("generator", "predictor", *(role for role in optional if getattr(self, role) is not None))

    def forward(self, role: Role, inputs: Inputs) -> tuple[Tensor, ...]:
        if role == "generator":
            return self.generate(inputs)[:2]
        return (self.predict(inputs) if role == "predictor" else getattr(self, role)(inputs),)

    def run(self, role: Role, arrays: Arrays) -> list[Floats]:
        with torch.inference_mode():
            return [tensor.cpu().numpy() for tensor in self(role, to_tensors(arrays, self.device))]


class Spread(nn.Module):
    """Standardise by running statistics, so that selection costs mean the same on every data set."""

    def __init__(self) -> None:
        super().__init__()
        self.moments: Tensor
        self.register_buffer("moments", torch.tensor([0.0, 1.0]))

    def forward(self, values: Tensor) -> Tensor:
        if self.training:
            with torch.no_grad():
                self.moments.lerp_(torch.stack((values.mean(), values.std(correction=0))), 0.1)
        mean, spread = self.moments.clone().unbind()
        return (values - mean) / (spread + 1e-3)


class SharedPlayers(Players):
    """The default. One encoder serves the full-text classifier, the generator and the predictor.

    A word's score joins three opinions, which `blend` weighs. The *gate* is the word's weight in the full-text
    classifier, so the generator never starts from nothing. The *topic model* is linear in the frozen vectors of the
    word's clause and sentence, and learns from the selection itself: too simple to memorise, it keeps what the evidence
    has in common and drops the rest. The *strength* is how far the word leans towards any label.
    """

    def __init__(self, settings: Settings, shape: Shape, transformer: Any = None) -> None:
        prior = torch.from_numpy(shape.prior)
        width = shape.hidden

        def head(width: int) -> Head:
            return Head(width=width, parts=shape.parts, prior=prior)

        def lstm(width: int) -> Encoder:
            return SentenceLSTM(vectors=shape.vectors, width=width, relation=shape.relation)

        words = WordLayer(vectors=shape.vectors, width=64, relation=shape.relation)
        super().__init__(settings, shape, adversary=GatedReader(words, head(64)), probe=GatedReader(lstm(64), head(64)))
        if transformer is None:
            encoder = lstm(width)
        else:
            from whyword.game.transformer import TransformerEncoder

            encoder = TransformerEncoder(transformer, relation=shape.relation)
        self.predictor = GatedReader(encoder, head(encoder.width))
        self.gate = nn.Linear(encoder.width, 2)  # from the word's own state, and from its sentence's
        self.sentence_gate = nn.Parameter(torch.zeros(shape.vectors))
        self.topic = nn.Parameter(torch.zeros(2, shape.vectors))  # for the word's clause, and for its sentence
        self.place = nn.Parameter(torch.zeros(2, _PLACES))  # for the gate, and for the topic model
        self.label_gate = nn.Parameter(torch.zeros(self.outputs, encoder.width)) if settings.introspect else None
        self.gate_spread, self.topic_spread, self.strength_spread = Spread(), Spread(), Spread()
        self.leaning_moments: Tensor  # The mean word's outputs.
        self.register_buffer("leaning_moments", torch.zeros(self.outputs))
        self.blend: Tensor
        self.register_buffer("blend", torch.tensor(GATE_ALONE))

    def generate(self, inputs: Inputs, blend: Blend | None = None) -> Generated:
        states, gate, outputs = self._read(inputs)
        topic = self._topic(inputs)
        topic_weight, strength_weight, locality = (
            self.blend if blend is None else self.blend.new_tensor(blend)
        ).unbind()
        summed = (
            self.gate_spread(gate)
            + topic_weight * self.topic_spread(topic.detach())
            + strength_weight * self.strength_spread(self._strength(states))
        )
        spread = 1 + 0.75 * topic_weight + 0.5 * strength_weight
        scores = untold = self._localise(summed / spread, locality, inputs)
        if self.label_gate is not None:  # Eq. 12
            told = self.told(outputs, inputs["flip"]) @ self.label_gate
            heard = self.introspection * torch.tanh((gather(told, inputs["text"]) * states.detach()).sum(dim=1))
            scores = self._localise((summed + heard) / spread, locality, inputs)
        return Generated(outputs, scores, untold, topic)

    def classify(self, inputs: Inputs) -> Tensor:
        return self._read(inputs)[2]

    def predict(self, inputs: Inputs) -> Tensor:
        return self.predictor(inputs)

    def policy_parameters(self) -> list[nn.Parameter]:
        return [] if self.label_gate is None else [self.label_gate]

    def _read(self, inputs: Inputs) -> tuple[Tensor, Tensor, Tensor]:
        states = self.predictor.encoder(inputs)
        own, shared = self.gate(states).unbind(dim=1)
        bag = gather(drop(inputs["vectors"], DROPOUT, self.training) @ self.sentence_gate, inputs["ids"])
        sentences = inputs["sentence"], inputs["sentence_sizes"]
        gate = own + group_mean(shared, *sentences) + group_mean(bag, *sentences, 0.5) + self._place(inputs, 0) - 2
        return states, gate, self.predictor.head(gated_mean(states, gate, inputs))

    def _topic(self, inputs: Inputs) -> Tensor:
        in_clause, in_sentence = gather(inputs["vectors"] @ self.topic.T, inputs["ids"]).unbind(dim=1)
        clause = group_mean(in_clause, inputs["clause"], inputs["clause_sizes"], 0.75)
        sentence = group_mean(in_sentence, inputs["sentence"], inputs["sentence_sizes"], 0.75)
        return 0.3 * clause + 0.2 * sentence + self._place(inputs, 1)

    def _strength(self, states: Tensor) -> Tensor:
        leanings = self.predictor.head.leanings(states).detach()
        if self.training:
            self.leaning_moments.lerp_(leanings.mean(dim=0), 0.1)
        return (leanings - self.leaning_moments).square().sum(dim=1).sqrt()

    def _place(self, inputs: Inputs, which: int) -> Tensor:
        """A piecewise-linear function of the relative position, for texts that follow a fixed order."""
        knots = torch.arange(_PLACES, device=self.device)
        return (1 - (inputs["place"][:, None] * (_PLACES - 1) - knots).abs()).relu() @ self.place[which]

    @staticmethod
    def _localise(scores: Tensor, locality: Tensor, inputs: Inputs) -> Tensor:
        """Raise the bar in texts that are rich in evidence, and lower it in the others."""
        richness = group_mean(scores.clamp(-20, 20).exp(), inputs["text"], inputs["text_sizes"]).log()
        return scores - locality * richness


class SeparatePlayers(Players):
    """Section 4.2: each player has its own recurrent encoder, and the told label starts the generator's."""

    def __init__(self, settings: Settings, shape: Shape) -> None:
        width = shape.hidden

        def encoder() -> Encoder:
            return TextRNN(vectors=shape.vectors, width=width, relation=shape.relation, cell=settings.encoder)

        def reader() -> nn.Module:
            return MaxReader(encoder(), Head(width=width, parts=shape.parts, prior=torch.from_numpy(shape.prior)))

        super().__init__(settings, shape, adversary=reader(), probe=reader())
        self.classifier, self.predictor = reader(), reader()
        self.generator, self.score = encoder(), nn.Linear(width, 1)
        self.label_state = nn.Parameter(torch.randn(self.outputs, width)) if settings.introspect else None

    def generate(self, inputs: Inputs) -> Generated:
        """The classifier is pretrained (Eq. 11), so it takes no gradient here."""
        with torch.no_grad():
            outputs = self.classify(inputs)
        start = None if self.label_state is None else self.told(outputs, inputs["flip"]) @ self.label_state
        return Generated(outputs, self.score(self.generator(inputs, start))[:, 0])

    def classify(self, inputs: Inputs) -> Tensor:
        return self.classifier(inputs)

    def predict(self, inputs: Inputs) -> Tensor:
        return self.predictor(inputs)

    def policy_parameters(self) -> list[nn.Parameter]:
        told = [] if self.label_state is None else [self.label_state]
        return [*self.generator.parameters(), *self.score.parameters(), *told]


def build_players(settings: Settings, shape: Shape, transformer: Any = None) -> Players:
    return SeparatePlayers(settings, shape) if settings.recurrent else SharedPlayers(settings, shape, transformer)
