"""Say what job a set of labels was taken for, before any time goes into it."""

from collections import Counter
from typing import Any

_MOST = 20  # labels that are named


def understood(labels: list[Any], unlabelled: int, described: list[Any], *, scored: bool) -> str:
    """The kind of job, the classes with their counts, and the rows with no label."""
    several = bool(labels) and isinstance(labels[0], list | dict)
    if not scored:
        job = f"a number for each text, from {min(labels):g} to {max(labels):g}"
    elif several and isinstance(labels[0], dict):
        pairs = Counter(f"{aspect}: {answer}" for row in labels for aspect, answer in row.items())
        job = f"a class for each of {len({aspect for row in labels for aspect in row})} aspects: {_counts(pairs)}"
    else:
        counts = Counter(name for row in labels for name in row) if several else Counter(labels)
        counts.update(dict.fromkeys((own[0] if several else own for own in described), 0))
        job = f"any of {len(counts):,} labels" if several else f"one of {len(counts):,} classes"
        job += f" for each text: {_counts(counts)}"
    none = f", of which {sum(not row for row in labels):,} say that nothing applies" if several else ""
    return f"Learning {job}. Labelled rows: {len(labels):,}{none}. Rows with no label: {unlabelled:,}."


def _counts(counts: Counter[Any]) -> str:
    shown = ", ".join(f"{name!r:.60} ({count:,})" for name, count in counts.most_common(_MOST))
    return shown + (f" and {len(counts) - _MOST:,} more" if len(counts) > _MOST else "")
