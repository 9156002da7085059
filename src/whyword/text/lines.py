"""Whole lines, known by their plain form. Saved models depend on that form: to change it, change the format."""

import re
from collections.abc import Sequence

import regex

from whyword.arrays import Array
from whyword.text.hashing import digests, hashes_of, keys_of, rows_of
from whyword.text.tokens import HIDDEN, IGNORED, PADDING, SPACED_LETTER, UNSPACED_SCRIPTS, Memo

_WORD = regex.compile(rf"(?V1){SPACED_LETTER}++|[{UNSPACED_SCRIPTS}\p{{So}}]")
_VARIES = re.compile(
    r"\D*+\d.*|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|"
    "nov(ember)?|dec(ember)?|mon|tue|wed|thu|fri|sat|sun|(mon|tues|wednes|thurs|fri|satur|sun)day|[ap]m"
)
_VISIBLE = re.compile(rf"[^\s{HIDDEN}]")


def has_words(seen: str) -> bool:
    return _VISIBLE.search(seen) is not None


def plain_lines(seen: str) -> dict[str, str]:
    """Each line that has words, with its plain form: case-folded, and without punctuation, numbers or dates.

    A text of one line has none, as that line is all that there is to read.
    """
    lines = dict.fromkeys(filter(has_words, seen.splitlines(keepends=True)))
    if len(lines) < 2:
        return {}
    return {line: " ".join(filter(None, map(_PLAIN.__getitem__, line.split()))) for line in lines}


def line_keys(plain: Sequence[str]) -> Array:
    return keys_of(hashes_of(plain))[0]


def without_lines(seen: list[str], keys: Array) -> list[str]:
    """With IGNORED in place of the lines that have these keys. A text that has no other line stays as it is."""
    if not len(keys):
        return seen
    by_text = list(map(plain_lines, seen))
    forms = list({plain for lines in by_text for plain in lines.values()})
    known = {plain for plain, row in zip(forms, rows_of(keys, digests(hashes_of(forms))), strict=True) if row >= 0}

    def blanked(text: str, lines: dict[str, str]) -> str:
        if known.isdisjoint(lines.values()) or known.issuperset(lines.values()):
            return text
        own = text.splitlines(keepends=True)
        return "".join("\n".rjust(len(line), IGNORED) if lines.get(line) in known else line for line in own)

    return list(map(blanked, seen, by_text))


def _plain_run(run: str) -> str:
    words = _WORD.findall(run.replace(PADDING, "").replace(HIDDEN, "").casefold())
    return " ".join(word for word in words if not _VARIES.fullmatch(word))


_PLAIN = Memo(_plain_run, longest=100)
