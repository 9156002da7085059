"""The players for several questions a text, and for a `background`."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from whyword import recipe
from whyword.model.targets import Several, Target
from whyword.players.base import Generated, Kind, Losses, Minibatch, Shape
from whyword.players.encoders import Encoder
from whyword.players.passages import PassagePlayers
from whyword.players.tensors import Inputs, drop, gather, group_mean, total
from whyword.settings import Settings


class PresenceHead(nn.Module):
    """Each word has odds for each question, and a text's odds are their sum. So one word is enough to find a label,
    and no word is needed to miss it. An aspect's class is read from the words that give it its odds.
    """

    def __init__(self, width: int, shape: Shape) -> None:
        super().__init__()
        target = shape.target
        assert isinstance(target, Several)
        self.questions = len(target.questions)
        self.from_states = nn.Linear(width, self.questions)
        self.from_vectors = nn.Parameter(torch.zeros(shape.vectors, self.questions))
        self.classes = nn.Linear(width, target.width) if target.width > self.questions else None
        present = np.logaddexp.reduceat(target.prior, target.bounds[:-1])
        self.start: Tensor
        self.owner: Tensor
        self.class_prior: Tensor
        self.register_buffer("start", torch.tensor(present - np.log(recipe.USUAL_WORDS)).float(), persistent=False)
        self.register_buffer("owner", torch.tensor(target.owner), persistent=False)
        self.register_buffer("class_prior", torch.tensor(target.prior - present[target.owner]), persistent=False)

    def forward(self, states: Tensor, inputs: Inputs, context: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The outputs [rows, width], and the words' logits [words, questions], which `context` adds to."""
        states = drop(states, recipe.DROPOUT, self.training)
        alone = gather(drop(inputs["vectors"], recipe.DROPOUT, self.training) @ self.from_vectors, inputs["ids"])
        logits = self.from_states(states) + alone + (self.start if context is None else self.start + context)
        odds, texts = logits.clamp(-30, 30).exp(), (inputs["text"], inputs["text_sizes"].shape[0])
        summed = total(odds, *texts)
        if self.classes is None:
            return summed.log(), logits
        pooled = total(odds[:, self.owner] * self.classes(states), *texts) / summed[:, self.owner] + self.class_prior
        chances = pooled.clamp(-30, 30).exp()
        totals = total(chances.T, self.owner, self.questions).T
        return ((summed / totals)[:, self.owner] * chances).log(), logits


class PresencePredictor(nn.Module):
    def __init__(self, encoder: Encoder, shape: Shape) -> None:
        super().__init__()
        self.encoder, self.head = encoder, PresenceHead(encoder.width, shape)

    def forward(self, inputs: Inputs) -> Tensor:
        return self.head(self.encoder(inputs), inputs)[0]

    def evidence(self, inputs: Inputs) -> Tensor:
        """[words, questions, classes]: what each word adds to each class of an aspect, against its other classes."""
        head, states = self.head, self.encoder(inputs)
        assert head.classes is not None
        odds, class_logits = head(states, inputs)[1].clamp(-30, 30).exp(), head.classes(states)
        shares = odds / group_mean(odds, inputs["text"], inputs["text_sizes"])
        owned = functional.one_hot(head.owner).T  # [questions, width]
        class_logits = class_logits - group_mean(class_logits.T, head.owner, owned.sum(dim=1)).T
        return shares[:, :, None] * class_logits[:, None] * owned


class PresencePlayers(PassagePlayers):
    """One encoder reads the whole text and the quotes. The whole-text head's word logits are the generator's scores.

    The predictor has a head of its own. With one head, whatever was quoted would be scored higher for it, and a word
    that stands in every text could come to carry the label.

    Where most texts judge most aspects, presence says nothing about where each is. There the logits are the gate, and
    each aspect may have a passage.
    """

    predictor_type, span_scale = PresencePredictor, 1

    def __init__(self, settings: Settings, shape: Shape, encoder: Encoder | None) -> None:
        super().__init__(settings, shape, encoder)
        self.pace = recipe.PRESENCE_PACE if encoder is None else recipe.PRETRAINED_PRESENCE_PACE
        self.introspection.zero_()  # Each question has scores of its own, so there is no label to tell.
        self.whole = PresenceHead(self.predictor.encoder.width, shape)
        self.shared_gate = nn.Parameter(torch.zeros(self.predictor.encoder.width, *self.columns))
        if _usually_judged(shape.target):
            self.kinds = "passage", "anywhere"

    def adopt(self, kind: Kind) -> None:
        """Evidence from anywhere has no topic, and is ranked by the logits as they are."""
        self.blend.copy_(torch.tensor(recipe.BLENDS[kind] if kind == "passage" else recipe.GATE_ALONE))

    def generate(self, inputs: Inputs) -> Generated:
        states = self.predictor.encoder(inputs)
        if "passage" not in self.kinds:
            outputs, logits = self.whole(states, inputs)
            return Generated(outputs, logits, states=states)
        outputs, logits = self.whole(states, inputs, self._context(states @ self.shared_gate, inputs))
        topic = self._topic(inputs)
        terms = self.gate_spread(logits), self.topic_spread(topic.detach())
        scores = self._blended(terms, None, self.blend, inputs) if self.blend[0] else logits
        return Generated(outputs, scores, terms, topic, states)

    def _full_text_losses(self, generated: Generated, step: Minibatch) -> Losses:
        """The predictor's head reads the whole text too, since a step has few quotes for a rare label."""
        also, _ = self.predictor.head(generated.states, step.inputs)
        return super()._full_text_losses(generated, step) | {"predictor_on_full_text": step.loss(also)}


def _usually_judged(target: Target) -> bool:
    """Whether a text, more often than not, gives a question one of several classes."""
    assert isinstance(target, Several)
    return sum(sum(own[1:]) / sum(own) for own in target.counts if len(own) > 2) > len(target.counts) / 2
