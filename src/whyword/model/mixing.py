"""How much the networks and the n-gram reader each count. The held-out rows set every weight."""

from dataclasses import dataclass

import numpy as np

from whyword.arrays import Floats, Ints, bounds_of, expit
from whyword.model.batch import Batch
from whyword.model.targets import Target
from whyword.text.words import CLAUSE

_FLOOR = 0.3  # Of the text's mean strength. Differences below it are noise.
_SCALE = 1.5  # gives the n-gram reader's scores about the spread of the networks'
_LEAST_SHARE = 1e-5
_SPILL = 0.3
_FEW = 0.05  # Other labels with less chance than this, all together, hardly count as rivals.
_FAR = -2.0  # The logit below which a label is far from found.
_SURENESS, _DOUBT = 0.5, 2.0  # how much a label's logit in a text adds to its words' scores, above _FAR and below


@dataclass(frozen=True)
class Weights:
    network: float = 1.0
    linear: float = 0.0
    skew: float = 0.0  # of the target's `skew`, which puts right what the other two assume about rare classes

    def of(self, network: Floats, linear: Floats, target: Target) -> Floats:
        """[rows, outputs] from the outputs of the two."""
        return target.prior + self.network * (network - target.prior) + self.linear * linear + self.skew * target.skew


@dataclass(frozen=True)
class Mix:
    whole: Weights = Weights()  # for the whole text
    quotes: Weights = Weights()
    voice: float = 0.0  # the n-gram reader's part in a word's score, from 0 to 1
    spread: int = 0  # With several labels: over how many neighbours in its clause a word's evidence spreads.
    rivals: float = 0.0  # And how much the evidence for the text's other likely labels counts beside a label's own.

    def scores(self, network: Floats, sides: Floats, unit: Ints, batch: Batch) -> Floats:
        """[words]. A unit is strong when its words' evidence [words, sides] adds up for one side, whichever that is."""
        sizes = np.bincount(unit)
        starts = bounds_of(sizes)[:-1]
        summed = np.partition(np.add.reduceat(sides, starts), -2, axis=1)
        strength = np.maximum(2 * summed[:, -1] - summed[:, -2], 0) / sizes
        usual = np.add.reduceat(strength[unit], batch.bounds[:-1]) / batch.sizes
        linear = np.log(_FLOOR + strength[unit] / (usual[batch.text] + 1e-12))
        network = np.log(np.add.reduceat(np.exp(np.minimum(np.maximum(network, -20), 20)), starts) / sizes)[unit]
        return (1 - self.voice) * network + self.voice * _SCALE * linear


def presence_scores(network: Floats, evidence: Floats, present: Floats, mix: Mix, unit: Ints, batch: Batch) -> Floats:
    """[words, questions] from each word's logit and its n-gram evidence, and the rows' logits `present`.

    A word is ranked within its text by its share of the odds. A text gets more quotes the surer it is, and a question
    that is far from found gets a single one.
    """
    counts, first = np.bincount(unit), batch.bounds[:-1]
    starts = bounds_of(counts)[:-1]
    sizes, lengths = (own.astype(np.float32)[:, None] for own in (counts, batch.sizes))
    text, spill = batch.text[starts], np.float32(_SPILL) * (batch.breaks < CLAUSE)[:-1, None]

    def shares(masses: Floats) -> Floats:
        """Each unit's mean over its text's."""
        for _ in range(mix.spread):
            spilled, masses = masses, masses.copy()
            masses[1:] += spilled[:-1] * spill
            masses[:-1] += spilled[1:] * spill
        by_unit = masses if len(starts) == len(unit) else np.add.reduceat(masses, starts) / sizes
        return by_unit / (np.add.reduceat(masses, first) / lengths + 1e-12)[text]

    scores = np.log(shares(np.exp(network - np.maximum.reduceat(network, first)[batch.text])) + _LEAST_SHARE)
    if mix.voice:
        scores = (1 - mix.voice) * scores + mix.voice * _SCALE * np.log(_FLOOR + shares(np.maximum(evidence, 0)))
    if mix.rivals:
        chances = expit(present)[text].astype(np.float32)
        odds = np.exp(scores)
        others = (odds * chances).sum(axis=1, keepdims=True) - odds * chances
        scores = np.log(
            odds + mix.rivals * np.maximum(others, 0) / (chances.sum(axis=1, keepdims=True) - chances + _FEW)
        )
    level = _SURENESS * (np.maximum(present, _FAR) - np.log(lengths)) + _DOUBT * np.minimum(present - _FAR, 0)
    return (scores + level[text].astype(np.float32))[unit]
