"""The number and order of the batches that training draws."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from whyword import recipe
from whyword.arrays import Ints
from whyword.batches.batch import Batch
from whyword.settings import Settings


@dataclass(frozen=True)
class Schedule:
    """The game's rounds start with a warm-up on full text. The complement probe is trained after them."""

    rounds: int
    warm_rounds: int
    round_steps: int
    probe_steps: int
    batch_rows: int

    @classmethod
    def plan(cls, settings: Settings, batch: Batch, outputs: int, pace: recipe.Pace) -> "Schedule":
        """More classes need more passes over the data, and more rows need fewer."""
        length = batch.row_sizes.mean()
        most_rows = settings.batch_size or min(recipe.STEP_ROWS[outputs > recipe.FEW_CLASSES], pace.most_rows)
        rows = min(int(np.clip(recipe.STEP_WORDS // length, 2, most_rows)), max(4, len(batch) // 8), len(batch))
        epoch = len(batch) / rows
        passes = recipe.PASSES * min(1, recipe.USUAL_PASS_STEPS / epoch) ** recipe.ROW_POWER
        longer = float(np.clip(length * recipe.STEP_ROWS[0] / recipe.STEP_WORDS, 1, 5))  # A step has few long texts.
        passes *= longer**recipe.LENGTH_POWER
        affordable = max(passes, recipe.CHEAP_WORDS / len(batch.ids))
        passes = min(passes * math.log2(max(outputs, 2)) ** recipe.CLASS_POWER, affordable, pace.most_passes)
        fewest = min(
            pace.fewest_steps, max(recipe.FEWEST_STEPS_IN_PASSES * epoch, recipe.FEWEST_STEPS_A_ROW * len(batch))
        )
        steps = settings.steps or int(max(passes * epoch, fewest) * pace.passes)
        if settings.steps is None and settings.batch_size is None:  # Where the steps are a floor, they get smaller.
            rows = min(rows, max(recipe.FEWEST_STEP_ROWS, math.ceil(affordable * pace.passes * len(batch) / steps)))
        rounds = max(min(recipe.ROUNDS, steps), math.ceil(steps / pace.longest_round))
        round_steps = math.ceil(steps / rounds)
        warm_rounds = max(1, int(min(rounds * recipe.WARM_UP_SHARE, pace.longest_warm_up / round_steps)))
        probe_steps = max(int(min(steps * recipe.WARM_UP_SHARE, pace.longest_warm_up)), min(steps, recipe.PROBE_STEPS))
        return cls(rounds, warm_rounds, round_steps, probe_steps, rows)

    @property
    def steps(self) -> int:
        return self.rounds * self.round_steps

    def batches(self, batch: Batch, seed: int, first: int, count: int, *, like_lengths: bool) -> Iterator[Ints]:
        """Steps `first` onwards of an endless shuffled stream. Any part can be drawn again, so a run can resume."""
        per_epoch = max(1, len(batch) // self.batch_rows)
        for epoch in range(first // per_epoch, (first + count - 1) // per_epoch + 1):
            rng = np.random.default_rng([seed, epoch])
            order = rng.permutation(len(batch))
            if like_lengths:
                order = order[np.argsort(batch.row_sizes[order] * rng.uniform(0.9, 1.1, len(order)))]
            parts = np.array_split(order, per_epoch)
            for step, part in enumerate(rng.permutation(per_epoch), epoch * per_epoch):
                if first <= step < first + count:
                    yield parts[part]
