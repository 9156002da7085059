"""One direction of a torch LSTM or GRU, for training on a CPU that has bfloat16.

torch's own GRU takes a dozen small operations a step. Here a step is one product and one compiled loop, and the frozen
word vectors get no gradient.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from whyword.arrays import Array
from whyword.players import cells
from whyword.players.tensors import gather


class Order(NamedTuple):
    """The order in which the words are read."""

    grid: Tensor  # [steps, texts] the word in each cell. Padding has the index after the last word.
    slots: Tensor  # [words] the cell of each word


def sweep(network: nn.RNNBase, words: Tensor, order: Order, hidden: Tensor, memory: Tensor, *, frozen: int) -> Tensor:
    """The states [words, width] of `network` on words [words, inputs], whose first `frozen` inputs get no gradient.

    It starts from `hidden` and `memory` [texts, width]: an LSTM's cell state, or for a GRU `hidden` again.
    """
    return _Sweep.apply(isinstance(network, nn.LSTM), order, frozen, words, hidden, memory, *network.parameters())


def _bits(halves: Tensor) -> Array:
    """The same memory, as NumPy has no bfloat16."""
    return halves.view(torch.uint16).numpy()


def in_cells(by_word: Tensor, order: Order) -> Tensor:
    """[words, width] gives [cells, width], with zeros for padding."""
    return gather(functional.pad(by_word, (0, 0, 0, 1)), order.grid.flatten())


class _Sweep(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, lstm: bool, order: Order, frozen: int, words: Tensor, *tensors: Tensor) -> Tensor:
        first, remembered, *weights = tensors
        word_weight, state_weight, word_bias, state_bias = (weight.bfloat16() for weight in weights)
        (steps, texts), width, words = order.grid.shape, first.shape[1], in_cells(words.bfloat16(), order)
        driven = _bits(torch.addmm(word_bias, words, word_weight.T).view(steps, texts, -1))
        hidden, fed = words.new_empty((steps + 1, texts, width)), words.new_empty((texts, len(state_weight)))
        gates, memory = np.empty((steps, texts, 4 * width), np.float32), np.empty(hidden.shape, np.float32)
        hidden[0], memory[0] = first, remembered.detach().numpy()

        cell, turned = cells.lstm_onward if lstm else cells.gru_onward, state_weight.T.contiguous()
        fed_bits, hidden_bits = _bits(fed), _bits(hidden)
        for step, last in enumerate(hidden[:-1]):
            torch.addmm(state_bias, last, turned, out=fed)
            cell(driven[step], fed_bits, gates[step], memory[step], memory[step + 1], hidden_bits[step + 1])
        ctx.save_for_backward(words, hidden, word_weight, state_weight, *map(torch.from_numpy, (gates, memory)))
        ctx.lstm, ctx.order, ctx.frozen = lstm, order, frozen
        return hidden[1:].flatten(0, 1).index_select(0, order.slots).float()

    @staticmethod
    def backward(ctx: Any, *to_outputs: Tensor) -> tuple[Tensor | None, ...]:
        words, hidden, word_weight, state_weight, *kept = ctx.saved_tensors
        gates, memory = map(Tensor.numpy, kept)
        steps, texts, _ = gates.shape
        from_above = in_cells(to_outputs[0], ctx.order).view(steps, texts, -1).numpy()
        to_driven = words.new_empty((steps, texts, len(state_weight)))
        to_fed = to_driven if ctx.lstm else torch.empty_like(to_driven)
        from_later, carried = torch.zeros_like(hidden[0]), np.zeros_like(memory[0])

        cell = cells.lstm_back if ctx.lstm else cells.gru_back
        later_bits, driven_bits, fed_bits = map(_bits, (from_later, to_driven, to_fed))
        for step in reversed(range(steps)):
            states = gates[step], memory[step], memory[step + 1]
            cell(from_above[step], later_bits, carried, *states, driven_bits[step], fed_bits[step])
            torch.mm(to_fed[step], state_weight, out=from_later)

        to_driven, to_fed, to_words = to_driven.flatten(0, 1), to_fed.flatten(0, 1), None
        if words.shape[1] > ctx.frozen:
            by_cell = to_driven @ word_weight[:, ctx.frozen :].contiguous()
            to_words = functional.pad(by_cell.index_select(0, ctx.order.slots).float(), (ctx.frozen, 0))
        to_weights = to_driven.T @ words, to_fed.T @ hidden[:-1].flatten(0, 1), to_driven.sum(0), to_fed.sum(0)
        to_start = from_later.float(), torch.from_numpy(carried)
        return None, None, None, to_words, *to_start, *map(Tensor.float, to_weights)
