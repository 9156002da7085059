"""Batches of texts of like length, so that no peer spends its budget on padding."""

import random
from collections.abc import Sequence

POOL_BATCHES = 20


def sorted_batches(lengths: Sequence[int], size: int) -> list[list[int]]:
    """Positions from the shortest text to the longest, for inference."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    return [order[start : start + size] for start in range(0, len(order), size)]


def shuffled_batches(lengths: Sequence[int], size: int, chance: random.Random) -> list[list[int]]:
    """One epoch of positions: random pools are sorted by length and cut up, and the batches are shuffled."""
    order = chance.sample(range(len(lengths)), len(lengths))
    batches = []
    for start in range(0, len(order), size * POOL_BATCHES):
        pool = order[start : start + size * POOL_BATCHES]
        batches += [[pool[i] for i in batch] for batch in sorted_batches([lengths[i] for i in pool], size)]
    chance.shuffle(batches)
    return batches
