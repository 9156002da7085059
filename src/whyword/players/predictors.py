"""From word states to a row's outputs."""

import torch
from torch import Tensor, nn

from whyword import recipe
from whyword.players.base import Shape
from whyword.players.encoders import Encoder
from whyword.players.tensors import Inputs, drop, text_totals


class Head(nn.Module):
    """Pooled texts [texts, width] give outputs [rows, outputs]. A pair is read as [q, p, q * p, |q - p|]."""

    def __init__(self, width: int, shape: Shape) -> None:
        super().__init__()
        self.parts, self.centred = shape.parts, shape.target.scored
        self.linear = nn.Linear(width * (4 if shape.parts == 2 else 1), shape.target.width)
        self.prior: Tensor
        self.register_buffer("prior", torch.tensor(shape.target.prior), persistent=False)

    def forward(self, pooled: Tensor) -> Tensor:
        if self.parts == 2:
            first, second = pooled[0::2], pooled[1::2]
            pooled = torch.cat((first, second, first * second, (first - second).abs()), dim=1)
        return self.linear(drop(pooled, recipe.DROPOUT, self.training)) + self.prior

    def word_logits(self, states: Tensor) -> Tensor:
        """[words, outputs]: the outputs for each state [words, width] alone, without the bias. Of a pair, q's part."""
        weights = self.linear.weight[:, : states.shape[1]]
        return states @ (weights - weights.mean(0) if self.centred else weights).T


def gated_mean(states: Tensor, gate: Tensor, inputs: Inputs) -> Tensor:
    """The mean of states [words, width] in each text, weighted by the sigmoid of gate [words]."""
    weights = torch.sigmoid(gate)[:, None]
    return text_totals(states * weights, inputs) / (text_totals(weights, inputs) + 1e-3)


class GatedPredictor(nn.Module):
    def __init__(self, encoder: Encoder, shape: Shape) -> None:
        super().__init__()
        self.encoder, self.head = encoder, Head(encoder.width, shape)
        self.gate = nn.Linear(encoder.width, 1)

    def forward(self, inputs: Inputs) -> Tensor:
        states = self.encoder(inputs)
        return self.head(gated_mean(states, self.gate(states)[:, 0], inputs))

    def evidence(self, inputs: Inputs) -> Tensor:
        """[words, outputs]: what each word adds to the outputs, beyond the prior and up to a factor for its text."""
        states, bias = self.encoder(inputs), self.head.linear.bias
        logits = self.head.word_logits(states) + (bias - bias.mean() if self.head.centred else bias)
        return torch.sigmoid(self.gate(states)) * logits
