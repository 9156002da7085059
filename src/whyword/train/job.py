"""Step 2 of `fit`: read the rows, and split them into folds. The held-out rows are one of the folds."""

from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from whyword import recipe
from whyword.arrays import Array, Floats, Ints, Mask
from whyword.batches.batch import Batch
from whyword.batches.reader import Reader
from whyword.data.copies import near_copies
from whyword.data.dataset import Dataset
from whyword.data.holdout import folds_of
from whyword.errors import InputError
from whyword.game.checkpoint import CheckpointFile, sources_digest
from whyword.game.supervision import HELD_OUT, NO_FOLD, Supervision
from whyword.game.team import Team
from whyword.model.targets import Classes, Target
from whyword.players.devices import torch_device
from whyword.players.losses import loss_of
from whyword.train.reading import Frozen, reader_for
from whyword.train.request import Request
from whyword.train.tuner.plans import Plan
from whyword.train.unmeasured import with_guessed_labels


@dataclass(frozen=True)
class Job:
    request: Request
    team: Team
    checkpoints: CheckpointFile | None
    reader: Reader
    frozen: Frozen | None  # the encoder that is tried
    target: Target  # as the scorers learn it
    labelled: Supervision  # the training rows, and then the held-out ones

    @property
    def texts(self) -> list[Any]:
        """Those of `labelled`."""
        return self.request.data.rows + self.request.data.dev_rows

    @cached_property
    def folds(self) -> Ints:
        assert self.labelled.batch.folds is not None
        return self.labelled.batch.folds

    @cached_property
    def copies(self) -> Ints:
        """One number for each of `labelled` and its near-copies."""
        data = self.request.data
        return np.append(data.copies, data.copies.max(initial=0) + 1 + near_copies(data.dev_rows))

    @cached_property
    def training(self) -> Supervision:
        return self.labelled.take(np.flatnonzero(self.folds != HELD_OUT))

    @cached_property
    def held_out(self) -> Supervision:
        return self.labelled.take(np.flatnonzero(self.folds == HELD_OUT))

    @cached_property
    def plan(self) -> Plan:
        return Plan.of(self.request.settings, self.training.batch, self.training.marked_share)

    def learnable(self, folds: Ints, hidden: int | None) -> Mask:
        """Which rows of these `folds` a scorer may learn from, if one is `hidden`. A given dev set always is."""
        return (folds != hidden) & ((folds != HELD_OUT) | bool(self.request.data.held_out))

    def tuning_rows(self, rows: int, words: float = recipe.TUNING_WORDS) -> Ints:
        """The held-out rows, and then more folds until there are that many rows, or else words."""
        taken = self.folds == HELD_OUT
        for fold in range(1, self.folds.max() + 1):
            if taken.sum() < rows and self.labelled.batch.row_sizes[taken].sum() < words:
                taken |= self.folds == fold
        return np.flatnonzero(taken)

    def with_more(self, rows: list[Any], folds: Ints) -> Batch:
        """The labelled rows, and then these."""
        return replace(self.reader.rows(self.texts + rows).batch, folds=np.append(self.folds, folds))


def split(request: Request) -> Job:
    data, settings, team = request.data, request.settings, Team(torch_device(request.device))
    run = f"{version('whyword')} {data.fingerprint()} {settings.model_dump_json()} {request.seed}"
    if team.mean(float(team.decide(lambda: run) != run)):
        raise InputError("The workers have different data, settings or seeds. Give them all the same.")
    path = request.checkpoint
    checkpoints = None if path is None else CheckpointFile(Path(path), f"{run} {sources_digest(settings)}")
    reader, frozen = reader_for(request, team)
    if data.needs_guesses:
        unguessed = data
        data = team.decide(lambda: with_guessed_labels(unguessed, reader, settings, request.seed))
        request = request._replace(data=data)

    target, reading = data.target.trained, reader.rows(data.rows + data.dev_rows)
    coded = target.encode(data.target.for_training(data.labels + data.dev_labels))
    target, weights = _weighted(target, coded, data)
    folds = np.full(len(data.rows), NO_FOLD)
    if len(data.dev_rows) < recipe.TUNING_ROWS:
        folds = 1 + folds_of(data.copies, data.groups and data.groups[: len(data.rows)], recipe.FOLDS, request.seed)
        folds[np.bincount(folds)[folds] > len(folds) / 2] = NO_FOLD  # Too little would be left to learn from.
    batch = replace(reading.batch, folds=np.append(folds, np.full(len(data.dev_rows), HELD_OUT)))

    marks = None
    if data.spans is not None:
        asked = coded.shape[1] if target.by_presence else 1
        marks = np.stack([reading.marks(data.spans[own::asked]).astype("i1") for own in range(asked)], 1)
        marks = marks if target.by_presence else marks[:, 0]
    labelled = Supervision(batch, coded, (weights * loss_of(target).row_weights(coded)).astype("f4"), marks=marks)
    return Job(request, team, checkpoints, reader, frozen, target, labelled)


def _weighted(target: Target, coded: Array, data: Dataset) -> tuple[Target, Floats]:
    """A class's mean weight becomes its own, or else calibration on unweighted rows would undo it."""
    weights = np.ones(len(coded))
    if data.weights is None or data.dev_weights is None:
        return target, weights
    given = np.append(data.weights, data.dev_weights)
    if not isinstance(target, Classes) or data.chances is not None:
        weights[: len(given)] = given / given.mean()
        return target, weights
    own = coded[: len(given)]
    rows = np.bincount(own, minlength=target.width)  # A class with only a description has none.
    means = np.where(rows, np.bincount(own, given, target.width) / rows.clip(1), given.mean())
    weights[: len(given)] = given / means[own]
    return replace(target, weights=(means * (target.weights or 1)).tolist()), weights
