"""The paper's networks: a recurrent encoder over the whole text, and a predictor that max-pools its states."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from whyword import recipe
from whyword.players.base import Shape
from whyword.players.encoders import Distances, Encoder
from whyword.players.predictors import Head
from whyword.players.tensors import Inputs, drop, gather


class TextRNN(Encoder):
    """The paper's encoder: a bidirectional LSTM or GRU over the whole text, with unselected words zeroed in place."""

    def __init__(self, shape: Shape, width: int, cell: str) -> None:
        super().__init__()
        self.width = width
        self.distances = Distances(recipe.DISTANCE_WIDTH, spread=0.5) if shape.relation else None
        network = nn.LSTM if cell == "lstm" else nn.GRU
        inputs = shape.vectors + 2 * recipe.DISTANCE_WIDTH * shape.relation
        self.onward, self.backward = network(inputs, width // 2), network(inputs, width // 2)
        self.start_width = 2 * width if cell == "lstm" else width

    def forward(self, inputs: Inputs, start: Tensor | None = None) -> Tensor:
        """`start` [texts, start_width] is the first hidden state of each direction, then an LSTM's two cell states."""
        words = gather(drop(inputs["vectors"], recipe.DROPOUT, self.training), inputs["ids"])
        if self.distances is not None:
            words = torch.cat((words, *self.distances(inputs)), dim=1)
        words = words * inputs["visible"][:, None]
        if start is None:
            start = words.new_zeros((inputs["text_sizes"].shape[0], self.start_width))
        firsts = start.chunk(2 * self.start_width // self.width, dim=1)
        words = functional.pad(words, (0, 0, 0, 1))  # In a grid, padding has the index after the last word.
        onward = _read(self.onward, words, inputs["grid"], firsts[0], firsts[-2])
        backward = _read(self.backward, words, inputs["grid_reversed"], firsts[1], firsts[-1])
        return torch.cat((gather(onward, inputs["slots"]), gather(backward, inputs["slots_reversed"])), dim=1)


def _read(network: nn.RNNBase, words: Tensor, grid: Tensor, hidden: Tensor, memory: Tensor) -> Tensor:
    """[cells, width] the states for the words in `grid` [steps, texts]."""
    padded = gather(words, grid.flatten()).view(grid.shape[0], grid.shape[1], -1)
    start = hidden[None].contiguous(), memory[None].contiguous()
    return network(padded, start if isinstance(network, nn.LSTM) else start[0])[0].flatten(0, 1)


class MaxPredictor(nn.Module):
    """The paper's predictors: the maximum over the visible words' states, which lie between -1 and 1."""

    def __init__(self, encoder: Encoder, shape: Shape) -> None:
        super().__init__()
        self.encoder, self.head = encoder, Head(encoder.width, shape)

    def forward(self, inputs: Inputs) -> Tensor:
        return self.head(self.pooled(inputs))

    def pooled(self, inputs: Inputs) -> Tensor:
        """[texts, width]"""
        states, grid = self.encoder(inputs), inputs["grid"]
        if not (self.training and states.is_cpu):
            return functional.pad((states + 1) * inputs["visible"][:, None], (0, 0, 0, 1))[grid].amax(dim=0) - 1
        # The same, several times faster: only the winning words take part in the gradient.
        states = functional.pad(states, (0, 0, 0, 1), value=-1.0)
        grid = torch.where(functional.pad(inputs["visible"], (0, 1))[grid] > 0, grid, len(states) - 1)
        image = gather(states.detach(), grid.flatten()).view(1, *grid.shape, -1).permute(0, 3, 1, 2)
        _, cells = functional.max_pool2d_with_indices(image, (len(grid), 1))
        return states.gather(0, grid.take(cells[0, :, 0].T))
