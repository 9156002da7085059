"""One text per row. The other tasks say how they differ from this one."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from whyword.arrays import Ints
from whyword.errors import InputError
from whyword.explanation import Explanation, Span
from whyword.text.words import Words

MAX_TEXT_CHARS = 1_000_000


class Quote(NamedTuple):
    """All that the predictor learns about one piece of a rationale."""

    text: str
    distances: tuple[int, int] | None = None


class Task:
    name = "text"
    parts = 1
    expected = "a string"

    def texts(self, row: Any) -> tuple[Any, ...]:
        return (row,)

    def problem(self, row: Any) -> str | None:
        """What is wrong with a row, as the end of a sentence about it."""
        for text in self.texts(row):
            if not isinstance(text, str):
                return f"is {row!r:.60}, but this model needs {self.expected} in each row."
            if len(text) > MAX_TEXT_CHARS:
                return f"has {len(text):,} characters; the limit is {MAX_TEXT_CHARS:,}."
        return None

    def check(self, rows: list[Any]) -> None:
        for number, row in enumerate(rows):
            if problem := self.problem(row):
                raise InputError(f"texts[{number}] {problem}")

    def breaks(self, words: Words) -> Ints:
        return words.breaks

    def distances(self, words: Words, recorded: list[Any] | None = None) -> Ints:
        """[words, entities]. Where each text of `words` is one quote, `recorded` has each one's `distances`."""
        return np.zeros((len(words.ids), 0), np.int64)

    def quotes(self, given: Any) -> list[list[Quote]]:
        """One row of `verify`'s input, as the quotes of each of its texts. Full texts are never looked at."""
        if isinstance(given, Explanation):
            given = {"rationale": given.rationale, "rationale_pair": given.rationale_pair, "closest": given.closest}
        if isinstance(given, Mapping):
            sides: Any = [given.get(key) for key in ("rationale", "rationale_pair")[: self.parts]]
            if _is_list(sides[0]) and not len(sides[0]) and _is_list(given.get("closest")):
                sides[0] = given["closest"]  # A row of the background class was scored from it.
        else:
            sides = [given] if self.parts == 1 or isinstance(given, str) else given
        if not _is_list(sides) or len(sides) != self.parts or not all(map(_is_list, sides)):
            shape = "a list of quotes" if self.parts == 1 else "two lists of quotes"
            raise InputError(f"verify takes an explanation, its record or {shape} for each row, not {given!r:.60}.")
        quotes = [[self._quote(piece) for piece in side] for side in sides]
        if any(sum(len(quote.text) for quote in side) > MAX_TEXT_CHARS for side in quotes):
            raise InputError(f"The quotes of one text may have {MAX_TEXT_CHARS:,} characters at most.")
        return quotes

    def _quote(self, piece: Any) -> Quote:
        if isinstance(piece, Span):
            return Quote(piece.text, piece.distances)
        if isinstance(piece, Mapping) and isinstance(piece.get("text"), str):
            return Quote(piece["text"], piece.get("distances"))
        if isinstance(piece, str):
            return Quote(piece)
        raise InputError(f"A quote is a string, a span or a span's record, not {piece!r:.60}.")


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)
