"""A linear scorer that answers for each row from what it learned elsewhere, so that training rows can tune a model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from whyword.arrays import Floats, Ints, in_order
from whyword.batches.batch import Batch
from whyword.scorers.linear import LinearScorer


@dataclass(frozen=True)
class OutOfFold:
    by_fold: Mapping[int, LinearScorer]  # each was fitted without that fold

    def outputs(self, batch: Batch) -> Floats:
        places, scorers = zip(*self._parts(batch), strict=True)
        return in_order([own.outputs(batch.take(rows)) for rows, own in zip(places, scorers, strict=True)], places)

    def evidence(self, batch: Batch) -> tuple[Floats, Floats]:
        places, scorers = zip(*self._parts(batch), strict=True)
        found = (own.evidence(batch.take(rows)) for rows, own in zip(places, scorers, strict=True))
        outputs, by_word = zip(*found, strict=True)
        return in_order(outputs, places), in_order(by_word, list(map(batch.words_of, places)))

    def _parts(self, batch: Batch) -> Iterator[tuple[Ints, LinearScorer]]:
        assert batch.folds is not None
        return ((np.flatnonzero(batch.folds == fold), self.by_fold[fold]) for fold in np.unique(batch.folds).tolist())
