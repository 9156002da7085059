"""Fit the linear scorers. That is cheap, so it is done for each fold that the tuner needs, and again at the end."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from whyword import recipe
from whyword.arrays import Floats, Ints, Mask
from whyword.batches.batch import Batch
from whyword.game.supervision import Supervision
from whyword.model.decider import Decider
from whyword.model.targets import Classes, Several, Target
from whyword.model.targets.several import UNKNOWN
from whyword.players.losses import loss_of
from whyword.scorers.encoder import EncoderScorer, mean_states
from whyword.scorers.ngrams import NgramScorer
from whyword.train.features import Occurrences
from whyword.train.job import Job
from whyword.train.out_of_fold import OutOfFold
from whyword.train.ridge import Regression
from whyword.train.tuner.readable import quotes_sentences, with_excerpts

_CENTRING_WORDS = 400_000


@dataclass(frozen=True)
class Corpus:
    """Rows that linear scorers learn from, with what is worked out once for every fit."""

    batch: Batch

    @cached_property
    def occurrences(self) -> Occurrences:
        return Occurrences(self.batch)

    @cached_property
    def centre(self) -> Floats:
        """The frozen encoder's mean state."""
        sample = next(self.batch.parts_of(_CENTRING_WORDS))[1]
        sums, counts = zip(*((own.sum(axis=0, dtype=float), len(own)) for _, own in sample.states()), strict=True)
        return (np.sum(sums, axis=0) / sum(counts)).astype(np.float32)

    @cached_property
    def states(self) -> Floats:
        return mean_states(self.batch, self.centre)

    def fit(
        self, rows: Ints, known: Supervision, target: Target, *, encoder: bool = False, penalty: float | None = None
    ) -> dict[str, Any]:
        """The scorers by their names in a `Decider`, from one regression on these rows and what is `known` of them.

        Excerpts of the rows may follow them in `known`, as whole sets.
        """
        columns, views = target.columns(known.coded), len(known) // len(rows)
        kinds = (_kinds(columns, target) if known.chances is None else known.chances)[: len(rows)]
        features = self.occurrences.features(rows, target.width, kinds)
        states = self.states[rows] if encoder else np.zeros((len(known), 0), np.float32)
        regression = Regression(features.by_row(known.batch).as_matrices(), states)
        aims = columns if known.aims is None else known.aims
        weights, bias = regression.solve(aims, _weights(known, columns, target), views * (penalty or recipe.PENALTY))

        def saved(own: Floats) -> Floats:  # Rounding now makes a loaded model equal the trained one.
            own = own - own.mean(axis=-1, keepdims=True) if isinstance(target, Classes) else own
            return np.ascontiguousarray(own.astype(np.float16), np.float32)

        by_gram, by_vector, by_state = map(saved, weights)
        ngrams = NgramScorer(features, by_gram, by_vector, saved(bias))
        return {"ngrams": ngrams, "encoder": EncoderScorer(self.centre, by_state) if encoder else None}


@dataclass(frozen=True)
class LinearLearner:
    """`source` says what is known of the corpus's rows while a fold's labels are hidden."""

    job: Job
    corpus: Corpus
    source: Callable[[int | None], Supervision]
    encoder: bool = False  # whether the frozen encoder is one of the scorers
    penalty: float | None = None
    _fitted: dict[bytes, dict[str, Any]] = field(default_factory=dict)

    def without(self, fold: int | None, *, only: Mask | bool = True) -> dict[str, Any]:
        """The scorers that have not seen this fold. With None, those of the finished model. `only` narrows the rows."""
        assert self.corpus.batch.folds is not None
        rows = np.flatnonzero(self.job.learnable(self.corpus.batch.folds, fold) & only)
        if (key := rows.tobytes()) not in self._fitted:
            known = self.source(fold).take(rows)
            known = with_excerpts(known, self.job.request.seed) if self._excerpts else known
            self._fitted[key] = self.corpus.fit(
                rows, known, self.job.target, encoder=self.encoder, penalty=self.penalty
            )
        return self._fitted[key]

    @cached_property
    def _excerpts(self) -> bool:
        """A part has its text's class or number, as a rule, but not its several labels. A teacher is asked instead."""
        job = self.job
        alike = not (self.encoder or job.target.by_presence) and job.request.data.chances is None
        return alike and quotes_sentences(job.plan, job.training.batch)

    def out_of_fold(self, decider: Decider, rows: Supervision) -> Decider:
        """With scorers that answer for each of these rows from the other folds."""
        by_fold = {fold: self.without(fold) for fold in np.unique(np.asarray(rows.batch.folds)).tolist()}
        ngrams, encoder = (OutOfFold({f: own[name] for f, own in by_fold.items()}) for name in ("ngrams", "encoder"))
        return replace(decider, ngrams=ngrams, encoder=encoder if self.encoder else None)


def _kinds(columns: Floats, target: Target) -> Floats:
    """[rows, kinds] 1 where a row is of a kind: its classes, no label at all, or a number above or below the mean."""
    if isinstance(target, Several):
        return np.column_stack((columns, ~columns.any(axis=1)))
    return columns if target.scored else np.hstack((columns > columns.mean(), columns <= columns.mean()))


def _weights(known: Supervision, columns: Floats, target: Target) -> Floats:
    """[rows, 1 or width]. A column's own rows count for more, or one among many would be learned as all zeros."""
    if isinstance(target, Several):
        own = np.where(columns, np.exp(-target.prior / 2), 1) * (known.coded != UNKNOWN)[:, target.owner]
        return known.weights[:, None] * own
    own = np.where(columns, target.width - 1, 1) if target.scored and known.aims is None else 1
    return (known.weights * loss_of(target).row_weights(known.coded))[:, None] * own  # No logits are shifted here.
