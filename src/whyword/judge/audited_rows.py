"""Which of the user's rows are audited: those that have a text and were not trained on, or a sample of them."""

from typing import Any, NamedTuple

import numpy as np

from whyword.arrays import Ints, Mask
from whyword.data.copies import near_copies
from whyword.errors import InputError
from whyword.judge.verdict import MIN_FAMILIES, Judgement, no_verdict
from whyword.model.trained import Model


class AuditedRows(NamedTuple):
    rows: list[Any]
    labels: list[Any]
    groups: list[Any]
    spans: list[list[Any]]
    numbers: list[int]  # among all that were given, from 1
    notes: list[str]
    refusal: Judgement | None  # where these rows allow no verdict, whatever they show


def audited_rows(model: Model, rows: list[Any], *columns: list[Any], limits: tuple[int, int], seed: int) -> AuditedRows:
    """`columns` are the labels, groups and spans. `limits` are the most rows and characters."""
    texts, blank = model.reader.task.texts, model.reader.ignored.blank
    sizes = np.array([sum(len(text.strip()) for text in texts(row) if not blank(text)) for row in rows], np.int64)
    if not sizes.any():
        raise InputError("There are no rows with a text to audit.")
    notes = [] if sizes.all() else [f"Rows without a word were left out: {(sizes == 0).sum():,}."]
    seen = _seen_in_training(model, rows) & (sizes > 0)
    others = np.count_nonzero(sizes[~seen])
    refused = others < MIN_FAMILIES and seen.sum() >= min(others, MIN_FAMILIES - others)  # Else they are just too few.
    if seen.any() and not refused:
        sizes[seen] = 0
        notes.append(
            f"Rows that the model was trained on, or near-copies of them, were left out: {seen.sum():,}. "
            "If the others were held out in that training, their figures lean a little high."
        )
    chosen = _sample(sizes, *limits, seed)
    if len(chosen) < np.count_nonzero(sizes):
        notes.append(f"The audit looked at a random {len(chosen):,} of the {len(rows):,} rows.")
    rows, labels, groups, spans = ([column[row] for row in chosen] for column in (rows, *columns))
    refusal = no_verdict(
        f"The model was trained on {seen.sum():,} of these rows, or on near-copies of them, so the figures flatter "
        f"it. A verdict takes {MIN_FAMILIES} other rows, and there are {others}."
    )
    return AuditedRows(rows, labels, groups, spans, [row + 1 for row in chosen], notes, refusal if refused else None)


def _seen_in_training(model: Model, rows: list[Any]) -> Mask:
    """[rows] the training rows that the model recognises, and their near-copies among these rows."""
    known = model.trained_on.recognises(rows)
    if not known.any():
        return known
    family = near_copies(rows)
    return np.isin(family, family[known])


def _sample(sizes: Ints, rows: int, characters: int, seed: int) -> list[int]:
    order = np.random.default_rng(seed).permutation(np.flatnonzero(sizes))[:rows]
    return sorted(order[: sizes[order].cumsum().searchsorted(characters) + 1].tolist())
