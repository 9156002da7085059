"""What the game and the training loop ask of the networks, whichever they are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from whyword import recipe
from whyword.arrays import Floats
from whyword.model.targets import Target
from whyword.players.devices import full_precision
from whyword.players.tensors import Inputs, to_tensors
from whyword.scorers.architecture import Role
from whyword.scorers.layout import Arrays
from whyword.settings import Settings

Kind = Literal["passage", "anywhere"]  # where a rationale's evidence comes from
Losses = dict[str, Tensor]  # by the name under which `history_` keeps each


@dataclass(frozen=True)
class Shape:
    """What the sizes of the networks follow from."""

    vectors: int  # the width of a word's vector
    target: Target
    parts: int
    relation: bool


class Generated(NamedTuple):
    outputs: Tensor  # [rows, outputs] from the whole text
    scores: Tensor  # [words] or, as are the next two, [words, questions]
    terms: tuple[Tensor, ...] = ()  # that the scores are a weighted sum of
    topic: Tensor | None = None  # the topic model's estimate of the chance of being selected
    states: Tensor | None = None  # [words, width] the encoder's


class Minibatch(NamedTuple):
    """One batch, with what the players need to work out losses of their own."""

    inputs: Inputs  # the generator's
    loss: Callable[[Tensor], Tensor]  # from outputs [rows, outputs] to their mean loss
    select: Callable[[Tensor], Tensor] | None  # from scores to passages, until passages are ruled out


class Players(nn.Module):
    """`adversary` plays in the game. `probe` is trained afresh on the final complements."""

    format = "torch"
    kinds: tuple[Kind, ...] = ("anywhere",)  # of rationale, that these players can score words for
    pace: recipe.Pace
    hidden: int  # the setting, or its default for these players
    predictor: Any

    def __init__(self, settings: Settings, shape: Shape, *, adversary: nn.Module, probe: nn.Module) -> None:
        super().__init__()
        self.shape = shape
        self.adversary = adversary if settings.adversary else None
        self.probe: nn.Module | None = probe
        self.introspection: Tensor  # From 0 to 1: how far the classifier's label counts in the generator's scores.
        self.register_buffer("introspection", torch.tensor(float(settings.introspect)))

    def adopt(self, kind: Kind) -> None:
        """Score words for this kind of rationale from now on."""

    def generate(self, inputs: Inputs) -> Generated:
        raise NotImplementedError

    def warm_up_losses(self, step: Minibatch) -> Losses:
        """Before the game: they train the full-text classifier, whose label introspection needs."""
        raise NotImplementedError

    def extra_losses(self, generated: Generated, step: Minibatch) -> Losses:
        """What these players add to the paper's losses in each step of the game."""
        raise NotImplementedError

    def span_loss(self, inputs: Inputs, inside: Tensor, known: Tensor) -> Tensor:
        """Supervision: score the words `inside` human spans above the others. Only `known` words count."""
        return span_loss(self.generate(inputs).scores, inside, known)

    def policy_parameters(self) -> list[nn.Parameter]:
        """Those that only the generator's reward trains."""
        return []

    def extra_parts(self) -> dict[str, bytes]:
        """What a model folder must hold, beside the weights, to build these players again."""
        return self.predictor.encoder.parts()

    def told(self, outputs: Tensor, flip: Tensor) -> Tensor:
        """Eq. 11, [texts, outputs]: the label that the generator is told. Where `flip` is 1, it is the runner-up."""
        outputs, flip = outputs.detach(), flip[:, None]
        if self.shape.target.scored:
            told = (outputs * 0).scatter(1, outputs.topk(2, dim=1).indices, torch.cat((1 - flip, flip), dim=1))
        else:
            told = outputs * (1 - 2 * flip)
        return torch.cat([told] * self.shape.parts, dim=1).view(-1, self.shape.target.width)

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
        return (getattr(self, role)(inputs),)

    def run(self, role: Role, arrays: Arrays) -> list[Floats]:
        with torch.inference_mode(), full_precision(self.device):
            return [tensor.cpu().numpy() for tensor in self(role, to_tensors(arrays, self.device))]


def span_loss(scores: Tensor, inside: Tensor, known: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        scores[known], inside[known].clamp(recipe.SPAN_DOUBT, 1 - recipe.SPAN_DOUBT)
    )
