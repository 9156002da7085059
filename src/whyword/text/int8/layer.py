"""One layer of BERT. It works on strips: [features, LANES] of neighbouring subwords, whatever their windows."""

from typing import Any

import numpy as np

from whyword.arrays import Floats, Ints
from whyword.compiling import always_compiled
from whyword.text.int8.lanes import (
    LANES,
    LOWEST,
    dot,
    floor,
    fma,
    from_sum,
    larger,
    load,
    packed,
    power_of_two,
    smaller,
    spread,
    sqrt,
    store,
)

Dense = tuple[Floats, Floats]  # [outputs, inputs / 4] weights, four in each number; [outputs, 3] scale, sum and bias
Norm = tuple[Floats, float]  # [features, 2] gain and bias; what is added to the variance


@always_compiled
def run_layer(
    strips: Floats,
    windows: Floats,
    reach: Ints,
    heads: int,
    dense: tuple[Dense, ...],
    norms: tuple[Norm, ...],
    room: Any,
) -> None:
    """In place. `windows` [strips, LANES] numbers each subword's; `reach` [strips, 2] has their start and end."""
    asked, mixed, wide, added, rounded, scores = room
    ready = 0
    for number, strip in enumerate(strips):
        while ready * LANES < reach[number, 1]:
            _dense(strips[ready], dense[0], asked[ready % len(asked)], rounded, False)
            ready += 1
        _attend(asked, windows, number, reach[number], heads, mixed, scores)
        _dense(mixed, dense[1], added, rounded, False)
        normalise(strip, added, norms[0])
        _dense(strip, dense[2], wide, rounded, True)
        _dense(wide, dense[3], added, rounded, False)
        normalise(strip, added, norms[1])


@always_compiled
def normalise(strip: Floats, added: Floats, norm: Norm) -> None:
    mean = variance = spread(0)
    for row in range(len(strip)):
        value = load(strip, row) + load(added, row)
        store(strip, row, value)
        mean = mean + value
    mean = mean / len(strip)
    for row in range(len(strip)):
        value = load(strip, row) - mean
        variance = fma(value, value, variance)
    scale = 1 / sqrt(variance / len(strip) + norm[1])
    for row in range(len(strip)):
        store(strip, row, fma((load(strip, row) - mean) * scale, norm[0][row, 0], norm[0][row, 1]))


@always_compiled
def _dense(strip: Floats, dense: Dense, out: Floats, rounded: Floats, gelu: bool) -> None:
    """Each subword's inputs are rounded to 256 steps between its own least and greatest."""
    weights, terms = dense
    least = most = load(strip, 0)
    for row in range(len(strip)):
        least, most = smaller(least, load(strip, row)), larger(most, load(strip, row))
    step = larger(most - least, 1e-6) / 255
    scale = 1 / step
    for word in range(len(strip) // 4):
        a, b = fma(load(strip, 4 * word) - least, scale, 0.5), fma(load(strip, 4 * word + 1) - least, scale, 0.5)
        c, d = fma(load(strip, 4 * word + 2) - least, scale, 0.5), fma(load(strip, 4 * word + 3) - least, scale, 0.5)
        store(rounded, word, packed(a, b, c, d))
    for first in range(0, len(weights), 4):
        a = b = c = d = spread(0)
        for word in range(weights.shape[1]):
            four = load(rounded, word)
            a, b = dot(a, four, weights[first, word]), dot(b, four, weights[first + 1, word])
            c, d = dot(c, four, weights[first + 2, word]), dot(d, four, weights[first + 3, word])
        _store_four(out, first, a, b, c, d)
        for row in range(first, first + 4):
            total = from_sum(load(out, row), -LOWEST * terms[row, 1])
            value = fma(fma(total, step, least * terms[row, 1]), terms[row, 0], terms[row, 2])
            store(out, row, value / (1 + _exp2(value * fma(value * value, -0.1029432, -2.3022082))) if gelu else value)


@always_compiled
def _attend(asked: Floats, windows: Floats, number: int, reach: Ints, heads: int, out: Floats, scores: Floats) -> None:
    """`asked` holds the queries, keys and values of the nearby strips. Another window's key gets a weight of just 0."""
    width, size = len(out), len(out) // heads
    start, end = reach[0] // 4 * 4, (reach[1] + 3) // 4 * 4
    queries, own = asked[number % len(asked)], load(windows, number)
    sharpness = np.float32(1.442695 / np.sqrt(size))
    for head in range(0, width, size):
        for key in range(start, end, 4):
            keys, lane = asked[key // LANES % len(asked), width + head :], key % LANES
            a = b = c = d = spread(0)
            for row in range(size):
                query = load(queries, head + row)
                a, b = fma(query, keys[row, lane], a), fma(query, keys[row, lane + 1], b)
                c, d = fma(query, keys[row, lane + 2], c), fma(query, keys[row, lane + 3], d)
            _store_four(scores, key - start, a, b, c, d)
        most, total = spread(-np.inf), spread(0)
        for key in range(start, end):
            apart = own - windows[key // LANES, key % LANES]
            score = fma(apart * apart, -1e20, load(scores, key - start) * sharpness)
            store(scores, key - start, score)
            most = larger(most, score)
        for row in range(end - start):
            weight = _exp2(load(scores, row) - most)
            store(scores, row, weight)
            total = total + weight
        share = 1 / total
        for first in range(head, head + size, 4):
            a = b = c = d = spread(0)
            for strip in range(start // LANES, (end - 1) // LANES + 1):
                values = asked[strip % len(asked), 2 * width + first :]
                for lane in range(max(0, start - strip * LANES), min(LANES, end - strip * LANES)):
                    weight = load(scores, strip * LANES + lane - start)
                    a, b = fma(weight, values[0, lane], a), fma(weight, values[1, lane], b)
                    c, d = fma(weight, values[2, lane], c), fma(weight, values[3, lane], d)
            _store_four(out, first, a * share, b * share, c * share, d * share)


@always_compiled
def _store_four(strip: Floats, first: int, a: Any, b: Any, c: Any, d: Any) -> None:
    store(strip, first, a)
    store(strip, first + 1, b)
    store(strip, first + 2, c)
    store(strip, first + 3, d)


@always_compiled
def _exp2(power: Any) -> Any:
    """Right to four digits."""
    power = smaller(larger(power, -127), 64)
    whole = floor(power)
    part = power - whole
    return fma(fma(fma(part, 0.0780245, 0.2260672), part, 0.6958335), part, 0.9999252) * power_of_two(whole)
