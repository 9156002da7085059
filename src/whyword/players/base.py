"""What the game and the training loop ask of the networks, whichever they are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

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
    opinions: tuple[Tensor, ...] = ()  # those that the scores are blended from
    topic: Tensor | None = None  # the topic model's estimate of the chance of being selected
    states: Tensor | None = None  # [words, width] the encoder's


class Minibatch(NamedTuple):
    """One batch, with what the players need to work out losses of their own."""

    inputs: Inputs  # the generator's
    loss: Callable[[Tensor], Tensor]  # from outputs [rows, outputs] to their mean loss
    select: Callable[[Tensor], Tensor] | None  # from scores to passages, while those are in the running


class Group(NamedTuple):
    parameters: list[nn.Parameter]
    warm_rate: float
    game_rate: float


class Players(nn.Module):
    """`adversary` plays in the game. `probe` is trained afresh on the final complements."""

    format = "torch"
    pace: ClassVar[recipe.Pace] = recipe.SHARED_PACE
    kinds: tuple[Kind, ...] = ("anywhere",)  # those that they can tell apart

    def __init__(self, settings: Settings, shape: Shape, *, adversary: nn.Module, probe: nn.Module) -> None:
        super().__init__()
        self.shape = shape
        self.adversary = adversary if settings.adversary else None
        self.probe: nn.Module | None = probe
        self.introspection: Tensor  # How much of the told label's effect is let through.
        self.register_buffer("introspection", torch.tensor(float(settings.introspect)))

    @classmethod
    def default_width(cls, shape: Shape) -> int:
        """The value of `hidden` where the user gives none."""
        raise NotImplementedError

    def adopt(self, kind: Kind) -> None:
        """Score words for this kind of rationale from now on."""

    def generate(self, inputs: Inputs) -> Generated:
        raise NotImplementedError

    def predict(self, inputs: Inputs) -> Tensor:
        raise NotImplementedError

    def warm_up_losses(self, step: Minibatch) -> Losses:
        """Before the game: they train the full-text classifier, whose label introspection needs."""
        raise NotImplementedError

    def extra_losses(self, generated: Generated, step: Minibatch) -> Losses:
        """What these players add to the paper's losses in each step of the game."""
        return {}

    def span_loss(self, inputs: Inputs, inside: Tensor, known: Tensor) -> Tensor:
        """Supervision: score the words `inside` human spans above the others. Only `known` words count."""
        return span_loss(self.generate(inputs).scores, inside, known)

    def policy_parameters(self) -> list[nn.Parameter]:
        """Those that only the generator's reward trains."""
        raise NotImplementedError

    def parameter_groups(self, settings: Settings) -> list[Group]:
        policy, rate = set(self.policy_parameters()), settings.learning_rate
        learning = [parameter for parameter in self.parameters() if parameter.requires_grad]
        return [
            Group([parameter for parameter in learning if parameter not in policy], rate, rate),
            Group([parameter for parameter in learning if parameter in policy], rate, settings.policy_rate or rate),
        ]

    def extra_parts(self) -> dict[str, bytes]:
        """What a model folder must hold, beside the weights, to build these players again."""
        return {}

    def told(self, outputs: Tensor, flip: Tensor) -> Tensor:
        """Eq. 11 for each text, [texts, outputs]: the decision or, where `flip` is 1, the runner-up."""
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
        return (self.predict(inputs) if role == "predictor" else getattr(self, role)(inputs),)

    def run(self, role: Role, arrays: Arrays) -> list[Floats]:
        with torch.inference_mode(), full_precision(self.device):
            return [tensor.cpu().numpy() for tensor in self(role, to_tensors(arrays, self.device))]


def span_loss(scores: Tensor, inside: Tensor, known: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        scores[known], inside[known].clamp(recipe.SPAN_DOUBT, 1 - recipe.SPAN_DOUBT)
    )
