"""Choose the n-gram scorer's features."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from whyword import recipe
from whyword.arrays import Floats, Ints
from whyword.batches.batch import Batch
from whyword.scorers.ngrams import Features
from whyword.text.grams import BITS, pair_buckets

_BLOCK_WORDS = 400_000  # that are counted at once


class Occurrences:
    """Which n-grams stand in which texts. They are counted once, for every fold's features."""

    def __init__(self, batch: Batch) -> None:
        assert batch.grams is not None
        grams, self.vectors, self.parts = batch.grams, batch.vectors, batch.parts
        in_word = _holds(np.ones(len(grams.buckets), bool), grams.buckets, grams.bounds[::2], 1 << BITS)
        self.words = _holds(batch.real, batch.ids, batch.bounds, len(batch.vectors))
        blocks, counts = [], np.zeros(1 << BITS, np.int64)
        for rows, part in replace(batch, parts=1, folds=None).parts_of(_BLOCK_WORDS):
            pairs = pair_buckets(grams.cores, part.ids, part.bounds)
            block = self.words[rows] @ in_word + _holds(part.real, pairs, part.bounds, 1 << BITS)
            counts += np.bincount(block.indices, minlength=1 << BITS)
            blocks.append(block)
        self.buckets = np.flatnonzero(counts >= recipe.LEAST_FEATURE_TEXTS)
        self.grams = sparse.vstack([block[:, self.buckets] for block in blocks], format="csr")
        self.copies = grams.copies(batch.ids, batch.bounds)

    def features(self, rows: Ints, outputs: int, kinds: Floats | None = None) -> Features:
        """The commonest of the n-grams that stand in several of these rows' texts. Copies of a text count once.

        `kinds` [rows, kinds] say which kinds each row is of. Features that go with one kind then count more, after
        Wang and Manning (2012).
        """
        texts = (rows[:, None] * self.parts + np.arange(self.parts)).ravel()
        distinct = texts[np.unique(self.copies[texts], return_index=True)[1]]
        counts = np.bincount(self.grams[distinct].indices, minlength=len(self.buckets))
        common = np.flatnonzero(counts >= recipe.LEAST_FEATURE_TEXTS)
        most = min(recipe.MOST_FEATURES, recipe.MOST_FEATURE_WEIGHTS // outputs)
        chosen = np.sort(common[np.argsort(-counts[common], kind="stable")[:most]])

        def rarity(texts_with: Ints) -> Floats:
            return np.log((1 + len(distinct)) / (1 + texts_with)) + 1

        weights = rarity(counts[chosen])
        if kinds is not None:
            by_kind = (self.grams[texts].T @ kinds.astype(np.float32).repeat(self.parts, axis=0))[chosen]
            expected = by_kind.sum(axis=1, keepdims=True) * by_kind.sum(axis=0) / max(by_kind.sum(), 1)
            weights *= np.sqrt(recipe.LEAST_LEANING + np.abs(np.log((by_kind + 1) / (expected + 1))).max(axis=1))
        with_word = np.bincount(self.words[distinct].indices, minlength=len(self.vectors))
        centre = np.average(self.vectors, axis=0, weights=with_word * rarity(with_word) + 1e-9)
        return Features(self.buckets[chosen].astype(np.int32), np.append(0, weights).astype("f4"), centre.astype("f4"))


def _holds(there: Any, columns: Ints, bounds: Ints, width: int) -> Any:
    holds = sparse.csr_array((there, columns, bounds), shape=(len(bounds) - 1, width), copy=True)
    holds.sum_duplicates()
    holds.eliminate_zeros()
    return holds
