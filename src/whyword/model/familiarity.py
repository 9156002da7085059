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
from whyword.arrays import Bags, Floats, Ints, Mask, owners, sizes_of
from whyword.batches.batch import Batch
from whyword.compiling import compiled
from whyword.text.grammar import CODE
from whyword.text.grams import BITS
from whyword.text.hashing import START

_FAR_MORE, _FEWEST_TOLD = 3, 5  # times the usual share, and texts, from which a file is worth a notice


class Counts(NamedTuple):
    """How often each row has each of a batch's distinct words."""

    bags: Bags
    buckets: Ints  # [distinct words] short hashes, the same whatever the case and punctuation
    vectors: Floats  # [distinct words, width]

    @classmethod
    def of(cls, batch: Batch) -> Self:
        assert batch.grams is not None
        cores = batch.grams.cores
        plain = (cores != START) & (batch.kinds & CODE == 0)
        bags = Bags(*_counted(batch.ids, batch.bounds[:: batch.parts], plain), len(cores))
        return cls(bags, (cores >> np.uint64(64 - BITS)).astype(np.int32), batch.vectors)

    def total(self, values: Floats) -> Floats:
        """[rows] from a value for each entry of `bags`."""
        sizes = sizes_of(self.bags.bounds)
        return np.bincount(owners(sizes), values, len(sizes)).astype(float)


@dataclass(frozen=True, eq=False)
class Centroids:
    """Means of many training texts, by class and by cluster. Word 0 stands for all the unknown ones."""

    buckets: Ints  # [words - 1] sorted
    rarity: Floats  # [words]
    word_weights: Floats  # [words, centroids]
    centre: Floats  # [width] of the texts' vectors
    spread: Floats  # [width]
    vector_weights: Floats  # [width, centroids]

    def measures(self, counts: Counts) -> tuple[Floats, Floats]:
        """[rows, 3], and [rows] the log of each one's length."""
        by_id, by_word = tf_idf(counts, self.buckets, self.rarity)
        places = (unit_rows(by_id @ counts.vectors) - self.centre) / self.spread
        times, length = counts.bags.weights, counts.total(counts.bags.weights)
        words = (by_word @ self.word_weights).max(axis=1, initial=0)
        vector = (unit_rows(places.astype(float)) @ self.vector_weights).max(axis=1, initial=0) * (length > 0)
        known = counts.total(times * (by_word.columns > 0)) / np.maximum(length, 1)
        return np.column_stack((words, vector, known)), np.log1p(length)


@dataclass(frozen=True, eq=False)
class Familiarity:
    centroids: Centroids
    scales: Floats  # [3] what each measure counts
    lengths: Floats  # [knots] of the line through `bars`
    bars: Floats  # [knots] the likeness that a text of each length must have

    def unfamiliar(self, batch: Batch) -> Mask:
        return self.under_bar(*self.centroids.measures(Counts.of(batch)))

    def under_bar(self, measures: Floats, lengths: Floats) -> Mask:
        return (measures * self.scales).sum(axis=1) < np.interp(lengths, self.lengths, self.bars)


@dataclass
class Strangers:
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
        if count < max(many + 2 * many**0.5, _FEWEST_TOLD):
            return []
        return [
            f"{count:,} of these {rows:,} texts ({count / rows:.0%}) are unfamiliar to the model, where about "
            f"{recipe.UNFAMILIAR_SHARE:.0%} is usual. Its scores mean little for them. Check that this is the right "
            "model and text column, or train it on some texts of this kind."
        ]


def tf_idf(counts: Counts, buckets: Ints, rarity: Floats) -> tuple[Bags, Bags]:
    """Rows of unit length: over the batch's distinct words, and over the known ones."""
    places, bags = buckets.searchsorted(counts.buckets), counts.bags
    words = np.where(np.append(buckets, -1)[places] == counts.buckets, places + 1, 0)[bags.columns]
    weights = (1 + np.log(bags.weights)) * rarity[words]
    weights /= np.sqrt(counts.total(weights**2)).repeat(sizes_of(bags.bounds))
    return bags._replace(weights=weights), Bags(weights, words, bags.bounds, len(rarity))


def unit_rows(rows: Floats) -> Floats:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)


@compiled
def _counted(ids: Ints, bounds: Ints, wanted: Mask) -> tuple[Floats, Ints, Ints]:
    """The fields of `Bags`. A row's words stand in its own order, so its sums do not depend on the other rows."""
    times, columns, ends = np.zeros(len(ids), np.float32), np.empty(len(ids), np.int64), np.zeros(len(bounds), np.int64)
    place, used = np.full(len(wanted), -1), 0
    for row in range(len(bounds) - 1):
        for word in ids[bounds[row] : bounds[row + 1]]:
            if wanted[word]:
                if place[word] < ends[row]:
                    place[word], columns[used] = used, word
                    used += 1
                times[place[word]] += 1
        ends[row + 1] = used
    return times[:used], columns[:used], ends
