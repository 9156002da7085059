"""A *case* is a row with one of its questions, and has one rationale. With one question, the cases are the rows."""

from typing import Any, NamedTuple

import numpy as np

from whyword.arrays import Floats, Ints, Mask
from whyword.game.supervision import Supervision
from whyword.model.targets import Several, Target
from whyword.model.targets.several import UNKNOWN


class Cases(NamedTuple):
    rows: Supervision  # one for each case
    words: Any = slice(None)  # the index that lines up the original rows' word scores with the cases' words
    counted: Mask | None = None  # [cases] those that `keep` counts, if not all


def true_cases(rows: Supervision, target: Target) -> Cases:
    """The cases whose label is present, and so needs evidence. If there are none, each row's first question."""
    if not isinstance(target, Several):
        return Cases(rows)
    there = rows.coded > 0
    there[:, 0] |= not there.any()
    return _cases(rows, *np.nonzero(there))


def drawn_cases(rows: Supervision, outputs: Floats, target: Target, rng: np.random.Generator) -> Cases:
    """To learn from: as many true cases as there are rows, at most, and half as many absent ones that look likely."""
    if not isinstance(target, Several):
        return Cases(rows)
    there, absent = np.flatnonzero(rows.coded > 0), np.flatnonzero(rows.coded == 0)
    likely = target.by_question(outputs, np.logaddexp).ravel()[absent] + rng.gumbel(size=len(absent))
    chosen = np.append(rng.permutation(there)[: len(rows)], absent[np.argsort(-likely)[: -(-len(rows) // 2)]])
    return _cases(rows, *np.divmod(chosen, len(target.questions)))


def _cases(known: Supervision, rows: Ints, questions: Ints) -> Cases:
    """A label that is absent from a text is absent from its quotes too. Its other labels are UNKNOWN there."""
    batch, coded = known.batch.take(rows), known.coded[rows]
    asked = np.arange(coded.shape[1]) == questions[:, None]
    cases = Supervision(batch, np.where(asked | (coded == 0), coded, UNKNOWN), known.weights[rows])
    found = coded[asked] > 0
    return Cases(cases, (known.batch.words_of(rows), questions[batch.row]), found if found.any() else None)
