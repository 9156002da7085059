"""The finer units that carry vectors: a word is a bag of case-folded tokens."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import regex

from whyword.arrays import Array, Ints
from whyword.text.hashing import code_points, digests, hashes

T = TypeVar("T")
ENTITY_MARKS = ("<e1>", "</e1>", "<e2>", "</e2>")
# Two of Unicode's noncharacters stand in for markup. A word's span covers PADDING, and HIDDEN only between letters.
HIDDEN, PADDING = "\ufdd0", "\ufdd1"
IGNORED = "\x1f"  # White space that stands in for ignored text. No quote reaches across it.
UNSPACED_SCRIPTS = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
SPACED_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED_SCRIPTS}]"  # or digit, in the syntax of (?V1)
_TOKEN = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:'\p{L}+)*|\X")
_ASCII_TOKEN = re.compile(r"[a-z0-9]+(?:'[a-z]+)*|.")
_APOSTROPHES = re.compile("[`’´]")
_UNREAD = re.compile("|".join((*ENTITY_MARKS, "[\ud800-\udfff]")))
_REMEMBERED = 200_000  # strings, by each `Memo`
_STRETCH = 200  # Normalising and finding graphemes take quadratic time in a run of marks or flags.


@dataclass(frozen=True)
class Tokens:
    """The tokens of a list of words. Word `w` has `ids[bounds[w]:bounds[w + 1]]`."""

    types: list[str]  # each distinct token once
    ids: Ints
    bounds: Ints

    @classmethod
    def of(cls, words: list[str]) -> "Tokens":
        tokens: list[str] = []
        bounds = [0]
        for word in words:
            tokens += tokens_of(word)
            bounds.append(len(tokens))
        return cls(*distinct(tokens), np.array(bounds, np.int64))

    @cached_property
    def points(self) -> tuple[Array, Ints]:
        return code_points(self.types)

    @cached_property
    def hashes(self) -> Array:
        return hashes(*self.points)

    @cached_property
    def digests(self) -> Array:
        return digests(self.hashes)

    @cached_property
    def spelled(self) -> Array:
        """[types] true for letters and digits, and false for punctuation and symbols."""
        return np.array([token[0].isalnum() for token in self.types], bool)


def distinct(items: list[T]) -> tuple[list[T], Ints]:
    """Each item once, in order, and the place of every item among them."""
    types = list(dict.fromkeys(items))
    index = dict(zip(types, range(len(types)), strict=True))
    return types, np.fromiter(map(index.__getitem__, items), np.int64, len(items))


class Memo(dict[str, T]):
    """A function's results for short strings, in bounded memory. A known one costs only a dict's lookup."""

    def __init__(self, function: Callable[[str], T], *, longest: int) -> None:
        self.function, self.longest = function, longest

    def __missing__(self, string: str) -> T:
        found = self.function(string)
        if len(self) >= _REMEMBERED:
            self.clear()
        if len(string) < self.longest:
            self[string] = found
        return found


def bare(word: str) -> str:
    """`word` without entity marks, which reach the players as distances, and without lone surrogates."""
    return _UNREAD.sub("", word)


def tokens_of(word: str) -> list[str]:
    """ "Don’t!" gives ["don't", "!"]."""
    if word.isascii():
        return [word.lower()] if word.isalnum() else _ASCII_TOKEN.findall(bare(word).lower().replace("`", "'"))
    plain = _APOSTROPHES.sub("'", bare(word))
    stretches = (plain[start : start + _STRETCH] for start in range(0, len(plain), _STRETCH))
    return [token for part in stretches for token in _TOKEN.findall(unicodedata.normalize("NFKC", part).casefold())]
