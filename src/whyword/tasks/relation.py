"""A text with <e1>..</e1> and <e2>..</e2> marks. Every player sees each word's distance to the two entities."""

from typing import Any

import numpy as np

from whyword.arrays import Ints
from whyword.errors import InputError
from whyword.tasks.single import Task
from whyword.text.words import CLAUSE, Words

_ENTITIES = ("e1", "e2")


def has_marks(text: str) -> bool:
    return all(
        text.count(f"<{name}>") == text.count(f"</{name}>") == 1 and text.find(f"<{name}>") < text.find(f"</{name}>")
        for name in _ENTITIES
    )


class Relation(Task):
    name = "relation"

    def problem(self, row: Any) -> str | None:
        problem = super().problem(row)
        if problem is None and row.strip() and not has_marks(row):
            return f"needs one <e1>..</e1> and one <e2>..</e2>: {row!r:.80}"
        return problem

    def breaks(self, words: Words) -> Ints:
        """The two entities must be read together, even across a full stop."""
        return np.minimum(words.breaks, CLAUSE)

    def distances(self, words: Words, recorded: list[Any] | None = None) -> Ints:
        """Negative before an entity, 0 inside it and positive after it."""
        found = np.zeros((len(words.ids), 2), np.int64)
        for text in range(len(words.bounds) - 1):
            own = words.of(text)
            for entity, name in enumerate(_ENTITIES):
                if recorded is None:
                    first = -next((index for index, word in enumerate(own) if f"<{name}>" in word), 0)
                else:
                    first = _checked(recorded[text])[entity]
                found[words.bounds[text] : words.bounds[text + 1], entity] = _walk(own, first, f"</{name}>")
        return found


def _checked(distances: Any) -> tuple[int, int]:
    if (
        not isinstance(distances, tuple | list)
        or [isinstance(d, int) and abs(d) < 2**31 for d in distances] != [True] * 2
    ):
        raise InputError("A relation's quotes need their distances: give verify the explanations, spans or records.")
    return distances[0], distances[1]


def _walk(words: list[str], distance: int, closing: str) -> list[int]:
    walked = []
    for word in words:
        walked.append(distance)
        distance += distance != 0 or closing in word
    return walked
