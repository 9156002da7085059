"""Whether a text is like those that a model learned from. It is worked out from the words that were already read.

Three measures add up to a text's likeness: how near its words are to a centroid of training texts, how near its mean
vector is, and how many of its words are known. Numbers, paths and other code count in none, since new ones turn up in
any text.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from whyword import recipe
from whyword.arrays import Bags, Floats, Ints, Mask
from whyword.batches.batch import Batch
from whyword.compiling import compiled
from whyword.text.grammar import CODE
from whyword.text.grams import BITS
from whyword.text.hashing import START

_FAR_MORE, _FEWEST = 3, 5  # times the usual share, and texts, from which a file is worth a notice


class TfIdf(NamedTuple):
    """Each row's words by TF-IDF, at unit length."""

    by_id: Bags  # over the batch's distinct words
    by_word: Bags  # over a vocabulary, whose word 0 stands for all the unknown ones
    sizes: Ints  # [rows] how many words count
    known: Ints  # [rows] how many of those are in the vocabulary

    @classmethod
    def of(cls, batch: Batch, buckets: Ints, rarity: Floats) -> Self:
        own = buckets_of(batch)
        places = buckets.searchsorted(own)
        words = np.where(own < 0, -1, np.where(np.append(buckets, -1)[places] == own, places + 1, 0))
        weights, ids, bounds, sizes, known = _tf_idf(batch.ids, batch.bounds[:: batch.parts], words, rarity)
        return cls(Bags(weights, ids, bounds, len(own)), Bags(weights, words[ids], bounds, len(rarity)), sizes, known)


@dataclass(frozen=True, eq=False)
class Centroids:
    """Means of many training texts, by class and by cluster. Word 0 stands for all the unknown ones."""

    buckets: Ints  # [words - 1] sorted
    rarity: Floats  # [words]
    word_weights: Floats  # [words, centroids]
    centre: Floats  # [width] of the texts' vectors
    spread: Floats  # [width]
    vector_weights: Floats  # [width, centroids]

    def measures(self, batch: Batch) -> tuple[Floats, Floats]:
        """[rows, 3], and [rows] the log of each one's length."""
        by_id, by_word, sizes, known = TfIdf.of(batch, self.buckets, self.rarity)
        places = unit_rows((unit_rows(by_id @ batch.vectors) - self.centre) / self.spread)
        words = (by_word @ self.word_weights).max(axis=1, initial=0)
        vector = np.einsum("rw,wc->rc", places, self.vector_weights).max(axis=1, initial=0) * (sizes > 0)
        return np.column_stack((words, vector, known / np.maximum(sizes, 1))), np.log1p(sizes)


@dataclass(frozen=True, eq=False)
class Familiarity:
    centroids: Centroids
    scales: Floats  # [3] what each measure counts
    lengths: Floats  # [knots] of the line through `bars`
    bars: Floats  # [knots] the likeness that a text of each length must have

    def unfamiliar(self, batch: Batch) -> Mask:
        return self.under_bar(*self.centroids.measures(batch))

    def under_bar(self, measures: Floats, lengths: Floats) -> Mask:
        return (measures * self.scales).sum(axis=1) < np.interp(lengths, self.lengths, self.bars)


@dataclass
class UnfamiliarCount:
    """Counts the unfamiliar texts of a file, which may come in parts. Blank ones say nothing about it."""

    marks: list[int] = field(default_factory=lambda: [0, 0])  # how many are familiar, and how many are not

    def add(self, rows: Iterable[tuple[str, Any]]) -> Self:
        """Each row is a text and its `unfamiliar`."""
        for text, unfamiliar in rows:
            self.marks[bool(unfamiliar)] += bool(text) and not text.isspace()
        return self

    @property
    def notices(self) -> list[str]:
        """One, if there are far more than usual, and not by chance."""
        rows, count = sum(self.marks), self.marks[True]
        many = _FAR_MORE * recipe.UNFAMILIAR_SHARE * rows
        if count < max(many + 2 * many**0.5, _FEWEST):
            return []
        return [
            f"{count:,} of these {rows:,} texts ({count / rows:.0%}) are unfamiliar to the model, where about "
            f"{recipe.UNFAMILIAR_SHARE:.0%} is usual. Its scores mean little for them. Check that this is the right "
            "model and text column, or train it on some texts of this kind."
        ]


def buckets_of(batch: Batch) -> Ints:
    """[distinct words] short hashes, the same whatever the case and punctuation. -1 for words that do not count."""
    assert batch.grams is not None
    cores = batch.grams.cores
    return np.where((cores != START) & (batch.kinds & CODE == 0), (cores >> np.uint64(64 - BITS)).astype(np.int32), -1)


def unit_rows(rows: Floats) -> Floats:
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-18)[:, None]


@compiled
def _tf_idf(ids: Ints, bounds: Ints, words: Ints, rarity: Floats) -> tuple[Floats, Ints, Ints, Ints, Ints]:
    """A row's words stand in its own order, so its sums do not depend on the other rows."""
    weights, own, ends = np.zeros(len(ids), np.float32), np.empty(len(ids), np.int64), np.zeros(len(bounds), np.int64)
    sizes, known = np.zeros(len(bounds) - 1, np.int64), np.zeros(len(bounds) - 1, np.int64)
    place, used = np.full(len(words), -1), 0
    for row in range(len(sizes)):
        for word in ids[bounds[row] : bounds[row + 1]]:
            if words[word] >= 0:
                if place[word] < ends[row]:
                    place[word], own[used] = used, word
                    used += 1
                weights[place[word]] += 1
                sizes[row] += 1
                known[row] += words[word] > 0
        ends[row + 1], square = used, 0.0
        for entry in range(ends[row], used):
            times = float(weights[entry])
            weights[entry] = (1 + np.log(times) if times > 1 else 1.0) * float(rarity[words[own[entry]]])
            square += float(weights[entry]) ** 2
        for entry in range(ends[row], used):
            weights[entry] = float(weights[entry]) / np.sqrt(square)
    return weights[:used], own[:used], ends, sizes, known
