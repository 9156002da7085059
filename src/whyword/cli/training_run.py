"""A training run as the command line shows it: progress, Ctrl-C, resuming and saving."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import typer

from whyword.cli.console import say, training_progress
from whyword.cli.training_summary import summarise
from whyword.deploy.workers import launched
from whyword.errors import InputError
from whyword.estimator import RationaleEstimator, TrainingInterrupted
from whyword.game.checkpoint import ForeignCheckpoint
from whyword.judge.auditing import audit
from whyword.saving.store import is_model, is_unfinished
from whyword.train.baseline import baseline_quality

_INTERRUPTED = 130


def train_and_save(
    estimator: RationaleEstimator,
    texts: list[Any],
    labels: list[Any] | None,
    out: Path,
    *,
    resume: bool = False,
    **extras: Any,
) -> None:
    """The same command continues an unfinished run by itself; `resume` makes it an error if it cannot."""
    place = out.resolve()
    place.parent.mkdir(parents=True, exist_ok=True)
    checkpoint = place.with_name(f"{place.name}.checkpoint")
    if resume and not checkpoint.exists():
        raise InputError(f"There is no unfinished run to resume: {checkpoint} does not exist.")
    try:
        with training_progress() as progress:
            try:
                fitted = estimator._fit(texts, labels, progress=progress, checkpoint=checkpoint, **extras)
            except ForeignCheckpoint:
                if resume or launched().size > 1:  # The other workers are already past the start.
                    raise
                say("Starting afresh: the unfinished run for this folder had other data, vectors, settings or release.")
                checkpoint.unlink()
                fitted = estimator._fit(texts, labels, progress=progress, checkpoint=checkpoint, **extras)
    except TrainingInterrupted:
        with _without_interrupts():
            partial = _place_for_partial(out)
            estimator.save(partial)
        say(f"Interrupted. Saved the best model so far to {partial}. Repeat the command to resume training.")
        raise typer.Exit(_INTERRUPTED) from None
    except KeyboardInterrupt:
        say("Interrupted before there was a model to save.")
        raise typer.Exit(_INTERRUPTED) from None
    (rows, _, judged), checks = fitted, None
    with _without_interrupts():
        try:
            if rows.graded.rows:
                checks = audit(judged, rows.dev_rows, rows.dev_labels, groups=rows.dev_groups, quick=True)
                estimator.held_out_["checks"] = checks.figures()
                estimator.held_out_["baseline_accuracy"] = baseline_quality(
                    judged, rows.rows, rows.labels, rows.dev_rows, rows.dev_labels, rows.graded.missed
                )
        finally:
            estimator.save(out)
        checkpoint.unlink(missing_ok=True)
    say(f"Saved the model to {out}.")
    summarise(fitted, estimator.fitted_params_, None if checks is None else checks.to_dict())


def _place_for_partial(out: Path) -> Path:
    """A half-trained model never replaces a finished one."""

    def free(place: Path) -> bool:
        if is_model(place):
            return is_unfinished(place)
        return place == out or not place.exists()

    others = (Path(f"{out.resolve()}-interrupted{number if number > 1 else ''}") for number in count(1))
    return out if free(out) else next(filter(free, others))


@contextmanager
def _without_interrupts() -> Iterator[None]:
    """A second Ctrl-C must not cut a save short."""
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
