"""Trained scorers at work: score the words, choose a rationale for each question, and read it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from whyword.arrays import Floats, Ints, Mask
from whyword.batches.batch import Batch
from whyword.errors import InputError
from whyword.model.mixing import Mix
from whyword.model.targets import Several, Target
from whyword.model.widening import Widening
from whyword.scorers.architecture import Architecture, Role, architecture_of
from whyword.scorers.linear import LinearScorer
from whyword.scorers.networks import Networks, Proposal
from whyword.selection.ranking import Ranking
from whyword.selection.selector import Search, Selector, random_scores
from whyword.settings import Settings

CELLS = 4_000_000  # words x outputs that are worked on at once
MAX_TEXT_CELLS = 100_000_000  # the same in one text, whose words each have a score for every label
_SIGNS = np.random.default_rng(0).integers(2**63, size=4099, dtype=np.uint64)

Read = Callable[[Ints, Mask], Floats]  # from rows, which may repeat, and a mask over their words in turn, to outputs


class Choice(NamedTuple):
    scores: Floats  # as in a `Proposal`, but higher in the rows that were widened
    full_outputs: Floats
    mask: Mask  # in the shape of the scores
    outputs: Floats  # [rows, target width] from the rationales


@dataclass(frozen=True)
class Decider:
    """Scores and masks are [words]. For a target of `Several` questions they are [words, questions]."""

    settings: Settings
    target: Target
    selector: Selector
    networks: Networks | None = None
    ngrams: LinearScorer | None = None
    encoder: LinearScorer | None = None
    adversary: LinearScorer | None = None  # It reads the complements in a model without networks.
    mix: Mix = field(default_factory=Mix)
    ranking: Ranking = field(default_factory=Ranking)
    widening: Widening = field(default_factory=Widening)
    screen: LinearScorer | None = None  # N-grams that were fitted without the slow encoder. They read first,
    doubt: float = 0.0  # and settle every text or rationale in which their best class leads by this much.

    @property
    def architecture(self) -> Architecture:
        return architecture_of(self.settings.encoder)

    @property
    def roles(self) -> tuple[Role, ...]:
        """The linear adversary is fitted on the final complements, so it is the probe too."""
        if self.networks is not None:
            return self.networks.engine.roles
        left: tuple[Role, ...] = ("adversary", "probe") if self.settings.adversary else ("probe",)
        return "generator", "predictor", *(() if self.adversary is None else left)

    @property
    def whole(self) -> "Decider":
        """The decider of all the model's questions, which a model folder holds."""
        return self

    # The generator

    def propose(self, batch: Batch, *, flip: bool = False) -> Proposal:
        """Every word's score. With `flip` the generator is told a wrong label."""
        if self.target.by_presence and batch.sizes.max() * self.target.width > MAX_TEXT_CELLS:
            raise InputError(
                f"A text of {batch.sizes.max():,} words is too long for {self.target.width:,} labels: its words x the "
                f"labels may be at most {MAX_TEXT_CELLS:,}. Split the text."
            )
        return self.rank(batch, None if self.networks is None else self.networks.generate(batch, flip=flip))

    def rank(self, batch: Batch, generated: Proposal | None) -> Proposal:
        """The networks' proposal, joined with the linear scorers' evidence."""
        parts = (
            self._ranked(part, generated and Proposal(generated.scores[batch.words_of(rows)], generated[1][rows]))
            for rows, part in batch.parts_of(CELLS // self.target.width)
        )
        scores, outputs = map(np.concatenate, zip(*parts, strict=True))
        return Proposal(random_scores(batch) if self.settings.selection == "random" else scores, outputs)

    def _ranked(self, batch: Batch, generated: Proposal | None) -> Proposal:
        target, (scores, outputs) = self.target, generated or (None, None)
        if self.ngrams is None:
            assert generated is not None
            return generated
        linear, evidence = self._evidence(batch)
        outputs, unit = self.mix.whole.of(outputs, linear, target).astype(np.float32), self.selector.units(batch)
        if isinstance(target, Several) and not self.ranking.passages:
            evidence, logits = target.by_question(evidence, np.add), target.by_question(outputs, np.logaddexp)
            scores = self.ranking.by_presence(scores, evidence, logits, unit, batch)
        elif scores is None or self.ranking.linear_share:
            scores = self.ranking.by_contrast(scores, self._sides(evidence, outputs, batch), unit, batch)
        return Proposal(self.ranking.readable(scores, unit, batch).astype(np.float32), outputs)

    def _evidence(self, batch: Batch) -> tuple[Floats, Floats]:
        if self.screen is None:
            linear, evidence = zip(*(own.evidence(batch) for own in (self.ngrams, self.encoder) if own), strict=True)
            return reduce(np.add, linear), reduce(np.add, evidence)
        outputs, by_word = self.screen.evidence(batch)
        if len(rows := np.flatnonzero(leads(outputs) < self.doubt)):
            outputs[rows], by_word[batch.words_of(rows)] = replace(self, screen=None)._evidence(batch.take(rows))
        return outputs, by_word

    def _sides(self, evidence: Floats, outputs: Floats, batch: Batch) -> Floats:
        """[words, 2 or more]. Introspection narrows the question to the two likeliest classes, and favours neither."""
        if self.target.width == 1:
            return np.hstack((evidence, -evidence))
        if self.target.width == 2 or not self.settings.introspect:
            return evidence
        values = self.target.values(outputs)
        running = np.column_stack((self.target.decide(values), self.target.runner_up(values)))
        return np.take_along_axis(evidence, running[batch.row], axis=1)

    def select(self, scores: Floats, batch: Batch) -> Mask:
        if scores.ndim == 1:
            return self.selector.select(scores, batch)
        search = Search(self.selector, scores[:, 0], batch)
        return np.stack([search.rescore(own).mask(self.selector.threshold) for own in scores.T]).T

    def choose(
        self, batch: Batch, proposal: Proposal, *, flip: bool = False, closest: bool = False, read: Read | None = None
    ) -> Choice:
        """Select each rationale, read it, and widen it if need be. `read` stands in for the predictor.

        `closest` keeps the best evidence for what was not found, where a decision can be that.
        """
        target, read = self.target, read or partial(self._read_rows, batch, "predictor")
        scores, mask = proposal.scores, self.select(proposal.scores, batch)
        outputs = self.read_each(batch, mask, read)
        if self.widening.lift:
            told = (target.runner_up if flip else target.decide)(target.values(proposal.full_outputs))
            if len(rows := np.flatnonzero(self.widening.unsettled(target.values(outputs), told, target))):
                words, scores = batch.words_of(rows), scores.copy()
                scores[words] += self.widening.lift
                mask[words] = self.select(scores[words], batch.take(rows))
                outputs[rows] = read(rows, mask[words])
        return Choice(scores, proposal.full_outputs, mask if closest else self.shown(batch, mask, outputs), outputs)

    def shown(self, batch: Batch, mask: Mask, outputs: Floats) -> Mask:
        """Without the quotes for what was not found."""
        return mask & self.target.found(self.target.values(outputs))[batch.row] if self.target.by_presence else mask

    # The predictor, and those who read the complement

    def read(self, batch: Batch, mask: Mask, role: Role = "predictor") -> Floats:
        """The outputs of a player that is shown the words in `mask` and no others."""
        return self.read_each(batch, mask, partial(self._read_rows, batch, role))

    def read_left(self, batch: Batch, mask: Mask, role: Role, coded: Ints) -> Floats:
        """From the complements. Of several questions, only those are asked that have quotes or are truly there."""
        if mask.ndim == 1:
            return self.read(batch, ~mask & batch.real, role)
        asked = (np.add.reduceat(mask, batch.bounds[:-1]) > 0) | (coded != 0)
        return self.read(batch, ~mask & batch.real[:, None] & asked[batch.row], role)

    def read_each(self, batch: Batch, mask: Mask, read: Read) -> Floats:
        """Each question's outputs come from its own column of `mask`.

        Questions that have the same quotes in a row share one reading, as most of the absent ones do.
        """
        if mask.ndim == 1:
            return read(np.arange(len(batch)), mask)
        assert isinstance(self.target, Several)
        signs = _SIGNS[batch.position % len(_SIGNS)] * (2 * (batch.position // len(_SIGNS)).astype(np.uint64) + 1)
        keys = np.stack([np.add.reduceat(signs * own, batch.bounds[:-1]) for own in mask.T], axis=1)
        keys += np.arange(len(batch), dtype=np.uint64)[:, None]
        _, first, case = np.unique(keys, return_index=True, return_inverse=True)
        rows, question = np.divmod(first, mask.shape[1])
        outputs = np.empty((len(rows), self.target.width), np.float32)
        for own in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(batch.sizes[rows].cumsum() // CELLS)) + 1):
            column = np.repeat(question[own], batch.sizes[rows[own]])
            outputs[own] = read(rows[own], mask[batch.words_of(rows[own]), column])
        return outputs[case.reshape(keys.shape)[:, self.target.owner], np.arange(self.target.width)]

    def _read_rows(self, batch: Batch, role: Role, rows: Ints, mask: Mask) -> Floats:
        return self.outputs(self.architecture.view(batch.take(rows), mask), role)

    def outputs(self, shown: Batch, role: Role = "predictor") -> Floats:
        """`shown` is all that the player sees. A row without a word gets the target's answer for that."""
        outputs = np.tile(self.target.nothing, (len(shown), 1))
        filled = np.flatnonzero(np.bincount(shown.row[shown.real & shown.visible], minlength=len(shown)))
        if len(filled):
            shown = shown.take(filled)
            network = None if self.networks is None else self.networks.outputs(shown, role)
            linear = self.linear_outputs(shown, role)
            outputs[filled] = network if linear is None else self.mix.quotes.of(network, linear, self.target)
        return outputs

    def linear_outputs(self, shown: Batch, role: Role = "predictor") -> Floats | None:
        first = (self.screen,) if self.screen else (self.ngrams, self.encoder)
        if not (scorers := list(filter(None, first if role == "predictor" else (self.adversary,)))):
            return None
        parts = shown.parts_of(CELLS // self.target.width)
        outputs = np.concatenate([np.sum([scorer.outputs(part) for scorer in scorers], axis=0) for _, part in parts])
        if role == "predictor" and self.screen and len(rows := np.flatnonzero(leads(outputs) < self.doubt)):
            outputs[rows] = replace(self, screen=None).linear_outputs(shown.take(rows))
        return outputs


def leads(outputs: Floats) -> Floats:
    """[rows] of the highest output over the second."""
    return np.diff(np.partition(outputs, -2, axis=1)[:, -2:])[:, 0]
