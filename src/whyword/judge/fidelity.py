"""How well a model that quotes stands in for its teacher."""

import logging
from typing import Any

import numpy as np

from whyword.model.trained import Model
from whyword.progress import Reporter
from whyword.teaching.teacher import Teacher

log = logging.getLogger("whyword")


def fidelity(
    model: Model, teacher: Teacher, rows: list[Any], taught: list[Any], progress: Reporter | None = None
) -> dict[str, float | None]:
    """`taught` are the teacher's decisions on the whole `rows`. Only one that can be asked has the last two figures.

    Those are over the rows that have quotes, which is all of them unless there is a `background`.
    """
    target = model.decider.target
    decided: list[Any] = []
    quotes: list[Any] = []
    rests: list[Any] = []
    quoting = [np.zeros(0, bool)]
    for reading in model.readings(rows):
        choice, batch = model.choose(reading), reading.batch
        decided += target.decode(target.values(choice.outputs))[0]
        quotes += model.reader.only(reading, choice.mask)
        rests += model.reader.only(reading, ~choice.mask & batch.real)
        quoting.append(np.bincount(batch.row[choice.mask], minlength=len(batch)) > 0)

    def same(labels: list[Any], own: Any) -> float:
        return float(np.mean([not target.is_wrong(label, taught[row]) for label, row in zip(labels, own, strict=True)]))

    figures: dict[str, float | None] = {"teacher_agreement": same(decided, range(len(rows)))}
    asked = np.flatnonzero(np.concatenate(quoting))
    figures |= {"teacher_keeps": None, "teacher_loses": None}
    if not (teacher.can_be_asked and len(asked)):
        return figures
    parts = [side[row] for side in (quotes, rests) for row in asked]
    try:
        again = teacher.ask(parts, "checking with the teacher", progress)
    except Exception as error:  # The teacher is anybody's code, and a trained model must not be lost to it.
        log.warning(f"The teacher could not be asked about the quotes, so two figures are missing: {error!r:.200}")
        return figures
    labels = target.truths(again.labels)
    kept, left = labels[: len(asked)], labels[len(asked) :]
    return figures | {"teacher_keeps": same(kept, asked), "teacher_loses": 1 - same(left, asked)}
