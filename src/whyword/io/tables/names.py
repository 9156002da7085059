"""What columns tend to be called, and what their values tend to look like."""

import re
import reprlib
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from whyword.report.marks import MARKS, placed_marks
from whyword.report.wording import runner_up_of

OUTPUT_COLUMNS = (
    *("text", "text_pair", "label", "score", *MARKS, "rationale", "rationale_pair", "runner_up"),
    *("true_label", "human_rationale", "human_rationale_pair"),
    *("decisions", "true_labels", "true_aspects", "human_rationales", "closest"),
)
TEXT_NAMES = frozenset(
    {"text", "texts", "sentence", "review", "comment", "message", "body", "content", "document", "tweet", "utterance"}
    | {"question", "description", "narrative", "feedback", "complaint", "sms", "review_text", "comment_text"}
)
LABEL_NAMES = frozenset(
    {"label", "labels", "true_label", "class", "category", "target", "sentiment", "intent", "polarity", "topic"}
    | {"rating", "stars", "gold_label", "y", "true_labels", "aspects", "true_aspects", "cats"}
)
OTHER_NAMES = frozenset({"id", "name", "title", "subject", "note", "notes", "date", "user", "author", "url", "source"})

_NUMBER = re.compile(r"\s*[+-]?\d+(?:[.,]\d+)*(?:[eE][+-]?\d+)?\s*")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """A column's name without the differences of case and spacing that people do not notice."""
    return "_".join(unicodedata.normalize("NFKC", name).casefold().replace("-", " ").split())


def unrepeated(name: object) -> str:
    """A column's name without what we, or pandas to a label's, add where a header repeats."""
    stem = re.sub(r"(?:_\(\d+\)|\.\d+)$", "", plain := plain_name(str(name)))
    return stem if plain.endswith(")") or stem in LABEL_NAMES else plain


def our_columns(record: Mapping[str, Any]) -> tuple[str, ...]:
    """The names that are ours in an output record. The marks and `runner_up` are the user's, unless we wrote them."""
    return _ours(placed_marks(record), runner_up_of(record) is not None)


@lru_cache
def _ours(marks: tuple[str, ...], runner_up: bool) -> tuple[str, ...]:
    absent = {*MARKS, "runner_up"} - {*marks, *["runner_up"] * runner_up}
    return tuple(name for name in OUTPUT_COLUMNS if name not in absent)


def text_roles(columns: Iterable[str]) -> dict[str, str]:
    """The columns that make up one text, by their roles."""
    return {f"text+{at}" if at else "text": column for at, column in enumerate(columns)}


def name_aside(name: str, taken: Collection[str]) -> str:
    """The name under which a user's column is kept when we write one of the same name."""
    name = f"input_{name}"
    return name_aside(name, taken) if name in taken else name


def listed(values: Iterable[object], most: int = 12) -> str:
    """Values for a message: quoted, shortened, and with control characters escaped."""
    shown = [
        repr(f"{value[:40]}..." if len(value) > 43 else value) if isinstance(value, str) else reprlib.repr(value)[:60]
        for value in values
    ]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def note(notices: list[str], what: str, where: str) -> None:
    """Add a notice about some rows, once, with the place of the first."""
    if not any(notice.startswith(what) for notice in notices):
        notices.append(f"{what} (first at {where}).")


def counted(number: int, noun: str) -> str:
    """A count with its noun, such as "1 row" or "2,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with a decimal point or comma."""
    return bool(_NUMBER.fullmatch(cell))


def count_words(cell: str) -> float:
    """Roughly how many words start a cell. Numbers and dates count for nothing."""
    start = cell[:200]
    return sum(any(map(str.isalpha, run)) for run in start.split()) + len(_UNSPACED_SCRIPT.findall(start)) / 2


def like_texts(cells: Sequence[str]) -> bool:
    """Whether a column's filled cells are mostly different phrases."""
    if not cells:
        return False
    words = sum(map(count_words, cells)) / len(cells)
    return words >= 6 or (words >= 2 and not like_labels(cells)) or (words >= 3 and len(set(cells)) > 1)


def like_labels(cells: Sequence[str]) -> bool:
    """Whether a column's filled cells are a few short values that repeat."""
    distinct = {cell.strip().casefold() for cell in cells}
    return 0 < len(distinct) <= 0.7 * len(cells) and sum(map(count_words, distinct)) < 6 * len(distinct)
