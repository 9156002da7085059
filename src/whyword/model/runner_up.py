"""Why this class, and not that one: what each quote speaks for, and the best that was left for the runner-up.

The predictor reads each passage alone, so this works with any scorers. It never changes the decision.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from whyword.arrays import Floats, Mask
from whyword.batches.reader import Reading
from whyword.explanation import Explanation, RunnerUp, Span
from whyword.model.decider import Choice, Decider
from whyword.selection.selector import Selector
from whyword.tasks.single import Quote
from whyword.text.grammar import FILLER, PUNCTUATION

_AT_ONCE = 4096  # passages, each with a value for every class
_PARTNERS = 8  # In a pair, a passage is read with at most this many quotes of the other text.

ReadQuotes = Callable[[list[list[list[Quote]]]], Floats]  # from the quotes of each text of each row, to outputs


class _Scored(NamedTuple):
    span: Span  # with `speaks_for`
    chance: float  # the runner-up's, from this span alone


def with_runner_up(
    found: list[Explanation], decider: Decider, reading: Reading, choice: Choice, read: ReadQuotes
) -> list[Explanation]:
    """A span speaks for the class whose probability it raises most, above that without any quote."""
    target, parts, classes = decider.target, reading.batch.parts, decider.target.choices or []
    values, unquoted = target.values(choice.outputs), target.values(target.nothing[None])
    second, quotes = target.runner_up(values), reading.spans(choice.mask)

    def beside_partners(text: int, span: Span) -> list[list[Quote]]:
        first = text - text % parts
        sides = ([span] if own == text else quotes[own][:_PARTNERS] for own in range(first, first + parts))
        return [[Quote(own.text, own.distances) for own in side] for side in sides]

    def read_alone(spans: list[list[Span]]) -> list[list[_Scored]]:
        by_text: list[list[_Scored]] = [[] for _ in spans]
        waiting = ((text, span) for text, own in enumerate(spans) for span in own)
        while some := list(islice(waiting, _AT_ONCE)):
            alone = target.values(read([beside_partners(*own) for own in some]))
            for (text, span), own, code in zip(some, alone, (alone - unquoted).argmax(axis=1), strict=True):
                by_text[text].append(_Scored(replace(span, speaks_for=classes[code]), own[second[text // parts]]))
        return by_text

    def sides(spans: list[list[Span]], row: int) -> dict[str, Any]:
        return dict(zip(("rationale", "rationale_pair"), spans[row * parts : (row + 1) * parts], strict=False))

    named = [[own.span for own in text] for text in read_alone(quotes)]
    left = read_alone(list(_unquoted_passages(decider.selector, reading, choice.mask)))
    # Rounding varies with the batch, and must not be what decides between repeated passages.
    closest = [[max(text, key=lambda own: np.log(own.chance + 1e-300).round(3)).span] if text else [] for text in left]
    return [
        replace(own, **sides(named, row), runner_up=RunnerUp(classes[code], chance, **sides(closest, row)))
        for row, (own, code, chance) in enumerate(
            zip(found, second, target.confidence(values, second).tolist(), strict=True)
        )
    ]


def _unquoted_passages(selector: Selector, reading: Reading, quoted: Mask) -> Iterator[list[Span]]:
    """For each text, what the quotes leave of each sentence or clause, where that says something."""
    batch, free = reading.batch, ~quoted & reading.batch.real
    unit = replace(selector, unit="sentence" if selector.unit == "sentence" else "clause").units(batch)
    passage = np.cumsum(batch.piece_starts(free) | (np.diff(unit, prepend=-1) > 0))
    says = (batch.kinds[batch.ids] & (FILLER | PUNCTUATION)) == 0
    free &= (np.bincount(passage, free & says) > 0)[passage]
    even, odd = (reading.spans(free & (passage % 2 == turn)) for turn in (0, 1))  # Neighbours would merge.
    return (sorted(one + other, key=lambda span: span.start) for one, other in zip(even, odd, strict=True))
