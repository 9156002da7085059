"""A trained model: from rows of text to explanations, and from quotes to decisions. No torch."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise, repeat
from typing import Any, TypeVar

import numpy as np

from whyword.arrays import Floats, Ints, Mask
from whyword.batches.reader import Quotes, Reader, Reading
from whyword.errors import InputError
from whyword.explanation import Explanation
from whyword.model.decider import Choice, Decider
from whyword.model.familiarity import Familiarity
from whyword.model.fingerprints import Fingerprints
from whyword.model.runner_up import with_runner_up
from whyword.model.targets import Question
from whyword.scorers.networks import Proposal
from whyword.tasks.single import Quote

T = TypeVar("T")
WordScores = list[tuple[int, int, float]]  # (start, end, score)
CHUNK_CHARACTERS = 2_000_000
CHUNK_ROWS = 4096


@dataclass(frozen=True)
class Model:
    reader: Reader
    decider: Decider
    history: list[dict[str, Any]]  # held-out figures after each round of the game
    held_out: dict[str, Any]  # the same for the finished model
    trained_on: Fingerprints = field(default_factory=Fingerprints)  # empty in models of formats 1 and 2
    exported: bool = False  # whether it is a copy that runs without torch
    columns: tuple[str, ...] = ()  # of the table that its texts were joined from, if they were several
    familiarity: Familiarity | None = None  # None before format 4

    def readings(self, rows: list[Any]) -> Iterator[Reading]:
        """The rows in order, a bounded chunk at a time."""
        task = self.reader.task
        task.check(rows)
        return map(self.reader.rows, chunks((row, self._weight * sum(map(len, task.texts(row)))) for row in rows))

    @property
    def _weight(self) -> int:
        """How many times over a character counts in a chunk."""
        return 1

    @property
    def has_runner_up(self) -> bool:
        """Whether one of several classes is always decided, each from its own evidence."""
        return self.decider.target.scored and not self.decider.target.by_presence

    def has_closest(self, *, asked: bool) -> bool:
        """Whether explanations have `closest`. Before format 4 no score rests on it, so it must be asked for."""
        several = self.decider.target.several if isinstance(self.decider.target, Question) else None
        return several is not None and several.form == "background" and (asked or several.ranks_background)

    def explain(self, rows: list[Any], *, closest: bool = False) -> tuple[list[Any], Floats]:
        """The explanations, and the values behind them. `closest` adds the best evidence for what was not decided."""
        explanations: list[Any] = []
        outputs = [np.zeros((0, self.decider.target.width), np.float32)]
        has_closest = self.has_closest(asked=closest)
        for reading in self.readings(rows):
            choice = self.choose(reading, closest=closest or has_closest)
            outputs.append(choice.outputs)
            found = self.describe(reading, choice, closest=closest)
            if closest and self.has_runner_up:
                found = with_runner_up(found, self.decider, reading, choice, self._quoted_outputs)
            explanations += [self._with_closest(own, asked=closest) for own in found] if has_closest else found
        return explanations, self.decider.target.values(np.concatenate(outputs))

    def _with_closest(self, found: Explanation, *, asked: bool) -> Explanation:
        """The quotes of a background row are no finding, so they are its rationale only if that was asked for."""
        assert isinstance(self.decider.target, Question)
        if found.label != self.decider.target.several.background:
            return replace(found, closest=[])
        return replace(found, closest=found.rationale, rationale=found.rationale if asked else [])

    def values(self, rows: list[Any]) -> Floats:
        """Those of `explain`, without the work of describing them."""
        outputs = [self.choose(reading).outputs for reading in self.readings(rows)]
        return self.decider.target.values(np.concatenate([np.zeros((0, self.decider.target.width), "f4"), *outputs]))

    def choose(
        self, reading: Reading, *, flip: bool = False, closest: bool = False, proposal: Proposal | None = None
    ) -> Choice:
        """The rationales and their outputs. With `flip` the generator is told a wrong label."""
        proposal = proposal or self.decider.propose(reading.batch, flip=flip)
        return self.decider.choose(
            reading.batch, proposal, flip=flip, closest=closest, read=partial(self.decide, reading)
        )

    def decide(self, reading: Reading, rows: Ints, mask: Mask) -> Floats:
        """The predictor reads the quoted strings afresh, just as `verify` does, so it cannot see anything else."""
        reading = reading.take(rows)
        if self.decider.architecture.sees_positions:
            return self.decider.read(reading.batch, mask)
        return self.decider.outputs(self.reader.quotes(reading.quotes(mask)))

    def describe(self, reading: Reading, choice: Choice, *, closest: bool = False) -> list[Any]:
        target, texts, spans = self.decider.target, reading.texts, reading.spans(choice.mask)
        labels, scores = target.decode(target.values(choice.outputs))
        marks = repeat(None), repeat(None), self.unfamiliar(reading)  # `review` and `runner_up` come later.
        if self.reader.task.parts == 1:
            return list(map(Explanation, texts, labels, scores, spans, repeat(None), repeat(None), *marks))
        return list(map(Explanation, texts[::2], labels, scores, spans[::2], texts[1::2], spans[1::2], *marks))

    def unfamiliar(self, reading: Reading) -> list[Any]:
        """None for each row, where the model cannot tell."""
        batch = reading.batch
        return [None] * len(batch) if self.familiarity is None else self.familiarity.unfamiliar(batch).tolist()

    def word_scores(self, rows: list[Any]) -> list[Any]:
        """For each text, a pair's two in turn. A score above 0 speaks for quoting the word."""
        found = []
        for reading in self.readings(rows):
            found += self._by_text(reading, self.choose(reading).scores)
        return found

    def _by_text(self, reading: Reading, scores: Floats) -> list[WordScores]:
        words, above = reading.words, scores[reading.batch.real] - self.decider.selector.threshold
        scored = list(zip(words.starts.tolist(), words.ends.tolist(), above.tolist(), strict=True))
        return [scored[start:end] for start, end in pairwise(words.bounds)]

    def verify(self, rationales: list[Any]) -> Floats:
        if self.decider.architecture.sees_positions:
            raise InputError(
                "This model cannot be verified. With the paper's architecture the predictor reads the whole text with "
                "the unselected words zeroed, so it also sees their positions, which the quotes do not hold."
            )
        return self.decider.target.values(self._quoted_outputs(list(map(self.reader.task.quotes, rationales))))

    def _quoted_outputs(self, rows: list[list[list[Quote]]]) -> Floats:
        outputs = [np.zeros((0, self.decider.target.width), np.float32)]
        for chunk in chunks((row, sum(len(quote.text) for side in row for quote in side)) for row in rows):
            quotes = Quotes.of([side for row in chunk for side in row])
            outputs.append(self.decider.outputs(self.reader.quotes(quotes)))
        return np.concatenate(outputs)


def chunks(sized: Iterable[tuple[T, int]]) -> Iterator[list[T]]:
    """Group (item, characters) into lists that are bounded in both."""
    chunk: list[T] = []
    characters = 0
    for item, size in sized:
        chunk.append(item)
        characters += size
        if characters >= CHUNK_CHARACTERS or len(chunk) >= CHUNK_ROWS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
