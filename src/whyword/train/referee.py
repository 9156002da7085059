"""Judge the players on held-out rows, and settle there what training leaves open. Human spans play no part."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from whyword.arrays import Floats, Mask
from whyword.game.examples import Examples
from whyword.model.decider import Decider, Proposal
from whyword.model.mixing import Mix, Weights
from whyword.model.selection import Selector
from whyword.model.targets import Target
from whyword.model.widening import Widening
from whyword.players.base import Kind, Players
from whyword.train.lessons import Lessons
from whyword.train.plans import Planner
from whyword.train.sizing import MAX_FLIP_DROP, SHARES, Ladder
from whyword.train.weighing import fit_weights

log = logging.getLogger("whyword")

# The n-gram reader gets a louder voice only if the divergence falls to this share. The networks quote more as people
# do, so where the user has said how much people would mark, it must fall further.
_CLEARLY_BETTER = {True: 0.95, False: 0.7}
_WORTH_FRAGMENTS = 0.02  # of the quality. For less, whole clauses are not given up.


class PassageTrial(NamedTuple):
    """Eqs. 4 and 5 for each held-out row's best passage, as the full-text classifier reads the three views."""

    lost: Floats  # [rows] the whole text's fit less the passage's
    ahead: Floats  # [rows] the passage's less the complement's


def clearly_positive(values: Floats, errors: float = 2.0) -> bool:
    """Whether their mean is more than this many standard errors."""
    return bool(values.mean() > errors * values.std() / np.sqrt(len(values)))


@dataclass(frozen=True)
class Appraisal:
    """All that the held-out rows settle, in values that can be sent to the other workers."""

    selector: Selector
    target: Target
    mix: Mix
    widening: Widening
    introspection: float
    figures: dict[str, Any]  # For a number, "accuracy" is the share of variance explained.


class Referee:
    decider_kind: ClassVar[type[Decider]] = Decider
    voices: ClassVar[tuple[float, ...]] = (0.25, 0.6, 1.0)

    def __init__(self, players: Players, planner: Planner, lessons: Lessons) -> None:
        self.players, self.planner, self.linear, self.dev = players, planner, lessons.linear, lessons.dev
        self.upheld = lessons.upheld
        self.settings, self.target = planner.settings, players.shape.target

    def decider(self, appraisal: Appraisal) -> Decider:
        self.players.introspection.fill_(appraisal.introspection)
        parts = appraisal.selector, appraisal.target, self.linear, appraisal.mix, appraisal.widening
        return self.decider_kind(self.settings, self.players, *parts)

    def complements(self, decider: Decider, examples: Examples, rng: np.random.Generator) -> Examples:
        """What the probe learns from."""
        batch = examples.batch
        left = ~decider.selector.select(decider.propose(batch).scores, batch) & batch.real
        return replace(examples, batch=decider.architecture.view(batch, left), marks=None)

    def probed(self, decider: Decider) -> float:
        """The probe's quality."""
        batch = self.dev.batch
        left = ~decider.choose(batch, decider.propose(batch)).mask & batch.real
        return self._quality(decider, decider.read(batch, left, "probe"))

    def judge_passages(self, *, early: bool) -> tuple[bool, bool]:
        """Whether passages hold for now, and whether they are still in the running.

        They stand if they are nearer to the whole text (Eq. 4) than to their complements (Eq. 5). The topic model takes
        some rounds to find its topic, so `early` on they are not given up unless the complements are clearly better.
        With no `keep` to say what is wanted, accuracy counts double. With one, passages get the benefit of the doubt,
        as quoting other aspects too is often a little more accurate.
        """
        lost, ahead = self._try_passages()
        log.debug("A passage loses %.3f, and is %.3f ahead of the rest.", lost.mean(), ahead.mean())
        shortfall = lost * (2 if self.planner.sizes_itself else 1) - ahead
        hopeless = clearly_positive(-ahead if early else shortfall)
        return not hopeless and (early or not clearly_positive(shortfall, self._doubt)), not hopeless

    @property
    def _doubt(self) -> float:
        """By how many standard errors passages may fall short."""
        return 0 if self.planner.sizes_itself else 1

    def _try_passages(self) -> PassageTrial:
        """The generator is not told the label here, as cherry-picked passages would pass."""
        batch, coded, decider = self.dev.batch, self.dev.coded, self._networks("passage")
        self.players.introspection.fill_(0)
        generated = decider.generate(batch)
        decider = self._joined(decider, generated, 0.0)
        scores, outputs = decider.ranking(batch, generated)
        mask = decider.selector.calibrated(scores, batch, halvings=12).select(scores, batch)
        views = [outputs, *(decider.propose(batch.packed(side)).full_outputs for side in (mask, ~mask & batch.real))]
        whole, passage, rest = (self.target.calibrated(view, coded).fits(view, coded) for view in views)
        return PassageTrial(whole - passage, passage - rest)

    def appraise(self, kind: Kind) -> Appraisal:
        """A checkpoint as it stands, at the size that it was trained with."""
        decider = self._networks(kind)
        generated = decider.generate(self.dev.batch)
        decider, proposal = self._mixed(decider, generated, self._voices(kind)[0])
        return self._appraisal(decider, proposal, None)

    def finish(self, kind: Kind) -> Appraisal:
        """The kept checkpoint, with its unit, mix, size, widening and calibration."""
        networks, finer = self._networks(kind), self.planner.finer(kind)
        appraisal, loss = self._settled(networks, kind)
        if finer is not None and loss > _WORTH_FRAGMENTS:
            other, other_loss = self._settled(replace(networks, selector=finer), kind)
            return other if other_loss < loss - _WORTH_FRAGMENTS else appraisal
        return appraisal

    def _settled(self, decider: Decider, kind: Kind) -> tuple[Appraisal, float]:
        """Also gives the quality that its quotes are expected to lose."""
        batch = self.dev.batch
        steps = self.players.pace.introspection_steps if self.players.introspection else (0.0,)
        for introspection in steps:  # The flip test. A generator that fails it hears less of the told label.
            self.players.introspection.fill_(introspection)
            mixed, proposal = self._voiced(decider, decider.generate(batch), kind)
            drop = self._flip_drop(mixed, proposal) if introspection else 0.0
            if drop <= MAX_FLIP_DROP:
                break
        sized = self._sized(mixed, proposal, kind, MAX_FLIP_DROP - max(drop, 0.0))
        drop = self._flip_drop(sized, proposal) if self.settings.introspect else 0.0
        whole, quotes = proposal.full_outputs, self._quotes(sized, proposal)[1]
        loss = sized.target.expected_quality(whole, whole) - sized.target.expected_quality(quotes, whole)
        return self._appraisal(sized, proposal, drop if self.settings.introspect else None), float(loss.mean())

    def _networks(self, kind: Kind) -> Decider:
        self.players.adopt(kind)
        return Decider(self.settings, self.players, self.planner.selector(kind), self.target)

    def _voices(self, kind: Kind) -> tuple[float, ...]:
        """The n-gram reader scores words too, unless a topic, human spans or another policy is meant to.

        It adds up single words, and so cannot see whether two texts match. For pairs it must earn even a small voice.
        """
        exact = self.settings.selection == "exact"
        if self.linear is None or kind != "anywhere" or not exact or self.settings.supervise:
            return (0.0,)
        return self.voices if self.dev.batch.parts == 1 else (0.0, *self.voices)

    def _voiced(self, networks: Decider, generated: Proposal, kind: Kind) -> tuple[Decider, Proposal]:
        """With the voice under which the quotes tell most nearly what the whole text does."""
        best, least = None, np.inf
        for voice in self._voices(kind):
            decider, proposal = self._mixed(networks, generated, voice)
            divergence = decider.target.divergence(self._quotes(decider, proposal)[1], proposal.full_outputs)
            if best is None or divergence < _CLEARLY_BETTER[self.planner.sizes_itself] * least:
                best, least = (decider, proposal), divergence
        assert best is not None
        return best

    def _joined(self, networks: Decider, generated: Proposal, voice: float) -> Decider:
        """The networks with the n-gram reader beside them, weighed for the whole text."""
        if self.linear is None:
            return networks
        outputs = generated.full_outputs, self._linear_outputs
        whole = self._weights(*outputs, self.target)
        target = self._calibration(self.target, whole.of(*outputs, self.target))
        return replace(networks, linear=self.linear, mix=Mix(whole, voice=voice), target=target)

    def _weights(self, network: Floats, linear: Floats, target: Target) -> Weights:
        return fit_weights(network, linear, self.dev.coded, target)

    def _calibration(self, target: Target, outputs: Floats) -> Target:
        return target.calibrated(outputs, self.dev.coded)

    @cached_property
    def _linear_outputs(self) -> Floats:
        assert self.linear is not None
        return self.linear.outputs(self.dev.batch)

    def _mixed(self, networks: Decider, generated: Proposal, voice: float) -> tuple[Decider, Proposal]:
        """The two weighed for the quotes as well, at the threshold that meets the training size."""
        batch, linear = self.dev.batch, self.linear
        decider = self._joined(networks, generated, voice)
        proposal = decider.ranking(batch, generated)
        decider = replace(decider, selector=decider.selector.calibrated(proposal.scores, batch))
        if linear is not None:
            quotes = batch.packed(decider.selector.select(proposal.scores, batch))
            weights = self._weights(networks.outputs(quotes), linear.outputs(quotes), decider.target)
            decider = replace(decider, mix=replace(decider.mix, quotes=weights))
        return decider, proposal

    def _sized(self, decider: Decider, proposal: Proposal, kind: Kind, room: float) -> Decider:
        """A passage is as large as its evidence. It is widened only with no size given, and if it loses accuracy."""
        ladder, selector, free = (
            Ladder(decider, proposal, self.dev, self.upheld),
            decider.selector,
            self.planner.sizes_itself,
        )
        share = selector.budget(self.dev.batch) / ladder.words
        if (
            self.linear is None
            or self.settings.selection != "exact"
            or not (free or (kind == "anywhere" and share < 1))
        ):
            return self._calibrated(decider, proposal)
        shares: Sequence[float] = SHARES
        if kind == "passage":
            shares = [ladder.knee()]
            views = proposal.full_outputs, ladder.rung(shares[0]).outputs
            lost = np.subtract(*(decider.target.qualities(outputs, self.dev.coded) for outputs in views))
            room = room if clearly_positive(lost) else -1.0

        def chosen(target: Target) -> Decider:
            option = ladder.smallest(target, shares, room) if free else ladder.best_within(target, share, room)
            sized = replace(selector, keep=round(float(option.share), 3)) if free else selector
            return replace(decider, selector=sized.at(option.threshold), widening=option.widening, target=target)

        # Which rows are widened depends on the calibration, and the calibration on their quotes.
        return chosen(self._calibrated(chosen(decider.target), proposal).target)

    def _calibrated(self, decider: Decider, proposal: Proposal) -> Decider:
        return replace(decider, target=self._calibration(decider.target, self._quotes(decider, proposal)[1]))

    def _quotes(self, decider: Decider, proposal: Proposal, *, flip: bool = False) -> tuple[Mask, Floats]:
        choice = decider.choose(self.dev.batch, proposal, flip=flip)
        return choice.mask, choice.outputs

    def _quality(self, decider: Decider, outputs: Floats) -> float:
        return decider.target.quality(outputs, self.dev.coded)

    def _flip_drop(self, decider: Decider, proposal: Proposal) -> float:
        batch = self.dev.batch
        flipped = decider.ranking(batch, decider.generate(batch, flip=True)) if self.players.introspection else proposal
        told, misled = self._quotes(decider, proposal)[1], self._quotes(decider, flipped, flip=True)[1]
        return round(self._quality(decider, told) - self._quality(decider, misled), 12)  # 9 rows of 300 are 0.03

    def _appraisal(self, decider: Decider, proposal: Proposal, flip_drop: float | None) -> Appraisal:
        batch, coded = self.dev.batch, self.dev.coded
        mask, outputs = self._quotes(decider, proposal)
        left = decider.read(batch, ~mask & batch.real, "adversary") if self.settings.adversary else None
        figures = {
            "loss": decider.target.calibrated(outputs, coded).held_out_loss(outputs, coded),
            "accuracy": self._quality(decider, outputs),
            "full_text_accuracy": self._quality(decider, proposal.full_outputs),
            "adversary_accuracy": None if left is None else self._quality(decider, left),
            "flip_drop": flip_drop,
            "share": float(mask.sum() / batch.real.sum()),
        }
        introspection = float(self.players.introspection)
        return Appraisal(decider.selector, decider.target, decider.mix, decider.widening, introspection, figures)
