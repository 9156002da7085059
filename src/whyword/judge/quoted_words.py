"""How much of a report's texts is quoted, and how well that agrees with human spans. Both count as `evaluate` does."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from whyword.arrays import Mask
from whyword.judge.metrics import overlap_scores
from whyword.report.cases import Case, Passage, Spans
from whyword.text.words import split_words

Agreement = dict[str, float]  # precision, recall and f1
_CHUNK = 2000  # cases


class QuotedWords(NamedTuple):
    share: float | None
    agreement: Agreement | None  # pooled over the words of all that has human spans
    by_label: dict[str, Agreement]  # where there are several


def quoted_words(cases: Sequence[Case]) -> QuotedWords:
    kept = total = 0
    judged: dict[str, list[Mask]] = {}
    for case, passage, starts, ends in _runs(cases):
        for title, quotes, human in _rationales(case, passage):
            masks = np.zeros((2, len(starts)), bool)
            for mask, spans in zip(masks, (quotes, human), strict=True):
                for span in spans:
                    mask[bisect_right(ends, span["start"]) : bisect_left(starts, span["end"])] = True
            kept, total = kept + int(masks[0].sum()), total + len(starts)
            if human:
                judged.setdefault(title, []).append(masks)
    pooled = {title: np.concatenate(own, axis=1) for title, own in judged.items()}
    by_label = {title: overlap_scores(*own) for title, own in pooled.items() if own[1].any()}
    agreement = overlap_scores(*np.concatenate(list(pooled.values()), axis=1)) if by_label else None
    return QuotedWords(kept / total if total else None, agreement, by_label)


def _runs(cases: Sequence[Case]) -> Iterator[tuple[Case, Passage, list[int], list[int]]]:
    """Each text, with the starts and ends of the runs of characters that count as its words."""
    for first in range(0, len(cases), _CHUNK):
        passages = [(case, passage) for case in cases[first : first + _CHUNK] for passage in case.texts]
        words = split_words([passage.text for _, passage in passages])
        runs = words.runs()
        starts, ends = words.starts[runs].tolist(), np.maximum.reduceat(words.ends, runs).tolist()
        for (case, passage), (start, end) in zip(passages, pairwise(runs.searchsorted(words.bounds)), strict=True):
            yield case, passage, starts[start:end], ends[start:end]


def _rationales(case: Case, passage: Passage) -> list[tuple[str, Spans, Spans]]:
    """(title, quotes, human spans). One of several decisions is compared with those unless it is known to be wrong."""
    if not case.several:
        return [("", passage.quotes, passage.human)]
    extra, human = case.extra, case.human
    return [
        (own.title, own.quotes, () if own.label in extra else human.get(own.question, ())) for own in case.decisions
    ]
