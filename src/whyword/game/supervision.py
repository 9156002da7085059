"""What is known of each row. Labels, a teacher and self-training are all sources of it."""

from dataclasses import dataclass

import numpy as np

from whyword.arrays import Array, Floats, Ints
from whyword.batches.batch import Batch
from whyword.batches.reader import UNMARKED

HELD_OUT, NO_FOLD = 0, -1  # in a batch's `folds`: the rows that the networks never see, and those that are never hidden


@dataclass(frozen=True)
class Supervision:
    batch: Batch
    coded: Array  # each row's answers, as the target codes them
    weights: Floats  # [rows] how much each counts
    chances: Floats | None = None  # [rows, classes] soft labels, which the networks learn in place of `coded`
    aims: Floats | None = None  # [rows, width] the same for the linear scorers
    marks: Ints | None = None  # [words] or [words, questions]: 1 in a human span, 0 outside, UNMARKED in other texts

    def __len__(self) -> int:
        return len(self.batch)

    def take(self, rows: Ints) -> "Supervision":
        chances, aims = (None if soft is None else soft[rows] for soft in (self.chances, self.aims))
        marks = None if self.marks is None else self.marks[self.batch.words_of(rows)]
        return Supervision(self.batch.take(rows), self.coded[rows], self.weights[rows], chances, aims, marks)

    def sample(self, seed: int, *, words: int, rows: int) -> "Supervision":
        """Random rows with about `words` words, and at least `rows` rows if there are that many."""
        order = np.random.default_rng(seed).permutation(len(self))
        return self.take(order[: max(np.searchsorted(self.batch.row_sizes[order].cumsum(), words), rows)])

    @property
    def marked_share(self) -> float | None:
        """Of the words in the rows that have human spans."""
        return None if self.marks is None else float(self.marks[self.marks != UNMARKED].mean())

    @property
    def marked_rows(self) -> Ints:
        if self.marks is None:
            return np.zeros(0, np.int64)
        return np.unique(self.batch.row[np.nonzero(self.marks != UNMARKED)[0]])
