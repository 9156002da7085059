"""The BeerAdvocate reviews of Lei et al. 2016, and the single-aspect task made from them (appendix C)."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from whyword.errors import InputError
from whyword.io.layouts.joining import TokenText
from whyword.io.tables.decoding import filled_lines
from whyword.io.tables.names import counted
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.records import Record
from whyword.io.tables.source import Source

ASPECTS = ("appearance", "aroma", "palate", "taste", "overall")
_OTHER_NAMES = {"look": "appearance", "smell": "aroma", "feel": "palate", "mouthfeel": "palate"}
_ORDINARY = "For an ordinary table, leave out --format."
_APPEARANCE = re.compile(r"(?<!\S)(?:a|appearance) ?:", re.IGNORECASE)
_HEADING = re.compile(
    r"(?<!\S)(?:a|s|t|m|d|o|mf|appearance|smell|aroma|nose|taste|mouthfeel|drinkability|overall|notes|presentation"
    r"|\)) ?:",
    re.IGNORECASE,
)


def read_beer(source: Source, wanted: ReadOptions, notices: list[str]) -> Iterator[Record]:
    """Reviews labelled 1 or 0 for one aspect, or with its rating for regression. beer-single keeps one section."""
    index, single = _aspect_index(wanted.aspect), wanted.format == "beer-single"
    if single and index:
        raise InputError("--format beer-single is the appearance task. Leave out --aspect, or use --format beer.")
    lines = filled_lines(source, wanted.encoding, notices)
    first = list(islice(lines, 1))
    annotated = any(line.startswith("{") for _, line in first)
    records: Iterator[Record] = ((_annotation if annotated else _review)(*line, index) for line in chain(first, lines))
    if single:
        records = _appearance_sections(records, notices)
    if wanted.regression:
        notices.append(f"The target is the rating for {ASPECTS[index]}.")
        return records
    rule = "above 0.6, and 0 otherwise" if single else "of 0.6 or more, 0 for 0.4 or less, and missing in between"
    notices.append(f"The label is 1 for a rating for {ASPECTS[index]} {rule}.")
    records = (replace(record, label=_label(record.label, single)) for record in records)
    return _balanced(list(records), wanted.seed, notices) if wanted.balance and not annotated else records


def _aspect_index(aspect: str | int | None) -> int:
    name = "0" if aspect is None else str(aspect).strip().lower()
    for index, known in enumerate(ASPECTS):
        if _OTHER_NAMES.get(name, name) in (known, str(index)):
            return index
    raise InputError(f"Unknown aspect {aspect!r}. Give --aspect one of {', '.join(ASPECTS)}, or a number from 0 to 4.")


def _label(rating: float, single: bool) -> int | None:
    rating = round(rating, 4)  # ratings that went through 32-bit floats lie a hair off 0.4 and 0.6
    if single:
        return int(rating > 0.6)
    return 1 if rating >= 0.6 else 0 if rating <= 0.4 else None


def _rating(ratings: Iterable[str | float], index: int) -> float:
    numbers = [float(rating) for rating in ratings]
    if len(numbers) != len(ASPECTS) or not all(0 <= number <= 1 for number in numbers):
        raise ValueError
    return numbers[index]


def _review(where: str, line: str, index: int) -> Record:
    ratings, _, text = line.partition("\t")
    try:
        rating = _rating(ratings.split(), index)
    except ValueError:
        raise InputError(f"{where}: expected five ratings from 0 to 1, a tab and the review. {_ORDINARY}") from None
    return Record(text.strip(), rating, columns={"rating": rating}, where=where)


def _annotation(where: str, line: str, index: int) -> Record:
    try:
        if not isinstance((row := json.loads(line))["x"], list):
            raise TypeError
        tokens, rating = TokenText(row["x"]), _rating(row["y"], index)
        marked = [(int(start), int(end)) for start, end in row[str(index)]]
    except (KeyError, TypeError, ValueError, RecursionError):
        expected = f'JSON with tokens "x", five ratings "y" and token spans "{index}", as in annotations.json'
        raise InputError(f"{where}: expected {expected}. {_ORDINARY}") from None
    return Record(tokens.text, rating, tokens.spans(where, marked), columns={"rating": rating}, where=where)


def _appearance_sections(records: Iterable[Record], notices: list[str]) -> Iterator[Record]:
    dropped = 0
    for record in records:
        text = record.parts[0]
        start = _APPEARANCE.search(text)
        end = _HEADING.search(text, start.end()) if start else None
        if start and end:
            yield replace(record, text=text[start.start() : end.start()].rstrip(), rationale=None)
        else:
            dropped += 1
    if dropped:
        notices.append(f"Left out {counted(dropped, 'review')} without an appearance heading and another after it.")


def _balanced(records: list[Record], seed: int, notices: list[str]) -> Iterator[Record]:
    smaller, larger = sorted(([i for i, r in enumerate(records) if r.label == label] for label in (0, 1)), key=len)
    if not smaller:
        raise InputError("The reviews cannot be balanced, because they lack one of the two classes. Check --aspect.")
    dropped = set(random.Random(seed).sample(larger, len(larger) - len(smaller)))
    notices.append(f"Balanced the classes at {counted(len(smaller), 'review')} each, leaving out {len(dropped):,}.")
    return (record for index, record in enumerate(records) if index not in dropped)
