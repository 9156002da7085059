"""Pick the rows that are most worth labelling next: those that the model is unsure of, and unlike each other."""

from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np

from whyword.arrays import Floats
from whyword.batches.batch import Batch
from whyword.errors import InputError
from whyword.model.fingerprints import plain_rows
from whyword.model.targets import Several
from whyword.model.trained import Model, chunks
from whyword.scorers.ngrams import NgramScorer
from whyword.text.corpus import unit

T = TypeVar("T")
MOST = 2000
_CANDIDATES = 6  # for each row that is picked
_FEWEST_CANDIDATES = 100


def next_rows(model: Model, rows: Iterable[tuple[T, Any]], count: int) -> list[T]:
    """`rows` are (anything, text or pair). Gives the first parts of the picked ones, the most doubtful first.

    Blank rows, copies and rows that the model was trained on are passed over. Only the candidates are held in memory.
    """
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or not 1 <= count <= MOST:
        raise InputError(f"next is {count!r:.40}. Give the number of rows to label next, from 1 to {MOST:,}.")
    kept = max(_CANDIDATES * int(count), _FEWEST_CANDIDATES)
    task, blank = model.reader.task, model.reader.ignored.blank
    pool: dict[Any, tuple[float, T, Floats]] = {}
    for chunk in chunks((row, sum(map(len, task.texts(row[1])))) for row in rows):
        known = model.trained_on.recognises(row for _, row in chunk)
        new = (own for own, trained_on in zip(chunk, known, strict=True) if not trained_on)
        chunk = [(item, row) for item, row in new if not any(map(blank, task.texts(row)))]
        texts = [row for _, row in chunk]
        parts = (_doubts_and_vectors(model, reading.batch) for reading in model.readings(texts))
        judged = (pair for part in parts for pair in zip(*part, strict=True))
        for (item, _), plain, (doubt, vector) in zip(chunk, plain_rows(texts), judged, strict=True):
            pool.setdefault(plain, (doubt, item, vector.copy()))
        pool = dict(sorted(pool.items(), key=lambda entry: -entry[1][0])[:kept])
    if len(pool) <= count:
        return [item for _, item, _ in pool.values()]
    _, items, vectors = zip(*pool.values(), strict=True)
    return [items[row] for row in _diverse(np.stack(vectors), count)]


def _doubts_and_vectors(model: Model, batch: Batch) -> tuple[Floats, Floats]:
    """[rows] how unsure the model is of each whole text, and [rows, width] a vector for each."""
    decider, target = model.decider, model.decider.target
    proposal = decider.propose(batch)
    values = target.values(proposal.full_outputs)
    if not target.scored:  # A number has no probability. It is doubtful where the quotes give another one.
        doubt = np.abs(target.values(decider.choose(batch, proposal).outputs) - values)
    else:
        chances = np.sort(target.chances(values) if isinstance(target, Several) else values[:, None], axis=2)
        doubt = (1 - chances[:, :, -1] + chances[:, :, -2]).sum(axis=1)
    if not isinstance(decider.ngrams, NgramScorer):
        return doubt, np.add.reduceat(batch.vectors[batch.ids], batch.bounds[: -1 : batch.parts])
    return doubt, decider.ngrams.features.by_row(batch).multiplied_out()[1]


def _diverse(vectors: Floats, count: int) -> list[int]:
    """Each pick is the candidate that best stands for those which no earlier pick is like (facility location)."""
    vectors = unit(vectors - vectors.mean(axis=0)).astype(np.float32)
    likeness = vectors @ vectors.T
    covered, gains = np.zeros(len(vectors), np.float32), np.full(len(vectors), np.inf)
    picked: list[int] = []
    while len(picked) < count:
        best = int(gains.argmax())
        gains[best] = np.maximum(likeness[best] - covered, 0).sum()
        if gains[best] >= gains.max():  # A gain only ever falls, so the others need not be worked out again.
            picked.append(best)
            covered, gains[best] = np.maximum(covered, likeness[best]), -1
    return sorted(picked)
