"""Fit the n-gram reader: penalised least squares, solved by conjugate gradients."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from whyword.arrays import Floats
from whyword.game.examples import Examples
from whyword.model.batch import Batch
from whyword.model.linear import Design, Features, LinearReader
from whyword.model.targets import Target
from whyword.text.grams import BITS, pair_buckets

_REFITS, _LEFT_OUT = 2, 1e-3
MIN_TEXTS = 2  # What stands in one text cannot be learned from, and is often a name.
MAX_FEATURES = 300_000
MAX_WEIGHTS = 8_000_000  # Many classes get fewer features.
_ITERATIONS, _TOLERANCE = 60, 0.01
_BLOCK, _BLOCK_WORDS = 4096, 400_000  # texts, and words, that are counted at once
_LEAST_LEANING = 0.2


def fit_linear_reader(train: Examples, target: Target, lessons: Examples | None = None) -> LinearReader:
    """The features come from `train`. `lessons` are what it learns from, where that is more than those rows."""
    features = sharpened(choose_features(train.batch, target.width), train.batch, target.indicators(train.coded))
    features = features if train.batch.context is None else with_context(features, train.batch)
    lessons = lessons or train
    columns, weights = target.columns(lessons.coded), target.column_weights(lessons.coded, lessons.weights)
    design = features.by_row(lessons.batch)
    return fit_ridge(features, design, columns, weights, target, penalty=target.penalty, refits=_REFITS)


def fit_ridge(
    features: Features, design: Design, columns: Floats, weights: Floats, target: Target, *, penalty: float, refits: int
) -> LinearReader:
    """Where the target is classes, a row that is more than right should cost nothing.

    So in each of the `refits` such rows are left out, which is Newton's method for a linear SVM.
    """
    design = design.as_matrices()
    aims, weights = target.contrasts(columns.T).T, weights / weights.mean(axis=0)
    found = _ridge(design, aims, weights, penalty)
    for _ in range(refits if target.has_margins else 0):
        beyond = (design.outputs(*found[:2]) + found[2] - aims) * (2 * columns - 1) > 0
        found = _ridge(design, aims, weights * np.where(beyond, _LEFT_OUT, 1), penalty)
    by_gram, by_vector = (target.contrasts(part.T).T.astype(np.float16).astype(np.float32) for part in found[:2])
    bias = target.contrasts(found[2][:, None])[:, 0].astype(np.float32)
    return LinearReader(features, np.ascontiguousarray(by_gram), np.ascontiguousarray(by_vector), bias)


def with_context(features: Features, batch: Batch) -> Features:
    """With the frozen encoder's states, centred on those of these texts."""
    sample = next(batch.parts_of(_BLOCK_WORDS))[1]
    sums, counts = zip(*((states.sum(axis=0, dtype=float), len(states)) for _, states in sample.states()), strict=True)
    return replace(features, mean_state=(np.sum(sums, axis=0) / sum(counts)).astype(np.float32))


def choose_features(batch: Batch, outputs: int) -> Features:
    """The commonest of the n-grams that stand in several texts."""
    assert batch.grams is not None
    grams, texts = batch.grams, len(batch.sizes)
    ones = np.ones(len(grams.buckets), bool)
    in_word = sparse.csr_array((ones, grams.buckets, grams.bounds[::2]), shape=(len(batch.vectors), 1 << BITS))
    holds = sparse.csr_array((batch.real, batch.ids, batch.bounds), shape=(texts, len(batch.vectors)), copy=True)
    pairs = pair_buckets(grams.cores, batch.ids, batch.bounds)
    has_pair = sparse.csr_array((batch.real, pairs, batch.bounds), shape=(texts, 1 << BITS), copy=True)
    holds.sum_duplicates()
    has_pair.sum_duplicates()
    counts = np.bincount(has_pair.indices, minlength=1 << BITS)
    for start in range(0, texts, _BLOCK):
        counts += np.bincount((holds[start : start + _BLOCK] @ in_word).indices, minlength=1 << BITS)
    common = np.flatnonzero(counts >= MIN_TEXTS)
    buckets = np.sort(common[np.argsort(-counts[common], kind="stable")[: min(MAX_FEATURES, MAX_WEIGHTS // outputs)]])

    def rarity(texts_with: np.ndarray) -> Floats:
        return (np.log((1 + texts) / (1 + texts_with)) + 1).astype(np.float32)

    texts_with_word = np.bincount(holds.indices, minlength=len(batch.vectors))
    centre = np.average(batch.vectors, axis=0, weights=texts_with_word * rarity(texts_with_word))
    return Features(buckets.astype(np.int32), np.append(np.float32(0), rarity(counts[buckets])), centre.astype("f4"))


def sharpened(features: Features, batch: Batch, indicators: Floats) -> Features:
    """Give more weight to features that go with some kind of row, after Wang and Manning (2012).

    `indicators` [rows, kinds] say which kinds each row is of.
    """
    counts = np.zeros((len(features.rarity), indicators.shape[1]), np.float32)
    for rows, part in batch.parts_of(_BLOCK_WORDS):
        design = features.design(part).summed(part.bounds[:: part.parts]).as_matrices()
        counts += (design.line_grams() > 0).T.astype(np.float32) @ indicators[rows]
    expected = counts.sum(axis=1, keepdims=True) * counts.sum(axis=0) / max(counts.sum(), 1)
    leaning = np.abs(np.log((counts + 1) / (expected + 1))).max(axis=1)
    return replace(features, rarity=(features.rarity * np.sqrt(_LEAST_LEANING + leaning)).astype(np.float32))


def _ridge(design: Design, aims: Floats, weights: Floats, penalty: float) -> tuple[Floats, Floats, Floats]:
    """The n-grams' weights, the vector's and the bias, for `aims` [rows, outputs] and `weights` [rows, 1 or outputs].

    It solves for the rows, which are fewer than the features.
    """
    roots = np.sqrt(weights).astype(np.float32)

    def centred(values: Floats) -> Floats:  # leaves the bias out of the penalty
        return values - roots * (roots * values).sum(axis=0) / np.square(roots).sum(axis=0)

    def kernel(duals: Floats) -> Floats:
        return centred(roots * design.outputs(*_weights(design, roots * centred(duals)))) + penalty * duals

    duals = _solve(kernel, centred(roots * aims))
    found = _weights(design, roots * centred(duals))
    return *found, ((aims - design.outputs(*found)) * weights).sum(axis=0) / weights.sum(axis=0)


def _weights(design: Design, duals: Floats) -> tuple[Floats, Floats]:
    by_gram, by_vector = np.split(design.slots.T @ duals, [design.grams.shape[0]])
    return design.grams.T @ by_gram + design.pairs.T @ duals, np.vstack(
        (design.vectors.T @ by_vector, design.context.T @ duals)
    )


def _solve(product: Callable[[Floats], Floats], wanted: Floats) -> Floats:
    """All columns at once, where SciPy's solver would pass over the features once for each."""
    found, residual, direction = np.zeros_like(wanted), wanted.copy(), wanted.copy()
    size = first = np.square(residual).sum(axis=0)
    for _ in range(_ITERATIONS):
        if (size <= _TOLERANCE**2 * first).all():
            break
        turned = product(direction)
        step = size / ((direction * turned).sum(axis=0) + 1e-20)
        found += step * direction
        residual -= step * turned
        size, before = np.square(residual).sum(axis=0), size
        direction = residual + size / (before + 1e-20) * direction
    return found
