"""A teacher, whatever it was made from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from whyword.progress import Progress, Reporter
from whyword.teaching.answers import Answers, as_answers, listed_answers

BATCH_ROWS = 128


@dataclass(frozen=True)
class Teacher:
    name: str
    answer: Callable[[list[Any]], Any]  # for a batch of texts or pairs
    regression: bool = False
    classes: Sequence[Any] = ()  # the names of the columns, where it answers with an array
    can_be_asked: bool = True  # False for a table, which knows its own texts and no others
    too_long: Callable[[list[Any]], str | None] = lambda rows: None  # a notice, if it cannot read all of these whole

    def ask(self, rows: list[Any], stage: str = "", progress: Reporter | None = None) -> Answers:
        entries: list[Any] = []
        size = BATCH_ROWS if self.can_be_asked else max(len(rows), 1)
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            entries += listed_answers(self.answer(batch), len(batch), self.classes)
            if progress is not None:
                progress(Progress(stage, len(entries), len(rows)))
        return as_answers(entries, regression=self.regression)
