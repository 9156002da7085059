"""Split texts into words, with offsets into the untouched strings and the strength of the break after each word."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import regex

from whyword.arrays import Array, Ints, Mask, bounds_of, ranges, shifted, sizes_of
from whyword.text.grammar import FILLER, kind_of
from whyword.text.markup import BREAK, as_seen
from whyword.text.tokens import HIDDEN, IGNORED, PADDING, UNSPACED_SCRIPTS, Memo, distinct

NO_BREAK, CLAUSE, SENTENCE = 0, 1, 2

_SPACE = np.array([chr(point).isspace() for point in range(0x3002)])  # No space lies above U+3000.
_UNSPACED = regex.compile(UNSPACED_SCRIPTS)
_OPENING = regex.compile(r"(?r)(?:<e[12]>|[\p{Ps}\p{Pi}])+$")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SENTENCE_END = regex.compile(r"""[\p{Sentence_Terminal}…]["'\p{Pe}\p{Pf}]*$""")
_CLAUSE_END = regex.compile(r"[\p{Terminal_Punctuation}\p{Pd})]$|[.!?]\p{L}\p{L}")
_ABBREVIATION = regex.compile(r"\W?(?:(?:\p{L}\.){2,}|(?i:mrs?|ms|dr|prof|st|vs|inc|corp|co|ltd|nr|bzw|ca|sen|gov)\.)")
# Where a space is missing: "kind.Dinner", "kind...dinner" and "kind,dinner", but not "example.com" or "ASP.Net".
_MISSING_SPACE = regex.compile(
    r"""(?<=[\p{Ll}\d)"]\.)(?=\p{Lu}(?:\p{Ll}|'|$))(?!(?:Com|Org|Net)\b)|(?<=\p{L}(?:\.{2,9}|[!?]{1,9}|\p{L}[,;]))(?=\p{L})"""
    r"|(?<=\p{Lu}{4}\.)(?=\p{Lu}{2})(?!(?:COM|ORG|NET|GOV|EDU|PDF|TXT|CO)\b)"
)
_INNER_STOP = re.compile(r"[.,;!?][^\W\d]")
_ADDRESS = re.compile(r"://|www\.|\w@\w")
_CONTRAST, _ODD = 4, 8  # An odd run of characters may hold several words, or markup.
_CONTRASTS = frozenset({"but", "however", "although", "whereas"})


@dataclass(frozen=True)
class Words:
    """The words of many texts, end to end. Text `t` owns positions `bounds[t]:bounds[t + 1]`."""

    types: list[str]  # each distinct word once
    kinds: Ints  # [types] the flags of text/grammar.py
    ids: Ints  # [words] index into `types`
    starts: Ints  # [words] offset in the word's own text
    ends: Ints  # [words] exclusive
    breaks: Ints  # [words] NO_BREAK, CLAUSE or SENTENCE
    bounds: Ints  # [texts + 1]
    barriers: Mask | None = None  # [words] true where ignored text stands between a word and the one before it

    def of(self, text: int) -> list[str]:
        return [self.types[index] for index in self.ids[self.bounds[text] : self.bounds[text + 1]]]

    def runs(self) -> Ints:
        """The first of each run of words with no space between them, which the metrics count as one word."""
        first = np.ones(len(self.ids), bool)
        first[1:] = self.starts[1:] != self.ends[:-1]
        by_dictionary = np.array([has_unspaced_script(word) for word in self.types], bool)[self.ids]
        first[self.bounds[self.bounds < len(first)]] = True
        return np.flatnonzero(first | by_dictionary | shifted(by_dictionary, 1))


def split_words(
    texts: Sequence[str], *, markup: bool = True, seen: Callable[[Sequence[str]], list[str]] | None = None
) -> Words:
    """White space separates words, and a dictionary finds them in scripts that use none.

    With `markup`, words and sentences are those that a reader sees: tags, escapes and mail quoting are not text, a
    stop needs no space after it, and neither an abbreviation nor a wrapped line ends a sentence. `seen`
    takes the place of `as_seen`. What it marks as IGNORED has no words, and ends the sentence that it stands in.
    No quote then reaches across that, nor across a block of markup such as a form's comment.
    """
    joined = " ".join(seen(texts) if seen else map(as_seen, texts) if markup else texts)
    origins = np.cumsum([0, *(len(text) + 1 for text in texts)])
    points = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    space = np.concatenate(([True], _SPACE.take(points, mode="clip"), [True]))
    edges = np.flatnonzero(space[1:] != space[:-1])
    types, ids = distinct(joined.split())
    types, ids, starts, ends = _cut(types, ids, edges[0::2], edges[1::2], markup)

    bounds = np.searchsorted(starts, origins)
    traits = np.fromiter(map(_TRAITS[markup].__getitem__, types), np.int64, len(types))
    kinds, breaks, contrast = traits >> 4, (traits & 3)[ids], (traits & _CONTRAST > 0)[ids]
    contrast[bounds[bounds < len(ids)]] = False  # Nothing reaches from one text into the one before it.
    breaks[:-1] = np.maximum(breaks[:-1], contrast[1:] * CLAUSE)
    for word, lines in _words_after("\n", points, starts, bounds) if "\n" in joined else ():
        before, after = types[ids[word - 1]], types[ids[word]]
        wrapped = markup and lines == 1 and (kinds[ids[word - 1]] & FILLER or (before.isupper() and after.isupper()))
        if not (wrapped or after[0].islower()):  # Hard-wrapped prose goes on in lower case.
            breaks[word - 1] = SENTENCE
    for word, _ in _words_after(BREAK, points, starts, bounds) if markup and BREAK in joined else ():
        breaks[word - 1] = SENTENCE
    barriers, marks = None, (IGNORED, BREAK) if seen else ()
    if later := [word for mark in marks for word, _ in _words_after(mark, points, starts, bounds)]:
        barriers = np.zeros(len(ids), bool)
        barriers[later], breaks[np.subtract(later, 1)] = True, SENTENCE
    origin = np.repeat(origins[:-1], sizes_of(bounds))
    return Words(types, kinds, ids, starts - origin, ends - origin, breaks, bounds, barriers)


def has_unspaced_script(word: str) -> bool:
    return not word.isascii() and _UNSPACED.search(word) is not None


def _words_after(character: str, points: Array, starts: Ints, bounds: Ints) -> list[tuple[int, int]]:
    """Each word that has this white space before it, and how often. The first word of a text is left out."""
    words, counts = np.unique(np.searchsorted(starts, np.flatnonzero(points == ord(character))), return_counts=True)
    inner: Mask = bounds[bounds.searchsorted(words)] != words
    return list(zip(words[inner].tolist(), counts[inner].tolist(), strict=True))


def _cut(runs: list[str], ids: Ints, starts: Ints, ends: Ints, markup: bool) -> tuple[list[str], Ints, Ints, Ints]:
    """From runs of non-space characters to words. Each distinct run is cut once."""
    odd = np.flatnonzero(np.fromiter(map(_TRAITS[markup].__getitem__, runs), np.int64, len(runs)) & _ODD).tolist()
    parts = {number: words for number in odd if (words := _words_in(runs[number], markup))[:1] != _whole(runs[number])}
    if not parts:
        return runs, ids, starts, ends
    whole = np.setdiff1d(np.arange(len(runs)), list(parts))
    words = [word for own in parts.values() for word in own]
    types, type_of = distinct([*map(runs.__getitem__, whole.tolist()), *(word for word, _, _ in words)])
    lengths = np.fromiter(map(len, types), np.int64, len(types))[: len(whole)]
    places = np.vstack((np.column_stack((0 * lengths, lengths)), np.array([w[1:] for w in words], int).reshape(-1, 2)))
    sizes, first = np.ones(len(runs), np.int64), np.empty(len(runs), np.int64)
    sizes[list(parts)] = list(map(len, parts.values()))
    first[np.append(whole, list(parts))] = bounds_of(sizes[np.append(whole, list(parts))])[:-1]
    word, origin = ranges(first[ids], sizes[ids]), np.repeat(starts, sizes[ids])
    return types, type_of[word], origin + places[word, 0], origin + places[word, 1]


def _whole(run: str) -> list[tuple[str, int, int]]:
    return [(run, 0, len(run))]


def _words_in(run: str, markup: bool) -> list[tuple[str, int, int]]:
    """Each as it is seen, with its offsets in `run`."""
    shown = [place for place, letter in enumerate(run) if letter not in (HIDDEN, PADDING)] if markup else []
    hides = markup and len(shown) < len(run)
    seen = "".join(run[place] for place in shown) if hides else run
    cuts = set(_dictionary_cuts(seen)) if has_unspaced_script(seen) else set()
    if markup and not _ADDRESS.search(seen):
        cuts |= {gap.start() for gap in _MISSING_SPACE.finditer(seen)}
    words = [(seen[start:end], start, end) for start, end in pairwise(sorted({0, *cuts, len(seen)}))]
    if not hides:
        return words
    shown.append(len(run))
    return [
        (word, shown[start], shown[end - 1] + len(run[shown[end - 1] : shown[end]].rstrip(HIDDEN)))
        for word, start, end in words
    ]


def _traits(markup: bool, word: str) -> int:
    """All that is asked about a word, as one number: its break, _CONTRAST, _ODD and, from bit 4, its kind."""
    traits = kind_of(word) << 4 | _CONTRAST * (word.lower() in _CONTRASTS)
    if word.isascii() and word.isalnum():
        return traits
    odd = not word.isascii() or (markup and _INNER_STOP.search(word) is not None)
    return traits | _break_after(word, markup) | _ODD * odd


_TRAITS = {markup: Memo(partial(_traits, markup), longest=40) for markup in (False, True)}


def _break_after(word: str, markup: bool) -> int:
    if word.isalnum() or (markup and len(word) < 12 and _ABBREVIATION.fullmatch(word)):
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
