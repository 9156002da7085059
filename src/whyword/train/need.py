"""Whether a job needs the networks, as told by the linear scorers' mistakes on rows that they have not seen.

Networks read two things that a sum over words cannot: the order of the words, and what the clause around a word is
about. Both leave a trace that is cheap to measure. Only a job that clearly shows neither goes without them.
"""

import logging
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from whyword import recipe
from whyword.arrays import Floats, Ints
from whyword.batches.batch import Batch
from whyword.data.copies import numbered
from whyword.game.supervision import Supervision
from whyword.model.decider import CELLS, Decider
from whyword.selection.selector import Selector
from whyword.train.job import Job
from whyword.train.linear import LinearLearner
from whyword.train.tuner.criteria import criterion, standard_error
from whyword.train.tuner.weighing import linear_alone


def network_need(job: Job, learner: LinearLearner) -> dict[str, Any]:
    """For `held_out_`. There is doubt with few rows, and where the linear scorers cannot see the question itself:
    whether two texts match, what links two entities, or that one word among many is enough to find a label.
    """
    chosen = job.tuning_rows(recipe.TUNING_ROWS)
    if len(chosen) < recipe.ROWS_TO_RULE_OUT or job.reader.task.name != "text" or job.target.by_presence:
        return {"networks": True}
    rows = job.labelled.take(chosen)
    decider = learner.out_of_fold(Decider(job.request.settings, job.target, Selector(1.0, unit="clause")), rows)
    decider = replace(decider, ngrams=decider.screen or decider.ngrams, encoder=None, screen=None)  # for speed
    _, outputs, target = linear_alone(decider, rows)
    judged = criterion(target)
    order = order_gain(decider, rows, judged.fits(outputs, rows.coded), job.request.seed)
    errors = target.columns(rows.coded) - judged.truth(outputs)
    context = context_signal(decider, rows.batch, errors, numbered(job.copies[chosen]))
    logging.getLogger("whyword").debug("Word order is worth up to %.3f, and context scores %.1f.", order, context)
    needed = order > recipe.MOST_ORDER_GAIN or context > recipe.MOST_CONTEXT_SIGNAL
    return {"networks": needed, "order_gain": order, "context_signal": context}


def order_gain(decider: Decider, rows: Supervision, fits: Floats, seed: int) -> float:
    """An upper bound on how much more the scorers err once each text's words are shuffled, as a share of before."""
    batch = rows.batch
    shuffled = replace(
        batch, ids=batch.ids[np.lexsort((np.random.default_rng(seed).random(len(batch.ids)), batch.text))]
    )
    _, outputs, target = linear_alone(decider, replace(rows, batch=shuffled))
    lost = fits - criterion(target).fits(outputs, rows.coded)
    return float((lost.mean() + 2 * standard_error(lost)) / (1 - fits.mean() + 1e-9))


def context_signal(decider: Decider, batch: Batch, errors: Floats, copies: Ints) -> float:
    """In standard errors, how far it would help to weigh each clause's evidence by what the clause is about.

    Each row has a gradient for a gate on its clauses' mean vectors. Where evidence counts only in clauses on one topic,
    different rows' gradients agree, and otherwise they cancel (a score test). Copies would agree anyway, and are one.
    """
    assert decider.ngrams is not None
    pulls = []
    for rows, part in batch.parts_of(CELLS // decider.target.width):
        clause = decider.selector.units(part)
        helps = np.bincount(clause, (decider.ngrams.evidence(part)[1] * errors[rows][part.row]).sum(axis=1))
        pulls.append((helps / np.bincount(clause))[clause])
    by_word = sparse.csr_array(
        (np.concatenate(pulls), (copies[batch.row], batch.ids)), (len(batch), len(batch.vectors))
    )
    gradients = by_word @ (
        batch.vectors - np.bincount(batch.ids, minlength=len(batch.vectors)) @ batch.vectors / len(batch.ids)
    )
    lengths = np.square(gradients).sum(axis=1)
    agreement = np.square(gradients.sum(axis=0)).sum() - lengths.sum()
    variance = 2 * (np.square(gradients.T @ gradients).sum() - np.square(lengths).sum())
    return float(agreement / np.sqrt(max(variance, 1e-18)))
