"""Let the held-out rows choose a rationale's size, and which rows get more."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from whyword.arrays import Floats, Ints, Mask
from whyword.game.examples import Examples
from whyword.model.batch import Batch
from whyword.model.decider import Decider, Proposal
from whyword.model.selection import Search
from whyword.model.targets import Target
from whyword.model.widening import Widening

SHARES = (0.04, 0.06, 0.08, 0.1, 0.125, 0.15, 0.18, 0.21, 0.25, 0.3, 0.35, 0.42, 0.5)  # what keep="auto" may choose
_WIDE_SHARES = (0.25, 0.35, 0.5, 0.7)  # and what it may widen a row to
_FIRST_SIZES, _WIDE_SIZES = (0.65, 0.8, 0.9), (2.0, 3.5)  # the same as multiples of a `keep` that is given
_WIDER = 1.4, 5.0  # the least and the most times that a widened rationale may be as large as the first
# The quality that is given for brevity is PRICE times the cubed share: next to nothing at a tenth, 1 point at a quarter
# and 9 at a half. Half of a sentence is quicker to read than half of a page, so below _PAGE words the price falls.
PRICE, _PAGE = 0.7, 100
_WORTH_WIDENING = 0.002  # of the quality
MAX_FLIP_DROP = 0.03
_BARS = (0.0, 0.6, 0.7, 0.8, 0.9, 0.95, 1.1)
_HALVINGS = 12


class Rung(NamedTuple):
    threshold: float
    mask: Mask
    words: Ints  # [rows]
    outputs: Floats  # [rows, outputs] the predictor's
    upheld: Floats | None  # [rows] 1 where a teacher keeps its decision from these quotes


class Option(NamedTuple):
    threshold: float
    widening: Widening
    share: float  # of the words, the widened rows included
    loss: float  # the quality that is expected to be lost against the whole text


class Ladder:
    """The held-out rows' rationales at any size, each worked out once."""

    def __init__(
        self, decider: Decider, proposal: Proposal, dev: Examples, upheld: Callable[[Mask], Floats] | None = None
    ) -> None:
        self.decider, self.proposal, self.dev, self.upheld = decider, proposal, dev, upheld
        self.words = int(dev.batch.real.sum())
        self._search = Search(decider.selector, proposal.scores, dev.batch)
        self._rungs: dict[float, Rung] = {}

    def rung(self, share: float) -> Rung:
        if share not in self._rungs:
            batch, threshold = self.dev.batch, self._search.threshold_for(share * self.words, _HALVINGS)
            mask = self._search.mask(threshold)
            words = np.bincount(batch.row[mask], minlength=len(batch))
            upheld = None if self.upheld is None else self.upheld(mask)
            self._rungs[share] = Rung(threshold, mask, words, self.decider.read(batch, mask), upheld)
        return self._rungs[share]

    def smallest(self, target: Target, shares: Sequence[float], room: float) -> Option:
        """The option that loses least, when words have their price. They cost more the more of the text they are."""
        options = (option for share in shares for option in self.options(target, share, _WIDE_SHARES, room))
        return min(options, key=lambda option: _charged(option) + target.brevity * price(option.share, self.dev.batch))

    def best_within(self, target: Target, share: float, room: float) -> Option:
        """The option that loses least, of those that quote about `share` of the words."""
        wider = [share * size for size in _WIDE_SIZES if share * size < 1]
        widened = (option for size in _FIRST_SIZES for option in self.options(target, share * size, wider, room))
        fitting = (option for option in widened if option.widening.lift and abs(option.share / share - 1) < 0.05)
        return min([*self.options(target, share, (), room), *fitting], key=_charged)

    def knee(self) -> float:
        target, batch, coded = self.decider.target, self.dev.batch, self.dev.coded
        networks = replace(self.decider, linear=None)

        def evidence(shown: Batch) -> float:
            return float(target.fits(networks.generate(shown).full_outputs, coded).mean())

        whole, nothing = evidence(batch), float(target.fits(np.tile(target.prior, (len(coded), 1)), coded).mean())

        def left(share: float) -> tuple[float, float]:
            mask = self.rung(share).mask
            return evidence(self.decider.architecture.view(batch, ~mask & batch.real)), mask.sum() / self.words

        return knee(left, whole - nothing)

    def options(self, target: Target, share: float, wider: Sequence[float], room: float) -> Iterator[Option]:
        """This size as it is, and with each widening to one of the `wider` shares whose flip drop is within `room`."""
        first, whole = self.rung(share), self.proposal.full_outputs
        best = target.expected_quality(whole, whole)

        def graded(rung: Rung) -> Floats:
            """[2, rows] the quality that is expected, and that the labels show. A teacher's verdict counts half."""
            expected = target.expected_quality(rung.outputs, whole)
            expected = expected if rung.upheld is None else (expected + rung.upheld) / 2
            return np.stack((expected, target.qualities(rung.outputs, self.dev.coded)))

        before, values = graded(first), target.values(first.outputs)
        yield Option(first.threshold, Widening(), first.words.sum() / self.words, float((best - before[0]).mean()))
        told = [target.told_decision(target.values(whole), flip=flip) for flip in (False, True)]
        bars = (
            combinations_with_replacement(_BARS, 2)
            if self.decider.settings.introspect
            else zip(_BARS, _BARS, strict=True)
        )
        rules = [(bar, [Widening(0, *bar).unsettled(values, label, target) for label in told]) for bar in bars]
        for second in (self.rung(wide) for wide in wider if _WIDER[0] <= wide / share <= _WIDER[1]):
            gains, extra = graded(second) - before, second.words - first.words
            for bar, (rows, flipped) in rules:
                if rows.any() and (gains @ (rows.astype(float) - flipped)).max() <= room * len(rows):
                    yield Option(
                        first.threshold,
                        Widening(first.threshold - second.threshold, *bar),
                        (first.words.sum() + extra @ rows) / self.words,
                        float((best - before[0] - gains[0] * rows).mean()),
                    )


def price(share: float, batch: Batch) -> float:
    """The quality that quoting this share of such texts must be worth."""
    return float(PRICE * min(1, batch.sizes.mean() / _PAGE) ** 0.75 * share**3)


def knee(left: Callable[[float], tuple[float, float]], evidence: float) -> float:
    """Eq. 5: the share past which more quotes take evidence from the rest no faster than a text's words do on average.

    `left` gives, for a share, the evidence in the complements and the share that is truly quoted. `evidence` is all
    that the texts have.
    """
    best, most = SHARES[0], -np.inf
    for share in SHARES:
        remaining, quoted = left(share)
        if (worth := -remaining - max(evidence, 0) * quoted) > most - 1e-4:
            best, most = share, max(worth, most)
        elif share > 2 * best:
            break
    return best


def _charged(option: Option) -> float:
    """Widening takes time and makes sizes uneven, so it must earn its place."""
    return option.loss + _WORTH_WIDENING * bool(option.widening.lift)
