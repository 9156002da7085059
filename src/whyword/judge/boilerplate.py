"""Find the lines that recur across unrelated texts: a form's headings, footers, signatures and disclaimers."""

from collections import Counter
from typing import NamedTuple

from whyword.data.copies import near_copies
from whyword.text.lines import plain_lines
from whyword.text.tokens import HIDDEN, PADDING

LEAST_TEXTS, LEAST_SHARE = 5, 0.005  # of unrelated texts that hold a line. Lower finds rarer forms, and stock phrases.
_OWN_WORDS = 7  # With fewer words beside its recurring lines, a text is a form letter with a name filled in.


class Line(NamedTuple):
    plain: str
    spelled: str  # as it first stands
    texts: int


def recurring_lines(seen: list[str]) -> list[Line]:
    """The commonest first, from texts as `Ignored.seen` gives them. Near-copies count once.

    Texts are compared without the lines in question, or a long disclaimer would make copies of all that carry it.
    """
    least, by_text = max(LEAST_TEXTS, LEAST_SHARE * len(seen)), list(map(plain_lines, seen))
    counts = Counter(plain for lines in by_text for plain in dict.fromkeys(lines.values()))
    common = {plain for plain, count in counts.items() if count >= least}
    holders = [lines for lines in by_text if not common.isdisjoint(lines.values())]

    def own_text(lines: dict[str, str]) -> str:
        own = " ".join(plain for plain in lines.values() if plain not in common)
        return own if len(own.split()) >= _OWN_WORDS else " ".join(lines.values())

    families: dict[str, set[int]] = {plain: set() for plain in common}
    spelled: dict[str, str] = {}
    for family, lines in zip(near_copies(list(map(own_text, holders))).tolist(), holders, strict=True):
        for line, plain in lines.items():
            if plain in common:
                families[plain].add(family)
                spelled.setdefault(plain, line)
    found = [Line(plain, _shown(line), counts[plain]) for plain, line in spelled.items()]
    return sorted((line for line in found if len(families[line.plain]) >= least), key=lambda line: -line.texts)


def _shown(line: str) -> str:
    return " ".join(line.replace(HIDDEN, "").replace(PADDING, "").split())
