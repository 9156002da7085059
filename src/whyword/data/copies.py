"""Find the rows that are copies of one another, or nearly, in time that grows with the size of the data.

A text is the set of its pairs of adjacent plain words. Rows are sorted many times by a few of their MinHash values
(Broder, 1997), which brings like rows next to each other, and only such neighbours are compared.
"""

import zlib
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from whyword.arrays import Array, Floats, Ints, bounds_of
from whyword.model.fingerprints import plain_rows
from whyword.text.tokens import distinct

NEAR = 0.6  # Dice overlap of two texts' pairs: two changed words in nine
_LEAST_SHARED = 5  # pairs. "What is a caul?" is no copy of "What is a fjord?"
CHAIN = 30  # Up to this many different texts are one family if each is near the next. More must be near its first.
_BOILERPLATE = 0.25  # A pair in more than this share of the texts, as in a signature, does not make them alike,
_OWN_PAIRS = 6  # unless a text has no more pairs of its own than a name and a changed word would give it.
_CONTEXT = 12  # A pair that a text repeats is known by this many words before it, so that their order counts.
_MIX = np.uint64(0x9E3779B97F4A7C15)
_HASHES = 64
_LEAST_AGREEMENT = 0.22  # of the MinHash values. Texts that are just near agree in 0.43, give or take 0.06.


def exact_copies(rows: Sequence[Any]) -> Ints:
    """[rows] one id for those that differ only in case and spacing."""
    texts = ((row,) if isinstance(row, str) else row for row in rows)
    return numbered(tuple(sorted(" ".join(text.casefold().split()) for text in own)) for own in texts)


def near_copies(rows: Sequence[Any]) -> Ints:
    """[rows] one id for a text and its copies with other numbers, dates, names or a few other words.

    Two pairs of texts are near when both of their sides are.
    """
    plain = list(plain_rows(rows))
    same = numbered(tuple(sorted(row)) for row in plain)
    different = [plain[row] for row in np.unique(same, return_index=True)[1]]
    if len(different) < 2:
        return same
    views = [view for texts in zip(*different, strict=True) for view in _views(_word_pairs(texts))]
    return _families(views, _neighbours(views))[same]


def numbered(keys: Iterable[Hashable]) -> Ints:
    """Equal keys get one number, counted from 0 in order of appearance."""
    return distinct(list(keys))[1]


def _word_pairs(texts: Sequence[str]) -> sparse.csr_array:
    """[texts, pairs], never with an empty row. An empty word stands before the first word and after the last."""
    code = cache(lambda word: zlib.crc32(word.encode(errors="surrogatepass")))
    sizes = np.array([text.count(" ") + 2 for text in texts])
    bounds, owner = bounds_of(sizes), np.repeat(np.arange(len(texts)), sizes)
    words = np.fromiter((code(word) for text in texts for word in f" {text}".split(" ")), np.uint64, len(owner))
    pairs = words << np.uint64(32) | np.roll(words, -1)
    order = np.argsort(pairs, kind="stable")
    again = order[1:][(np.diff(pairs[order]) == 0) & (np.diff(owner[order]) == 0)]
    for back in range(1, _CONTEXT):
        pairs[again] = pairs[again] * _MIX + words[np.maximum(again - back, bounds[owner[again]])]
    known, column = np.unique(pairs, return_inverse=True)
    holds = sparse.csr_array((np.ones(len(words), bool), column, bounds), (len(texts), len(known)))
    holds.sum_duplicates()
    return holds


def _views(holds: sparse.csr_array) -> list[sparse.csr_array]:
    """Texts must be alike as they are, and also without their boilerplate."""
    own = np.bincount(holds.indices)[holds.indices] <= max(CHAIN, _BOILERPLATE * holds.shape[0])
    mostly_form = np.add.reduceat(own, holds.indptr[:-1], dtype=np.int64) <= _OWN_PAIRS
    bare = holds.copy()
    bare.data = own | np.repeat(mostly_form, np.diff(holds.indptr))
    bare.eliminate_zeros()
    return [holds] if bare.nnz == holds.nnz else [holds, bare]


def _neighbours(views: list[sparse.csr_array]) -> Ints:
    """[links, 2] rows that are worth comparing: at most _HASHES for each row."""
    rng, rows = np.random.default_rng(0), views[0].shape[0]
    least = np.empty((rows, _HASHES), np.uint16)
    for number in range(_HASHES):
        holds = views[number % len(views)]
        ranks = rng.integers(2**32, size=holds.shape[1], dtype=np.uint32)
        least[:, number] = np.minimum.reduceat(ranks[holds.indices], holds.indptr[:-1]).astype(np.uint16)
    found = []
    for number in range(_HASHES):
        key: Array = np.ascontiguousarray(least[:, [*rng.integers(_HASHES, size=3), number]])  # the last counts most
        order = np.argsort(key.view("<u8")[:, 0], kind="stable")
        ordered = least[order]
        alike = (ordered[1:] == ordered[:-1]).sum(axis=1) >= _LEAST_AGREEMENT * _HASHES
        first, second = order[:-1][alike], order[1:][alike]
        found.append(np.minimum(first, second) * rows + np.maximum(first, second))
    return np.column_stack(np.divmod(np.unique(np.concatenate(found)), rows))


def _likeness(views: list[sparse.csr_array], links: Ints) -> Floats:
    """[links] the Dice overlap in the least alike view. A batch of links is about as large as the data."""
    likeness = np.ones(len(links))
    for holds in views:
        sizes = np.diff(holds.indptr)
        for start in range(0, len(links), len(sizes)):
            batch = slice(start, start + len(sizes))
            first, second = links[batch].T
            shared = (holds[first] * holds[second]).sum(axis=1)
            likeness[batch] = np.minimum(likeness[batch], _overlap(shared, sizes[first], sizes[second]))
    return likeness


def _overlap(shared: Any, size: Any, other_size: Any) -> Any:
    """Dice's, but 0 for different texts that share too little to tell."""
    overlap = 2 * shared / (size + other_size)
    return overlap * ((shared >= _LEAST_SHARED) | (overlap == 1))


def _families(views: list[sparse.csr_array], links: Ints) -> Ints:
    """Union-find along the links, the closest first. In templated texts, chains without a limit would join all."""
    leader, size = list(range(views[0].shape[0])), [1] * views[0].shape[0]

    def leader_of(row: int) -> int:
        while leader[row] != row:
            row = leader[row]
        return row

    @cache
    def near(*rows: int) -> bool:
        for holds in views:
            one, other = (holds.indices[holds.indptr[row] : holds.indptr[row + 1]].tolist() for row in rows)
            if _overlap(len(set(one).intersection(other)), len(one), len(other)) < NEAR:
                return False
        return True

    likeness = _likeness(views, links)
    for link in links[np.argsort(-likeness, kind="stable")[: np.count_nonzero(likeness >= NEAR)]].tolist():
        small, large = sorted(map(leader_of, link), key=size.__getitem__)
        if small != large and (size[small] + size[large] <= CHAIN or near(small, large)):
            leader[small] = large
            size[large] += size[small]
    return numbered(map(leader_of, range(len(leader))))
