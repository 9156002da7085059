"""What the training loop is given: the rows as examples, and an n-gram reader that is already fitted."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from whyword.arrays import Array, Floats, Mask
from whyword.data.copies import near_copies
from whyword.data.dataset import Dataset
from whyword.data.holdout import families
from whyword.game.examples import Examples
from whyword.game.team import Team
from whyword.model.batch import Batch
from whyword.model.linear import LinearReader
from whyword.model.reader import UNMARKED, Reader
from whyword.model.targets import Chances, Target
from whyword.settings import Settings
from whyword.text.words import Words
from whyword.train.cross_validation import FOLDS, Trial, folds_of
from whyword.train.readers import choose_reader
from whyword.train.ridge import fit_linear_reader

HANDFUL = 100  # Fewer held-out rows than this lean on cross-validation.
MOST_LABELLED = 2000  # rows that are cross-validated. Its time grows with the cube of their number.
MOST_GUESSED = 2500  # rows
_GUESSED_CHARACTERS = 1_500_000


@dataclass(frozen=True)
class Lessons:
    target: Target
    train: Examples
    dev: Examples
    linear: LinearReader | None = None
    prior: Trial | None = None  # where the held-out rows are a handful
    final: LinearReader | None = None  # also fitted on that handful, for when they have been used
    upheld: Callable[[Mask], Floats] | None = None  # whether a teacher keeps its decisions from these words of `dev`
    figures: dict[str, Any] = field(default_factory=dict)


def labelled_lessons(data: Dataset, reader: Reader, words: Words | None) -> Lessons:
    """`words` are those of `data.rows`, where the caller has them."""
    target = data.target.trained
    coded, dev_coded = (target.encode(data.target.for_training(own)) for own in (data.labels, data.dev_labels))
    if isinstance(target, Chances):
        assert data.chances is not None
        coded = target.coded(data.chances)
    weights: Floats = np.ones(len(coded))
    if data.weights is not None:
        target, weights = target.weighted(coded, data.weights)
    reading = reader.rows(data.rows, words)
    marks = None
    if data.spans is not None and target.by_presence:
        questions = coded.shape[1]
        marks = np.stack(
            [reading.marks(data.spans[question::questions]).astype("i1") for question in range(questions)], 1
        )
    elif data.spans is not None:
        marks = reading.marks(data.spans)
    train = Examples(reading.batch, coded, (weights * target.row_weights(coded)).astype(np.float32), marks)
    return Lessons(target, train, Examples(reader.rows(data.dev_rows).batch, dev_coded, np.ones(len(data.dev_rows))))


def with_reader(lessons: Lessons, data: Dataset, reader: Reader, settings: Settings, seed: int, team: Team) -> Lessons:
    """Cross-validates where there is a choice to make, or the held-out rows are too few to weigh the reader."""
    target, train, dev = lessons.target, lessons.train, lessons.dev
    held = len(data.held_out)  # A dev set of the user's own is never learned from.
    rows = [*data.rows, *data.dev_rows[:held]]
    handful = len(dev) < HANDFUL
    undecided = bool(data.unlabelled) or (reader.context is not None and settings.encoder == "auto")
    wanted = (undecided or handful) and len(rows) <= MOST_LABELLED and data.chances is None
    folds = folds_of(families(near_copies(rows), data.groups), seed) if wanted else np.zeros(0, int)
    if len(np.unique(folds)) < FOLDS:
        return replace(lessons, linear=team.decide(lambda: fit_linear_reader(train, target)))

    unlabelled = _sample(data.unlabelled, seed)
    batch = reader.rows(rows + unlabelled).batch
    coded = np.concatenate((train.coded, dev.coded[:held]))
    weights = np.append(train.weights, target.row_weights(dev.coded[:held]) * _own_weights(data, coded))
    labelled = Examples(batch.take(np.arange(len(rows))), coded, weights)
    readers = ("builtin",) * (settings.encoder != "frozen") + ("frozen",) * (reader.context is not None)
    choice = team.decide(lambda: choose_reader(batch, labelled, len(train), folds, target, readers, handful=handful))

    lessons = replace(lessons, figures=choice.figures | {"guessed_rows": len(unlabelled) * bool(choice.route.guesser)})
    if choice.guesses is not None:
        used = batch.take(np.r_[: len(train), len(rows) : len(batch)])
        lessons = replace(lessons, train=_with_guesses(train, used, target.from_columns(choice.guesses), target))
    if choice.linear is not None:
        prior = choice.trials[choice.route] if handful else None
        return replace(lessons, linear=choice.linear, prior=prior, final=choice.final)
    plain = replace(
        train, batch=replace(train.batch, context=reader.context if choice.route.reader == "frozen" else None)
    )
    return replace(lessons, linear=team.decide(lambda: fit_linear_reader(plain, target)))


def _own_weights(data: Dataset, coded: Array) -> Floats | float:
    """What is left of the user's weights for the held-out rows, once the classes have had their part."""
    if data.weights is None or data.dev_weights is None:
        return 1.0
    return data.target.trained.weighted(coded, np.append(data.weights, data.dev_weights))[1][len(data.weights) :]


def _sample(rows: list[Any], seed: int) -> list[Any]:
    order = np.random.default_rng(seed).permutation(len(rows))[:MOST_GUESSED]
    sizes = np.cumsum([len("".join(rows[row])) for row in order])
    return [rows[row] for row in order[sizes <= _GUESSED_CHARACTERS]]


def _with_guesses(train: Examples, batch: Batch, guessed: Array, target: Target) -> Examples:
    marks = train.marks
    if marks is not None:
        marks = np.concatenate((marks, np.full((len(batch.ids) - len(marks), *marks.shape[1:]), UNMARKED, marks.dtype)))
    weights = np.append(train.weights, target.row_weights(guessed))
    return Examples(batch, np.concatenate((train.coded, guessed)), weights, marks)
