"""Vectors learned from the user's own texts: an SVD of positive PMI, and character n-grams for other words."""

import numpy as np

from whyword.arrays import Bags, Floats, Ints, sizes_of
from whyword.compiling import compiled
from whyword.text.hashing import code_points

WIDTH = 128
WINDOW = 5
BUCKETS = 16384
_IDENTITY = 0.2  # "good" and "bad" share their contexts; a random part keeps such tokens apart.


def corpus_vectors(tokens: Ints, text: Ints, size: int, rng: np.random.Generator) -> Floats:
    """Unit vectors [size, WIDTH] from a token stream, where -1 is outside the vocabulary and `text` owns each token."""
    from scipy import sparse
    from sklearn.utils.extmath import randomized_svd

    counts = sparse.csr_array((size, size), dtype=np.float32)
    for shift in range(1, WINDOW + 1):
        left, right = tokens[:-shift], tokens[shift:]
        near = (left >= 0) & (right >= 0) & (text[:-shift] == text[shift:])
        counts += sparse.csr_array((np.ones(near.sum(), np.float32), (left[near], right[near])), shape=(size, size))
    pmi = (counts + counts.T).tocoo()
    vectors = np.zeros((size, WIDTH), np.float32)
    if pmi.nnz:
        totals = pmi.sum(axis=1)
        context = totals**0.75 / (totals**0.75).sum()
        pmi.data = np.maximum(np.log(pmi.data / totals[pmi.row] / context[pmi.col]), 0)
        pmi.eliminate_zeros()
        rank = min(WIDTH, size)
        basis, strength, _ = randomized_svd(pmi.tocsr(), rank, n_iter=3, random_state=int(rng.integers(2**31)))
        vectors[:, :rank] = basis * np.sqrt(strength)
        vectors = unit(vectors - vectors.mean(axis=0))
    return unit(vectors + _IDENTITY * unit(rng.standard_normal(vectors.shape, np.float32)))


def ngram_table(vocabulary: list[str], vectors: Floats, rng: np.random.Generator) -> Floats:
    """Each bucket holds the mean vector of the tokens that hash into it. Empty buckets are small and random."""
    members = (ngram_means(vocabulary).matrix() > 0).T.astype(np.float32)
    counts = members.sum(axis=1)[:, None]
    empty = _IDENTITY * unit(rng.standard_normal((BUCKETS, vectors.shape[1]), np.float32))
    return np.where(counts > 0, members @ vectors / (counts + 1), empty)


def ngram_means(tokens: list[str]) -> Bags:
    """[tokens, BUCKETS]: each row averages the buckets of a token's character n-grams."""
    buckets, bounds = _hash_ngrams(*code_points([f"<{token}>" for token in tokens]))
    sizes = sizes_of(bounds)
    weights = np.repeat(1 / np.maximum(sizes, 1), sizes).astype(np.float32)
    return Bags(weights, buckets, bounds, BUCKETS)


@compiled
def _hash_ngrams(points: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """FNV-1a of every 3-, 4- and 5-gram, and of single characters from the large East Asian scripts."""
    buckets = np.empty(4 * len(points), np.int64)
    ends = np.zeros(len(bounds), np.int64)
    count = 0
    for token in range(len(bounds) - 1):
        for start in range(bounds[token], bounds[token + 1]):
            state = 2166136261
            for size in range(1, min(5, bounds[token + 1] - start) + 1):
                state = ((state ^ int(points[start + size - 1])) * 16777619) & 0xFFFFFFFF
                if size >= 3 or (size == 1 and points[start] >= 0x2E80):
                    buckets[count] = (state ^ (state >> 16)) % BUCKETS
                    count += 1
        ends[token + 1] = count
    return buckets[:count], ends


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
