"""Labelled rows, and the order and number of the batches that training draws from them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from whyword.arrays import Array, Ints
from whyword.game.batch import Batch
from whyword.settings import Settings

UNMARKED = -1
STEP_WORDS = 5000  # A batch of long texts has fewer rows.
ROUNDS = 8  # The held-out rows judge a checkpoint after each.


@dataclass(frozen=True)
class Examples:
    batch: Batch
    coded: Array  # [rows] targets
    marks: Ints | None = None  # [words] 1 inside a human span, 0 outside, UNMARKED in texts without spans

    def __len__(self) -> int:
        return len(self.batch)

    def take(self, rows: Ints) -> "Examples":
        marks = None if self.marks is None else self.marks[self.batch.words_of(rows)]
        return Examples(self.batch.take(rows), self.coded[rows], marks)

    def sample(self, seed: int, *, words: int, rows: int) -> "Examples":
        """Random rows with about `words` words, and at least `rows` rows if there are that many."""
        order = np.random.default_rng(seed).permutation(len(self))
        return self.take(order[: max(np.searchsorted(self.batch.row_sizes[order].cumsum(), words), rows)])

    @property
    def marked_rows(self) -> Ints:
        return np.unique(self.batch.row[self.marks != UNMARKED]) if self.marks is not None else np.zeros(0, np.int64)


@dataclass(frozen=True)
class Schedule:
    """The game's rounds start with a warm-up on full text. The complement probe is trained after them."""

    rounds: int
    warm_rounds: int
    round_steps: int
    probe_steps: int
    batch_rows: int

    @classmethod
    def plan(cls, settings: Settings, batch: Batch, outputs: int) -> "Schedule":
        """More classes need more passes over the data, and more rows need fewer."""
        rows = int(
            np.clip(
                STEP_WORDS // batch.row_sizes.mean(),
                2,
                settings.batch_size or (32 if outputs <= 4 or settings.pretrained_encoder else 64),
            )
        )
        rows = min(rows, max(4, len(batch) // 8), len(batch))
        epoch = len(batch) / rows
        passes = 4 * math.log2(max(outputs, 2)) ** 0.7 * min(1, 250 / epoch) ** 0.3
        passes *= float(np.clip(batch.row_sizes.mean() * 32 / STEP_WORDS, 1, 5)) ** 0.25  # A step has few long texts.
        if settings.pretrained_encoder:
            passes = min(passes, 2)
        fewest = min(300 if settings.pretrained_encoder else 450, max(25 * epoch, 1.5 * len(batch)))
        steps = settings.steps or int(max(passes * epoch, fewest))
        rounds = min(ROUNDS, steps)
        probe_steps = max(steps // 4, min(steps, 200))
        return cls(rounds, max(1, rounds // 4), math.ceil(steps / rounds), probe_steps, rows)

    @property
    def steps(self) -> int:
        return self.rounds * self.round_steps

    def batches(self, batch: Batch, seed: int, first: int, count: int, *, like_lengths: bool) -> Iterator[Ints]:
        """Steps `first` onwards of an endless shuffled stream. Any part can be drawn again, so a run can resume."""
        per_epoch = max(1, len(batch) // self.batch_rows)
        for epoch in range(first // per_epoch, (first + count - 1) // per_epoch + 1):
            rng = np.random.default_rng([seed, epoch])
            order = rng.permutation(len(batch))
            if like_lengths:  # for encoders that pad each text to the longest
                order = order[np.argsort(batch.row_sizes[order] * rng.uniform(0.9, 1.1, len(order)))]
            parts = np.array_split(order, per_epoch)
            for step, part in enumerate(rng.permutation(per_epoch), epoch * per_epoch):
                if first <= step < first + count:
                    yield parts[part]
