"""The gates of an LSTM and of a GRU for one step, with their gradients, as compiled loops. `sweep` runs them.

`driven` and `fed` [texts, gates * width] are the products of the weights with the words and with the last hidden
state. They, `hidden` and the gradients `to_driven`, `to_fed` and `from_later` are bfloat16, seen as 16-bit integers.
`before` and `after` [texts, width] are what a cell remembers in full precision: an LSTM's cell state, or a GRU's hidden
state. `carried` is their gradient. `gates` [texts, 4 * width] is kept for the way back. Gates are in torch's order.
"""

from typing import Any

import numba
import numpy as np

from whyword.arrays import Array, Floats
from whyword.compiling import always_compiled

_ONE, _HALF = np.float32(1), np.float32(0.5)
_SATURATED = np.float32(4.97)
_ABOVE, _BELOW = (tuple(map(np.float32, terms)) for terms in ((135135, 17325, 378), (135135, 62370, 3150, 28)))
_inner: Any = numba.njit(error_model="numpy")  # A check for division by zero would keep a loop from being vectorised.


@_inner
def _wide(half: Any) -> Any:
    return np.uint32(np.uint32(half) << 16).view(np.float32)


@_inner
def _narrow(number: Any) -> Any:
    return np.uint16((np.float32(number).view(np.uint32) + 0x8000) >> 16)


@_inner
def _tanh(number: Any) -> Any:
    """Lambert's continued fraction, right to 1e-4. Unlike the library's tanh, it takes many numbers at once."""
    x = _SATURATED if number > _SATURATED else -_SATURATED if number < -_SATURATED else number
    square = x * x
    above = x * (_ABOVE[0] + square * (_ABOVE[1] + square * (_ABOVE[2] + square)))
    return above / (_BELOW[0] + square * (_BELOW[1] + square * (_BELOW[2] + square * _BELOW[3])))


@_inner
def _sigmoid(number: Any) -> Any:
    return _HALF + _HALF * _tanh(_HALF * number)


@_inner
def _narrow_all(numbers: Floats, halves: Array) -> None:
    for at in range(len(numbers)):
        halves[at] = _narrow(numbers[at])


@always_compiled
def lstm_onward(driven: Array, fed: Array, gates: Floats, before: Floats, after: Floats, hidden: Array) -> None:
    width = before.shape[1]
    for text in range(len(gates)):
        own = gates[text]
        for at in range(4 * width):
            own[at] = _wide(driven[text, at]) + _wide(fed[text, at])
        enter, keep, new, show = own[:width], own[width : 2 * width], own[2 * width : 3 * width], own[3 * width :]
        for at in range(width):
            enter[at], keep[at] = _sigmoid(enter[at]), _sigmoid(keep[at])
        for at in range(width):
            new[at], show[at] = _tanh(new[at]), _sigmoid(show[at])
        for at in range(width):
            after[text, at] = keep[at] * before[text, at] + enter[at] * new[at]
            hidden[text, at] = _narrow(show[at] * _tanh(after[text, at]))


@always_compiled
def lstm_back(
    from_above: Floats,
    from_later: Array,
    carried: Floats,
    gates: Floats,
    before: Floats,
    after: Floats,
    to_driven: Array,
    to_fed: Array,
) -> None:
    """`to_fed` is `to_driven`, as an LSTM only adds the two."""
    width = before.shape[1]
    to_gates = np.empty((4, width), np.float32)
    for text in range(len(gates)):
        own, carry = gates[text], carried[text]
        enter, keep, new, show = own[:width], own[width : 2 * width], own[2 * width : 3 * width], own[3 * width :]
        for at in range(width):
            to_hidden, shown = from_above[text, at] + _wide(from_later[text, at]), _tanh(after[text, at])
            to_gates[3, at] = to_hidden * shown * show[at] * (_ONE - show[at])
            carry[at] += to_hidden * show[at] * (_ONE - shown * shown)
        for at in range(width):
            to_gates[0, at] = carry[at] * new[at] * enter[at] * (_ONE - enter[at])
            to_gates[2, at] = carry[at] * enter[at] * (_ONE - new[at] * new[at])
        for at in range(width):
            to_gates[1, at] = carry[at] * before[text, at] * keep[at] * (_ONE - keep[at])
            carry[at] *= keep[at]
        _narrow_all(to_gates.ravel(), to_driven[text])


@always_compiled
def gru_onward(driven: Array, fed: Array, gates: Floats, before: Floats, after: Floats, hidden: Array) -> None:
    width = before.shape[1]
    for text in range(len(gates)):
        own, word, state = gates[text], driven[text, 2 * width :], fed[text, 2 * width :]
        for at in range(2 * width):
            own[at] = _sigmoid(_wide(driven[text, at]) + _wide(fed[text, at]))
        reset, keep, new, recalled = own[:width], own[width : 2 * width], own[2 * width : 3 * width], own[3 * width :]
        for at in range(width):
            recalled[at] = _wide(state[at])
            new[at] = _tanh(_wide(word[at]) + reset[at] * recalled[at])
        for at in range(width):
            after[text, at] = new[at] + keep[at] * (before[text, at] - new[at])
        _narrow_all(after[text], hidden[text])


@always_compiled
def gru_back(
    from_above: Floats,
    from_later: Array,
    carried: Floats,
    gates: Floats,
    before: Floats,
    after: Floats,
    to_driven: Array,
    to_fed: Array,
) -> None:
    width = before.shape[1]
    to_gates = np.empty((3, width), np.float32)
    for text in range(len(gates)):
        own, carry = gates[text], carried[text]
        reset, keep, new, recalled = own[:width], own[width : 2 * width], own[2 * width : 3 * width], own[3 * width :]
        for at in range(width):
            carry[at] += from_above[text, at] + _wide(from_later[text, at])
        for at in range(width):
            to_gates[1, at] = carry[at] * (before[text, at] - new[at]) * keep[at] * (_ONE - keep[at])
        for at in range(width):
            to_gates[2, at] = carry[at] * (_ONE - keep[at]) * (_ONE - new[at] * new[at])
            carry[at] *= keep[at]
        for at in range(width):
            to_gates[0, at] = to_gates[2, at] * recalled[at] * reset[at] * (_ONE - reset[at])
        _narrow_all(to_gates.ravel(), to_driven[text])
        for at in range(width):
            to_gates[2, at] *= reset[at]
        _narrow_all(to_gates.ravel(), to_fed[text])
