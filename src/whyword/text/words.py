"""Split texts into words, with offsets into the untouched strings and the strength of the break after each word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex

from whyword.arrays import Ints

NO_BREAK, CLAUSE, SENTENCE = 0, 1, 2

_SPACE = np.array([chr(point).isspace() for point in range(0x3002)])  # No space lies above U+3000.
UNSPACED_SCRIPTS = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_UNSPACED = regex.compile(UNSPACED_SCRIPTS)
_OPENING = regex.compile(r"(?r)(?:<e[12]>|[\p{Ps}\p{Pi}])+$")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SENTENCE_END = regex.compile(r"""[\p{Sentence_Terminal}…]["'\p{Pe}\p{Pf}]*$""")
_CLAUSE_END = regex.compile(r"[\p{Terminal_Punctuation}\p{Pd})]$|[.!?]\p{L}\p{L}")
_CONTRASTS = frozenset({"but", "however", "although", "whereas"})


@dataclass(frozen=True)
class Words:
    """The words of many texts, end to end. Text `t` owns positions `bounds[t]:bounds[t + 1]`."""

    types: list[str]  # each distinct word once
    ids: Ints  # [words] index into `types`
    starts: Ints  # [words] offset in the word's own text
    ends: Ints  # [words] exclusive
    breaks: Ints  # [words] NO_BREAK, CLAUSE or SENTENCE
    bounds: Ints  # [texts + 1]

    def of(self, text: int) -> list[str]:
        return [self.types[index] for index in self.ids[self.bounds[text] : self.bounds[text + 1]]]


def split_words(texts: Sequence[str]) -> Words:
    """White space separates words, and a dictionary finds them in scripts that use none."""
    joined = " ".join(texts)
    origins = np.cumsum([0, *(len(text) + 1 for text in texts)])
    points = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    space = np.concatenate(([True], _SPACE.take(points, mode="clip"), [True]))
    edges = np.flatnonzero(space[1:] != space[:-1])
    starts, ends = edges[0::2], edges[1::2]
    words = joined.split()
    index = dict.fromkeys(words, 0)

    cuts_in = {word: _dictionary_cuts(word) for word in index if not word.isascii() and _UNSPACED.search(word)}
    if any(cuts_in.values()):
        cuts = [start + cut for word, start in zip(words, starts, strict=True) for cut in cuts_in.get(word, ())]
        starts, ends = np.sort(np.concatenate((starts, cuts))), np.sort(np.concatenate((ends, cuts)))
        words = [joined[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        index = dict.fromkeys(words, 0)

    types = list(index)
    index = dict(zip(types, range(len(types)), strict=True))
    ids = np.fromiter(map(index.__getitem__, words), np.int64, len(words))
    bounds = np.searchsorted(starts, origins)
    breaks = _breaks(types, ids, bounds, np.searchsorted(starts, np.flatnonzero(points == ord("\n"))))
    origin = np.repeat(origins[:-1], np.diff(bounds))
    return Words(types, ids, starts - origin, ends - origin, breaks, bounds)


def _breaks(types: list[str], ids: Ints, bounds: Ints, line_starts: Ints) -> Ints:
    breaks = np.array([_break_after(word) for word in types], np.int64)[ids]
    contrast = np.array([word.lower() in _CONTRASTS for word in types], bool)[ids]
    contrast[bounds[bounds < len(ids)]] = False  # Nothing reaches from one text into the one before it.
    breaks[:-1] = np.maximum(breaks[:-1], contrast[1:] * CLAUSE)
    # A new line starts a sentence unless it goes on in lower case, as hard-wrapped prose does.
    for word in np.setdiff1d(line_starts, bounds):
        if not types[ids[word]][0].islower():
            breaks[word - 1] = SENTENCE
    return breaks


def _break_after(word: str) -> int:
    if word.isalnum():
        return NO_BREAK
    tail = word[-40:]
    return SENTENCE if _SENTENCE_END.search(tail) else CLAUSE if _CLAUSE_END.search(tail) else NO_BREAK


def _dictionary_cuts(run: str) -> list[int]:
    """Where new words start inside `run`. Punctuation stays with its word, as it does in spaced scripts."""
    from icu4py.breakers import WordBreaker

    cuts: list[int] = []
    position, previous = 0, ""  # ICU counts UTF-16 units, so offsets come from the pieces' own lengths.
    for piece in WordBreaker(_SURROGATE.sub("\ufffd", run), "und"):
        in_mark = piece in ("e1", "e2") and run[position - 1 : position] in ("<", "/")
        if piece[0].isalnum() and not in_mark:
            if previous and (_UNSPACED.search(piece) or _UNSPACED.search(previous)):
                opening = _OPENING.search(run, max(position - 16, 0), position)
                cuts.append(opening.start() if opening else position)
            previous = piece
        position += len(piece)
    return cuts
