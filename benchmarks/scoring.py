"""Score any method's decisions and quotes against a set's labels and human spans, without its model.

Texts are split into words at white space. One character inside a span is enough to mark a word.
"""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from benchmarks.attributions import word_spans
from whyword import Explanation, Findings, Span
from whyword.arrays import Mask
from whyword.io.tables import Table
from whyword.io.tables.records import Spans
from whyword.judge.metrics import overlap_scores

Key = tuple[Any, Any]  # a decision's aspect, or None, and its label


def score(truth: Table, found: Sequence[Explanation | Findings]) -> dict[str, float]:
    """With one label a text, micro-F1 is the accuracy. Macro-F1 is the mean over the labels that are true somewhere.

    Word precision, recall and F1 pool the rows that have human spans. With several labels, they and the share
    count only right decisions, and a label's quotes are compared with what people marked for that label.
    """
    true: Counter[Key] = Counter()
    given: Counter[Key] = Counter()
    right: Counter[Key] = Counter()
    judged: list[tuple[Mask, Mask]] = []
    for record, text, own in zip(truth.records, truth.texts, found, strict=True):
        wanted, quotes = keys(record.label), _quotes(own)
        true.update(wanted)
        given.update(list(quotes))
        right.update(key for key in wanted if key in quotes)
        for (aspect, label), spans in quotes.items():
            human = record.rationale or ((aspect, label) in wanted and (record.rationales or {}).get(aspect or label))
            if human:
                judged.append((_quoted(text, spans), marked(text, human)))
    figures = {
        "micro_f1": 2 * right.total() / (true.total() + given.total()),
        "macro_f1": fmean(2 * right[key] / (true[key] + given[key]) for key in true),
    }
    if judged:
        ours, theirs = map(np.concatenate, zip(*judged, strict=True))
        figures |= overlap_scores(ours, theirs) | {"share": float(ours.mean())}
    if single := [own for own in found if isinstance(own, Explanation)]:
        figures |= {"accuracy": figures["micro_f1"], "balanced_accuracy": fmean(right[k] / true[k] for k in true)}
        figures |= _sizes(single)
    return figures


def keys(label: Any) -> list[Key]:
    """The decisions in a row's label, list of labels or dict of aspects."""
    if isinstance(label, dict):
        return list(label.items())
    return [(None, own) for own in (label if isinstance(label, list) else [label])]


def marked(text: str, spans: Spans) -> Mask:
    words, edges = (np.array(own, int).reshape(-1, 2) for own in (word_spans(text), spans))
    return ((edges[:, 0] < words[:, 1:]) & (words[:, :1] < edges[:, 1])).sum(axis=1) > 0


def _quotes(found: Explanation | Findings) -> dict[Key, list[Span]]:
    if isinstance(found, Explanation):
        return {(None, found.label): found.rationale}
    return {(own.aspect, own.label): own.rationale for own in found.decisions}


def _quoted(text: str, quotes: list[Span]) -> Mask:
    if any(text[quote.start : quote.end] != quote.text for quote in quotes):
        raise ValueError(f"A quote is not what stands at its offsets in {text[:60]!r}.")
    return marked(text, [(quote.start, quote.end) for quote in quotes])


def _sizes(found: list[Explanation]) -> dict[str, float]:
    masks = [_quoted(own.text, own.rationale) for own in found]
    characters = sum(len(quote.text) for own in found for quote in own.rationale)
    return {
        "share": float(np.concatenate(masks).mean()),
        "character_share": characters / sum(len(own.text) for own in found),
        "at_start": fmean(mask[:1].any() for mask in masks),
    }
