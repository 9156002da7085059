"""A frozen vector for any word, seen in training or not."""

from dataclasses import dataclass, replace

import numpy as np

from whyword.arrays import Array, Bags, Floats, Ints, bounds_of, owners, ranges, sizes_of
from whyword.text.corpus import corpus_vectors, ngram_means, ngram_table
from whyword.text.hashing import digests, hashes_of, keys_of, rows_of
from whyword.text.pretrained import Subwords, pretrained_vectors
from whyword.text.tokens import Tokens
from whyword.text.words import Words

MIN_TEXTS = 3  # Rarer tokens are often names, so they stay out of the saved model.
MAX_VOCABULARY = 50_000
_MOST_DIGITS = 2  # Card, phone and ticket numbers get no row, however often they stand.
_PUNCTUATION_WEIGHT = 0.4
_LENGTH = 5.6  # Gives entries a spread of about 0.5.


@dataclass(frozen=True)
class Lexicon:
    """A token's vector joins a pretrained half and a half learned from the corpus. Either may be absent."""

    vocabulary: Array  # the tokens' keys, sorted, so that neither a spelling nor an order is kept
    learned: Floats  # [vocabulary, corpus width]
    ngrams: Floats  # [buckets, corpus width], for tokens outside the vocabulary
    pretrained: Subwords | None
    any_digits: bool = True  # For n-grams all scripts' digits count as one. Before format 4, only 0 to 9 did.

    @classmethod
    def fit(cls, words: Words, *, source: str, corpus: bool, seed: int) -> "Lexicon":
        tokens = Tokens.of(words.types)
        sizes = sizes_of(tokens.bounds)[words.ids]
        stream = tokens.ids[ranges(tokens.bounds[words.ids], sizes)]
        text = np.repeat(owners(sizes_of(words.bounds)), sizes)
        counts = _distinct_texts(stream, text, len(tokens.types))
        counts[[index for index, token in enumerate(tokens.types) if _is_identifier(token)]] = 0
        common = np.argsort(-counts, kind="stable")[: min(int((counts >= MIN_TEXTS).sum()), MAX_VOCABULARY)]
        vocabulary, (keys, order) = [tokens.types[index] for index in common], keys_of(tokens.hashes[common])

        pretrained = None
        if source != "corpus":
            found = pretrained_vectors(source, vocabulary)
            pretrained = replace(found, table=_as_saved(found.table))
        learned = ngrams = np.zeros((0, 0), np.float32)
        if corpus or pretrained is None:
            rng = np.random.default_rng(seed)
            rank = np.full(len(tokens.types), -1)
            rank[common] = np.arange(len(common))
            learned = _as_saved(corpus_vectors(rank[stream], text, len(common), rng))
            learned, ngrams = learned[order], _as_saved(ngram_table(vocabulary, learned, rng))
        return cls(keys, learned, ngrams, pretrained)

    @property
    def width(self) -> int:
        return self.ngrams.shape[1] + (self.pretrained.table.shape[1] if self.pretrained else 0)

    def knows(self, token: str) -> bool:
        """Whether training gave `token` a row of its own."""
        return bool(rows_of(self.vocabulary, digests(hashes_of([token])))[0] >= 0)

    def share_held_whole(self, words: Words) -> float:
        """Of these words' tokens, how many the pretrained vectors have a row for. Few, in another language."""
        assert self.pretrained is not None
        tokens = Tokens.of(words.types)
        times = np.repeat(np.bincount(words.ids, minlength=len(words.types)), sizes_of(tokens.bounds))
        uses = np.bincount(tokens.ids, times, len(tokens.types)) * [token.isalpha() for token in tokens.types]
        return float(uses @ self.pretrained.holds_whole(tokens.types) / uses.sum()) if uses.any() else 1.0

    def vectors(self, tokens: Tokens) -> Floats:
        """[words, width]: the weighted sum of each word's token vectors."""
        weights = np.where(tokens.spelled, 1, _PUNCTUATION_WEIGHT).astype(np.float32)
        words, types = len(tokens.bounds) - 1, max(len(tokens.types), 1)
        order = tokens.hashes.argsort()  # Sums in this order round alike, whatever the other words are.
        keys = owners(sizes_of(tokens.bounds)) * types + order.argsort()[tokens.ids]
        pairs, times = np.unique(keys, return_counts=True)
        word, token = pairs // types, order[pairs % types]
        weights = weights[token] * times.astype(np.float32)  # "!!!!" is then no longer than "!"
        weights *= (_LENGTH / np.sqrt(np.bincount(word, weights**2)[word])).astype(np.float32)
        bags = Bags(weights, token, bounds_of(np.bincount(word, minlength=words)), len(tokens.types))
        halves = [self.pretrained.vectors(tokens.types, tokens.digests)] if self.pretrained else []
        if self.ngrams.size:
            halves.append(self._corpus_half(tokens))
        return bags @ np.hstack(halves)

    def _corpus_half(self, tokens: Tokens) -> Floats:
        rows = rows_of(self.vocabulary, tokens.digests)
        vectors = np.empty((len(rows), self.ngrams.shape[1]), np.float32)
        vectors[rows >= 0] = self.learned[rows[rows >= 0]]
        if (rows < 0).any():
            vectors[rows < 0] = ngram_means([tokens.types[index] for index in np.flatnonzero(rows < 0)]) @ self.ngrams
        return vectors


def _is_identifier(token: str) -> bool:
    return sum(map(str.isdigit, token)) > _MOST_DIGITS


def _distinct_texts(stream: Ints, text: Ints, tokens: int) -> Ints:
    """In how many texts each token stands. Copies of one text count once."""
    from scipy import sparse

    presence = sparse.csr_array((np.ones(len(stream), bool), (text, stream)), shape=(text.max(initial=0) + 1, tokens))
    bags = {bag.tobytes(): bag for bag in np.split(presence.indices, presence.indptr[1:-1])}
    return np.bincount(np.concatenate(list(bags.values())), minlength=tokens)


def _as_saved(table: Floats) -> Floats:
    """Tables are saved in half precision; rounding now makes a loaded model equal the trained one."""
    return table.astype(np.float16).astype(np.float32)
