"""What the players get for each distinct word. Most words come again and again, so each is worked out once."""

import os
import threading
from itertools import repeat
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from whyword.arrays import Floats, Ints, bounds_of, ranges
from whyword.batches.batch import GAP
from whyword.text.grams import Grams
from whyword.text.lexicon import Lexicon
from whyword.text.tokens import Tokens

MOST_WORDS = 65_536  # About 80 MB with the default vectors. When it is full, the memory starts afresh.
_USUAL_BUCKETS = 48  # of a word, generously. Its characters get as much room, so huge words cannot pile up.
_GAP_FLAG = 4  # The gap mark has only this entry, which makes its vector about as long as a word's.


class WordTable(NamedTuple):
    """The fields of a `Batch` with these names. Row 0 is the gap mark."""

    vectors: Floats
    signatures: Ints
    grams: Grams


def word_table(lexicon: Lexicon, words: list[str]) -> WordTable:
    """A row depends on its word alone, to the last bit."""
    tokens = Tokens.of(words)
    vectors = np.zeros((len(words) + 1, lexicon.width + 1), np.float32)
    vectors[GAP, -1] = _GAP_FLAG
    vectors[1:, :-1] = lexicon.vectors(tokens)
    signatures = np.array([crc32(word.encode("utf-8", "surrogatepass")) for word in ("", *words)])
    return WordTable(vectors, signatures, Grams.of(tokens, any_digits=lexicon.any_digits))


class WordMemory:
    """Gives what `word_table` does. A copy or a pickle starts empty, so it carries off nobody's words."""

    def __init__(self, lexicon: Lexicon, most_words: int = MOST_WORDS) -> None:
        self._lexicon, self._most_words = lexicon, most_words
        self._locks: dict[int, threading.Lock] = {}  # One for each process: a fork may copy a lock while it is held.
        self._rows: dict[str, int] = {}
        self._used = 1  # rows, the gap mark's included
        self._characters = 0
        self._all = WordTable(  # A page of these takes memory only once it is written.
            np.zeros((most_words + 1, lexicon.width + 1), np.float32),
            np.zeros(most_words + 1, np.int64),
            Grams(
                np.zeros(_USUAL_BUCKETS * most_words, np.int32),
                np.zeros(2 * most_words + 3, np.int64),
                np.zeros(most_words + 1, np.uint64),
            ),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return WordMemory, (self._lexicon, self._most_words)

    def table(self, words: list[str]) -> WordTable:
        """`words` are distinct."""
        with self._locks.setdefault(os.getpid(), threading.Lock()):
            rows = np.fromiter(map(self._rows.get, ["", *words], repeat(GAP)), np.int64, len(words) + 1)
            new = (rows == GAP).nonzero()[0][1:]
            if len(new) < len(words) and self._used + len(new) <= self._most_words + 1:
                rows[new] = self._used + np.arange(len(new))
                fresh = [words[place - 1] for place in new.tolist()]
                if not fresh or self._stored(fresh, word_table(self._lexicon, fresh)):
                    return self._taken(rows)
            table = word_table(self._lexicon, words)
            if len(new) < len(words) or not self._stored(words, table):
                self._rows, self._used, self._characters = {}, 1, 0
                self._stored(words, table)
            return table

    def _stored(self, words: list[str], table: WordTable) -> bool:
        """Whether there was room."""
        (vectors, signatures, grams), first, past = self._all, self._used, self._used + len(words)
        start, characters = grams.bounds[2 * first], self._characters + sum(map(len, words))
        if past > len(vectors) or max(start + len(table.grams.buckets), characters) > len(grams.buckets):
            return False
        for whole, part in ((vectors, table.vectors), (signatures, table.signatures), (grams.cores, table.grams.cores)):
            whole[GAP], whole[first:past] = part[GAP], part[1:]
        grams.buckets[start : start + len(table.grams.buckets)] = table.grams.buckets
        grams.bounds[2 * first : 2 * past + 1] = start + table.grams.bounds[2:]
        self._characters = characters
        self._used = past  # before the words, so that Ctrl-C or a fork between the two leaves no row to be used twice
        self._rows.update(zip(words, range(first, past), strict=True))
        return True

    def _taken(self, rows: Ints) -> WordTable:
        vectors, signatures, grams = self._all
        slots = (2 * rows[:, None] + np.arange(2)).ravel()
        starts = grams.bounds[slots]
        sizes = grams.bounds[slots + 1] - starts
        taken = Grams(grams.buckets[ranges(starts, sizes)], bounds_of(sizes), grams.cores[rows])
        return WordTable(vectors[rows], signatures[rows], taken)
