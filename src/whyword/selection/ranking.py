"""Join the networks' word scores and the linear scorers' evidence into the scores that the search takes."""

from dataclasses import dataclass

import numpy as np

from whyword import recipe
from whyword.arrays import Floats, Ints, bounds_of, expit
from whyword.batches.batch import Batch
from whyword.selection.units import unlike_prose
from whyword.text.words import CLAUSE


@dataclass(frozen=True)
class Ranking:
    """`network` is None in a model without networks. `unit` [words] numbers each word's unit."""

    linear_share: float = 0.0  # the linear scorers' part in a word's score, from 0 to 1
    spread: int = 0  # With several labels: over how many neighbours in its clause a word's evidence spreads.
    rivals: float = 0.0  # And how much the evidence for the text's other likely labels counts beside a label's own.
    length_power: float = 1.0  # 1 ranks units by their mean evidence, which favours short ones, and 0 by its sum.
    opening: float = 0.0  # what is added to the scores of a text's first unit
    prose: float = 0.0  # what is taken off the scores of a unit that is code, or a fragment
    passages: bool = False  # Each aspect has a passage, for which the networks' scores stand as they are.

    def by_contrast(self, network: Floats | None, sides: Floats, unit: Ints, batch: Batch) -> Floats:
        """[words]. A unit is strong when its words' evidence [words, sides] adds up for one side, whichever that is."""
        sizes = np.bincount(unit)
        starts = bounds_of(sizes)[:-1]
        summed = np.partition(np.add.reduceat(sides, starts), -2, axis=1)
        strength = np.maximum(2 * summed[:, -1] - summed[:, -2], 0) / sizes**self.length_power
        usual = np.add.reduceat(strength[unit], batch.bounds[:-1]) / batch.sizes
        if network is not None:
            network = np.log(np.add.reduceat(np.exp(np.minimum(np.maximum(network, -20), 20)), starts) / sizes)
        return self._joined(network, strength / (usual[batch.text[starts]] + 1e-12))[unit]

    def by_presence(self, network: Floats | None, evidence: Floats, logits: Floats, unit: Ints, batch: Batch) -> Floats:
        """[words, questions] from each word's logit and its linear evidence, and the rows' `logits`.

        A word is ranked within its text by its share of the odds. A text gets more quotes the surer it is, and a
        question that is far from found gets a single one.
        """
        counts, first = np.bincount(unit), batch.bounds[:-1]
        starts = bounds_of(counts)[:-1]
        sizes, lengths = (own.astype(np.float32)[:, None] for own in (counts, batch.sizes))
        text, spill = batch.text[starts], np.float32(recipe.SPILL) * (batch.breaks < CLAUSE)[:-1, None]

        def shares(masses: Floats) -> Floats:
            """Each unit's mean over its text's."""
            for _ in range(self.spread):
                spilled, masses = masses, masses.copy()
                masses[1:] += spilled[:-1] * spill
                masses[:-1] += spilled[1:] * spill
            by_unit = masses if len(starts) == len(unit) else np.add.reduceat(masses, starts) / sizes
            return by_unit / (np.add.reduceat(masses, first) / lengths + 1e-12)[text]

        if network is not None:
            network = np.log(shares(np.exp(network - np.maximum.reduceat(network, first)[batch.text])) + 1e-5)
        scores = self._joined(network, shares(np.maximum(evidence, 0)))
        if self.rivals:
            chances, odds = expit(logits)[text].astype(np.float32), np.exp(scores)
            others = np.maximum((odds * chances).sum(axis=1, keepdims=True) - odds * chances, 0)
            likely = chances.sum(axis=1, keepdims=True) - chances + recipe.LEAST_RIVAL_CHANCE
            scores = np.log(odds + self.rivals * others / likely)
        far, (above, below) = recipe.FAR_FROM_FOUND, recipe.SURENESS_SLOPES
        level = above * (np.maximum(logits, far) - np.log(lengths)) + below * np.minimum(logits - far, 0)
        return (scores + level[text].astype(np.float32))[unit]

    def readable(self, scores: Floats, unit: Ints, batch: Batch) -> Floats:
        """With less for code, and more for an opening that is prose: a title, say, but not a greeting."""
        if not (self.prose or self.opening):
            return scores
        odd, first = unlike_prose(batch, unit), unit == unit[batch.bounds[:-1]][batch.text]
        return (scores.T - self.prose * odd + self.opening * first * (1 - odd)).T

    def _joined(self, network: Floats | None, relative_evidence: Floats) -> Floats:
        linear = recipe.EVIDENCE_SCALE * np.log(recipe.EVIDENCE_FLOOR + relative_evidence)
        return linear if network is None else (1 - self.linear_share) * network + self.linear_share * linear
