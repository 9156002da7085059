"""The finer units that carry vectors: a word is a bag of case-folded tokens."""

import re
import unicodedata

import regex

ENTITY_MARKS = ("<e1>", "</e1>", "<e2>", "</e2>")
_TOKEN = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:'\p{L}+)*|\X")
_APOSTROPHES = re.compile("[`’´]")
_IGNORED = re.compile("|".join((*ENTITY_MARKS, "[\ud800-\udfff]")))


def bare(word: str) -> str:
    """`word` without entity marks, which reach the players as distances, and without lone surrogates."""
    return _IGNORED.sub("", word)


def tokens_of(word: str) -> list[str]:
    """ "Don’t!" gives ["don't", "!"]."""
    if word.isascii() and word.isalnum():
        return [word.lower()]
    if word.isascii() and word[:-1].isalnum() and word[-1] in ".,!?":
        return [word[:-1].lower(), word[-1]]
    folded = unicodedata.normalize("NFKC", _APOSTROPHES.sub("'", bare(word))).casefold()
    return _TOKEN.findall(folded)
