"""The referee for a handful of held-out rows. It goes by cross-validation and safe values, and little by those rows."""

from dataclasses import replace

import numpy as np

from whyword.arrays import Floats
from whyword.model.decider import Decider, Proposal
from whyword.model.mixing import Weights
from whyword.model.selection import Selector
from whyword.model.targets import Target
from whyword.model.widening import Widening
from whyword.players.base import Kind, Players
from whyword.train.lessons import Lessons
from whyword.train.plans import Planner
from whyword.train.referee import Referee
from whyword.train.weighing import fit_weights

_QUIET = 0.15  # the networks' weight. With few rows to learn from they are sure of themselves, and often wrong.
_FIRM_PULL = 40.0
_SHARE = 0.37  # of the words, the widened rows included
_SHORT, _FALL = 50, 0.1  # In texts of more words than this, the share falls by this power.
_IN_WORDS = 0.93  # Picked words are long, so fewer of them make the same share of the characters.
_FIRST_SIZE, _WIDE_SIZE = 0.65, 1.85  # of that share, which they meet if three rows in ten are widened
_UNSURE, _HIGHEST_BAR, _BAR_IF_AGAINST = 0.2, 0.7, 0.85  # the share of rows under `Widening`'s bar, and its bars
_SMALL_PASSAGE = 0.15  # of a text
_SIZING_WORDS = 50_000


class WaryReferee(Referee):
    voices = (1.0,)

    def __init__(self, players: Players, planner: Planner, lessons: Lessons) -> None:
        super().__init__(players, planner, lessons)
        assert lessons.prior is not None
        self.prior, self.texts = lessons.prior, lessons.train.sample(0, words=_SIZING_WORDS, rows=50).batch

    @property
    def _doubt(self) -> float:
        """Where one clause is much of a text, luck often makes it look like a passage, so it needs room to spare."""
        short = self.planner.clause_words > _SMALL_PASSAGE * np.mean(self.texts.sizes)
        return -1.5 if short and self.planner.sizes_itself else super()._doubt

    def _weights(self, network: Floats, linear: Floats, target: Target) -> Weights:
        usual = replace(self.prior.weights, network=_QUIET, linear=(1 - _QUIET) * self.prior.weights.linear)
        return fit_weights(network, linear, self.dev.coded, target, usual, _FIRM_PULL)

    def _calibration(self, target: Target, outputs: Floats) -> Target:
        return self.prior.target

    def _sized(self, decider: Decider, proposal: Proposal, kind: Kind, room: float) -> Decider:
        """The thresholds need no labels, so the training texts set them. A size that is given is not widened."""
        selector, scores = decider.selector, decider.propose(self.texts).scores

        def at(share: float) -> Selector:
            return replace(selector, keep=round(float(share), 3)).calibrated(scores, self.texts)

        if not self.planner.sizes_itself:
            return replace(decider, selector=selector.calibrated(scores, self.texts))
        if kind == "passage":  # at the size at which it held
            held = selector.select(proposal.scores, self.dev.batch).sum() / self.dev.batch.real.sum()
            return replace(decider, selector=at(held))
        share, target = _SHARE * min(1, _SHORT / np.mean(self.texts.sizes)) ** _FALL, decider.target
        share *= _IN_WORDS if selector.unit == "word" else 1
        if not target.scored:
            return replace(decider, selector=at(share))
        first, wide = (at(share * size).threshold for size in (_FIRST_SIZE, _WIDE_SIZE))
        decider = replace(decider, selector=replace(selector, keep=round(float(share), 3), threshold=first))
        values = target.values(self._quotes(decider, proposal)[1])
        bar = min(float(np.quantile(target.confidence(values, target.decide(values)), _UNSURE)), _HIGHEST_BAR)
        against = _BAR_IF_AGAINST if self.settings.introspect else bar
        return replace(decider, widening=Widening(first - wide, bar, against))
