"""Find in a text the quotes that a person or an LLM copied from it."""

import unicodedata
from collections.abc import Iterator
from functools import cached_property, lru_cache

_TYPED = str.maketrans("‘’“”„«»–—‐", '\'\'"""""---')  # as a keyboard has them
_AROUND = "\"'.,;"  # what is often added at a quote's ends


class QuoteFinder:
    """Allows for case, spacing, Unicode form and the shape of quotation marks and dashes."""

    def __init__(self, text: str, lost: list[str]) -> None:
        """The quotes that are not there are added to `lost`."""
        self._text, self._lost, self._taken = text, lost, set[tuple[int, int]]()

    def find(self, quote: str) -> list[tuple[int, int]]:
        """Its first place, as typed if it stands so anywhere. Asked again, the next. Empty if there is none."""
        folded = "".join(map(_folded, quote))
        places = list(self._places(folded)) or list(self._places(folded.strip(_AROUND)))
        if not places:
            self._lost += [quote] if folded else []
            return []
        best = min(places, key=lambda own: (own in self._taken, self._text[own[0] : own[1]] != quote.strip()))
        self._taken.add(best)
        return [best]

    @cached_property
    def _plain(self) -> tuple[str, list[int]]:
        """The folded text, and where each of its characters came from."""
        parts = list(map(_folded, self._text))
        return "".join(parts), [at for at, part in enumerate(parts) for _ in part]

    def _places(self, folded: str) -> Iterator[tuple[int, int]]:
        (plain, origins), at = self._plain, -1
        while folded and (at := plain.find(folded, at + 1)) >= 0:
            start, end = origins[at], origins[at + len(folded) - 1] + 1
            if not (self._cuts_word(start) or self._cuts_word(end)):
                yield start, end

    def _cuts_word(self, at: int) -> bool:
        """Scripts without case mostly write no space between words, or before their particles."""
        around = self._text[max(at - 1, 0) : at + 1]
        return 0 < at < len(self._text) and all(own.islower() or own.isupper() or own.isdigit() for own in around)


def lost_notice(lost: list[str]) -> list[str]:
    """Empty if all were found."""
    what = "1 quote that is not in its text" if len(lost) == 1 else f"{len(lost):,} quotes that are not in their texts"
    return [f"Left out {what} from the human spans, such as {quote!r:.60}." for quote in lost[:1]]


@lru_cache(maxsize=8192)
def _folded(character: str) -> str:
    return "".join(unicodedata.normalize("NFKD", character).casefold().translate(_TYPED).split())
