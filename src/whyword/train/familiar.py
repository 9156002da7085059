"""Learn what the training texts are like, and how unlike them a new text of the same kind may be."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from whyword import recipe
from whyword.arrays import Floats, Ints, Mask
from whyword.batches.batch import Batch
from whyword.data.copies import near_copies
from whyword.data.holdout import folds_of
from whyword.game.supervision import HELD_OUT
from whyword.model.familiarity import Centroids, Familiarity, TfIdf, buckets_of, unit_rows
from whyword.train.job import Job

_MOST_ROWS = 20_000  # that the centroids are made of
_ROUNDS = 8  # of k-means
_USUAL_LENGTHS, _LONGEST, _LEAST_SPREAD = (0.01, 0.99), 20.0, 0.4  # quantiles; the other two are in log words


class Familiar(NamedTuple):
    judged: Familiarity  # without the held-out rows
    final: Familiarity
    marked: Ints  # the rows of `Job.labelled` that were found unfamiliar out of fold


def learn_familiarity(job: Job) -> Familiar:
    """The bar comes from measuring each fold against the centroids of the others."""
    rows, batch, classes = _sample(job)
    texts, folds = _Texts(batch, classes, job.request.seed), np.asarray(batch.folds)
    if (folds < HELD_OUT).all():  # No row has a label, and nearly all are copies of one.
        folds = 1 + rows % recipe.FOLDS
    centroids: dict[int, Centroids] = {}
    measured: list[tuple[Floats, Floats]] = []
    for fold in np.unique(folds[folds >= HELD_OUT]).tolist():
        if sum(len(lengths) for _, lengths in measured) < recipe.FAMILIAR_ROWS:
            centroids[fold] = texts.centroids(job.learnable(folds, fold))
            measured.append(centroids[fold].measures(batch.take(np.flatnonzero(folds == fold))))
    final = texts.centroids(job.learnable(folds, None))
    measures, lengths = map(np.concatenate, zip(*measured, strict=True))
    familiarity = _calibrated(final, measures, lengths)
    marked = np.concatenate([rows[folds == fold] for fold in centroids])[familiarity.under_bar(measures, lengths)]
    return Familiar(replace(familiarity, centroids=centroids.get(HELD_OUT, final)), familiarity, marked)


def _sample(job: Job) -> tuple[Ints, Batch, Floats]:
    """Labelled rows and, if those are few, unlabelled ones: their places, their batch, and 1 for their classes."""
    data, target, rng = job.request.data, job.target, np.random.default_rng(job.request.seed)
    batch, classes = job.labelled.batch, target.columns(job.labelled.coded) * target.scored
    more = [data.unlabelled[row] for row in rng.permutation(len(data.unlabelled))]
    more = more[: max(recipe.FAMILIAR_ROWS - len(batch), 0)]
    sizes = np.cumsum([sum(map(len, data.task.texts(row))) for row in more])
    if more := more[: sizes.searchsorted(recipe.FAMILIAR_CHARACTERS)]:
        batch = job.with_more(more, 1 + folds_of(near_copies(more), None, recipe.FOLDS, job.request.seed))
    rows = np.sort(rng.permutation(len(batch))[:_MOST_ROWS])
    return rows, batch.take(rows), np.pad(classes, ((0, len(more)), (0, 0)))[rows]


class _Texts:
    """What is worked out once, for the centroids of every fold."""

    def __init__(self, batch: Batch, classes: Floats, seed: int) -> None:
        assert batch.grams is not None
        self.batch, self.buckets = batch, np.unique(buckets_of(batch))[1:]  # The first is the gap mark's.
        self.holds = TfIdf.of(batch, self.buckets, np.ones(len(self.buckets) + 1, "f4")).by_word.matrix()[:, 1:]
        self.holds.sum_duplicates()
        self.distinct = np.zeros(len(batch), bool)  # Copies of a text count once.
        self.distinct[np.unique(batch.grams.copies(batch.ids, batch.bounds[:: batch.parts]), return_index=True)[1]] = 1
        by_id = TfIdf.of(batch, *self._vocabulary(self.distinct, len(self.buckets))).by_id
        self.places = unit_rows(by_id @ batch.vectors)
        self.kinds = np.hstack((classes, _clusters(self.places, seed)), dtype=np.float32)

    def centroids(self, wanted: Mask) -> Centroids:
        rows = np.flatnonzero(wanted & self.distinct)
        kinds = np.pad(self.kinds[rows], ((0, 0), (0, 1)), constant_values=1)
        kinds = kinds[:, kinds.sum(axis=0) >= recipe.LEAST_CENTROID_TEXTS]
        most = recipe.MOST_CENTROID_WEIGHTS // max(kinds.shape[1], 1)
        buckets, rarity = self._vocabulary(wanted & self.distinct, most)
        words = TfIdf.of(self.batch, buckets, rarity).by_word.matrix()[rows].T @ kinds
        words[0] = 0
        places = self.places[rows] if kinds.size else 0 * self.places  # The mean of a few would give them away.
        centre, variance = places.mean(axis=0), places.var(axis=0)
        spread = np.sqrt(variance + 0.1 * variance.mean() + 1e-9)
        vectors = kinds[:, :-1].T @ unit_rows((self.places[rows] - centre) / spread)  # All together, they cancel out.
        return Centroids(buckets, rarity, _saved(words.T), centre, spread, _saved(vectors))

    def _vocabulary(self, rows: Mask, most: int) -> tuple[Ints, Floats]:
        """The commonest of the words that stand in several of these texts, and their rarity."""
        texts = np.bincount(self.holds[rows].indices, minlength=len(self.buckets))
        common = np.flatnonzero(texts >= recipe.LEAST_FEATURE_TEXTS)
        known = np.sort(common[np.argsort(-texts[common], kind="stable")[:most]])
        return self.buckets[known], (np.log((1 + rows.sum()) / (1 + np.append(0, texts[known]))) + 1).astype("f4")


def _saved(sums: Any) -> Floats:
    """Rounding now makes a loaded model equal the trained one."""
    return np.ascontiguousarray(unit_rows(sums).T.astype(np.float16), np.float32)


def _clusters(places: Floats, seed: int) -> Floats:
    """[rows, clusters] 1 for each row's own, by spherical k-means."""
    places = unit_rows(places - places.mean(axis=0))
    count = min(recipe.FAMILIAR_CLUSTERS, 1 + len(places) // (4 * recipe.LEAST_CENTROID_TEXTS))
    centres = places[np.random.default_rng(seed).permutation(len(places))[:count]]
    for _ in range(_ROUNDS):
        members = np.eye(count, dtype=np.float32)[(places @ centres.T).argmax(axis=1)]
        centres = unit_rows(members.T @ places)
    return members


def _calibrated(centroids: Centroids, measures: Floats, lengths: Floats) -> Familiarity:
    """Short texts have a lower bar, as they share fewer words with anything. Outside the usual lengths it rises."""
    short, long = np.quantile(lengths, _USUAL_LENGTHS)
    usual = lengths.clip(short, long) - lengths.clip(short, long).mean()
    slopes = recipe.LENGTH_ALLOWANCE * (usual @ measures) / (usual @ usual + 1)
    weights = np.multiply(recipe.LIKENESS_WEIGHTS, (1, measures[:, 1].mean() ** 2, 1))  # Loose vectors say little.
    scales = weights / weights.mean() / ((measures - np.outer(usual, slopes)).std(axis=0) + 0.01)
    knots = np.array([-1, short, long + 1e-6, _LONGEST])
    inside = knots.clip(short, long)
    bars = inside * (slopes @ scales) + recipe.ODD_LENGTH * abs(knots - inside) / max(lengths.std(), _LEAST_SPREAD)
    spare = measures @ scales - np.interp(lengths, knots, bars)
    bar = np.quantile(spare, recipe.UNFAMILIAR_SHARE, method="weibull") - 1e-4  # Equal texts all stay above it.
    return Familiarity(centroids, scales, knots, bars + bar)
