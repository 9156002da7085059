"""Hashed n-grams of each word, by which a model reads names, compounds, jargon and any language.

The digits of all scripts count as one, so no number can be told from the hashes.
"""

from dataclasses import dataclass

import numpy as np
import regex

from whyword.arrays import Array, Ints, Mask
from whyword.compiling import compiled
from whyword.text.hashing import START, code_points, mixed
from whyword.text.tokens import Tokens, distinct

BITS = 22
SHORTEST, LONGEST = 3, 5  # characters, the marks of a token's start and end included
_LARGE_SCRIPTS = 0x2E80  # From here up a single character carries meaning, so n-grams start at 1.
_MOST_CHARACTERS = 60  # of one word. What follows in a longer run, such as a link's parameters, is noise.
_OTHER_DIGIT = regex.compile(r"(?V1)[\p{N}--0-9]")
_EDGE, _TOKEN, _PAIR = 1, 2, 3  # No code points of text, so each keeps its kind of hash apart.


@dataclass(frozen=True)
class Grams:
    """Word `w` has its tokens' buckets at `bounds[2w]:bounds[2w + 1]`, and then its character n-grams'."""

    buckets: Ints
    bounds: Ints  # [2 * words + 1]
    cores: Array  # [words] a hash of the word without its punctuation, from which those of word pairs are made

    @classmethod
    def of(cls, tokens: Tokens, *, any_digits: bool = True) -> "Grams":
        """Word 0 is the gap mark, which has none. The words of `tokens` follow."""
        points, starts = tokens.points
        if any_digits and points.max(initial=0) > 127:
            points, _ = code_points([_OTHER_DIGIT.sub("0", "".join(tokens.types))])
        return cls(*_hash_words(points, starts, tokens.spelled, tokens.ids, tokens.bounds))

    def copies(self, ids: Ints, bounds: Ints) -> Ints:
        """[texts] one number for those that differ only in case, spacing, digits or punctuation, from a `Batch`'s."""
        spelled = ((own, self.cores[own][self.cores[own] != START]) for own in np.split(ids, bounds[1:-1]))
        return distinct([(cores if len(cores) else own).tobytes() for own, cores in spelled])[1]


@compiled
def pair_buckets(cores: Array, ids: Ints, bounds: Ints) -> Ints:
    """[words] each word with the one before it in its text. The first word of a text pairs with the gap mark."""
    buckets = np.empty(len(ids), np.int32)
    for text in range(len(bounds) - 1):
        before = cores[0]
        for word in range(bounds[text], bounds[text + 1]):
            buckets[word] = _bucket(mixed(mixed(before, _PAIR), cores[ids[word]]))
            before = cores[ids[word]]
    return buckets


@compiled
def _bucket(state: np.uint64) -> int:
    return int(mixed(state, 0) >> np.uint64(64 - BITS))


@compiled
def _hash_words(points: Array, starts: Ints, spelled: Mask, ids: Ints, bounds: Ints) -> tuple[Ints, Ints, Array]:
    words = len(bounds) - 1
    room = 0
    for token in ids:
        room += 1 + LONGEST * (min(starts[token + 1] - starts[token], _MOST_CHARACTERS) + 2)
    buckets, ends, cores = np.empty(room, np.int32), np.zeros(2 * words + 3, np.int64), np.full(words + 1, START)
    marked = np.empty(_MOST_CHARACTERS + 2, np.int64)
    count = 0
    for word in range(words):
        for characters in (False, True):
            left = _MOST_CHARACTERS
            for token in ids[bounds[word] : bounds[word + 1]]:
                size = min(starts[token + 1] - starts[token], left)
                if size == 0:
                    break
                left -= size
                whole = mixed(START, _TOKEN)
                marked[0] = marked[size + 1] = _EDGE
                for place in range(size):
                    point = points[starts[token] + place]
                    marked[place + 1] = 48 if 48 <= point <= 57 else point
                    whole = mixed(whole, marked[place + 1])
                if not characters:
                    buckets[count] = _bucket(whole)
                    count += 1
                elif spelled[token]:
                    cores[word + 1] = mixed(cores[word + 1], whole)
                    count = _hash_characters(marked[: size + 2], buckets, count)
            ends[2 * word + 3 + characters] = count
    return buckets[:count], ends, cores


@compiled
def _hash_characters(marked: Ints, buckets: Ints, count: int) -> int:
    for start in range(len(marked)):
        state = START
        for size in range(1, min(LONGEST, len(marked) - start) + 1):
            state = mixed(state, marked[start + size - 1])
            if size >= SHORTEST or marked[start] >= _LARGE_SCRIPTS:
                buckets[count] = _bucket(state)
                count += 1
    return count
