"""Find the lines that recur across unrelated texts: a form's headings, footers, signatures and disclaimers."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from whyword import recipe
from whyword.arrays import Ints, Mask
from whyword.batches.batch import Batch
from whyword.batches.reader import Reading
from whyword.data.copies import near_copies
from whyword.text.ignoring import Ignored
from whyword.text.lines import plain_lines
from whyword.text.tokens import HIDDEN, PADDING

IDENTIFIER = (
    r"://|\w@\w|/[\w.-]+/[\w.-]+/|\d{5}|\d\.\d+\.\d|\d[a-f]+\d+[a-f]"  # link, address, path, number, version, hash
)
_OFFENDERS = 5  # that the audit names


class Line(NamedTuple):
    plain: str
    spelled: str  # as it first stands
    texts: int


def recurring_lines(seen: list[str], classes: Sequence[Hashable] = ()) -> list[Line]:
    """The commonest first, from texts as `Ignored.seen` gives them. Near-copies count once.

    `classes` are those of the first texts, or of all.

    Texts are compared without the lines in question, or a long disclaimer would make copies of all that carry it.
    """
    by_text, sizes = list(map(plain_lines, seen)), Counter(classes)
    counts = Counter(plain for lines in by_text for plain in dict.fromkeys(lines.values()))
    least = {
        plain: max(recipe.BOILERPLATE_TEXTS, recipe.BOILERPLATE_SHARE * len(seen))
        for plain, count in counts.items()
        if count >= recipe.BOILERPLATE_TEXTS
    }
    pairs = zip(classes, by_text, strict=False)
    in_class = Counter((own, plain) for own, lines in pairs for plain in least.keys() & lines.values())
    least |= {
        plain: recipe.BOILERPLATE_TEXTS
        for (own, plain), count in in_class.items()
        if count >= recipe.BOILERPLATE_CLASS_SHARE * sizes[own] > 1
    }
    common = {plain for plain in least if counts[plain] >= least[plain]}
    holders = [lines for lines in by_text if not common.isdisjoint(lines.values())]

    def own_text(lines: dict[str, str]) -> str:
        own = " ".join(plain for plain in lines.values() if plain not in common)
        return own if len(own.split()) >= recipe.FORM_LETTER_WORDS else " ".join(lines.values())

    families: dict[str, set[int]] = {plain: set() for plain in common}
    spelled: dict[str, str] = {}
    for family, lines in zip(near_copies(list(map(own_text, holders))).tolist(), holders, strict=True):
        for line, plain in lines.items():
            if plain in common:
                families[plain].add(family)
                spelled.setdefault(plain, line)
    found = [Line(plain, _shown(line), counts[plain]) for plain, line in spelled.items()]
    return sorted(
        (line for line in found if len(families[line.plain]) >= least[line.plain]), key=lambda line: -line.texts
    )


def _shown(line: str) -> str:
    return " ".join(line.replace(HIDDEN, "").replace(PADDING, "").split())


class Stock(NamedTuple):
    """The words that are not the writer's own: those of recurring lines, and identifiers."""

    codes: Ints  # [words of the batch] 0 for the writer's own, 1 for an identifier, and from 2 up for each of `lines`
    lines: list[Line]

    @classmethod
    def of(cls, reading: Reading, ignored: Ignored) -> "Stock":
        """A text of nothing but recurring lines has nothing better to quote, so they count as its own."""
        words, seen = reading.words, ignored.seen(reading.texts)
        lines, identifier = recurring_lines(seen), re.compile(IDENTIFIER).search
        codes = np.array([identifier(word[:200]) is not None for word in words.types], np.int64)[words.ids]
        code_of = {line.plain: code for code, line in enumerate(lines, 2)}
        for text, own in enumerate(seen if lines else ()):
            plain, parts = plain_lines(own), own.splitlines(keepends=True)
            if not code_of.keys() >= set(plain.values()):
                by_line = np.array([code_of.get(plain[line], 0) if line in plain else 0 for line in parts])
                place = slice(*words.bounds[text : text + 2])
                line = np.cumsum(list(map(len, parts))).searchsorted(words.starts[place], "right")
                codes[place] = np.maximum(codes[place], by_line[line])
        by_word = np.zeros(len(reading.batch.ids), np.int64)
        by_word[reading.batch.real] = codes
        return cls(by_word, lines)

    def resting(self, batch: Batch, mask: Mask) -> Mask:
        """[rows] whose quoted words are mostly such."""
        return np.bincount(batch.row[mask], np.where(self.codes[mask], 1, -1), len(batch)) > 0

    def offenders(self, batch: Batch, mask: Mask) -> list[Line | None]:
        """What those rows quote most often. None stands for identifiers."""
        quoted = mask & (self.codes > 0) & self.resting(batch, mask)[batch.row]
        rows = Counter(code for _, code in sorted(set(zip(batch.row[quoted], self.codes[quoted], strict=True))))
        return [None if code == 1 else self.lines[code - 2] for code, _ in rows.most_common(_OFFENDERS)]
