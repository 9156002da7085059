"""What a quote is made of, and where it may start and end."""

from typing import Literal

import numpy as np

from whyword import recipe
from whyword.arrays import Floats, Ints, Mask
from whyword.batches.batch import Batch
from whyword.compiling import compiled
from whyword.text.grammar import CODE, FILLER, LINK, LONG, NEGATION, OPENER, PUNCTUATION, SUBJECT
from whyword.text.words import CLAUSE, SENTENCE

Unit = Literal["word", "clause", "sentence"]


def unit_ends(batch: Batch, unit: Unit | None) -> Mask:
    """[words] true at the last word of each unit."""
    if unit in (None, "word"):
        return np.ones(len(batch.ids), bool)
    longest = recipe.LONGEST_UNIT[str(unit)]
    return _ends(batch.breaks, batch.kinds[batch.ids], unit == "clause", recipe.SHORTEST_CLAUSE, longest)


def unlike_prose(batch: Batch, unit: Ints) -> Floats:
    """[words] from 0 to 1: how far each word's `unit` is code, numbers and marks, or a fragment such as a heading."""
    kinds = batch.kinds[batch.ids]
    odd = kinds & (CODE | PUNCTUATION) > 0
    plain, code = np.bincount(unit, ~odd), np.bincount(unit, np.where(kinds & LONG, recipe.LONG_CODE_WORDS, odd))
    fragment = np.interp(plain, recipe.FRAGMENT_WORDS, (1, 0))
    return np.maximum(np.interp(code / (code + plain), recipe.CODE_SHARES, (0, 1)), fragment)[unit]


def allowed_edges(batch: Batch) -> tuple[Mask, Mask, Mask]:
    """Three masks [words]. A quote that keeps to them holds a content word, and the negation before it.

    `content`: from this word on, its clause has more than punctuation and fillers such as "the".
    `unnegated`: no negation reaches this word.
    `may_end`: the word ends its clause, or is neither punctuation, a filler nor a negation.
    """
    return _edges(batch.breaks, batch.kinds[batch.ids], recipe.NEGATION_REACH)


@compiled
def _ends(breaks: Ints, kinds: Ints, clauses: bool, shortest: int, longest: int) -> Mask:
    """Every text ends a sentence, so no unit reaches into the next text."""
    ends = breaks >= SENTENCE
    start = 0
    for last in np.flatnonzero(ends):
        opened, link = start, -1
        for word in range(start, last):
            if word + 1 - opened < shortest or last - word < shortest or kinds[word] & NEGATION:
                continue
            joined = kinds[word] & (FILLER | LINK | OPENER) and breaks[word] < CLAUSE  # "and when", "of which"
            if breaks[word] >= CLAUSE or (kinds[word + 1] & (LINK | OPENER) and not joined):
                link = word
            opens = kinds[word + 1] & OPENER or (kinds[word + 1] & LINK and kinds[word + 2] & (SUBJECT | OPENER))
            if clauses and (breaks[word] >= CLAUSE or (opens and not joined)):
                ends[word], opened = True, word + 1
            elif word + 1 - opened >= longest:
                cut = link if link >= opened else word
                ends[cut], opened = True, cut + 1
        start = int(last) + 1
    return ends


@compiled
def _edges(breaks: Ints, kinds: Ints, farthest: int) -> tuple[Mask, Mask, Mask]:
    content, unnegated = (kinds & (FILLER | PUNCTUATION)) == 0, np.empty(len(kinds), np.bool_)
    for word in range(len(kinds) - 2, -1, -1):
        content[word] |= content[word + 1] and breaks[word] < CLAUSE
    reach = 0
    for word in range(len(kinds)):
        unnegated[word] = reach == 0
        reach = 0 if breaks[word] >= CLAUSE else farthest if kinds[word] & NEGATION else max(reach - 1, 0)
    return content, unnegated, (breaks >= CLAUSE) | ((kinds & (FILLER | NEGATION | PUNCTUATION)) == 0)
