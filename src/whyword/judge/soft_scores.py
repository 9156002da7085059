"""The numbers behind an explanation: every class's probability, and a score for every run of non-space characters."""

from typing import Any

import numpy as np

from whyword.arrays import Floats
from whyword.game.targets import Classes
from whyword.model import Model


def soft_scores(model: Model, rows: list[Any], values: Floats) -> list[dict[str, Any]]:
    """For each row `probabilities`, `word_scores` and, for a pair, `word_scores_pair`. `values` are from `explain`.

    A score above 0 speaks for quoting. A run that the dictionary splits has the highest score of its words.
    """
    decider = model.decider
    by_text: list[list[float]] = []
    for reading in model.readings(rows):
        scores = decider.propose(reading.batch).scores[reading.batch.real] - decider.selector.threshold
        words = reading.words
        for start, end in zip(words.bounds[:-1], words.bounds[1:], strict=True):
            runs = np.flatnonzero(words.starts[start:end] != np.append(-1, words.ends[start:end])[:-1])
            by_text.append(np.maximum.reduceat(scores[start:end], runs).astype(float).round(4).tolist())

    keys = ("word_scores", "word_scores_pair")[: model.reader.task.parts]
    remaining = iter(by_text)
    found: list[dict[str, Any]] = [{key: next(remaining) for key in keys} for _ in rows]
    if isinstance(decider.target, Classes):
        for record, probabilities in zip(found, values.tolist(), strict=True):
            record["probabilities"] = dict(zip(decider.target.classes, probabilities, strict=True))
    return found
