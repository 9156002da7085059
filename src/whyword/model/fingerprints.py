"""How a model recognises its training rows without holding their text.

A row's fingerprint is a short hash of its plain form, so it is the same under other case, spacing, punctuation,
numbers and dates. The numbers in a text never enter it, and a row of numbers alone has none. But whoever guesses all
the words of a training text can confirm the guess. Saved models depend on the plain form: to change it, change the
format.
"""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Self

import numpy as np
import regex
import safetensors.numpy

from whyword.arrays import Array, Mask
from whyword.text.tokens import SPACED_LETTER, UNSPACED_SCRIPTS

_BYTES = 6  # Among a million rows, another text is taken for one of them once in 280 million times.
_WORD = regex.compile(rf"(?V1){SPACED_LETTER}{{1,64}}|[{UNSPACED_SCRIPTS}\p{{So}}]")
_DATE = regex.compile(
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|"
    "dec(ember)?|(mon|tues|wednes|thurs|fri|satur|sun)day"
)
_NUMBER = "#"
_SHORT = 3  # In a text of so few words, a small number is what it says: "1 star" is no copy of "5 star".

PlainRow = tuple[str, ...]  # each text's plain words, joined by spaces


def _plain_word(word: str, *, short: bool) -> str:
    plain = unicodedata.normalize("NFKC", word).casefold()
    digits = sum(map(str.isdigit, plain))
    masked = digits > 2 if short else digits or _DATE.fullmatch(plain)
    return _NUMBER if masked else plain


def plain_rows(rows: Iterable[Any], *, keep_numbers: bool = True) -> Iterator[PlainRow]:
    """Case-folded words without punctuation, and one mark for each run of numbers, months and weekdays.

    `keep_numbers` keeps the numbers of a text that has few other words, or none.
    """
    in_short, in_long = (cache(partial(_plain_word, short=short)) for short in (True, False))
    runs = regex.compile(f"{_NUMBER}(?: {_NUMBER})+")

    def plain(text: str) -> str:
        words = _WORD.findall(text)
        joined = " ".join(map(in_short if keep_numbers and len(words) <= _SHORT else in_long, words))
        says_more = joined.strip(f"{_NUMBER} ") if keep_numbers else joined
        return runs.sub(_NUMBER, joined) if says_more else " ".join(text.casefold().split())

    return (tuple(map(plain, (row,) if isinstance(row, str) else row)) for row in rows)


@dataclass(frozen=True)
class Fingerprints:
    packed: bytes = b""  # sorted, so that they tell nothing of the rows' order

    @classmethod
    def of(cls, rows: Iterable[Any]) -> Self:
        plain = plain_rows(rows, keep_numbers=False)
        return cls(np.unique(_hashes(row for row in plain if set(row) != {_NUMBER})).tobytes())

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        try:
            return cls(safetensors.numpy.load(content)["rows"].reshape(-1, _BYTES).tobytes())
        except safetensors.SafetensorError as error:
            raise ValueError("these bytes hold no fingerprints") from error

    def to_bytes(self) -> bytes:
        """As a safetensors file."""
        return safetensors.numpy.save({"rows": np.frombuffer(self.packed, np.uint8).reshape(-1, _BYTES)})

    def __or__(self, other: "Fingerprints") -> "Fingerprints":
        return Fingerprints(np.unique(np.frombuffer(self.packed + other.packed, f"S{_BYTES}")).tobytes())

    def __len__(self) -> int:
        return len(self.packed) // _BYTES

    def __repr__(self) -> str:
        return f"Fingerprints({len(self):,} rows)"

    def recognises(self, rows: Iterable[Any]) -> Mask:
        """[rows] which of these texts or pairs are among the fingerprinted ones."""
        rows = list(rows)
        plain = list(plain_rows(rows, keep_numbers=False))
        found = self._holds(plain)
        short = [at for at, row in enumerate(plain) if any(_NUMBER in own and own.count(" ") < _SHORT for own in row)]
        found[short] |= self._holds(plain_rows(rows[at] for at in short))  # Format 3 hashed these with their numbers.
        return found

    def _holds(self, rows: Iterable[PlainRow]) -> Mask:
        known, asked = np.frombuffer(self.packed, f"S{_BYTES}"), _hashes(rows)
        return known.searchsorted(asked, "right") > known.searchsorted(asked)


def _hashes(rows: Iterable[PlainRow]) -> Array:
    texts = ("\n".join(sorted(row)).encode(errors="surrogatepass") for row in rows)
    return np.array([hashlib.blake2b(text, digest_size=_BYTES).digest() for text in texts], f"S{_BYTES}")
