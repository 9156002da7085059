"""Fit the linear scorers. That is cheap, so it is done for each fold that the tuner needs, and again at the end."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from whyword.arrays import Mask
from whyword.game.supervision import Supervision
from whyword.model.decider import Decider
from whyword.train.corpus import Corpus
from whyword.train.job import Job
from whyword.train.out_of_fold import OutOfFold
from whyword.train.tuner.readable import with_excerpts


@dataclass(frozen=True)
class LinearLearner:
    """`source` says what is known of the corpus's rows while a fold's labels are hidden."""

    job: Job
    corpus: Corpus
    source: Callable[[int | None], Supervision]
    encoder: bool = False  # whether the frozen encoder is one of the scorers
    penalty: float | None = None
    screen: "LinearLearner | None" = None  # The same without the encoder, and `doubt` as in a `Decider`.
    doubt: float = 0.0
    _fitted: dict[tuple[bool, bytes], dict[str, Any]] = field(default_factory=dict)  # shared with its variants

    def without(self, fold: int | None, *, only: Mask | bool = True) -> dict[str, Any]:
        """The scorers that have not seen this fold. With None, those of the finished model. `only` narrows the rows."""
        assert self.corpus.batch.folds is not None
        rows = np.flatnonzero(self.job.learnable(self.corpus.batch.folds, fold) & only)
        if (key := (self.encoder, rows.tobytes())) not in self._fitted:
            known = self.source(fold).take(rows)
            known = with_excerpts(known, self.job.request.seed) if self._excerpts else known
            self._fitted[key] = self.corpus.fit(
                rows, known, self.job.target, encoder=self.encoder, penalty=self.penalty
            )
        screen = self.screen and self.screen.without(fold, only=only)["ngrams"]
        return self._fitted[key] | {"screen": screen, "doubt": self.doubt}

    @cached_property
    def _excerpts(self) -> bool:
        """A part has its text's class or number, as a rule, but not its several labels. A teacher is asked instead."""
        job = self.job
        alike = not (self.encoder or job.target.by_presence) and job.request.data.chances is None
        return alike and job.plan.quotes_sentences

    def out_of_fold(self, decider: Decider, rows: Supervision) -> Decider:
        """With scorers that answer for each of these rows from the other folds."""
        by_fold = {fold: self.without(fold) for fold in np.unique(np.asarray(rows.batch.folds)).tolist()}
        names = ["ngrams", *["encoder"] * self.encoder, *["screen"] * (self.screen is not None)]
        scorers: dict[str, Any] = {name: OutOfFold({f: own[name] for f, own in by_fold.items()}) for name in names}
        return replace(decider, **scorers, doubt=self.doubt)
