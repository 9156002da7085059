"""Encoders give each word a state [words, width]."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from whyword import recipe
from whyword.players.base import Shape
from whyword.players.tensors import Inputs, drop, gather
from whyword.text.precision import has_bfloat16

_RESET = 30.0
_MOST_CELLS = 32_768


class Encoder(nn.Module):
    width: int

    def parts(self) -> dict[str, bytes]:
        """What a model folder must hold, beside the weights, to build it again."""
        return {}


class Distances(nn.Module):
    """Relative-position embeddings (section 4.2): one table for each of a relation's entities."""

    def __init__(self, width: int, *, spread: float) -> None:
        super().__init__()
        self.tables = nn.Parameter(spread * torch.randn(2, 2 * recipe.FARTHEST_ENTITY + 1, width))

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        return gather(self.tables[0], inputs["distances"][:, 0]), gather(self.tables[1], inputs["distances"][:, 1])


class SentenceLSTM(Encoder):
    """A BiLSTM that reads each sentence alone, so evidence cannot move out of the sentence that holds it.

    Sentences are stacked with a reset between them. The reset is one more input that shuts the input and forget
    gates, which clears the state in both directions. So there is no padding to leak, and no need for packed
    sequences, which are slow on a CPU and do not export.
    """

    def __init__(self, shape: Shape, width: int) -> None:
        super().__init__()
        self.width = width
        inner, half = width * 3 // 4, width // 2
        self.project = nn.Linear(shape.vectors, inner)
        self.distances = Distances(inner, spread=0.1) if shape.relation else None
        self.lstm = nn.LSTM(inner + 1, half, bidirectional=True)
        with torch.no_grad():
            for weight in (self.lstm.weight_ih_l0, self.lstm.weight_ih_l0_reverse):
                assert isinstance(weight, Tensor)
                weight[:, -1] = torch.where(torch.arange(4 * half) < 2 * half, -1.0, 0.0)
        self.reset: Tensor
        self.register_buffer("reset", functional.pad(torch.tensor([[_RESET]]), (inner, 0)), persistent=False)

    def forward(self, inputs: Inputs) -> Tensor:
        table = functional.pad(self.project(drop(inputs["vectors"], recipe.DROPOUT, self.training)), (0, 1))
        words = gather(table, inputs["ids"])
        if self.training:
            words = words * (torch.rand_like(words[:, :1]) >= recipe.WORD_DROPOUT)
        if self.distances is not None:
            words = words + functional.pad(torch.add(*self.distances(inputs)), (0, 1))
        words, grid = torch.cat((words, self.reset)), inputs["grid"]
        if torch.jit.is_tracing() or grid.numel() <= _MOST_CELLS:
            return gather(self._read(words, grid).flatten(0, 1), inputs["slots"])
        states = words.new_empty((len(words), self.width))  # One long text is read some columns at a time.
        for columns in grid.split(max(1, _MOST_CELLS // len(grid)), dim=1):
            states[columns.flatten()] = self._read(words, columns).flatten(0, 1)
        return states[:-1]

    def _read(self, words: Tensor, grid: Tensor) -> Tensor:
        """Training uses bfloat16 on a CPU that has it. Answers are in full precision."""
        cells = gather(words, grid.flatten()).view(grid.shape[0], grid.shape[1], -1)
        if not (self.training and cells.is_cpu and has_bfloat16(cells.device)):
            return self.lstm(cells)[0]
        with torch.autocast("cpu", torch.bfloat16):
            return self.lstm(cells)[0].float()


class WordLayer(Encoder):
    """Each word alone through one layer. It has too little room to memorise texts, and costs almost nothing."""

    def __init__(self, shape: Shape, width: int) -> None:
        super().__init__()
        self.width = width
        self.project = nn.Linear(shape.vectors, width)
        self.distances = Distances(width, spread=0.1) if shape.relation else None

    def forward(self, inputs: Inputs) -> Tensor:
        table = self.project(drop(inputs["vectors"], recipe.DROPOUT, self.training))
        if self.distances is None:
            return gather(table.tanh(), inputs["ids"])
        return (gather(table, inputs["ids"]) + torch.add(*self.distances(inputs))).tanh()
