"""Two learners that never met the generator: one sees only a mask's shape, the other only words."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from whyword.arrays import Array, Floats, Mask
from whyword.batches.batch import Batch
from whyword.judge.credit import fair_weights
from whyword.judge.folds import Folds
from whyword.judge.terms import Terms
from whyword.model.targets import Target

MIN_LEARNING_ROWS = 20
MAX_LEARNING_ROWS = 3000
_TERMS = 300
_PLACES = 8


def mask_only_guesses(batch: Batch, mask: Mask, target: Target, coded: Array, folds: Folds) -> Array | None:
    """Each row's target as guessed by a forest from where the mask lies and how long it is."""
    shapes = _shapes(batch, mask)
    aims, weights = target.columns(coded), fair_weights(target, coded)

    def guess(learn: Array, held: Mask) -> Array:
        probe = ExtraTreesRegressor(24, min_samples_leaf=4, max_features=0.5, random_state=0)
        probe.fit(shapes[learn], np.squeeze(aims[learn]), weights[learn])
        return target.from_columns(probe.predict(shapes[held]).reshape(held.sum(), -1))

    return _out_of_fold(guess, folds, coded.shape, coded.dtype)


def independent_guesses(
    terms: Terms, views: list[Mask], lessons: list[Mask], target: Target, coded: Array, folds: Folds
) -> Array | None:
    """[rows, views] the guesses of a linear reader that learned from the words in each of `lessons`."""
    shown, taught = (np.stack([_contents(terms, mask) for mask in masks], axis=1) for masks in (views, lessons))
    aims, weights = target.columns(coded), fair_weights(target, coded)

    def guess(learn: Array, held: Mask) -> Array:
        reader = Ridge(alpha=2.0).fit(
            taught[learn].reshape(-1, shown.shape[2]),
            np.repeat(aims[learn], len(lessons), axis=0),
            np.repeat(weights[learn] / weights[learn].mean(), len(lessons)),
        )
        outputs = reader.predict(shown[held].reshape(-1, shown.shape[2])).reshape(held.sum(), len(views), -1)
        return target.from_columns(outputs)

    return _out_of_fold(guess, folds, (len(coded), len(views)), coded.dtype)


def _out_of_fold(
    guess: Callable[[Array, Mask], Array], folds: Folds, shape: tuple[int, ...], dtype: Any
) -> Array | None:
    """None if some fold leaves too little to learn from."""
    if any(learn.sum() < MIN_LEARNING_ROWS for learn, _ in folds.splits):
        return None
    guesses = np.empty(shape, dtype)
    for learn, held in folds.splits:
        rows = np.random.default_rng(0).permutation(np.flatnonzero(learn))[:MAX_LEARNING_ROWS]
        guesses[held] = guess(rows, held)
    return guesses


def _shapes(batch: Batch, mask: Mask) -> Floats:
    """[rows, features] positions and lengths, in words and as shares of the text."""
    sizes, kept, pieces = batch.sizes, batch.count(mask), batch.count(batch.piece_starts(mask))
    starts = batch.bounds[:-1]
    before = np.minimum.reduceat(np.where(mask, batch.position, sizes[batch.text]), starts)
    after = sizes - 1 - np.maximum.reduceat(np.where(mask, batch.position, -1), starts)
    place = batch.text * _PLACES + batch.position * _PLACES // sizes[batch.text]
    spread = np.bincount(place[mask], minlength=len(sizes) * _PLACES).reshape(-1, _PLACES)
    centre = np.add.reduceat(mask * (batch.position + 0.5), starts) / np.maximum(kept, 1)
    lengths = np.column_stack((kept, before, after, centre))
    others = sizes, pieces, kept / np.maximum(pieces, 1), kept % 2, before % 2, spread / np.maximum(kept, 1)[:, None]
    return np.column_stack((lengths, lengths / sizes[:, None], *others)).reshape(len(batch), -1)


def _contents(terms: Terms, mask: Mask) -> Floats:
    """[rows, features] a mean of the frozen word vectors, and TF-IDF of the commonest terms. No label is used."""
    batch = terms.batch
    texts, frequency = len(batch.sizes), np.bincount(batch.ids, minlength=len(batch.vectors))
    rarity = 1 / (1 + 200 * frequency / len(batch.ids))
    places = batch.text[mask], batch.ids[mask]
    bags = sparse.csr_array((rarity[batch.ids[mask]], places), shape=(texts, len(batch.vectors)), dtype=np.float32)
    usual = np.average(batch.vectors, axis=0, weights=rarity * frequency).astype(np.float32)
    meaning = normalize(bags @ (batch.vectors - usual))
    top, holders = terms.commonest(_TERMS)
    wording = normalize(np.log1p(terms.counts(mask)[:, top].toarray()) * np.log1p(texts / (holders + 1)))
    if batch.parts == 1:
        return np.hstack((meaning, wording), dtype=np.float32)
    first, second = meaning[::2], meaning[1::2]
    alike = [2 * (part[::2] * part[1::2]).sum(axis=1, keepdims=True) for part in (meaning, wording)]
    return np.hstack((first * second, (first + second) / 2, wording[1::2] / 2, *alike), dtype=np.float32)
