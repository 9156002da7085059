"""Strings to batches, and masks back to spans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from whyword.arrays import Ints, Mask, bounds_of, ranges, shifted, sizes_of
from whyword.explanation import Span
from whyword.model.batch import Batch
from whyword.model.context import Context
from whyword.model.word_memory import WordMemory
from whyword.tasks.single import Quote, Task
from whyword.text.lexicon import Lexicon
from whyword.text.pieces import word_pieces
from whyword.text.tokens import ENTITY_MARKS
from whyword.text.words import Words, split_words

HumanSpans = Sequence[tuple[int, int]] | None
UNMARKED = -1
_GAP_TEXT = "|"  # How a Hugging Face encoder sees the gap mark.


class Reading(NamedTuple):
    """`words` lines up with the real words of `batch`. A pair's two texts stand in turn."""

    texts: list[str]
    words: Words
    batch: Batch

    def take(self, rows: Ints) -> "Reading":
        """These rows, which may repeat."""
        texts = (rows[:, None] * self.batch.parts + np.arange(self.batch.parts)).ravel()
        sizes = sizes_of(self.words.bounds)[texts]
        own = ranges(self.words.bounds[texts], sizes)
        by_word = {name: getattr(self.words, name)[own] for name in ("ids", "starts", "ends", "breaks")}
        words = replace(self.words, **by_word, bounds=bounds_of(sizes))
        return Reading([self.texts[text] for text in texts.tolist()], words, self.batch.take(rows))

    def spans(self, mask: Mask) -> list[list[Span]]:
        batch, real = self.batch, self.batch.real
        opens = batch.piece_starts(mask)
        closes = mask & ~shifted(mask & ~opens, -1)
        starts, ends = self.words.starts[opens[real]].tolist(), self.words.ends[closes[real]].tolist()
        found: list[list[Span]] = [[] for _ in self.texts]
        for text, start, end, to in zip(
            batch.text[opens].tolist(), starts, ends, batch.distances[opens].tolist(), strict=True
        ):
            found[text].append(Span(start, end, self.texts[text][start:end], (to[0], to[1]) if to else None))
        return found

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

    @property
    def width(self) -> int:
        """The lexicon's, and one more that flags the gap mark."""
        return self.lexicon.width + 1

    def rows(self, rows: list[Any], words: Words | None = None) -> Reading:
        """`words` are these rows', where the caller has them already."""
        texts = [text for row in rows for text in self.task.texts(row)]
        words = words or split_words(texts, markup=self.markup)
        no_gaps = np.zeros(len(words.ids), bool)
        return Reading(texts, words, self._batch(words, self.task.distances(words), words.bounds).with_gaps(no_gaps))

    def quotes(self, texts: list[list[Quote]]) -> Batch:
        """The predictor's whole input: each text's quotes, with one gap mark between them."""
        quotes = [quote for text in texts for quote in text]
        words = split_words([quote.text for quote in quotes], markup=self.markup)
        bounds = words.bounds[bounds_of(np.array(list(map(len, texts)), np.int64))]
        later_quote = np.zeros(len(words.ids) + 1, bool)
        later_quote[words.bounds], later_quote[bounds] = True, False
        return self._batch(words, self.task.distances(words, quotes), bounds).with_gaps(later_quote[:-1])

    def only(self, reading: Reading, kept: Mask) -> list[Any]:
        """The rows with the other words deleted. A relation keeps the words that carry its entity marks."""
        if self.task.name == "relation":
            carries = [False, *(any(mark in word for mark in ENTITY_MARKS) for word in reading.words.types)]
            kept = kept | np.array(carries)[reading.batch.ids]
        texts = [" ".join(span.text for span in spans) for spans in reading.spans(kept)]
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
        )
