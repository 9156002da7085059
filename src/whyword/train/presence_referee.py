"""The referee for several questions a text. `keep` counts only the questions that the held-out rows truly have."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from whyword.arrays import Floats, Mask
from whyword.game.cases import as_cases, case_words, drawn_cases
from whyword.game.examples import Examples
from whyword.model.architecture import Role
from whyword.model.batch import Batch
from whyword.model.decider import Decider, Proposal
from whyword.model.mixing import Mix
from whyword.model.presence import PresenceDecider
from whyword.model.selection import Search, Selector
from whyword.model.targets import Several
from whyword.players.base import Kind
from whyword.train.referee import Appraisal, Referee
from whyword.train.sizing import knee, price

_VOICE = 0.3
_NEARLY = 0.95
_SPREADS = (1, 3, 8)
_STEP, _MOST = 1.3, 0.8  # between the sizes that keep="auto" tries, and the share that it stays under


class Attempt(NamedTuple):
    decider: PresenceDecider
    proposal: Proposal
    masks: Mask
    outputs: Floats
    loss: float


class PresenceReferee(Referee):
    target: Several
    decider_kind = PresenceDecider

    def appraise(self, kind: Kind) -> Appraisal:
        return self._judged(self._tried(*self._joined_up(kind)))

    def finish(self, kind: Kind) -> Appraisal:
        """Spread and rivals each count as far as they lower the held-out loss. Then comes the size."""
        decider, generated = self._joined_up(kind)
        best = self._tried(decider, generated)
        options: list[list[dict[str, Any]]] = [[{"rivals": 1.0}]] * (len(self.target.questions) > 1)
        options += [[{"spread": spread} for spread in _SPREADS]] * (decider.selector.unit == "word")
        for changes in [] if self.settings.supervise else options:
            for change in changes:
                other = self._tried(replace(best.decider, mix=replace(best.decider.mix, **change)), generated)
                if other.loss >= best.loss:
                    break
                best = other
        return self._judged(self._sized_up(best, generated) if self.planner.sizes_itself else best)

    def complements(self, decider: Decider, examples: Examples, rng: np.random.Generator) -> Examples:
        assert isinstance(decider, PresenceDecider)
        scores, outputs = decider.propose(examples.batch)
        drawn = drawn_cases(examples.coded, outputs, decider.target, rng)
        cases = as_cases(examples, *drawn)
        left = ~decider.selector.select(scores[case_words(examples, *drawn)], cases.batch) & cases.batch.real
        return replace(cases, batch=cases.batch.packed(left))

    def probed(self, decider: Decider) -> float:
        assert isinstance(decider, PresenceDecider)
        masks = decider.choose(self.dev.batch, decider.propose(self.dev.batch)).mask
        return self._left_quality(decider, masks, "probe")

    def _joined_up(self, kind: Kind) -> tuple[PresenceDecider, Proposal]:
        networks = PresenceDecider(self.settings, self.players, self.planner.selector(kind), self.target)
        generated = networks.generate(self.dev.batch)
        whole = self._weights(generated.full_outputs, self._linear_outputs, replace(self.target, tilts=None))
        mix = Mix(whole, voice=0.0 if self.settings.supervise else _VOICE)
        return replace(networks, linear=self.linear, mix=mix), generated

    def _true_cases(self, proposal: Proposal) -> tuple[Examples, Floats]:
        """With their scores. Held-out rows that have no label at all stand in with the first question."""
        there = self.dev.coded > 0
        drawn = np.nonzero(there if there.any() else np.arange(there.shape[1]) == np.zeros((len(there), 1)))
        return as_cases(self.dev, *drawn), proposal.scores[case_words(self.dev, *drawn)]

    def _tried(self, decider: PresenceDecider, generated: Proposal) -> Attempt:
        """Meet `keep`, weigh the two readers of the quotes, and calibrate."""
        assert self.linear is not None
        batch, coded, linear = self.dev.batch, self.dev.coded, self.linear
        decider = replace(decider, target=self.target)
        proposal = decider.ranking(batch, generated)
        cases, scores = self._true_cases(proposal)
        decider = replace(decider, selector=self._calibrated_selector(decider.selector, scores, cases.batch))
        masks = decider.select(proposal.scores, batch)
        network = replace(decider, linear=None).read(batch, masks).clip(-50)
        by_ngrams = decider.read_each(batch, masks, lambda rows, mask: linear.outputs(batch.take(rows).packed(mask)))
        weights = self._weights(network, by_ngrams, replace(self.target, tilts=None))
        outputs = weights.of(network, by_ngrams, self.target)
        target = self.target.calibrated(outputs, coded)
        decider = replace(decider, mix=replace(decider.mix, quotes=weights), target=target)
        return Attempt(decider, proposal, masks, outputs, replace(target, tilts=None).held_out_loss(outputs, coded))

    def _calibrated_selector(self, selector: Selector, scores: Floats, batch: Batch) -> Selector:
        """Clear evidence scores far above the rest. A size of our own choosing then puts the threshold in that gap,
        and not at its foot, where new texts would get quotes that say nothing.
        """
        if not self.planner.sizes_itself:
            return selector.calibrated(scores, batch, halvings=14)
        search, budget = Search(selector, scores, batch), selector.budget(batch)
        return selector.at(float(np.mean([search.threshold_for(part * budget, 14) for part in (_NEARLY, 1)])))

    def _sized_up(self, first: Attempt, generated: Proposal) -> Attempt:
        """From the size that leaves little behind, upwards for as long as the micro-F1 that is gained pays for it."""
        whole = first.proposal.full_outputs
        chances = replace(self.target.calibrated(whole, self.dev.coded), tilts=None).values(whole)
        share, best, most = self._knee(first.decider, first.proposal), first, -np.inf
        while share < _MOST:
            tried = self._tried(replace(first.decider, selector=replace(first.decider.selector, keep=share)), generated)
            worth = tried.decider.target.expected_f1(tried.outputs, chances) - price(share, self.dev.batch)
            if worth <= most:
                break
            share, best, most = round(share * _STEP, 3), tried, worth
        return best

    def _knee(self, decider: PresenceDecider, proposal: Proposal) -> float:
        cases, scores = self._true_cases(proposal)
        search, words, networks = (
            Search(decider.selector, scores, cases.batch),
            cases.batch.real.sum(),
            replace(decider, linear=None),
        )

        def evidence(mask: Mask) -> float:
            values = self.target.values(networks.outputs(cases.batch.packed(mask & cases.batch.real)))
            return float((values * self.target.columns(cases.coded)).sum(axis=1).mean())

        def left(share: float) -> tuple[float, float]:
            mask = search.mask(search.threshold_for(share * words, 12))
            return evidence(~mask), mask.sum() / words

        share = knee(left, evidence(cases.batch.real))
        return round(float(left(share)[1]), 3)

    def _judged(self, attempt: Attempt) -> Appraisal:
        (decider, proposal, masks, outputs, loss), batch = attempt, self.dev.batch
        target = decider.target
        found = masks & (target.decide(target.values(outputs)) > 0)[batch.row]
        words = (np.add.reduceat(found, batch.bounds[:-1]) > 0).sum(axis=1) @ batch.sizes
        figures = {
            "loss": loss,
            "accuracy": self._shown_quality(target, outputs),
            "full_text_accuracy": self._shown_quality(target, proposal.full_outputs, recalibrate=True),
            "adversary_accuracy": self._left_quality(decider, found, "adversary") if self.settings.adversary else None,
            "flip_drop": None,
            "share": float(found.sum() / max(words, 1)),
        }
        return Appraisal(decider.selector, target, decider.mix, decider.widening, 0.0, figures)

    def _left_quality(self, decider: PresenceDecider, found: Mask, role: Role) -> float:
        """Asked about what was found, and about what is truly there."""
        batch = self.dev.batch
        asked = (np.add.reduceat(found, batch.bounds[:-1]) > 0) | (self.dev.coded > 0)
        return self._shown_quality(decider.target, decider.read_left(batch, found, asked, role))

    def _shown_quality(self, target: Several, outputs: Floats, *, recalibrate: bool = False) -> float:
        """Micro-F1 or, with a `background`, accuracy."""
        target = target.calibrated(outputs, self.dev.coded) if recalibrate else target
        if target.form == "background":
            return float((target.decide(target.values(outputs)) == self.dev.coded).mean())
        return target.quality(outputs, self.dev.coded)
