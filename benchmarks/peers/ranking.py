"""From one weight per word to a rationale: smooth the weights, and keep the heaviest words."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from .sets import Answer, BenchmarkSet, Row, Span

WIDTHS = (1, 3, 5, 9, 15)


class Weighed(NamedTuple):
    """A predicted label, and how much each word of the text speaks for it."""

    label: str
    words: list[Span]
    weights: np.ndarray


def word_spans(text: str) -> list[Span]:
    return [word.span() for word in re.finditer(r"\S+", text)]


def weigh_words(text: str, label: str, tokens: Iterable[tuple[Span, float]]) -> Weighed:
    """Add each token's weight to the word in which it starts. Empty tokens, such as [CLS], are left out."""
    words = word_spans(text)
    ends, weights = np.array([end for _, end in words]), np.zeros(len(words))
    for (start, end), weight in tokens:
        if start < end:
            weights[ends.searchsorted(start, side="right")] += weight
    return Weighed(label, words, weights)


def heaviest(weighed: Sequence[Weighed], keep: float, width: int) -> list[Answer]:
    """The share `keep` of each text's words, by the mean weight in a window of `width` words."""
    answers = []
    for label, words, weights in weighed:
        order = np.argsort(-uniform_filter1d(weights, width, mode="constant"), kind="stable")
        answers.append(Answer(label, [words[i] for i in sorted(order[: max(1, round(keep * len(words)))])]))
    return answers


def f1_by_width(data: BenchmarkSet, rows: Sequence[Row], weighed: Sequence[Weighed]) -> dict[int, float]:
    return {width: data.score(rows, heaviest(weighed, data.keep, width))["f1"] for width in WIDTHS}


def width_curve(dev: dict[int, float], test: dict[int, float]) -> list[dict[str, Any]]:
    return [{"width": width, "dev_f1": dev[width], "test_f1": test[width]} for width in WIDTHS]
