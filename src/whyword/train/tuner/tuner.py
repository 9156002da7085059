"""Settle what the scorers leave open, on rows that they have not seen. Human spans play no part."""

from dataclasses import astuple, dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from whyword import recipe
from whyword.arrays import Floats, Mask
from whyword.batches.batch import Batch
from whyword.game.cases import true_cases
from whyword.game.supervision import Supervision
from whyword.model.decider import Decider
from whyword.model.mixing import Mix, Weights
from whyword.model.targets import Target
from whyword.players.base import Kind
from whyword.scorers.networks import Proposal
from whyword.selection.ranking import Ranking
from whyword.train.tuner.criteria import criterion, standard_error
from whyword.train.tuner.knee import knee, passage_share
from whyword.train.tuner.plans import Plan
from whyword.train.tuner.rankings import rankings
from whyword.train.tuner.readable import code_share, readable
from whyword.train.tuner.sizing import Agreement, SizeSearch
from whyword.train.tuner.weighing import fit_weights, unseen


class Trial(NamedTuple):
    """A decider, and what it makes of the rows."""

    decider: Decider
    proposal: Proposal
    truth: Floats  # the answers' chances, by the whole texts
    outputs: Floats  # from the quotes

    @property
    def lost(self) -> float:
        """The quality that deciding from the quotes is expected to cost."""
        judged = criterion(self.decider.target)
        whole, quotes = (judged.expected(own, self.truth) for own in (self.proposal.full_outputs, self.outputs))
        return float((whole - quotes).mean())


@dataclass(frozen=True)
class Tuner:
    """It serves any scorers, and any number of rows and questions. `taught` is for a stand-in of another model."""

    rows: Supervision
    plan: Plan
    taught: bool = False
    teacher: Agreement | None = None  # where it can be asked

    def tune(self, decider: Decider, kind: Kind, room: float = recipe.MAX_FLIP_DROP) -> Decider:
        """With its weights, ranking, unit, size, widening and calibration. Widening may add `room` to the flip drop."""
        decider = replace(decider, selector=readable(decider.selector, kind, self.plan))
        best = self._sized(self.ranked(decider, kind), kind, room)
        if self.plan.may_split_clauses(kind) and not decider.target.by_presence and best.lost > recipe.WORTH_WORDS:
            finer = replace(decider, selector=replace(decider.selector, unit="word"))
            other = self._sized(self.ranked(finer, kind), kind, room)
            best = other if other.lost < best.lost - recipe.WORTH_WORDS else best
        return best.decider

    def ranked(self, decider: Decider, kind: Kind, *, search: bool = True) -> Trial:
        """At the size of training. With `search`, each change to the ranking is kept if it helps."""
        batch = self.rows.batch
        generated = None if decider.networks is None else decider.networks.generate(batch)
        outputs = generated and generated.full_outputs, decider.linear_outputs(batch)
        weights = fit_weights(*outputs, self.rows, decider.target)
        whole = weights.of(*outputs, decider.target)
        calibrated = self._calibrated(decider, whole)
        # A stand-in is wrong wherever it departs from the whole text's decision, however close the call was.
        truth = criterion(calibrated).truth(whole * (recipe.TEACHER_DECISIVENESS if self.taught else 1))
        first, changes = rankings(decider, kind, self.plan, batch)

        def tried(ranking: Ranking) -> Trial:
            own = replace(decider, mix=Mix(weights), ranking=ranking)
            proposal = own.rank(batch, generated)
            cases, words, _ = true_cases(self.rows, own.target)
            own = replace(own, selector=own.selector.calibrated(proposal.scores[words], cases.batch, halvings=14))
            return self._weighed(Trial(own, proposal, truth, whole))

        best = tried(first)
        for name, values in changes.items() if search else ():
            for value in values:
                other = tried(replace(best.decider.ranking, **{name: value}))
                best = other if self._better(other, best) else best
        if (
            not search
            or not best.decider.ranking.linear_share
            or code_share(best.decider, batch, best.proposal.scores, best.outputs) < recipe.NOTICED_CODE
        ):
            return best
        plainer = tried(replace(best.decider.ranking, prose=recipe.PROSE_WEIGHT))
        return best if self._clearly_worse(plainer.outputs, best.outputs, best.decider, recipe.WORTH_CODE) else plainer

    def _clearly_worse(self, outputs: Floats, others: Floats, decider: Decider, margin: float = 0.0) -> bool:
        """By the labels, and by more than chance."""
        judged, labels = criterion(decider.target), decider.target.columns(self.rows.coded)
        lost = (judged.expected(others, labels) - judged.expected(outputs, labels))[self._labelled(decider)]
        return bool(lost.mean() > margin + 2 * standard_error(lost))

    def flip_drop(self, decider: Decider) -> float:
        """The quality that the held-out rows lose when the generator is told the runner-up label."""
        rows = self.rows.take(np.flatnonzero(unseen(self.rows)))
        batch, target = rows.batch, decider.target
        views = (decider.choose(batch, decider.propose(batch, flip=flip), flip=flip) for flip in (False, True))
        told, misled = (target.quality(view.outputs, rows.coded) for view in views)
        return round(told - misled, 12)  # 9 rows of 300 are 0.03

    @property
    def _trust(self) -> float:
        """Few rows show only roughly how quotes differ from whole texts, so their quotes stay nearer to those."""
        return min(1.0, len(self.rows.batch) / recipe.TRUSTED_ROWS)

    def _labelled(self, decider: Decider) -> Mask:
        """The rows whose labels can judge this decider. The others still show it how much it quotes, and how surely."""
        return unseen(self.rows) | (decider.networks is None)

    def _calibrated(self, decider: Decider, outputs: Floats) -> Target:
        known = self._labelled(decider)
        return criterion(decider.target).calibrated(outputs[known], self.rows.coded[known])

    def _better(self, new: Trial, old: Trial) -> bool:
        """Networks that have learned the job quote more as people do, so they give way only for a clear gain."""
        if new.decider.ranking.linear_share == old.decider.ranking.linear_share:
            known = self._labelled(new.decider)
            losses = [
                criterion(own.decider.target).loss(own.outputs[known], self.rows.coded[known]) for own in (new, old)
            ]
            return losses[0] < losses[1]
        gaps = [np.square(criterion(own.decider.target).truth(own.outputs) - own.truth).mean() for own in (new, old)]
        earned = min(1, old.decider.mix.whole.network / recipe.USUAL_NETWORK_WEIGHT)
        return bool(gaps[0] < recipe.CLEARLY_CLOSER[self.plan.sizes_itself] ** earned * gaps[1])

    def _weighed(self, trial: Trial) -> Trial:
        """With the weights and the calibration that suit its quotes."""
        decider, batch = trial.decider, self.rows.batch
        mask, target = decider.select(trial.proposal.scores, batch), decider.target
        network = linear = None
        if decider.networks is not None:
            network = _networks(decider).read(batch, mask).clip(-50)
        if decider.ngrams is not None:
            linear = decider.read_each(batch, mask, lambda rows, own: _linear(decider, batch.take(rows), own))
        own, whole = astuple(fit_weights(network, linear, self.rows, target)), np.array(astuple(decider.mix.whole))
        weights = Weights(*(whole + self._trust * (own - whole)).tolist())
        outputs = weights.of(network, linear, target)
        target = self._calibrated(decider, outputs)
        return trial._replace(
            decider=replace(decider, mix=replace(decider.mix, quotes=weights), target=target), outputs=outputs
        )

    def _sized(self, trial: Trial, kind: Kind, room: float) -> Trial:
        decider, rows, free = trial.decider, self.rows, self.plan.sizes_itself
        sizes = SizeSearch(decider, trial.proposal, rows, partial(self._calibrated, decider), self.teacher)
        room = -1.0 if decider.target.by_presence else room  # What is absent would be widened until it is found.
        plain = decider.ngrams is None or decider.settings.selection != "exact"  # as in the paper
        if plain or (not free and (kind == "passage" or room < 0 or sizes.given_share >= 1)):
            return trial
        shares: tuple[float, ...] = recipe.SHARES
        if kind == "passage":  # It is as large as its evidence. Widening would add the tone of other topics.
            bend = passage_share(sizes, lambda left: _networks(decider).propose(left).full_outputs)
            trust = np.interp(unseen(rows).sum(), recipe.KNEE_ROWS, (0, 1))
            shares, room = (float(trust * bend + (1 - trust) * sizes.given_share),), -1.0
        elif decider.target.by_presence:  # One word is enough to find a label, but all its evidence is wanted.
            least = knee(sizes, (decider if decider.networks is None else _networks(decider)).outputs)
            shares = tuple(share for share in shares if share >= least)
        length = min(1, rows.batch.sizes.mean() / recipe.PAGE_WORDS) ** recipe.LENGTH_DISCOUNT
        price = self._trust * length * recipe.PRICE * (recipe.TEACHER_BREVITY if self.taught else 1)

        # Extra words also repeat the whole text's false finds, so for several labels the true ones must want them too.
        truths = [trial.truth, decider.target.columns(rows.coded)][: 1 + decider.target.by_presence]

        def chosen(target: Target, room: float) -> Trial:
            option = (
                min((sizes.cheapest(target, truth, shares, room, price) for truth in truths), key=attrgetter("share"))
                if free
                else sizes.best_within(target, trial.truth, room)
            )
            selector = replace(decider.selector, keep=round(float(option.share), 3)) if free else decider.selector
            own = replace(
                decider, selector=selector.at(option.first.threshold), widening=option.widening, target=target
            )
            return trial._replace(decider=own, outputs=sizes.outputs(option, target))

        # Which rows are widened depends on the calibration, and the calibration on their quotes.
        if (sized := chosen(decider.target, room)).decider.widening.lift:
            for allowed in (room, room / 2, 0.0):
                widened = chosen(sizes.calibrated(sized.outputs), allowed)
                if self.flip_drop(widened.decider) <= recipe.MAX_FLIP_DROP:
                    return widened
            sized = chosen(decider.target, -1.0)
        return sized._replace(decider=replace(sized.decider, target=sizes.calibrated(sized.outputs)))


def _networks(decider: Decider) -> Decider:
    return replace(decider, ngrams=None, encoder=None, screen=None)


def _linear(decider: Decider, batch: Batch, mask: Mask) -> Any:
    return decider.linear_outputs(batch.packed(mask))
