"""Logistic regression on TF-IDF, explained by its heaviest words."""

import re
import time
from collections.abc import Sequence
from itertools import pairwise

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from .ranking import Weighed, f1_by_width, heaviest, weigh_words, width_curve
from .results import Result, versions
from .sets import BenchmarkSet, labels, texts

STRENGTHS = (1.0, 3.0, 10.0, 30.0)


def weigh(vectorizer: TfidfVectorizer, model: LogisticRegression, documents: Sequence[str]) -> list[Weighed]:
    """A word weighs its coefficient, and half of each of its bigrams', towards the predicted one of two classes."""
    token = re.compile(vectorizer.token_pattern)
    coefficients = dict(zip(vectorizer.get_feature_names_out(), model.coef_[0], strict=True))
    weighed = []
    for text, label in zip(documents, model.predict(vectorizer.transform(documents)), strict=True):
        sign = 1 if label == model.classes_[1] else -1
        terms = [(found.span(), found[0].lower()) for found in token.finditer(text)]
        tokens = [(span, sign * coefficients.get(term, 0.0)) for span, term in terms]
        for (left, first), (right, second) in pairwise(terms):
            half = sign * coefficients.get(f"{first} {second}", 0.0) / 2
            tokens += [(left, half), (right, half)]
        weighed.append(weigh_words(text, str(label), tokens))
    return weighed


def run(data: BenchmarkSet, *, seed: int) -> Result:
    start = time.process_time()
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    train, dev = vectorizer.fit_transform(texts(data.train)), vectorizer.transform(texts(data.dev))
    models = [LogisticRegression(C=c, class_weight="balanced").fit(train, labels(data.train)) for c in STRENGTHS]
    model = max(models, key=lambda fitted: balanced_accuracy_score(labels(data.dev), fitted.predict(dev)))
    train_seconds = time.process_time() - start

    on_dev = f1_by_width(data, data.dev, weigh(vectorizer, model, texts(data.dev)))
    width = max(on_dev, key=on_dev.__getitem__)
    start = time.process_time()
    weighed = weigh(vectorizer, model, texts(data.test))
    answers = heaviest(weighed, data.keep, width)
    explain_seconds = time.process_time() - start

    on_test = f1_by_width(data, data.test, weighed)
    return Result(
        set=data.name,
        method="tfidf",
        seed=seed,
        scores=data.score_test(answers),
        train_seconds=train_seconds,
        best_f1=max(on_test.values()),
        best_f1_seconds=train_seconds,
        texts_per_second=len(answers) / explain_seconds,
        settings=f"C {model.C:g}, width {width}",
        versions=versions("scikit-learn"),
        curve=width_curve(on_dev, on_test),
    )
