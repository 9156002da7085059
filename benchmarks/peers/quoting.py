"""From a peer's word scores to quotes, in the form that whyword gives them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from benchmarks.attributions import heaviest, word_spans
from benchmarks.peers.questions import Questions
from whyword import Decision, Explanation, Findings, Span
from whyword.arrays import Array
from whyword.io.tables.records import Spans
from whyword.text.words import SENTENCE, split_words

Shape = int | Literal["sentence"]  # the words over which scores are averaged, or whole sentences
WIDTHS = (1, 3, 5, 9, 15)


def explanations(
    questions: Questions,
    texts: list[str],
    given: Array,
    word_scores: Sequence[Array] | None = None,
    *,
    keep: float = 0,
    shape: Shape = 1,
    background: str | None = None,
) -> list[Explanation | Findings]:
    """The decisions in `given`, each quoting the words that speak most for it. The background class quotes none."""
    found: list[Explanation | Findings] = []
    for row, text in enumerate(texts):
        decisions = []
        for column in np.flatnonzero(given[row]):
            if key := questions.columns[column]:
                spans = (
                    quotes(text, word_scores[row][:, column], keep, shape)
                    if word_scores and key[1] != background
                    else []
                )
                decisions.append(Decision(key[1], 1.0, [Span(a, b, text[a:b]) for a, b in spans], key[0]))
        only = None if questions.several else decisions[0]
        found.append(Explanation(text, only.label, None, only.rationale) if only else Findings(text, decisions))
    return found


def quotes(text: str, scores: Array, keep: float, shape: Shape) -> Spans:
    if shape != "sentence":
        return heaviest(text, scores, keep, shape)
    words, spans = split_words([text]), np.array(word_spans(text))
    ends = spans[:, 0].searchsorted(words.ends[words.breaks == SENTENCE]).tolist()
    sentences = sorted(pairwise(sorted({0, *ends, len(spans)})), key=lambda own: -scores[slice(*own)].mean())
    sizes = np.cumsum([end - start for start, end in sentences])
    nearest = int(np.abs(sizes - keep * len(spans)).argmin())
    return sorted((int(spans[start, 0]), int(spans[end - 1, 1])) for start, end in sentences[: nearest + 1])
