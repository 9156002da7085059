"""whyword with its defaults, given only `keep` and the dev rows' texts and labels."""

import time

from whyword import RationaleClassifier

from .results import Result, versions
from .sets import Answer, BenchmarkSet, labels, texts


def run(data: BenchmarkSet, *, seed: int) -> Result:
    model = RationaleClassifier(keep=data.keep, random_state=seed)
    start = time.process_time()
    model.fit(texts(data.train), labels(data.train), dev=(texts(data.dev), labels(data.dev)))
    train_seconds = time.process_time() - start

    start = time.process_time()
    found = model.explain(texts(data.test))
    explain_seconds = time.process_time() - start

    answers = [Answer(str(one.label), [(span.start, span.end) for span in one.rationale]) for one in found]
    scores = data.score_test(answers)
    return Result(
        set=data.name,
        method="whyword",
        seed=seed,
        scores=scores,
        train_seconds=train_seconds,
        best_f1=scores["f1"],  # no hindsight for our own row: only the finished model is scored
        best_f1_seconds=train_seconds,
        texts_per_second=len(found) / explain_seconds,
        settings="defaults",
        versions=versions("whyword", "torch"),
    )
