"""Text that is not evidence: the user's phrases and patterns, and boilerplate lines."""

import re
import time
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
import regex

from whyword.arrays import Array
from whyword.errors import InputError
from whyword.settings import Pattern
from whyword.text.lines import has_words, without_lines
from whyword.text.markup import as_seen
from whyword.text.tokens import ENTITY_MARKS, HIDDEN, IGNORED, PADDING, SPACED_LETTER, UNSPACED_SCRIPTS
from whyword.text.words import Words, split_words

_SECONDS, _SECONDS_A_CHARACTER = 1.0, 5e-6  # that all patterns together may take on one text

_TOUCHED = "\ufdd2"  # a noncharacter that stands for an ignored letter, until the rest of its word is found
_IN_WORD = rf"[^\s{IGNORED}{HIDDEN}{UNSPACED_SCRIPTS}]"
_TOUCHED_WORD = regex.compile(rf"(?V1)(?<!{_IN_WORD})[{_IN_WORD}--{_TOUCHED}]*+{_TOUCHED}{_IN_WORD}*+")
_TOKEN = regex.compile(rf"(?V1)(?:{SPACED_LETTER}{PADDING}*+){{1,64}}|[^\s{HIDDEN}]{PADDING}*+")
_MARK = re.compile(f"({'|'.join(ENTITY_MARKS)})")


@dataclass(frozen=True)
class Ignored:
    entries: tuple[str | Pattern, ...] = ()  # the `ignore` setting
    lines: Array = field(default_factory=lambda: np.zeros(0, np.uint64))  # the keys of the boilerplate lines

    def words(self, texts: Sequence[str], *, markup: bool = True) -> Words:
        return split_words(texts, markup=markup, seen=self.seen if self.entries or len(self.lines) else None)

    def blank(self, text: str) -> bool:
        """Whether nothing is left to read. Boilerplate never makes it so."""
        return not (has_words(self.seen([text])[0]) if self.entries else text.strip())

    def seen(self, texts: Sequence[str]) -> list[str]:
        """As `as_seen`, with IGNORED in place of each ignored character.

        A relation's entity marks are not text: nothing matches them, and they stay unless all else goes.
        """
        bare = [_MARK.sub(lambda mark: " " * len(mark[0]), text.replace(IGNORED, " ")) for text in texts]
        seen = without_lines([self._without_entries(text) for text in bare], self.lines)
        return [_marked(own, text) if _MARK.search(text) else own for own, text in zip(seen, texts, strict=True)]

    def _without_entries(self, text: str) -> str:
        """A word that holds ignored text goes whole."""
        seen = as_seen(text)
        spans = [*self._matches(text), *(span for view in {text, seen} for span in self._phrases_in(view))]
        if not spans:
            return seen
        letters, done = list(seen), 0
        for start, end in sorted(spans):
            start, done = max(start, done), max(end, done)
            letters[start:done] = [IGNORED if c.isspace() or c == HIDDEN else _TOUCHED for c in seen[start:done]]
        return _TOUCHED_WORD.sub(lambda word: IGNORED * len(word[0]), "".join(letters))

    def _matches(self, text: str) -> Iterator[tuple[int, int]]:
        deadline = time.process_time() + _SECONDS + _SECONDS_A_CHARACTER * len(text) if self._patterns else 0
        for pattern in self._patterns:
            try:
                left = max(deadline - time.process_time(), 1e-6)
                yield from [found.span() for found in pattern.finditer(text, timeout=left)]
            except TimeoutError:
                raise InputError(
                    f"The ignored pattern {pattern.pattern!r:.60} takes too long on a text of {len(text):,} "
                    "characters. Train with a simpler one, without a repeat inside a repeat."
                ) from None

    def _phrases_in(self, text: str) -> Iterator[tuple[int, int]]:
        """Looked up token by token, so that a long list of names costs no more than a short one."""
        if not self._phrases or self._phrases.keys().isdisjoint(tokens := _tokens(text)):
            return
        places = [token.span() for token in _TOKEN.finditer(text)]
        for first, token in enumerate(tokens):
            for size, phrases in self._phrases.get(token, {}).items():
                if tokens[first : first + size] in phrases:
                    yield places[first][0], places[first + size - 1][1]

    @cached_property
    def _patterns(self) -> list[regex.Pattern[str]]:
        return [entry.compiled() for entry in self.entries if isinstance(entry, Pattern)]

    @cached_property
    def _phrases(self) -> dict[str, dict[int, set[tuple[str, ...]]]]:
        """By first token, and then by size."""
        phrases: dict[str, dict[int, set[tuple[str, ...]]]] = {}
        for tokens in filter(None, (_tokens(entry) for entry in self.entries if isinstance(entry, str))):
            phrases.setdefault(tokens[0], {}).setdefault(len(tokens), set()).add(tokens)
        return phrases


def _tokens(text: str) -> tuple[str, ...]:
    return tuple(map(_folded, _TOKEN.findall(text)))


@lru_cache(100_000)
def _folded(token: str) -> str:
    return unicodedata.normalize("NFKC", token.replace(PADDING, "").replace("’", "'")).casefold()


def _marked(seen: str, text: str) -> str:
    """With the entity marks of `text` back in their places."""
    if IGNORED in seen and not has_words(seen):
        return seen
    letters = list(seen)
    for mark in _MARK.finditer(text):
        letters[mark.start() : mark.end()] = mark[0]
    return "".join(letters)
