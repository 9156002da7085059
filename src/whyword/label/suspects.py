"""Find suspect labels: those that n-grams disagree with when they have not learned the row."""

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
MOST_SUSPECTED = 0.25  # of the rows, so that enough are left to learn from


def suspects(lesson: Lesson) -> list[int]:
    """Places in the lesson's rows, the most doubtful first.

    Wrong labels hide each other, so a second round learns without the worse half of the first one's suspects.
    """
    compile_loops()
    settings = RationaleClassifier(**lesson.settings).get_params() | {"background": None, "device": "cpu"}
    job = split(check(settings, Classes, *lesson.labelled(lesson.rows), exact_labels=True))
    rows, target = job.labelled, job.target
    corpus, folds = Corpus(rows.batch), folds_of(near_copies(job.texts), None, FOLDS, 0)
    outputs, suspected = np.zeros((len(rows), target.width)), np.zeros(0, int)
    for _ in range(2):
        for fold in np.unique(folds):
            hidden = np.flatnonzero(folds == fold)
            learned = np.setdiff1d(np.flatnonzero(folds != fold), suspected[: len(suspected) // 2])
            ngrams = corpus.fit(learned, rows.take(learned), target)["ngrams"]
            outputs[hidden] = ngrams.outputs(rows.batch.take(hidden))
        errors = target.columns(rows.coded) - outputs
        unearned, missing = errors.max(axis=1, initial=0), -errors.min(axis=1, initial=0)
        doubts = unearned + missing + np.maximum(unearned, missing)  # The larger error tells more.
        differ = np.unique(np.nonzero(target.from_columns(outputs) != rows.coded)[0])
        suspected = differ[np.argsort(-doubts[differ])][: int(MOST_SUSPECTED * len(rows))]
    places, texts = {row.text: place for place, row in enumerate(lesson.rows)}, job.texts
    return [places[texts[row]] for row in suspected]
