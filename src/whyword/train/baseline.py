"""A plain model that reads the whole text and quotes nothing, to show what quoting costs."""

from itertools import compress
from typing import Any

import numpy as np
import regex
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from whyword.arrays import Array, Mask
from whyword.model.targets import Target
from whyword.model.trained import Model
from whyword.text.words import has_unspaced_script, split_words

_TOKEN = regex.compile(r"\w+|\p{So}")
_MOST_WEIGHTS = 20_000_000  # over all classes, which bounds the memory
_CERTAIN = 1e3  # an output that no calibration or threshold overturns


def baseline_quality(
    model: Model, rows: list[Any], labels: list[Any], held_rows: list[Any], held_labels: list[Any], missed: int = 0
) -> float | None:
    """TF-IDF of words and bigrams with a linear model, in the measure of `held_out["accuracy"]`.

    Each of several labels or aspects has its own. None if the training rows have no word.
    """
    reader, held = model.reader, np.arange(len(rows) + len(held_rows)) >= len(rows)
    seen = reader.ignored.seen([text for row in (*rows, *held_rows) for text in reader.task.texts(row)])
    return held_out_quality(model.decider.target, seen, [*labels, *held_labels], [held], missed)


def held_out_quality(
    target: Target, seen: list[str], labels: list[Any], folds: list[Mask], missed: int = 0
) -> float | None:
    """On the rows of all `folds`, each decided by what the other rows teach. A pair's two texts are `seen` in turn."""
    parts, tokens, coded = len(seen) // len(labels), _tokens(seen), target.encode(labels)
    learned = np.repeat(~np.logical_and.reduce(folds), parts)  # The terms of several folds are counted once for all.
    if not any(compress(tokens, learned)):
        return None
    vectorizer = TfidfVectorizer(
        token_pattern=r"\S+", ngram_range=(1, 2), sublinear_tf=True, max_features=_MOST_WEIGHTS // target.width
    )
    terms = vectorizer.fit_transform(compress(tokens, learned))
    if not learned.all():
        terms = sparse.vstack((terms, vectorizer.transform(compress(tokens, ~learned))), format="csr")
        terms = terms[np.argsort(~learned, kind="stable").argsort()]
    features, truth = _features(terms, parts), np.concatenate([coded[held] for held in folds])
    splits = [(features[~held], coded[~held], features[held]) for held in folds]
    if target.choices is None:
        return target.quality(
            np.concatenate([Ridge().fit(x, y).predict(held) for x, y, held in splits])[:, None], truth
        )
    if coded.ndim == 1:
        return float(np.sum(np.concatenate([_decided(*split) for split in splits]) == truth) / (len(truth) + missed))
    decided = np.vstack([np.column_stack([_decided(x, answers, held) for answers in y.T]) for x, y, held in splits])
    return target.quality(np.where(target.columns(decided), _CERTAIN, -_CERTAIN), truth, missed)


def _decided(train: Any, coded: Array, held: Any) -> Array:
    if (coded == coded[0]).all():  # a label that every row has, or none
        return np.full(held.shape[0], coded[0])
    return LinearSVC(C=0.5, class_weight="balanced", tol=1e-3, random_state=0).fit(train, coded).predict(held)


def _tokens(texts: list[str]) -> list[str]:
    """Each text as its words without punctuation, with spaces between them in every script."""
    unspaced = [number for number, text in enumerate(texts) if has_unspaced_script(text)]
    words = split_words([texts[number] for number in unspaced])
    spaced = {number: " ".join(words.of(place)) for place, number in enumerate(unspaced)}
    return [" ".join(_TOKEN.findall(spaced.get(number, text))) for number, text in enumerate(texts)]


def _features(texts: Any, parts: int) -> Any:
    """A pair has each text's terms, and the two texts' cosine, without which a linear model cannot compare them."""
    if parts == 1:
        return texts
    first, second = texts[::2], texts[1::2]
    return sparse.hstack((first, second, sparse.csr_matrix(first.multiply(second).sum(axis=1))), format="csr")
