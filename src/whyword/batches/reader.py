"""Strings to batches, and masks back to spans."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from tokenizers import Tokenizer

from whyword.arrays import Ints, Mask, bounds_of, ranges, shifted, sizes_of
from whyword.batches.batch import Batch
from whyword.batches.context import Context
from whyword.batches.word_memory import WordMemory
from whyword.explanation import Span
from whyword.tasks.single import Quote, Task
from whyword.text.ignoring import Ignored
from whyword.text.lexicon import Lexicon
from whyword.text.pieces import word_pieces
from whyword.text.tokens import ENTITY_MARKS
from whyword.text.words import Words, split_words

T = TypeVar("T")
HumanSpans = Sequence[tuple[int, int]] | None
UNMARKED = -1
_GAP_TEXT = "|"  # How a Hugging Face encoder sees the gap mark.


class Quotes(NamedTuple):
    """Many texts' quotes end to end. With an object for each, Python's garbage collector takes a third of the time."""

    texts: list[str]
    distances: list[Any]  # each one's, or None
    bounds: Ints  # [texts + 1]

    @classmethod
    def of(cls, by_text: list[list[Quote]]) -> "Quotes":
        quotes, sizes = [quote for own in by_text for quote in own], np.array(list(map(len, by_text)), np.int64)
        return cls([quote.text for quote in quotes], [quote.distances for quote in quotes], bounds_of(sizes))

    def by_text(self, items: list[T]) -> list[list[T]]:
        """An item for each quote, in a list for each text."""
        return [items[start:end] for start, end in pairwise(self.bounds.tolist())]


class Reading(NamedTuple):
    """`words` lines up with the real words of `batch`. A pair's two texts stand in turn."""

    texts: list[str]
    words: Words
    batch: Batch

    def take(self, rows: Ints) -> "Reading":
        """These rows, which may repeat."""
        if (batch := self.batch.take(rows)) is self.batch:
            return self
        texts = (rows[:, None] * self.batch.parts + np.arange(self.batch.parts)).ravel()
        sizes = sizes_of(self.words.bounds)[texts]
        own = ranges(self.words.bounds[texts], sizes)
        whole = {name: getattr(self.words, name) for name in ("ids", "starts", "ends", "breaks", "barriers")}
        by_word = {name: values[own] for name, values in whole.items() if values is not None}
        words = replace(self.words, **by_word, bounds=bounds_of(sizes))
        return Reading([self.texts[text] for text in texts.tolist()], words, batch)

    def quotes(self, mask: Mask) -> Quotes:
        return self._located(mask)[0]

    def spans(self, mask: Mask) -> list[list[Span]]:
        quotes, starts, ends = self._located(mask)
        return quotes.by_text(list(map(Span, starts, ends, quotes.texts, quotes.distances)))

    def joined(self, mask: Mask) -> list[str]:
        """Each text with the other words deleted."""
        quotes = self.quotes(mask)
        return list(map(" ".join, quotes.by_text(quotes.texts)))

    def _located(self, mask: Mask) -> tuple[Quotes, list[int], list[int]]:
        batch, real = self.batch, self.batch.real
        opens = batch.piece_starts(mask)
        closes = mask & ~shifted(mask & ~opens, -1)
        starts, ends = self.words.starts[opens[real]].tolist(), self.words.ends[closes[real]].tolist()
        places = zip(batch.text[opens].tolist(), starts, ends, strict=True)
        texts = [self.texts[text][start:end] for text, start, end in places]
        distances = list(map(tuple, batch.distances[opens].tolist())) if batch.distances.size else [None] * len(texts)
        return Quotes(texts, distances, bounds_of(batch.count(opens))), starts, ends

    def marks(self, spans: Sequence[HumanSpans]) -> Ints:
        """[words of the batch] 1 where a span overlaps the word, else 0, and UNMARKED in texts without spans."""
        words = self.words
        found = np.full(len(words.ids), UNMARKED)
        for text, marked in enumerate(spans):
            own = slice(words.bounds[text], words.bounds[text + 1])
            if marked:
                found[own] = 0
            for start, end in marked or ():
                found[own][(start < words.ends[own]) & (words.starts[own] < end)] = 1
        marks = np.full(len(self.batch.ids), UNMARKED)
        marks[self.batch.real] = found
        return marks


@dataclass(frozen=True)
class Reader:
    task: Task
    lexicon: Lexicon
    tokenizer: Tokenizer | None  # a Hugging Face encoder's
    markup: bool = True  # False in models of formats 1 and 2, which were trained on markup as if it were text.
    context: Context | None = None
    ignored: Ignored = field(default_factory=Ignored)

    @property
    def width(self) -> int:
        """The lexicon's, and one more that flags the gap mark."""
        return self.lexicon.width + 1

    def rows(self, rows: list[Any], words: Words | None = None) -> Reading:
        """`words` are these rows', where the caller has them already."""
        texts = [text for row in rows for text in self.task.texts(row)]
        words = words or self.ignored.words(texts, markup=self.markup)
        no_gaps = np.zeros(len(words.ids), bool)
        return Reading(texts, words, self._batch(words, self.task.distances(words), words.bounds).with_gaps(no_gaps))

    def quotes(self, quotes: Quotes) -> Batch:
        """The predictor's whole input: each text's quotes, with one gap mark between them.

        Quotes are read as they stand. They hold no ignored text, though one by itself may look like some.
        """
        words = split_words(quotes.texts, markup=self.markup)
        bounds, distances = words.bounds[quotes.bounds], self.task.distances(words, quotes.distances)
        later_quote = np.zeros(len(words.ids) + 1, bool)
        later_quote[words.bounds], later_quote[bounds] = True, False
        return self._batch(words, distances, bounds).with_gaps(later_quote[:-1])

    def only(self, reading: Reading, kept: Mask) -> list[Any]:
        """The rows with the other words deleted. A relation keeps the words that carry its entity marks."""
        if self.task.name == "relation":
            carries = [False, *(any(mark in word for mark in ENTITY_MARKS) for word in reading.words.types)]
            kept = kept | np.array(carries)[reading.batch.ids]
        texts = reading.joined(kept)
        return texts if self.task.parts == 1 else list(zip(texts[::2], texts[1::2], strict=True))

    @cached_property
    def _memory(self) -> WordMemory:
        return WordMemory(self.lexicon)

    def _batch(self, words: Words, distances: Ints, bounds: Ints) -> Batch:
        vectors, signatures, grams = self._memory.table(words.types)
        return Batch(
            vectors=vectors,
            signatures=signatures,
            kinds=np.concatenate(([0], words.kinds)),
            grams=grams,
            subwords=None if self.tokenizer is None else word_pieces(self.tokenizer, [_GAP_TEXT, *words.types]),
            ids=words.ids + 1,
            breaks=self.task.breaks(words),
            distances=distances,
            visible=np.ones(len(words.ids), bool),
            bounds=bounds,
            parts=self.task.parts,
            context=self.context,
            barriers=words.barriers,
        )
