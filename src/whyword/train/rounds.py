"""What the held-out rows say between the rounds of the game."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from whyword import recipe
from whyword.arrays import Floats, Ints, Mask
from whyword.model.decider import Decider
from whyword.players.base import Kind, Players
from whyword.scorers.architecture import architecture_of
from whyword.scorers.networks import Networks
from whyword.selection.selector import Selector
from whyword.train.figures import view_figures
from whyword.train.job import Job
from whyword.train.tuner.criteria import criterion, standard_error
from whyword.train.tuner.tuner import Tuner


@dataclass(frozen=True)
class RoundJudge:
    job: Job
    linear: Callable[[], dict[str, Any]]  # the other scorers, fitted without the held-out rows

    @property
    def allows_passages(self) -> bool:
        return self.job.plan.allows_passages

    @property
    def tie(self) -> float:
        return float(recipe.TIE / np.sqrt(len(self.job.held_out)))

    def selector(self, kind: Kind) -> Selector:
        return self.job.plan.selector(kind)

    def decider(self, players: Players, kind: Kind) -> Decider:
        """Not yet tuned."""
        players.adopt(kind)
        settings = self.job.request.settings
        networks = Networks(players, architecture_of(settings.encoder))
        return Decider(settings, self.job.target, self.selector(kind), networks, **self.linear())

    def figures(self, players: Players, kind: Kind) -> dict[str, Any]:
        rows = self.job.held_out
        trial = Tuner(rows, self.job.plan).ranked(self.decider(players, kind), kind, search=False)
        return view_figures(trial.decider, rows, trial.proposal) | {"flip_drop": None}

    def passages(self, players: Players, *, early: bool) -> tuple[bool, bool]:
        """Passages stand if they are nearer to the whole text (Eq. 4) than to their complements (Eq. 5).

        The topic model takes some rounds to find its topic, so `early` on they are not given up unless the complements
        are clearly better. With no `keep` to say what is wanted, accuracy counts double. With one, passages get the
        benefit of the doubt, as quoting other aspects too is often a little more accurate.
        """
        whole, passage, rest = self._views(players)
        free, ahead = self.job.plan.sizes_itself, passage - rest
        shortfall = (whole - passage) * (2 if free else 1) - ahead
        doubtful = -ahead if early else shortfall
        running = doubtful.mean() <= 2 * standard_error(doubtful)
        holds = early or shortfall.mean() <= self._doubt * standard_error(shortfall)
        return bool(running and holds), bool(running)

    @property
    def _doubt(self) -> float:
        """By how many standard errors passages may fall short. Where one clause is much of a text, luck often makes it
        look like a passage, so it needs room to spare. So does a passage that only a few rows speak for.
        """
        if not self.job.plan.sizes_itself:
            return 1.0
        few = recipe.CLEARLY * max(0.0, 1 - len(self.job.held_out) / recipe.KNEE_ROWS[0])
        return -few - recipe.PASSAGE_LUCK * self.job.plan.clause_words / float(self.job.training.batch.sizes.mean())

    def _views(self, players: Players) -> list[Floats]:
        """[rows] how well the full-text classifier reads each row, its best passage, and the rest."""
        rows, decider = self.job.held_out, self.decider(players, "passage")
        players.introspection.fill_(0)  # Cherry-picked passages would pass.
        decider, proposal, *_ = Tuner(rows, self.job.plan).ranked(decider, "passage")
        mask, decider = decider.select(proposal.scores, rows.batch), replace(decider, target=self.job.target)

        def read(own: Ints, side: Mask) -> Floats:
            return decider.propose(rows.batch.take(own).packed(side)).full_outputs

        rest = (~mask.T & rows.batch.real).T
        views = proposal.full_outputs, *(decider.read_each(rows.batch, side, read) for side in (mask, rest))
        return [
            criterion(criterion(self.job.target).calibrated(own, rows.coded)).fits(own, rows.coded) for own in views
        ]
