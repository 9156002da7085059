"""The frozen encoder's scorer: a linear model of the mean of a text's states in context."""

from dataclasses import dataclass

import numpy as np

from whyword import recipe
from whyword.arrays import Floats
from whyword.batches.batch import Batch
from whyword.batches.context import LAYERS


@dataclass(frozen=True)
class EncoderScorer:
    centre: Floats  # [width] the mean state of the training texts
    weights: Floats  # [width, outputs]

    def outputs(self, batch: Batch) -> Floats:
        return mean_states(batch, self.centre) @ self.weights

    def evidence(self, batch: Batch) -> tuple[Floats, Floats]:
        by_word = _pooled(batch, self.centre, self.weights)[1]
        return np.add.reduceat(by_word, batch.bounds[: -1 : batch.parts]), by_word


def mean_states(batch: Batch, centre: Floats) -> Floats:
    """[rows, width] the scorer's features. A pair has the sum of its two texts'."""
    by_text, _ = _pooled(batch, centre, np.zeros((len(centre), 0), np.float32))
    return by_text.reshape(len(batch), batch.parts, -1).sum(axis=1)


def _pooled(batch: Batch, centre: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """[texts, width] each layer's mean state at one length, and [words, outputs] each word's part times `weights`."""
    width = len(weights) // LAYERS
    sums = np.zeros((LAYERS, len(batch.sizes), width), np.float32)
    by_word = np.zeros((LAYERS, len(batch.ids), weights.shape[1]), np.float32)
    for words, states in batch.states():
        centred = (states - centre).reshape(len(states), LAYERS, width).swapaxes(0, 1)
        sums[:, batch.text[words[0]]] += centred.sum(axis=1)
        if weights.size:
            np.add.at(by_word.swapaxes(0, 1), words, (centred @ weights.reshape(LAYERS, width, -1)).swapaxes(0, 1))
    scales = recipe.STATE_LENGTH / (np.linalg.norm(sums, axis=2, keepdims=True) + 1e-6)
    return np.hstack(list(sums * scales)), (by_word * scales[:, batch.text]).sum(axis=0)
