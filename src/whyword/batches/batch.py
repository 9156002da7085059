"""Texts as the players see them: flat arrays with one entry per word, and no padding."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from whyword.arrays import Array, Floats, Ints, Mask, bounds_of, owners, ranges, shifted, sizes_of
from whyword.batches.context import Context
from whyword.compiling import compiled
from whyword.text.grams import Grams
from whyword.text.pieces import WordPieces
from whyword.text.words import NO_BREAK, SENTENCE

GAP = 0  # The id of the gap mark. It stands between quotes, and alone for a text with no words.


@dataclass(frozen=True)
class Batch:
    """A row is one text, or the two texts of a pair in turn. Text `t` owns positions `bounds[t]:bounds[t + 1]`."""

    vectors: Floats  # [distinct words, width]
    signatures: Ints  # [distinct words] a checksum of each
    kinds: Ints  # [distinct words] the flags of text/grammar.py
    grams: Grams | None  # the same words for the n-gram scorer
    subwords: WordPieces | None  # the same words for a Hugging Face encoder
    ids: Ints  # [words]
    breaks: Ints  # [words]
    distances: Ints  # [words, 2] to the entities of a relation; [words, 0] otherwise
    visible: Mask  # [words] false where a word is zeroed in place
    bounds: Ints  # [texts + 1]
    parts: int  # texts per row
    context: Context | None = None  # the frozen encoder, which reads `subwords`
    folds: Ints | None = None  # [rows] in training, so that each row can be scored by a model that has not seen it
    barriers: Mask | None = None  # [words] true after ignored text, where a piece must start anew

    def __len__(self) -> int:
        return (len(self.bounds) - 1) // self.parts

    @cached_property
    def sizes(self) -> Ints:
        return sizes_of(self.bounds)

    @cached_property
    def text(self) -> Ints:
        """[words] the text that owns each word."""
        return owners(self.sizes)

    @cached_property
    def row(self) -> Ints:
        return self.text // self.parts

    @cached_property
    def position(self) -> Ints:
        return np.arange(len(self.ids)) - self.bounds[self.text]

    @cached_property
    def row_sizes(self) -> Ints:
        return sizes_of(self.bounds[:: self.parts])

    @cached_property
    def real(self) -> Mask:
        return self.ids != GAP

    @cached_property
    def distinct(self) -> tuple[Ints, Ints]:
        """The ids that occur, and [words] each word's place among them."""
        return _renumbered(self.ids, len(self.vectors))

    def count(self, mask: Mask) -> Ints:
        """[texts] how many words of each text are set."""
        return np.bincount(self.text[mask], minlength=len(self.sizes))

    def states(self) -> Iterator[tuple[Ints, Array]]:
        """What the frozen encoder makes of these words, and of no others, as `Context.states` gives it."""
        assert self.context is not None
        assert self.subwords is not None
        return self.context.states(self.subwords, self.ids, self.breaks, self.bounds)

    def piece_starts(self, mask: Mask) -> Mask:
        fresh = (self.position == 0) | ~shifted(mask, 1)
        return mask & (fresh if self.barriers is None else fresh | self.barriers)

    def words_of(self, rows: Ints) -> Ints:
        return ranges(self.bounds[rows * self.parts], self.row_sizes[rows])

    def take(self, rows: Ints) -> "Batch":
        if len(rows) == len(self) and (rows == np.arange(len(rows))).all():
            return self
        texts = (rows[:, None] * self.parts + np.arange(self.parts)).ravel()
        taken = self._keep(self.words_of(rows), self.sizes[texts])
        return taken if self.folds is None else replace(taken, folds=self.folds[rows])

    def packed(self, mask: Mask) -> "Batch":
        """Only the chosen words, in order, with one gap mark between pieces: no position and no length is left."""
        kept = self._keep(np.flatnonzero(mask), self.count(mask))
        later_piece = self.piece_starts(mask)[mask] & (kept.position > 0)
        return kept.with_gaps(later_piece)

    def zeroed(self, mask: Mask) -> "Batch":
        """Eq. 1: the other words keep their places and lose their vectors."""
        return replace(self, visible=mask)

    def with_gaps(self, before: Mask) -> "Batch":
        """Put a gap mark before the given words, and into every text without a word."""
        empty = self.sizes == 0
        if not (empty.any() or before.any()):
            breaks = self.breaks.copy()
            breaks[self.bounds[1:] - 1] = SENTENCE
            return replace(self, breaks=breaks)
        bounds = bounds_of(self.sizes + empty + self.count(before))
        places = np.arange(len(self.ids)) + before.cumsum() + empty.cumsum()[self.text]

        def spaced(values: Array, filling: int) -> Array:
            filled = np.full((bounds[-1], *values.shape[1:]), filling, values.dtype)
            filled[places] = values
            return filled

        breaks = spaced(self.breaks, NO_BREAK)
        breaks[bounds[1:] - 1] = SENTENCE
        by_word: dict[str, Any] = {
            "ids": spaced(self.ids, GAP),
            "distances": spaced(self.distances, 0),
            "visible": spaced(self.visible, 1),
            "barriers": None if self.barriers is None else spaced(self.barriers, 0),
        }
        return replace(self, **by_word, breaks=breaks, bounds=bounds)

    def slices(self, words: int) -> Iterator[Ints]:
        """Rows of like length, so that each slice holds about `words` words even when padded to its longest row."""
        order = np.argsort(-self.row_sizes, kind="stable")
        start = 0
        while start < len(order):
            end = start + max(1, words // int(self.row_sizes[order[start]]))
            yield order[start:end]
            start = end

    def parts_of(self, words: int) -> Iterator[tuple[Ints, "Batch"]]:
        """Rows in their order with the batch of each, about `words` words at a time."""
        if len(self.ids) <= words:
            yield from [(np.arange(len(self)), self)] if len(self) else []
            return
        first_words = self.bounds[: -1 : self.parts]
        for rows in np.split(np.arange(len(self)), np.flatnonzero(np.diff(first_words // words)) + 1):
            yield rows, self.take(rows)

    def _keep(self, words: Ints, sizes: Ints) -> "Batch":
        return replace(
            self,
            ids=self.ids[words],
            breaks=self.breaks[words],
            distances=self.distances[words],
            visible=self.visible[words],
            barriers=None if self.barriers is None else self.barriers[words],
            bounds=bounds_of(sizes),
        )


@compiled
def _renumbered(ids: Ints, size: int) -> tuple[Ints, Ints]:
    place = np.zeros(size, np.int64)
    place[ids] = 1
    distinct = np.flatnonzero(place)
    place[distinct] = np.arange(len(distinct))
    return distinct, place[ids]
