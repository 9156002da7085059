"""A teacher, whatever it was made from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from whyword.progress import Progress, Reporter
from whyword.teaching.answers import Answers, Habits, as_numbers
from whyword.teaching.forms import Said, all_said

BATCH_ROWS = 128


@dataclass(frozen=True)
class Teacher:
    name: str
    answer: Callable[[list[Any]], Any]  # for a batch of texts or pairs
    regression: bool = False
    classes: Sequence[Any] = ()  # the names of the columns, where it answers with an array
    can_be_asked: bool = True  # False for a table, which knows its own texts and no others
    too_long: Callable[[list[Any]], str | None] = lambda rows: None  # a notice, if it cannot read all of these whole
    exact_labels: bool | None = None  # None leaves it to `fit` whether spellings are merged.
    habits: Habits = field(default_factory=Habits)

    def ask(self, rows: list[Any], stage: str = "", progress: Reporter | None = None) -> Answers:
        return self.read(self.says(rows, stage, progress))

    def says(self, rows: list[Any], stage: str, progress: Reporter | None) -> list[Said]:
        """A teacher that cannot be used is refused after its first batch, since each call may cost money."""
        said: list[Said] = []
        size = BATCH_ROWS if self.can_be_asked else max(len(rows), 1)
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            said += all_said(self.answer(batch), len(batch), self.classes)
            if not start and len(said) < len(rows):
                self.read(said)
            if progress is not None:
                progress(Progress(stage, len(said), len(rows)))
        return said

    def read(self, said: list[Said]) -> Answers:
        return as_numbers(said) if self.regression else self.habits.read(said)
