"""A linear SVM on TF-IDF. A word's score is its part in the features that it holds."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.baseline import tfidf_pipeline
from benchmarks.peers.questions import Candidate, Questions
from whyword.arrays import Array


def candidates(questions: Questions, texts: list[str], truth: Array, dev: list[str], seed: int) -> Iterator[Candidate]:
    for characters in (False, True):
        started = time.process_time()
        (_, union), (_, svm) = tfidf_pipeline(characters=characters).steps
        weights, biases = questions.linear(svm, union.fit_transform(texts), truth)
        seconds, scores = time.process_time() - started, partial(_scores, union, weights, biases)
        settings = "words and characters" if characters else "words"
        yield Candidate(settings, seconds, scores, partial(_word_scores, union, weights), scores(dev))


def _scores(union: Any, weights: Array, biases: Array, texts: list[str]) -> Array:
    return union.transform(texts) @ weights + biases


def _word_scores(union: Any, weights: Array, texts: list[str]) -> Iterator[Array]:
    """What a feature adds to the text's score is shared among the words that hold it."""
    words = [text.split() for text in texts]
    held = sparse.hstack([_held(view, words) for _, view in union.transformer_list], format="csr")
    start = 0
    for own, features in zip(words, union.transform(texts), strict=True):
        shares = held[start : start + len(own)][:, features.indices]
        adds = features.data / np.maximum(np.asarray(shares.sum(axis=0))[0], 1)
        yield shares @ (adds[:, None] * weights[features.indices])
        start += len(own)


def _held(view: Any, words: list[list[str]]) -> Any:
    """[all words, the view's features] in proportion to how often each word holds each feature."""
    counter = CountVectorizer(analyzer=view.build_analyzer(), vocabulary=view.vocabulary_)

    def counts(strings: list[str]) -> Any:
        distinct: dict[str, int] = {}
        rows = [distinct.setdefault(string, len(distinct)) for string in strings]
        return counter.transform(distinct)[rows]

    every = [word for own in words for word in own]
    if view.analyzer != "word":
        return counts(every)
    before = [word for own in words for word in ["", *own][:-1]]
    after = [word for own in words for word in [*own, ""][1:]]
    left, right = (counts(list(map(" ".join, zip(*pair, strict=True)))) for pair in ((before, every), (every, after)))
    return left - counts(before) + right - counts(after)  # A bigram is held by both its words.
