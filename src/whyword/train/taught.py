"""Ask a teacher about quotes and complements, and learn from that too."""

from dataclasses import replace
from typing import Any

import numpy as np

from whyword.arrays import Floats, Mask
from whyword.data.dataset import Dataset
from whyword.game.examples import Examples
from whyword.game.team import Team
from whyword.model.linear import LinearReader
from whyword.model.mixing import Mix
from whyword.model.reader import Reader
from whyword.model.targets import Chances
from whyword.progress import Reporter
from whyword.settings import Settings
from whyword.teaching.teacher import Teacher
from whyword.train.lessons import Lessons
from whyword.train.plans import Planner
from whyword.train.ridge import fit_linear_reader

_ASKED_WORDS = 500_000  # of the rows whose quotes and complements the teacher is asked about
_QUOTED = 0.3


def with_teacher(
    lessons: Lessons,
    data: Dataset,
    reader: Reader,
    settings: Settings,
    teacher: Teacher,
    team: Team,
    progress: Reporter | None,
) -> Lessons:
    """The n-gram reader learns from whole texts, quotes what it finds, and then learns what the teacher makes of that.

    A part of a text shows which of its words a decision rests on, as a whole text seldom can. The teacher also has
    a say in the size, by reading the held-out rows' quotes.
    """
    target, train = lessons.target, lessons.train
    assert isinstance(target, Chances)

    def fitted() -> LinearReader:
        first = fit_linear_reader(train, target)
        asked = np.flatnonzero(train.batch.row_sizes.cumsum() <= _ASKED_WORDS)
        reading = reader.rows([data.rows[row] for row in asked])
        batch = reading.batch
        selector = replace(Planner.of(settings, batch, None).selector("anywhere"), keep=_QUOTED)
        sides = target.sides(first.evidence(batch)[1], None, batch.row)
        scores = Mix(voice=1.0).scores(np.zeros(len(sides), np.float32), sides, selector.units(batch), batch)
        mask = selector.calibrated(scores, batch, halvings=8).select(scores, batch)
        split = np.bincount(batch.row[~mask & batch.real], minlength=len(batch)) > 0
        parts = [reader.only(reading, side & batch.real) for side in (mask, ~mask)]
        rows = [side[row] for side in parts for row in np.flatnonzero(split)]
        if not rows:
            return first
        answers = teacher.ask(rows, "asking the teacher about quotes", progress)
        coded = np.concatenate((train.coded, target.coded(answers.over(target.classes))))
        weights = np.concatenate((train.weights, *[train.weights[asked[split]]] * 2))
        return fit_linear_reader(train, target, Examples(reader.rows(data.rows + rows).batch, coded, weights))

    dev, known = reader.rows(data.dev_rows), dict[Any, Any]()

    def upheld(mask: Mask) -> Floats:
        quotes = reader.only(dev, mask)
        if new := [row for row in dict.fromkeys(quotes) if row not in known]:
            known.update(zip(new, teacher.ask(new).labels, strict=True))
        return np.array([known[row] == label for row, label in zip(quotes, data.dev_labels, strict=True)], float)

    return replace(lessons, linear=team.decide(fitted), upheld=upheld)
