"""Supervision from a teacher: its probabilities for the rows, and for their quotes and complements."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from whyword import recipe
from whyword.arrays import Floats, Ints, Mask, softmax
from whyword.game.supervision import HELD_OUT, Supervision
from whyword.model.decider import Decider
from whyword.model.targets import Classes
from whyword.train.corpus import Corpus
from whyword.train.job import Job
from whyword.train.self_training import with_descriptions
from whyword.train.tuner.sizing import Agreement


def taught(job: Job) -> Supervision:
    """The linear scorers fit the logarithms, and the networks the probabilities.

    Both are scaled by the usual lead of the best class over the second, so that timid and bold teachers teach alike.
    """
    rows, chances, teacher = with_descriptions(job, []), job.request.data.chances, job.request.teacher
    assert chances is not None
    chances = np.pad(chances, ((0, len(rows) - len(chances)), (0, 0)))
    taught = chances.any(axis=1)  # The others are people's labels and descriptions: as sure as its surest answer.
    ranked = np.sort(np.log(chances[taught] + recipe.LEAST_CHANCE), axis=1)
    chances[~taught] = softmax(np.ptp(ranked, axis=1).max() * job.target.columns(rows.coded[~taught]), axis=1)
    lead = max(float((ranked[:, -1] - ranked[:, -2]).mean()), 1e-6)

    def soft(rows: Supervision, chances: Floats) -> Supervision:
        logs = np.log(chances + recipe.LEAST_CHANCE) / lead
        aims = (logs - logs.mean(axis=1, keepdims=True)).astype(np.float32)
        return replace(rows, aims=aims, chances=softmax(recipe.TEACHER_LEAD * aims, axis=1))

    rows = soft(rows, chances)
    if teacher is None or not teacher.can_be_asked:
        return rows
    parts, sources = _quotes_and_complements(job, rows)
    if not parts:
        return rows
    assert isinstance(job.target, Classes)
    more = teacher.ask(parts, "asking the teacher about quotes", job.request.progress).over(job.target.classes)
    coded, weights = np.append(rows.coded, more.argmax(axis=1)), np.append(rows.weights, rows.weights[sources])
    folds = np.append(np.asarray(rows.batch.folds)[len(job.folds) :], job.folds[sources])
    batch = job.with_more(job.request.data.described.texts + parts, folds)
    return soft(Supervision(batch, coded, weights), np.vstack((chances, more)))


def _quotes_and_complements(job: Job, rows: Supervision) -> tuple[list[Any], Ints]:
    """As new rows, and the row that each is from. A part shows which words a decision rests on."""
    data, learned = job.request.data, np.flatnonzero(job.folds != HELD_OUT)
    scorers = Corpus(rows.batch).fit(learned, rows.take(learned), job.target, penalty=recipe.TEACHER_PENALTY)
    asked = learned[[data.rows[row] not in data.vouched for row in learned]]
    asked = asked[: 1 + rows.batch.row_sizes[asked].cumsum()[1:].searchsorted(recipe.ASKED_WORDS)]
    reading = job.reader.rows([data.rows[row] for row in asked])
    batch, selector = reading.batch, replace(job.plan.selector("anywhere"), keep=recipe.ASKED_SHARE)
    settings = job.request.settings.model_copy(update={"introspect": False})
    scores = Decider(settings, job.target, selector, **scorers).propose(batch).scores
    mask = selector.calibrated(scores, batch, halvings=8).select(scores, batch)
    split = np.flatnonzero(np.bincount(batch.row[~mask & batch.real], minlength=len(batch)))
    sides = [job.reader.only(reading, side & batch.real) for side in (mask, ~mask)]
    return [side[row] for side in sides for row in split], np.tile(asked[split], 2)


def agreement(job: Job, rows: Ints) -> Agreement | None:
    """Gives a teacher that can be asked its say in the size, by reading these labelled rows' quotes."""
    teacher, data, texts = job.request.teacher, job.request.data, job.texts
    if teacher is None or not teacher.can_be_asked or data.chances is None:
        return None
    reading, labels = job.reader.rows([texts[row] for row in rows]), data.labels + data.dev_labels
    known: dict[Any, Any] = {}
    its_own = np.array([texts[row] not in data.vouched for row in rows])  # It has no say in what people labelled.

    def agrees(mask: Mask) -> Floats:
        quotes = job.reader.only(reading, mask)
        if new := [quote for quote in dict.fromkeys(compress(quotes, its_own)) if quote not in known]:
            known.update(zip(new, teacher.ask(new).labels, strict=True))
        return np.where(
            its_own, [known.get(quote) == labels[row] for quote, row in zip(quotes, rows, strict=True)], 1.0
        )

    return agrees
