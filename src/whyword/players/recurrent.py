"""The paper's networks: a recurrent encoder over the whole text, and a predictor that max-pools its states."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from whyword.players.encoders import DROPOUT, Distances, Encoder
from whyword.players.predictors import Head
from whyword.players.tensors import Inputs, drop, gather


class TextRNN(Encoder):
    """The paper's encoder: a bidirectional LSTM or GRU over the whole text, with unselected words zeroed in place."""

    def __init__(self, *, vectors: int, width: int, relation: bool, cell: str) -> None:
        super().__init__()
        self.width = width
        self.distances = Distances(25, spread=0.5) if relation else None
        network = nn.LSTM if cell == "lstm" else nn.GRU
        self.onward, self.backward = (network(vectors + 50 * relation, width // 2) for _ in range(2))

    def forward(self, inputs: Inputs, start: Tensor | None = None) -> Tensor:
        """`start` [texts, width] is the first hidden state of the two directions."""
        words = gather(drop(inputs["vectors"], DROPOUT, self.training), inputs["ids"])
        if self.distances is not None:
            words = torch.cat((words, *self.distances(inputs)), dim=1)
        words = functional.pad(words * inputs["visible"][:, None], (0, 0, 0, 1))
        if start is None:
            start = words.new_zeros((inputs["text_sizes"].shape[0], self.width))
        states = []
        for network, name, first in zip(
            (self.onward, self.backward), ("", "_reversed"), start.chunk(2, 1), strict=True
        ):
            grid = inputs[f"grid{name}"]
            padded = gather(words, grid.flatten()).view(grid.shape[0], grid.shape[1], -1)
            hidden = first[None].contiguous()
            read, _ = network(padded, (hidden, torch.zeros_like(hidden)) if isinstance(network, nn.LSTM) else hidden)
            states.append(gather(read.flatten(0, 1), inputs[f"slots{name}"]))
        return torch.cat(states, dim=1)


class MaxPredictor(nn.Module):
    """The paper's predictors: the maximum over the visible words' states, which lie between -1 and 1."""

    def __init__(self, encoder: Encoder, head: Head) -> None:
        super().__init__()
        self.encoder, self.head = encoder, head

    def forward(self, inputs: Inputs) -> Tensor:
        states = (self.encoder(inputs) + 1) * inputs["visible"][:, None]
        padded = torch.cat((states, torch.zeros_like(states[:1])))[inputs["grid"]]
        return self.head(padded.amax(dim=0) - 1)
