"""Decide which spellings are one label."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from whyword.errors import InputError
from whyword.io.tables.names import listed

BLANK = type("Blank", (str,), {})()  # An empty cell of several labels: none applies, or nobody has read the text.
NULLS = frozenset({"na", "n/a", "#n/a", "null", "nan", "?", "-"})


def is_missing(value: Any) -> bool:
    """Whether a value is null, NaN, blank or one of pandas' own missing values. The words NA and null are values."""
    if isinstance(value, str):
        return not value.strip()
    return math.isnan(value) if isinstance(value, float) else type(value).__name__ in ("NoneType", "NAType", "NaTType")


def label_key(label: Any) -> str:
    """A label without case, spacing, Unicode form, a `.0` after a number or a full stop after a word."""
    key = " ".join(unicodedata.normalize("NFKC", str(label)).casefold().split())
    whole, _, fraction = key.rpartition(".")
    if whole.lstrip("+-").isdecimal() and fraction and not fraction.strip("0"):
        return whole
    return whole if not fraction and len(whole) > 2 and whole[-3:].isalpha() else key


def merge_labels(labels: Sequence[Any], notices: list[str], *, exact: bool = False) -> list[Any]:
    """Give all classes one type (bool, int or else str) and, unless `exact`, each its commonest spelling."""
    if all(type(label) is bool for label in labels):
        return list(labels)
    if all(type(label) is int or (type(label) is float and label.is_integer()) for label in labels):
        if len({type(label) for label in labels}) > 1:
            notices.append("Read labels such as 1 and 1.0 as one class.")
        return [int(label) for label in labels]
    if exact:
        return list(map(str, labels))
    spellings = defaultdict(list)
    for spelling, _ in Counter(map(str, labels)).most_common():
        spellings[label_key(spelling)].append(spelling)
    chosen = {spelling: same[0].strip() for same in spellings.values() for spelling in same}
    merged = [same for same in spellings.values() if len(same) > 1]
    for same in merged[:10]:
        name = listed([chosen[same[0]]])
        notices.append(f"Read the labels {listed(same)} as one class, {name}. To keep them apart, use --exact-labels.")
    if len(merged) > 10:
        notices.append(f"Merged the spellings of {len(merged) - 10:,} more classes.")
    return [chosen[str(label)] for label in labels]


def merge_within(labels: list[Any], merge: Callable[[list[Any]], list[Any]]) -> list[Any]:
    """Apply `merge` to all lone labels, to all names in lists and dicts, and to the classes of each aspect."""
    given = [label for label in labels if label is not None]
    names = iter(merge([name for own in given for name in (own if isinstance(own, list | dict) else [own])]))
    merged: list[Any] = []
    aspects = defaultdict(list)
    for label in labels:
        if isinstance(label, dict):
            merged.append({next(names): own for own in label.values()})
            for aspect in merged[-1]:
                aspects[aspect].append(merged[-1])
        elif isinstance(label, list):
            merged.append(list(dict.fromkeys(next(names) for _ in label)))
        else:
            merged.append(None if label is None else next(names))
    for aspect, rows in aspects.items():
        for row, own in zip(rows, merge([row[aspect] for row in rows]), strict=True):
            row[aspect] = own
    return merged


def match_labels(labels: Iterable[Any], classes: Iterable[Any], *, strict: bool = True) -> list[Any]:
    """Each label as the model's class of the same spelling. None stays. So do unknown labels, unless `strict`."""
    known = [label.item() if hasattr(label, "item") else label for label in classes]  # NumPy's scalars as Python's
    exact = {str(label): label for label in known}
    loose = {label_key(label): label for label in reversed(known)}
    if all(isinstance(label, bool) for label in known):
        loose |= {str(int(label)): label for label in known}
    matched, unknown = [], Counter[str]()
    for label in labels:
        found = None if label is None else exact.get(str(label), loose.get(label_key(label)))
        if found is None and label is not None:
            unknown[str(label)] += 1
        matched.append(label if found is None else found)
    if unknown and strict:
        raise InputError(
            f"The model does not know the labels {listed(unknown)} ({unknown.total():,} of {len(matched):,} rows). "
            f"Its classes are {listed(known)}. Correct or remove those rows, or check --label."
        )
    return matched
