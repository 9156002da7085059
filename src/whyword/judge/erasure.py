"""ERASER's metrics (DeYoung et al. 2020): agreement with human spans, and what erasing words does to a decision."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from whyword.arrays import Floats, Mask
from whyword.batches.batch import Batch
from whyword.batches.reader import HumanSpans, Reading
from whyword.model.trained import Model

AOPC_PERCENTS = (1, 5, 10, 20, 50)
_HIT = 0.5

WordSpans = set[tuple[int, int]]  # [first word, past the last)


class Marked(NamedTuple):
    """A text whose quotes are compared with human spans."""

    ours: WordSpans
    theirs: WordSpans
    scores: Floats  # [words]


def marked_texts(reading: Reading, mask: Mask, scores: Floats, human: Sequence[HumanSpans]) -> list[Marked]:
    words, found = reading.words, []
    scores = scores[reading.batch.real]
    for text, (quotes, spans) in enumerate(zip(reading.spans(mask), human, strict=True)):
        own = slice(words.bounds[text], words.bounds[text + 1])
        if spans and (theirs := _in_words(spans, words.starts[own], words.ends[own])):
            ours = _in_words([(quote.start, quote.end) for quote in quotes], words.starts[own], words.ends[own])
            found.append(Marked(ours, theirs, scores[own]))
    return found


def agreement_scores(texts: Sequence[Marked]) -> dict[str, float]:
    """As ERASER's scorer has them. Each mean is over the texts that have something to divide by."""
    tokens = [(_covered(text.ours), _covered(text.theirs)) for text in texts]
    hits = [sum(any(_iou(span, other) >= _HIT for other in text.theirs) for span in text.ours) for text in texts]
    counts = [len(text.ours) for text in texts], [len(text.theirs) for text in texts]
    macro = (_mean(hit / count for hit, count in zip(hits, own, strict=True) if count) for own in counts)
    areas = (_auprc(text.scores, theirs) for text, (_, theirs) in zip(texts, tokens, strict=True) if len(text.scores))
    return {
        "token_f1": _mean(
            2 * len(ours & theirs) / (len(ours) + len(theirs)) for ours, theirs in tokens if ours | theirs
        ),
        "iou_f1": _f1(*macro),
        "iou_f1_micro": _f1(*(sum(hits) / max(sum(own), 1) for own in counts)),
        "auprc": _mean(areas),
    }


def pooled_scores(texts: Sequence[Marked]) -> dict[str, float]:
    """Token precision, recall and F1 of all texts together."""
    tokens = [(_covered(text.ours), _covered(text.theirs)) for text in texts]
    both = sum(len(ours & theirs) for ours, theirs in tokens)
    precision, recall = (both / max(sum(len(pair[side]) for pair in tokens), 1) for side in (0, 1))
    return {"precision": precision, "recall": recall, "f1": _f1(precision, recall)}


def erasure_drops(model: Model, reading: Reading, mask: Mask, probabilities: Floats) -> Floats:
    """[rows, 2] comprehensiveness and sufficiency: how far the predicted class's probability falls when the whole
    model, generator included, is given the text without the words in `mask`, and when it is given only those.
    """
    target = model.decider.target
    decided = target.decide(probabilities)
    erased = (model.values(model.reader.only(reading, kept)) for kept in (~mask & reading.batch.real, mask))
    return np.column_stack([target.confidence(probabilities - after, decided) for after in erased])


def aopc_drops(model: Model, reading: Reading, scores: Floats, probabilities: Floats) -> Floats:
    """[rows, 2] the same, averaged over the best 1, 5, 10, 20 and 50% of each text's words."""
    masks = (top_words(reading.batch, scores, percent) for percent in AOPC_PERCENTS)
    return np.mean([erasure_drops(model, reading, mask, probabilities) for mask in masks], axis=0)


def top_words(batch: Batch, scores: Floats, percent: int) -> Mask:
    """The count is rounded up, and of equal scores the earlier word wins."""
    rank = np.empty(len(scores), np.int64)
    rank[np.lexsort((-scores, batch.text))] = batch.position
    return (100 * rank < percent * batch.sizes[batch.text]) & batch.real


def _in_words(spans: Sequence[tuple[int, int]], starts: Any, ends: Any) -> WordSpans:
    found = ((int(ends.searchsorted(start, "right")), int(starts.searchsorted(end))) for start, end in spans)
    return {(first, past) for first, past in found if first < past}


def _covered(spans: WordSpans) -> set[int]:
    return {word for first, past in spans for word in range(first, past)}


def _auprc(scores: Floats, marked: set[int]) -> float:
    from sklearn.metrics import auc, precision_recall_curve

    if not marked:
        return 0.5  # With nothing to find, scikit-learn's curve is the diagonal, and ERASER's scorer counts it.
    precision, recall, _ = precision_recall_curve([word in marked for word in range(len(scores))], scores)
    return float(auc(recall, precision))


def _mean(values: Iterable[float]) -> float:
    return fmean(list(values) or [0.0])


def _iou(one: tuple[int, int], other: tuple[int, int]) -> float:
    return max(0, min(one[1], other[1]) - max(one[0], other[0])) / (max(one[1], other[1]) - min(one[0], other[0]))


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
