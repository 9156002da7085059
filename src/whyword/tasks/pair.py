"""Two texts per row, each with its own rationale."""

from typing import Any

from whyword.tasks.single import Task


class Pair(Task):
    name = "pair"
    parts = 2
    expected = "a (text, text_pair) tuple of strings"

    def texts(self, row: Any) -> tuple[Any, ...]:
        return row if isinstance(row, tuple) and len(row) == 2 else (None,)
