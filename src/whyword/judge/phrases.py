"""The phrases that a model quotes for one decision more than for the others, and the headings above them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import regex

from whyword.explanation import Explanation
from whyword.judge.terms import term_of
from whyword.model.targets import Target
from whyword.text.tokens import UNSPACED_SCRIPTS
from whyword.text.words import NO_BREAK, split_words

TOP = 6
_LONGEST = 3
_BANDS = 4
_UNNAMED = "\0"
_CONTRAST = 2000  # characters of a text in which nothing was found
_NEEDLESS_SPACE = regex.compile(f"(?<={UNSPACED_SCRIPTS}) | (?={UNSPACED_SCRIPTS})")

Phrase = tuple[str, ...]


def headings(target: Target, decided: list[Any], others: Sequence[Any] = ()) -> dict[Any, str]:
    """For each of these labels, in order. Numbers get bands that hold about equal shares of the decisions."""
    labels = sorted({*decided, *others}, key=lambda label: (isinstance(label, str), label))
    if target.scored:
        return {label: str(label) for label in labels}
    if not decided:
        return {}
    edges = np.unique([float(f"{edge:.3g}") for edge in np.quantile(decided, np.arange(1, _BANDS) / _BANDS)])
    inner = [f"{low:g} to {high:g}" for low, high in pairwise(edges)]
    bands = [f"under {edges[0]:g}", *inner, f"{edges[-1]:g} and over"]
    return {value: bands[edges.searchsorted(value, "right")] for value in labels}


def top_phrases(explanations: Sequence[Explanation], names: dict[Any, str]) -> dict[str, list[tuple[str, int]]]:
    """For each decision, phrases of up to three words with the number of rows in which they were quoted for it.

    A decision without a name needs no evidence. Its texts stand in for its quotes, for the others to differ from.
    """

    def quotes(found: Explanation) -> list[str]:
        spans = (*found.rationale, *(found.rationale_pair or ()))
        return [span.text for span in spans] if found.label in names else [found.text[:_CONTRAST]]

    labels = [found.label for found in explanations]
    by_name = phrase_rows(
        labels, list(map(quotes, explanations)), names | dict.fromkeys({*labels} - {*names}, _UNNAMED)
    )
    return {name: [(phrase, len(rows)) for phrase, rows in own] for name, own in by_name.items() if name != _UNNAMED}


def phrase_rows(
    labels: list[Any], quotes: list[list[str]], names: dict[Any, str]
) -> dict[str, list[tuple[str, list[int]]]]:
    """The top phrases, each with the indices of its rows."""
    places: defaultdict[str, defaultdict[Phrase, list[int]]] = defaultdict(lambda: defaultdict(list))
    rows = Counter(names[label] for label in labels)
    overall: Counter[Phrase] = Counter()
    for index, (label, phrases) in enumerate(zip(labels, _quoted(quotes), strict=True)):
        own = places[names[label]]
        for phrase in phrases:
            own[phrase].append(index)
        overall.update(phrases)

    def best(name: str) -> list[tuple[str, list[int]]]:
        def weight(phrase: Phrase, count: int) -> float:
            elsewhere = (overall[phrase] - count + 0.5) / (len(labels) - rows[name] + 0.5)
            lift = count / rows[name] / elsewhere if len(rows) > 1 else 2
            return math.sqrt(count) * math.log(lift) * len(phrase) ** 0.25

        counts = ((phrase, len(indices)) for phrase, indices in places[name].items())
        ranked = sorted((-weight(*item), *item) for item in counts if item[1] > 1)
        chosen: dict[Phrase, int] = {}
        for against, phrase, count in ranked:
            if against >= 0 or len(chosen) == TOP:
                break
            if not any(_repeats(phrase, other) for other in chosen):
                chosen[phrase] = count
        return [
            (_NEEDLESS_SPACE.sub("", " ".join(phrase)), places[name][phrase])
            for phrase, _ in sorted(chosen.items(), key=lambda item: -item[1])
        ]

    return {name: best(name) for name in dict.fromkeys(names.values()) if name in rows}


def _quoted(quotes: list[list[str]]) -> Iterator[list[Phrase]]:
    """Each row's distinct phrases. None crosses a clause."""
    words = split_words([quote for own in quotes for quote in own])
    terms = [term_of(word) or word for word in words.types]
    spelled = [terms[word] for word in words.ids.tolist()]
    stops = (words.breaks > NO_BREAK).tolist()
    bounds = pairwise(words.bounds.tolist())
    for own in quotes:
        found: dict[Phrase, None] = {}
        for start, end in [next(bounds) for _ in own]:
            for first in range(start, end):
                for last in range(first, min(first + _LONGEST, end)):
                    found[tuple(spelled[first : last + 1])] = None
                    if stops[last]:
                        break
        yield list(found)


def _repeats(one: Phrase, other: Phrase) -> bool:
    """Whether one holds the other, or they share two words."""
    return len(set(one) & set(other)) >= min(len(set(one)), len(set(other)), 2)
