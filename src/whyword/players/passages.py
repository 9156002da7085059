"""What players need to find passages: a gate that knows a word's sentence and place, and a topic model."""

from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from whyword import recipe
from whyword.model.targets import Several
from whyword.players.base import Generated, Losses, Minibatch, Players, Shape, span_loss
from whyword.players.encoders import Encoder, SentenceLSTM, WordLayer
from whyword.players.tensors import Inputs, drop, gather, group_mean
from whyword.players.topic import hardness, position_loss, topic_loss
from whyword.settings import Settings


class RunningNorm(nn.Module):
    """Standardise each column by running statistics, so that selection costs mean the same on every data set."""

    def __init__(self, columns: tuple[int, ...] = ()) -> None:
        super().__init__()
        self.moments: Tensor
        self.register_buffer("moments", torch.stack((torch.zeros(columns), torch.ones(columns))))

    def forward(self, values: Tensor) -> Tensor:
        if self.training:
            with torch.no_grad():
                self.moments.lerp_(torch.stack((values.mean(dim=0), values.std(dim=0, correction=0))), recipe.MOMENTUM)
        mean, spread = self.moments.clone().unbind()
        return (values - mean) / (spread + 1e-3)


class PassagePlayers(Players):
    """A word's score is a sum of terms, which `blend` weighs. Each is [words] or [words, questions].

    The *gate* is the word's weight in the full-text classifier, so the generator never starts from nothing. The *topic
    model* is linear in the frozen vectors of the word's clause and sentence, and learns from the selection itself: too
    simple to memorise, it keeps what the evidence has in common and drops the rest.
    """

    predictor_type: ClassVar[type[nn.Module]]
    span_scale: ClassVar[int]  # by which the scores are multiplied when they learn from human spans

    def __init__(self, settings: Settings, shape: Shape, encoder: Encoder | None) -> None:
        """`encoder` takes the place of the built-in one."""
        adversary = self.predictor_type(WordLayer(shape, recipe.COMPLEMENT_WIDTH), shape)
        probe = self.predictor_type(SentenceLSTM(shape, recipe.COMPLEMENT_WIDTH), shape)
        super().__init__(settings, shape, adversary=adversary, probe=probe)
        self.hidden = settings.hidden or recipe.WIDTHS[shape.target.width > recipe.FEW_OUTPUTS or shape.parts > 1]
        self.columns = columns = (len(shape.target.questions),) if isinstance(shape.target, Several) else ()
        self.sentence_gate = nn.Parameter(torch.zeros(*columns, shape.vectors))
        self.topic = nn.Parameter(torch.zeros(2, *columns, shape.vectors))  # for the word's clause, and its sentence
        self.place = nn.Parameter(torch.zeros(2, *columns, recipe.PLACES))  # for the gate, and for the topic model
        self.gate_spread, self.topic_spread = RunningNorm(columns), RunningNorm(columns)
        self.predictor = self.predictor_type(encoder or SentenceLSTM(shape, self.hidden), shape)
        self.poorest: Tensor
        self.register_buffer("poorest", torch.tensor(recipe.POOREST))
        self.blend: Tensor
        self.register_buffer("blend", torch.tensor(recipe.GATE_ALONE))

    def warm_up_losses(self, step: Minibatch) -> Losses:
        generated = self.generate(step.inputs)
        return self._full_text_losses(generated, step) | self._topic_losses(generated, step, warm=True)

    def extra_losses(self, generated: Generated, step: Minibatch) -> Losses:
        return self._full_text_losses(generated, step) | self._topic_losses(generated, step, warm=False)

    def span_loss(self, inputs: Inputs, inside: Tensor, known: Tensor) -> Tensor:
        """The spans rank words within a text. The threshold says how many to keep."""
        (_, scores, _, topic, _), texts = self.generate(inputs), _units("text", inputs)
        level = group_mean(inside, *texts).logit(recipe.SPAN_DOUBT)
        loss = span_loss(self.span_scale * (scores - group_mean(scores, *texts)) + level, inside, known)
        return loss if topic is None else loss + functional.mse_loss(topic[known], inside[known])

    def _full_text_losses(self, generated: Generated, step: Minibatch) -> Losses:
        return {"full_text": step.loss(generated.outputs)}

    def _context(self, shared: Tensor, inputs: Inputs) -> Tensor:
        """The gate's terms from a word's sentence and position. `shared` is what each word gives to its sentence."""
        vectors, sentences = drop(inputs["vectors"], recipe.DROPOUT, self.training), _units("sentence", inputs)
        bag = gather(self._linear(vectors, self.sentence_gate[None])[0], inputs["ids"])
        return group_mean(shared, *sentences) + group_mean(bag, *sentences, 0.5) + self._places(inputs)[0]

    def _topic(self, inputs: Inputs) -> Tensor:
        in_clause, in_sentence = (gather(own, inputs["ids"]) for own in self._linear(inputs["vectors"], self.topic))
        clause = group_mean(in_clause, *_units("clause", inputs), recipe.TOPIC_POWER)
        sentence = group_mean(in_sentence, *_units("sentence", inputs), recipe.TOPIC_POWER)
        return recipe.TOPIC_PARTS[0] * clause + recipe.TOPIC_PARTS[1] * sentence + self._places(inputs)[1]

    def _topic_losses(self, generated: Generated, step: Minibatch, *, warm: bool) -> Losses:
        """In the warm-up it imitates the gate alone, so that it does not learn from its own first guesses.

        After that the adversary picks its hard negatives.
        """
        if step.select is None:
            return {}
        assert generated.topic is not None
        inputs, blend = step.inputs, self.blend.new_tensor(recipe.GATE_ALONE if warm else recipe.BLENDS["passage"])
        with torch.no_grad():
            scores = self._blended(generated.terms, None, blend, inputs)
            if self.columns:  # Or the topic model of a faint aspect would settle on a clearer one that agrees with it.
                scores = scores - recipe.ASPECT_RIVALRY * (scores.amax(dim=1, keepdim=True) - scores)
            chosen = step.select(scores)
        hard = None if warm or self.adversary is None else hardness(self.adversary, inputs)
        decay = recipe.TOPIC_DECAY * self.topic.square().sum()
        loss = topic_loss(generated.topic, chosen, hard) + position_loss(generated.topic, self._places(inputs)[1])
        return {"topic": loss + decay}

    def _blended(self, terms: tuple[Tensor, ...], label_term: Tensor | None, blend: Tensor, inputs: Inputs) -> Tensor:
        """`locality` lowers the scores in texts that are rich in evidence, and raises them in the others."""
        (summed, *others), (*weights, locality), spread = terms, blend.unbind(), blend.new_ones(())
        for term, weight, adds in zip(others, weights, recipe.OPINION_SPREADS, strict=False):
            summed, spread = summed + weight * term, spread + adds * weight
        scores = (summed if label_term is None else summed + label_term) / spread
        richness = group_mean(scores.clamp(-20, 20).exp(), *_units("text", inputs)).log()
        return scores - locality * richness.maximum(self.poorest)

    def _places(self, inputs: Inputs) -> tuple[Tensor, ...]:
        """Piecewise-linear functions of the relative position, for texts that follow a fixed order."""
        knots = torch.arange(recipe.PLACES, dtype=torch.float32, device=self.device)
        return self._linear((1 - (inputs["place"][:, None] * (recipe.PLACES - 1) - knots).abs()).relu(), self.place)

    def _linear(self, features: Tensor, weights: Tensor) -> tuple[Tensor, ...]:
        """Features [n, width] and weights [parts, *columns, width] give [n, *columns] for each part."""
        found = functional.linear(features, weights.flatten(0, -2))
        return found.view(-1, len(weights), *self.columns).unbind(dim=1)


def _units(name: str, inputs: Inputs) -> tuple[Tensor, Tensor]:
    return inputs[name], inputs[f"{name}_sizes"]
