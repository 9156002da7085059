"""The audit's view of words: without case or edge punctuation, counted by text, and told apart from junk."""

from dataclasses import dataclass

import numpy as np
import regex
from scipy import sparse
from scipy.special import chdtrc

from whyword.arrays import Array, Floats, Ints, Mask
from whyword.batches.batch import Batch
from whyword.batches.reader import Reading
from whyword.judge.boilerplate import Stock
from whyword.text.ignoring import Ignored
from whyword.text.tokens import bare

COMMON = 30
_EDGES = regex.compile(r"^[\p{P}]+|(?<!\p{P})\p{P}+$")


def term_of(word: str) -> str:
    """Empty for a word that is all punctuation."""
    return _EDGES.sub("", bare(word)).casefold()


@dataclass(frozen=True)
class Terms:
    batch: Batch
    ids: Ints  # [words of the batch] 0 for punctuation and for the gap mark
    size: int
    stock: Stock

    @classmethod
    def of(cls, reading: Reading, ignored: Ignored | None = None) -> "Terms":
        index = {"": 0}
        by_type = [0, *(index.setdefault(term_of(word), len(index)) for word in reading.words.types)]
        stock = Stock.of(reading, ignored or Ignored())
        return cls(reading.batch, np.array(by_type)[reading.batch.ids], len(index), stock)

    def take(self, rows: Ints) -> "Terms":
        words = self.batch.words_of(rows)
        stock = self.stock._replace(codes=self.stock.codes[words])
        return Terms(self.batch.take(rows), self.ids[words], self.size, stock)

    def counts(self, mask: Mask) -> sparse.csr_array:
        """[texts, terms]"""
        places = self.batch.text[mask], self.ids[mask]
        return sparse.csr_array((np.ones(mask.sum(), np.float32), places), shape=(len(self.batch.sizes), self.size))

    def commonest(self, count: int) -> tuple[Ints, Floats]:
        """The terms that stand in the most texts, and in how many."""
        texts = (self.counts(self.batch.real) > 0).sum(axis=0)
        top = np.argsort(-texts, kind="stable")[:count]
        return top, texts[top]

    def junk(self, kinds: Array) -> Mask:
        """[words] punctuation, and the commonest words but for those that go with a kind of row, as "not" may."""
        top, _ = self.commonest(COMMON)
        present = (self.counts(self.batch.real)[:, top] > 0).toarray()
        by_kind = np.repeat(kinds, self.batch.parts)[:, None] == np.unique(kinds)
        seen, rate = by_kind.T.astype(float) @ present, present.mean(axis=0)
        expected = by_kind.sum(axis=0)[:, None] * rate
        chi_square = (np.square(seen - expected) / np.maximum(expected * (1 - rate), 1e-9)).sum(axis=0)
        telling = chdtrc(max(len(seen) - 1, 1), chi_square) < 1e-6
        return np.isin(self.ids, [0, *top[~telling]]) & self.batch.real
