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
from whyword.io.decisions import Questions
from whyword.model.decider import Choice, Decider
from whyword.model.familiarity import Familiarity
from whyword.model.fingerprints import Fingerprints
from whyword.model.runner_up import with_runner_up
from whyword.model.targets import Question, Several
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
        task, cost = self.reader.task, self._character_cost
        task.check(rows)
        return map(self.reader.rows, chunks((row, cost * sum(map(len, task.texts(row)))) for row in rows))

    @property
    def _character_cost(self) -> int:
        """How many times each character counts towards the size of a chunk."""
        return 1

    @property
    def questions(self) -> Questions | None:
        """Its labels or aspects, as files are written from them. None for a model that makes one decision a row."""
        target = self.decider.target
        if not isinstance(target, Several):
            return None
        return Questions(target.questions, target.classes if target.kind == "aspects" else None)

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
        outputs, has_closest = [], self.has_closest(asked=closest)
        for reading in self.readings(rows):
            choice = self.choose(reading, closest=closest or has_closest)
            outputs.append(choice.outputs)
            found = self.describe(reading, choice, closest=closest)
            if closest and self.has_runner_up:
                found = with_runner_up(found, self.decider, reading, choice, self._quoted_outputs)
            explanations += [self._with_closest(own, asked=closest) for own in found] if has_closest else found
        return explanations, self.decider.target.values(self._stacked(outputs))

    def _with_closest(self, found: Explanation, *, asked: bool) -> Explanation:
        """The quotes of a background row are no finding, so they are its rationale only if that was asked for."""
        assert isinstance(self.decider.target, Question)
        if found.label != self.decider.target.several.background:
            return replace(found, closest=[])
        return replace(found, closest=found.rationale, rationale=found.rationale if asked else [])

    def values(self, rows: list[Any]) -> Floats:
        """Those of `explain`, without the work of describing them."""
        return self.decider.target.values(self._stacked(self.choose(own).outputs for own in self.readings(rows)))

    def choose(
        self, reading: Reading, *, flip: bool = False, closest: bool = False, proposal: Proposal | None = None
    ) -> Choice:
        """The rationales and their outputs. With `flip` the generator is told a wrong label."""
        proposal, read = proposal or self.decider.propose(reading.batch, flip=flip), partial(self.decide, reading)
        return self.decider.choose(reading.batch, proposal, flip=flip, closest=closest, read=read)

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
        return [text for own in self.readings(rows) for text in self._by_text(own, self.choose(own).scores)]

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
        parts = chunks((row, sum(len(quote.text) for side in row for quote in side)) for row in rows)
        batches = (self.reader.quotes(Quotes.of([side for row in part for side in row])) for part in parts)
        return self._stacked(map(self.decider.outputs, batches))

    def _stacked(self, outputs: Iterable[Floats]) -> Floats:
        """The chunks' outputs as one array, even if there are no rows."""
        return np.concatenate([np.zeros((0, self.decider.target.width), np.float32), *outputs])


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
