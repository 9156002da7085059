"""The n-gram scorer: a linear model of hashed n-grams and the mean word vector.

Frozen vectors cannot hold names, compounds or jargon, and a network needs thousands of rows to match a linear model on
them.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from whyword import recipe
from whyword.arrays import Bags, Floats, Ints, bounds_of, owners, ranges
from whyword.batches.batch import Batch
from whyword.compiling import compiled
from whyword.text.grams import BITS, pair_buckets


class Design(NamedTuple):
    """A batch's features, as products that are never multiplied out, since each distinct word is read once.

    A word has three slots: its tokens, its character n-grams and its vector. All but the last hold sparse features.
    """

    slots: Bags  # [words, 3 * distinct words] how much each slot counts
    pairs: Bags  # [words, features] the word with the one before it
    grams: Bags  # [2 * distinct words, features]
    vectors: Floats  # [distinct words, width]

    def summed(self, bounds: Ints) -> "Design":
        """With one line for each run of words between `bounds`."""
        slots, pairs = (part._replace(bounds=part.bounds[bounds]) for part in (self.slots, self.pairs))
        return self._replace(slots=slots, pairs=pairs)

    def multiplied_out(self) -> tuple[Any, Floats]:
        """[lines, 2 * distinct words] the sparse slots as a SciPy matrix, and [lines, width] the vectors."""
        slots = self.slots.matrix()
        slots.sum_duplicates()
        return slots[:, : 2 * len(self.vectors)], slots[:, 2 * len(self.vectors) :] @ self.vectors

    def outputs(self, weights: Floats, vector_weights: Floats) -> Floats:
        by_slot = np.concatenate((self.grams @ weights, self.vectors @ vector_weights))
        return self.slots @ by_slot + self.pairs @ weights


@dataclass(frozen=True)
class Features:
    """TF-IDF, with a damped count of each word in its text. Feature 0 stands for all the unknown ones."""

    buckets: Ints  # [features - 1] sorted
    rarity: Floats  # [features] the inverse document frequency, raised where it goes with a label; 0 for feature 0
    centre: Floats  # [width] the mean word's vector

    @cached_property
    def _index(self) -> Ints:
        index = np.zeros(1 << BITS, np.int32)
        index[self.buckets] = np.arange(1, len(self.rarity))
        return index

    @cached_property
    def _rarest(self) -> Floats:
        return self.rarity.max()

    def by_row(self, batch: Batch) -> Design:
        return self.design(batch).summed(batch.bounds[:: batch.parts])

    def design(self, batch: Batch) -> Design:
        """With one line for each word."""
        assert batch.grams is not None
        distinct, ids = batch.distinct
        words, count, features = len(ids), len(distinct), len(self.rarity)
        slots = np.concatenate((2 * distinct, 2 * distinct + 1))
        starts, sizes = batch.grams.bounds[slots], batch.grams.bounds[slots + 1] - batch.grams.bounds[slots]
        columns = self._index[batch.grams.buckets[ranges(starts, sizes)]]
        rarities, slot = self.rarity[columns], owners(sizes)
        grams = Bags(rarities, columns, bounds_of(sizes), features)

        # A word's vector counts as its rarest token does, and an unknown token is as rare as any.
        rarest = np.zeros(count, np.float32)
        tokens = slice(0, sizes[:count].sum())
        np.maximum.at(rarest, slot[tokens], np.where(columns[tokens], rarities[tokens], self._rarest))
        vectors = (batch.vectors[distinct] - self.centre) * rarest[:, None]
        squares = np.append(np.bincount(slot, rarities**2, 2 * count), np.einsum("ij,ij->i", vectors, vectors))

        pairs = self._index[pair_buckets(batch.grams.cores, batch.ids, batch.bounds)]
        shares, pair_shares = _shares(ids, pairs, batch.bounds, squares.reshape(3, count), self.rarity)
        shares[:, 2] *= recipe.VECTOR_LENGTH
        places, lines = (ids[:, None] + count * np.arange(3)).ravel(), np.arange(words + 1)
        return Design(
            Bags(shares.ravel(), places, 3 * lines, 3 * count),
            Bags(pair_shares * batch.real, pairs, lines, features),
            grams,
            vectors,
        )


@dataclass(frozen=True)
class NgramScorer:
    features: Features
    weights: Floats  # [features, outputs]
    vector_weights: Floats  # [width, outputs]
    bias: Floats  # [outputs]

    def outputs(self, batch: Batch) -> Floats:
        return self.features.by_row(batch).outputs(self.weights, self.vector_weights) + self.bias

    def evidence(self, batch: Batch) -> tuple[Floats, Floats]:
        by_word = self.features.design(batch).outputs(self.weights, self.vector_weights)
        return np.add.reduceat(by_word, batch.bounds[: -1 : batch.parts]) + self.bias, by_word


@compiled
def _shares(ids: Ints, pairs: Ints, bounds: Ints, squares: Floats, rarity: Floats) -> tuple[Floats, Floats]:
    """[words, 3] and [words]: a word that stands c times counts 1 + log c, and each slot has unit length in a text."""
    shares, pair_shares = np.empty((len(ids), 3), np.float32), np.empty(len(ids), np.float32)
    counts, pair_counts = np.zeros(squares.shape[1], np.int32), np.zeros(len(rarity), np.int32)
    for text in range(len(bounds) - 1):
        own = range(bounds[text], bounds[text + 1])
        for word in own:
            counts[ids[word]] += 1
            pair_counts[pairs[word]] += 1
        lengths = np.full(3, 1e-9)
        for word in own:
            count, pair_count = counts[ids[word]], pair_counts[pairs[word]]
            share = (1 + np.log(count)) / count if count > 1 else 1.0
            pair_share = rarity[pairs[word]] * ((1 + np.log(pair_count)) / pair_count if pair_count > 1 else 1.0)
            shares[word], pair_shares[word] = share, pair_share
            lengths[0] += pair_count * pair_share**2
            for slot in range(3):
                lengths[slot] += count * share**2 * squares[slot, ids[word]]
        scales = 1 / np.sqrt(lengths)
        for word in own:
            counts[ids[word]] = pair_counts[pairs[word]] = 0
            pair_shares[word] *= scales[0]
            for slot in range(3):
                shares[word, slot] *= scales[slot]
    return shares, pair_shares
