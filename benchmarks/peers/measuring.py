"""Train one peer on one set, choose its settings on the dev rows, and score it on the test rows."""

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peers.questions import Candidate, Questions
from benchmarks.peers.quoting import WIDTHS, Shape, explanations
from benchmarks.runs import Result
from benchmarks.scoring import score
from benchmarks.sets import NOT_ENGLISH, Parts, read_set, reference_settings
from whyword.arrays import Array

CAUTIONS = sorted(np.arange(-3, 3.1, 0.125).tolist(), key=abs)  # The mildest wins a tie.


def perform(module: str, name: str, seed: int, data: Path, on_test: bool) -> Result:
    peer = import_module(f"benchmarks.peers.{module}")
    language = {}
    if hasattr(peer, "ENGLISH") and name in NOT_ENGLISH:
        language["encoder"] = import_module("benchmarks.peers.encoder").MULTILINGUAL
    parts = read_set(data, name)
    parts = replace(parts, dev=parts.test) if on_test else parts
    return figures(partial(peer.candidates, seed=seed, **language), parts, reference_settings(name))


def figures(candidates: Any, parts: Parts, reference: dict[str, Any]) -> Result:
    train, dev, test = parts.train, parts.dev, parts.test
    questions = Questions(train.labels)
    texts, truth = train.texts, questions.encode(train.labels)
    if dev is not None:
        caution, best = _chosen(candidates(questions, texts, truth, dev.texts), questions, questions.encode(dev.labels))
    else:  # A fifth of the rows choose the settings, which then learn from all.
        held = np.random.default_rng(0).permutation(len(texts)) % 5 == 0
        trained = candidates(questions, list(compress(texts, ~held)), truth[~held], list(compress(texts, held)))
        caution, best = _chosen(trained, questions, truth[held])
        best = next(own for own in candidates(questions, texts, truth, texts[:1]) if own.settings == best.settings)

    started = time.process_time()
    given = questions.decide(best.scores(test.texts), caution)
    cost = {"cpu_seconds": best.seconds, "texts_per_second": len(test) / (time.process_time() - started)}
    chosen: dict[str, Any] = {"model": best.settings, "caution": caution}
    if dev is None or best.word_scores is None or not any(dev.rationales):
        return score(test, explanations(questions, test.texts, given)) | cost | {"settings": chosen}

    explain = partial(explanations, questions, keep=reference["keep"], background=reference.get("background"))
    dev_given = questions.decide(best.on_dev, caution)
    dev_scores, test_scores = (list(map(questions.centred, best.word_scores(own.texts))) for own in (dev, test))
    shapes: tuple[Shape, ...] = (*WIDTHS, "sentence") if reference.get("unit") == "sentence" else WIDTHS
    shape = max(shapes, key=lambda own: score(dev, explain(dev.texts, dev_given, dev_scores, shape=own)).get("f1", 0))
    found = explain(test.texts, given, test_scores, shape=shape)
    return score(test, found) | cost | {"settings": chosen | {"shape": shape}}


def _chosen(trained: Iterable[Candidate], questions: Questions, truth: Array) -> tuple[float, Candidate]:
    def tuned(candidate: Candidate) -> tuple[float, float, Candidate]:
        quality = {own: questions.micro_f1(questions.decide(candidate.on_dev, own), truth) for own in CAUTIONS}
        return max(quality.values()), max(quality, key=quality.__getitem__), candidate

    return max(map(tuned, trained), key=lambda own: own[0])[1:]
