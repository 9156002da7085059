"""Choose a rationale's size, and which rows get more."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from whyword import recipe
from whyword.arrays import Floats, Ints, Mask
from whyword.game.cases import true_cases
from whyword.game.supervision import Supervision
from whyword.model.decider import Decider
from whyword.model.targets import Target
from whyword.model.widening import Widening
from whyword.scorers.networks import Proposal
from whyword.selection.selector import Search
from whyword.selection.units import unlike_prose
from whyword.train.tuner.criteria import criterion

Agreement = Callable[[Mask], Floats]  # [rows] 1 where a teacher keeps its decision from these words alone
_HALVINGS = 12


class Size(NamedTuple):
    """The rows' rationales at one threshold."""

    threshold: float
    words: Ints  # [cases] quoted
    outputs: Floats  # [rows, outputs] the predictor's
    agreement: Floats | None


class Option(NamedTuple):
    first: Size
    wide: Size  # what the widened rows get
    widening: Widening
    share: float  # of the words, the widened rows included
    loss: float  # the quality that is expected to be lost against the whole text, and a charge for widening


class SizeSearch:
    """Each size is worked out once. A share is of the words of the cases that need evidence."""

    def __init__(
        self,
        decider: Decider,
        proposal: Proposal,
        rows: Supervision,
        calibrated: Callable[[Floats], Target],
        teacher: Agreement | None,
    ) -> None:
        self.calibrated = calibrated  # the target, for outputs of these rows
        self.decider, self.proposal, self.rows, self.teacher = decider, proposal, rows, teacher
        self.cases, words, _ = true_cases(rows, decider.target)
        self.words = int(self.cases.batch.real.sum())
        self._search = Search(decider.selector, proposal.scores[words], self.cases.batch)
        own_size = decider.settings.keep == "auto"
        self._threshold = self._search.threshold_amid if own_size else self._search.threshold_for
        self._prose = 1.0  # the share that widening can reach without quoting code
        if decider.ranking.prose:
            self._prose -= float(unlike_prose(rows.batch, decider.selector.units(rows.batch)).mean())
        self._sizes: dict[float, Size] = {}

    @property
    def given_share(self) -> float:
        """That of the selector's own `keep`."""
        return self.decider.selector.budget(self.cases.batch) / self.words

    def outputs(self, option: Option, target: Target) -> Floats:
        told = target.decide(target.values(self.proposal.full_outputs))
        if not option.widening.lift:
            return option.first.outputs
        widened = option.widening.unsettled(target.values(option.first.outputs), told, target)
        return np.where(widened[:, None], option.wide.outputs, option.first.outputs)

    def mask(self, share: float) -> Mask:
        """Over the cases' words."""
        return self._search.mask(self._search.threshold_for(share * self.words, _HALVINGS))

    def size(self, share: float) -> Size:
        if share not in self._sizes:
            batch, threshold = self.rows.batch, self._threshold(share * self.words, _HALVINGS)
            mask = replace(self.decider, selector=self.decider.selector.at(threshold)).select(self.proposal[0], batch)
            words = np.bincount(self.cases.batch.row[self._search.mask(threshold)], minlength=len(self.cases))
            agreement = None if self.teacher is None else self.teacher(mask)
            self._sizes[share] = Size(threshold, words, self.decider.read(batch, mask), agreement)
        return self._sizes[share]

    def cheapest(self, target: Target, truth: Floats, shares: Sequence[float], room: float, price: float) -> Option:
        """The option that loses least, when words have their price. They cost more the more of the text they are."""

        def cost(option: Option) -> float:
            return option.loss + price * option.share**3

        best: list[Option] = []
        for share in shares:
            if best and price * share**3 > cost(best[0]):  # No larger size can pay.
                break
            best = [min([*best, *self._options(target, truth, share, recipe.WIDE_SHARES, room)], key=cost)]
        return best[0]

    def best_within(self, target: Target, truth: Floats, room: float) -> Option:
        """The option that loses least, of those that meet the selector's `keep`."""
        share = self.given_share
        plain = next(self._options(target, truth, share, (), room))
        wider = [share * times for times in recipe.WIDE_SIZES if share * times < 1]
        options = (o for times in recipe.FIRST_SIZES for o in self._options(target, truth, share * times, wider, room))
        fitting = (o for o in options if o.widening.lift and abs(o.share / share - 1) < recipe.SIZE_TOLERANCE)
        return min([plain, *fitting], key=lambda option: option.loss)

    def _options(
        self, target: Target, truth: Floats, share: float, wider: Sequence[float], room: float
    ) -> Iterator[Option]:
        """This size as it is, and with each widening to one of the `wider` shares whose flip drop is within `room`."""
        first, whole = self.size(share), target.values(self.proposal.full_outputs)
        if target.by_presence:  # The more words are read, the more is found, so each size has its own calibration.
            target = self.calibrated(first.outputs)
        judged, labels = criterion(target), target.columns(self.rows.coded)

        def graded(size: Size) -> Floats:
            """[2, rows] the quality that is expected, and that the labels show. A teacher's verdict counts half."""
            expected = judged.expected(size.outputs, truth)
            expected = expected if size.agreement is None else (expected + size.agreement) / 2
            return np.stack((expected, judged.expected(size.outputs, labels)))

        before, values = graded(first), target.values(first.outputs)
        best = criterion(self.decider.target).expected(self.proposal.full_outputs, truth).mean()
        loss = float(best - before[0].mean()) + judged.ranking(whole, truth)
        yield Option(first, first, Widening(), first.words.sum() / self.words, loss - judged.ranking(values, truth))

        least, most = recipe.WIDER
        wider = [wide for wide in wider if wide <= self._prose]
        if room < 0 or not (wider := [wide for wide in wider if least <= wide / share <= most]):
            return
        told = target.decide(whole), target.runner_up(whole)
        bars = combinations_with_replacement(recipe.WIDENING_BARS, 2)
        rules = [bar for bar in bars if self.decider.settings.introspect or bar[0] == bar[1]]
        widened = [[Widening(0, *bar).unsettled(values, label, target) for label in told] for bar in rules]
        for second in map(self.size, wider):
            gains, extra = graded(second) - before, second.words - first.words
            wide_values = target.values(second.outputs)
            for bar, (rows, flipped) in zip(rules, widened, strict=True):
                if rows.any() and (gains @ (rows.astype(float) - flipped)).max() <= room * len(rows):
                    ranking = judged.ranking(np.where(rows[:, None], wide_values, values), truth)
                    yield Option(
                        first,
                        second,
                        Widening(first.threshold - second.threshold, *bar),
                        (first.words.sum() + extra @ rows) / self.words,
                        loss - float((gains[0] * rows).mean()) - ranking + recipe.WORTH_WIDENING,
                    )
