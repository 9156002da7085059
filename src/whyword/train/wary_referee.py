"""The referee for a handful of held-out rows. It goes by cross-validation and safe values, and little by those rows."""

from dataclasses import replace

import numpy as np

from whyword.arrays import Floats
from whyword.model.decider import Decider, Proposal
from whyword.model.mixing import Weights
from whyword.model.targets import Target
from whyword.players.base import Kind, Players
from whyword.train.lessons import Lessons
from whyword.train.plans import Planner
from whyword.train.referee import Referee
from whyword.train.weighing import fit_weights

_QUIET = 0.15  # the networks' weight. With few rows to learn from they are sure of themselves, and often wrong.
_FIRM_PULL = 40.0
_SHARE, _SHORT, _FALL = 0.38, 50, 0.2  # the safe share up to so many words a text, and the power by which it then falls
_SIZING_WORDS = 50_000


class WaryReferee(Referee):
    voices = (0.9,)

    def __init__(self, players: Players, planner: Planner, lessons: Lessons) -> None:
        super().__init__(players, planner, lessons)
        assert lessons.prior is not None
        self.prior, self.texts = lessons.prior, lessons.train.sample(0, words=_SIZING_WORDS, rows=50).batch

    @property
    def _doubt(self) -> float:
        """A passage that wins by luck costs accuracy, so unless a size asks for one it must have room to spare."""
        return -1 if self.planner.sizes_itself else 1

    def _weights(self, network: Floats, linear: Floats, target: Target) -> Weights:
        usual = replace(self.prior.weights, network=_QUIET, linear=(1 - _QUIET) * self.prior.weights.linear)
        return fit_weights(network, linear, self.dev.coded, target, usual, _FIRM_PULL)

    def _calibration(self, target: Target, outputs: Floats) -> Target:
        return self.prior.target

    def _sized(self, decider: Decider, proposal: Proposal, kind: Kind, room: float) -> Decider:
        """No row is widened. The threshold needs no labels, so the training texts set it."""
        selector = decider.selector
        if self.planner.sizes_itself:
            share = _SHARE * min(1, _SHORT / np.mean(self.texts.sizes)) ** _FALL
            if kind == "passage":  # at the size at which it held
                share = selector.select(proposal.scores, self.dev.batch).sum() / self.dev.batch.real.sum()
            selector = replace(selector, keep=round(float(share), 3))
        return replace(decider, selector=selector.calibrated(decider.propose(self.texts).scores, self.texts))
