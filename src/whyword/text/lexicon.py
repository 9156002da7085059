"""A frozen vector for any word, seen in training or not."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from whyword.arrays import Floats, Ints, owners, ranges
from whyword.text.corpus import corpus_vectors, ngram_means, ngram_table
from whyword.text.pretrained import Subwords, pretrained_vectors
from whyword.text.tokens import tokens_of
from whyword.text.words import Words

MIN_TEXTS = 3  # Rarer tokens are often names and ids, so they stay out of the saved model.
MAX_VOCABULARY = 50_000
_PUNCTUATION_WEIGHT = 0.4
_LENGTH = 5.6  # Gives entries a spread of about 0.5.


@dataclass(frozen=True)
class Lexicon:
    """A token's vector joins a pretrained half and a half learned from the corpus. Either may be absent."""

    vocabulary: list[str]  # commonest first
    learned: Floats  # [vocabulary, corpus width]
    ngrams: Floats  # [buckets, corpus width], for tokens outside the vocabulary
    pretrained: Subwords | None

    @classmethod
    def fit(cls, words: Words, *, source: str, corpus: bool, seed: int) -> "Lexicon":
        tokens, in_type, type_bounds = _tokenise(words.types)
        sizes = np.diff(type_bounds)[words.ids]
        stream = in_type[ranges(type_bounds[words.ids], sizes)]
        text = np.repeat(owners(np.diff(words.bounds)), sizes)
        counts = _distinct_texts(stream, text, len(tokens))
        common = np.argsort(-counts, kind="stable")[: min(int((counts >= MIN_TEXTS).sum()), MAX_VOCABULARY)]
        vocabulary = [tokens[index] for index in common]

        pretrained = None
        if source != "corpus":
            found = pretrained_vectors(source, vocabulary)
            pretrained = replace(found, table=_as_saved(found.table))
        learned = ngrams = np.zeros((0, 0), np.float32)
        if corpus or pretrained is None:
            rng = np.random.default_rng(seed)
            rank = np.full(len(tokens), -1)
            rank[common] = np.arange(len(common))
            learned = _as_saved(corpus_vectors(rank[stream], text, len(common), rng))
            ngrams = _as_saved(ngram_table(vocabulary, learned, rng))
        return cls(vocabulary, learned, ngrams, pretrained)

    @property
    def width(self) -> int:
        return self.ngrams.shape[1] + (self.pretrained.table.shape[1] if self.pretrained else 0)

    def vectors(self, words: list[str]) -> Floats:
        """[words, width]: the weighted sum of each word's token vectors."""
        tokens, in_type, bounds = _tokenise(words)
        weights = np.array([1 if token[0].isalnum() else _PUNCTUATION_WEIGHT for token in tokens], np.float32)
        bags = sparse.csr_array((weights[in_type], in_type, bounds), shape=(len(words), len(tokens)))
        bags.sum_duplicates()  # "!!!!" is then no longer than "!"
        lengths = np.sqrt((bags * bags).sum(axis=1))
        bags.data *= np.repeat(_LENGTH / np.maximum(lengths, 1e-9), np.diff(bags.indptr)).astype(np.float32)
        halves = [self.pretrained.vectors(tokens)] if self.pretrained else []
        if self.ngrams.size:
            halves.append(self._corpus_half(tokens))
        return bags @ np.hstack(halves)

    def _corpus_half(self, tokens: list[str]) -> Floats:
        rows = np.array([self._rows.get(token, -1) for token in tokens], np.int64)
        vectors = np.empty((len(tokens), self.ngrams.shape[1]), np.float32)
        vectors[rows >= 0] = self.learned[rows[rows >= 0]]
        vectors[rows < 0] = ngram_means([tokens[index] for index in np.flatnonzero(rows < 0)]) @ self.ngrams
        return vectors

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {token: row for row, token in enumerate(self.vocabulary)}


def _tokenise(words: list[str]) -> tuple[list[str], Ints, Ints]:
    """The distinct tokens, each word's tokens as indices into them end to end, and the bounds of the words."""
    index: dict[str, int] = {}
    ids: list[int] = []
    bounds = [0]
    for word in words:
        ids += [index.setdefault(token, len(index)) for token in tokens_of(word)]
        bounds.append(len(ids))
    return list(index), np.array(ids, np.int64), np.array(bounds, np.int64)


def _distinct_texts(stream: Ints, text: Ints, tokens: int) -> Ints:
    """In how many texts each token stands. Copies of one text count once."""
    presence = sparse.csr_array((np.ones(len(stream), bool), (text, stream)), shape=(text.max(initial=0) + 1, tokens))
    bags = {bag.tobytes(): bag for bag in np.split(presence.indices, presence.indptr[1:-1])}
    return np.bincount(np.concatenate(list(bags.values())), minlength=tokens)


def _as_saved(table: Floats) -> Floats:
    """Tables are saved in half precision; rounding now makes a loaded model equal the trained one."""
    return table.astype(np.float16).astype(np.float32)
