"""Find the labels that look wrong, from out-of-fold predictions of the n-grams."""

import numpy as np

from whyword import RationaleClassifier
from whyword.compiling import compile_loops
from whyword.data.copies import near_copies
from whyword.data.holdout import folds_of
from whyword.label.lesson import Lesson
from whyword.model.targets import Classes
from whyword.train.corpus import Corpus
from whyword.train.job import split
from whyword.train.request import check

FOLDS = 5
SUSPECTED = 0.2  # the share of the rows that gets a closer look


def suspects(lesson: Lesson) -> list[int]:
    """Places in the lesson's rows, the most doubtful first.

    Wrong labels hide each other, so a second round learns without the worse half of the first one's suspects.
    """
    compile_loops()
    settings = RationaleClassifier(**lesson.settings | {"background": None}, device="cpu").get_params()
    job = split(check(settings, Classes, *lesson.labelled(lesson.rows), exact_labels=True))
    rows, target, data = job.labelled, job.target, job.request.data
    corpus, folds = Corpus(rows.batch), folds_of(near_copies(job.texts), None, FOLDS, 0)
    trusted, count = np.ones(len(rows), bool), int(np.ceil(SUSPECTED * len(rows)))
    for _ in range(2):
        errors = target.columns(rows.coded)
        for fold in np.unique(folds):
            learned, hidden = np.flatnonzero(trusted & (folds != fold)), np.flatnonzero(folds == fold)
            errors[hidden] -= corpus.fit(learned, rows.take(learned), target)["ngrams"].outputs(rows.batch.take(hidden))
        order = np.argsort(errors.min(axis=1, initial=0) - errors.max(axis=1, initial=0))  # given, and missing
        trusted[order[: count // 2]] = False
    return np.array(data.trained + data.held_out)[order[:count]].tolist()
