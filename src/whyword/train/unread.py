"""Settle which text no player reads. Where boilerplate tells much about the labels, only the user knows what it is."""

import logging
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from whyword import recipe
from whyword.data import checks
from whyword.data.copies import near_copies
from whyword.data.dataset import Dataset
from whyword.data.holdout import folds_of
from whyword.errors import InputError
from whyword.io.tables.names import counted
from whyword.judge.boilerplate import Line, recurring_lines
from whyword.settings import Settings
from whyword.tasks import task_of
from whyword.text.ignoring import Ignored
from whyword.text.lines import line_keys, without_lines
from whyword.train.baseline import held_out_quality
from whyword.train.choices import worth_of_lines

_SHOWN = 5  # lines

log = logging.getLogger("whyword")


class Unread(NamedTuple):
    ignored: Ignored
    gain: float | None = None  # what the boilerplate lines would add, where that was measured


def with_blanks(texts: Any, settings: Settings) -> Any:
    """A row that `ignore` covers wholly is blank, and so is left out like any other."""
    if not settings.ignore:
        return texts
    rows, ignored = checks.as_rows(texts), Ignored(settings.ignore)
    (task := task_of(rows)).check(rows)
    read = [not all(map(ignored.blank, task.texts(row))) for row in rows]
    if rows and not any(read):
        raise InputError("No text has a word that is not ignored. Check the phrases and patterns of ignore.")
    return [row if own else "" if task.parts == 1 else ("", "") for row, own in zip(rows, read, strict=True)]


def unread_in(data: Dataset, settings: Settings, seed: int) -> Unread:
    """Raises the question, as an InputError, that `boilerplate="auto"` leaves to the user."""
    ignored = Ignored(settings.ignore)
    if settings.boilerplate == "keep" or (settings.boilerplate == "auto" and data.target.by_presence):
        return Unread(ignored)
    rows, labels = (
        (data.rows + data.dev_rows, data.labels + data.dev_labels) if data.held_out else (data.rows, data.labels)
    )
    seen = ignored.seen([text for row in (*rows, *data.unlabelled) for text in data.task.texts(row)])
    classes = [own for own in data.target.strata(labels) for _ in range(data.task.parts)]
    if not (lines := recurring_lines(seen, classes)):
        return Unread(ignored)
    ignored = replace(ignored, lines=line_keys([line.plain for line in lines]))
    gain = _gain(data, seen[: len(rows) * data.task.parts], labels, ignored, seed)
    found = f"{counted(len(lines), 'recurring line')}{worth_of_lines(gain, data.target.wording.measure)}"
    if settings.boilerplate == "auto" and gain is not None and gain >= recipe.ASKING_GAIN:
        raise InputError(
            f"The texts have {found}. {_commonest(lines)}\n"
            "If they give the label away, as a footer added after the decision would, train with --boilerplate ignore. "
            "If they are the evidence, as the answers in a form are, train with --boilerplate keep. "
            'In Python, set boilerplate="ignore" or "keep".'
        )
    log.info(f"Ignoring {found}. {_commonest(lines)}")
    return Unread(ignored, gain)


def _gain(data: Dataset, seen: list[str], labels: list[Any], ignored: Ignored, seed: int) -> float | None:
    """Out of fold. None where too few rows have such lines for them to matter, or no fold can be made."""
    parts, target = data.task.parts, data.target
    texts = np.array([seen, without_lines(seen, ignored.lines)], object).reshape(2, len(labels), parts)
    if data.needs_guesses or (texts[0] != texts[1]).any(axis=1).mean() < recipe.ASKING_GAIN:
        return None
    rows = np.random.default_rng(seed).permutation(len(labels))[: recipe.GAIN_ROWS]
    sizes = np.array([sum(map(len, row)) for row in texts[0, rows]])  # The longest are the first to be left out.
    rows = rows[sizes.argsort(kind="stable")[: np.sort(sizes).cumsum().searchsorted(recipe.GAIN_CHARACTERS) + 1]]
    groups = data.groups and [data.groups[row] for row in rows]
    fold = folds_of(near_copies(list(map(tuple, texts[1, rows]))), groups, recipe.GAIN_FOLDS, seed)
    if len(folds := [fold == own for own in np.unique(fold)]) < 2:
        return None
    kept, left = (
        held_out_quality(target, own.ravel().tolist(), [labels[row] for row in rows], folds) for own in texts[:, rows]
    )
    return None if kept is None or left is None else kept - left


def _commonest(lines: list[Line]) -> str:
    worded = [line for line in lines if line.plain] or lines
    return "The commonest:" + "".join(f"\n  {line.texts:>6,} texts: {line.spelled!r:.100}" for line in worded[:_SHOWN])
