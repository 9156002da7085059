"""Rows that linear scorers learn from, and one regression on some of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from whyword import recipe
from whyword.arrays import Floats, Ints
from whyword.batches.batch import Batch
from whyword.game.supervision import Supervision
from whyword.model.targets import Classes, Several, Target
from whyword.model.targets.several import UNKNOWN
from whyword.players.losses import loss_of
from whyword.scorers.encoder import EncoderScorer, mean_states
from whyword.scorers.ngrams import NgramScorer
from whyword.train.features import Occurrences
from whyword.train.ridge import Regression

_CENTRING_WORDS = 400_000


@dataclass(frozen=True)
class Corpus:
    """It holds what is worked out once for every fit."""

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
        regression = Regression.of(features.by_row(known.batch), *([self.states[rows]] if encoder else []))
        aims = columns if known.aims is None else known.aims
        penalty = views * (penalty or recipe.PENALTY)
        # The hinge does not help the encoder, and n-grams that are compared with the encoder must be fitted alike.
        hinge = isinstance(target, Classes) and known.aims is None and self.batch.context is None
        weights, bias = regression.solve(aims, _weights(known, columns, target), penalty, hinge=hinge)

        def saved(own: Floats) -> Floats:  # Rounding now makes a loaded model equal the trained one.
            own = own - own.mean(axis=-1, keepdims=True) if isinstance(target, Classes) else own
            return np.ascontiguousarray(own.astype(np.float16), np.float32)

        by_gram, by_dense = map(saved, weights)
        by_vector, by_state = np.split(by_dense, [len(features.centre)])
        ngrams = NgramScorer(features, by_gram, by_vector, saved(bias))
        return {"ngrams": ngrams, "encoder": EncoderScorer(self.centre, by_state) if encoder else None}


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
