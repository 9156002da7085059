"""A training run as the command line shows it: progress, Ctrl-C, resuming, saving and the closing summary."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import typer

from whyword.cli.console import results, say, show, training_progress
from whyword.deploy.workers import launched
from whyword.errors import InputError
from whyword.estimator import RationaleEstimator, TrainingInterrupted
from whyword.game.checkpoint import ForeignCheckpoint
from whyword.judge.auditing import audit
from whyword.model.trained import Model
from whyword.report.terminal import class_table, figure_table, trade_off_table, verdict_view, visible
from whyword.report.wording import TEACHER_FIGURES, stand_in
from whyword.saving.store import is_model, is_unfinished
from whyword.train.baseline import baseline_quality
from whyword.train.choices import choices_made

EXAMPLES = 4
_CANDIDATES = 200  # for the examples, where most texts may have nothing to quote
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
                rows, _, judged = estimator._fit(texts, labels, progress=progress, checkpoint=checkpoint, **extras)
            except ForeignCheckpoint:
                if resume or launched().size > 1:  # The other workers are already past the start.
                    raise
                say("Starting afresh: the unfinished run for this folder had other data, vectors, settings or release.")
                checkpoint.unlink()
                rows, _, judged = estimator._fit(texts, labels, progress=progress, checkpoint=checkpoint, **extras)
    except TrainingInterrupted:
        with _without_interrupts():
            partial = _place_for_partial(out)
            estimator.save(partial)
        say(f"Interrupted. Saved the best model so far to {partial}. Repeat the command to resume training.")
        raise typer.Exit(_INTERRUPTED) from None
    except KeyboardInterrupt:
        say("Interrupted before there was a model to save.")
        raise typer.Exit(_INTERRUPTED) from None
    with _without_interrupts():
        try:
            checks = audit(judged, rows.dev_rows, rows.dev_labels, groups=rows.dev_groups, quick=True)
            estimator.held_out_["checks"] = checks.figures()
            estimator.held_out_["baseline_accuracy"] = baseline_quality(
                judged, rows.rows, rows.labels, rows.dev_rows, rows.dev_labels, rows.graded.missed
            )
        finally:
            estimator.save(out)
        checkpoint.unlink(missing_ok=True)
    say(f"Saved the model to {out}.")
    _summarise(estimator, judged, rows.dev_rows)
    results.print()
    results.print(verdict_view(checks.to_dict(), title="Quick checks"), soft_wrap=False)
    results.print("For every check and a report, run `whyword audit` on other labelled rows.", style="dim")


def _summarise(estimator: RationaleEstimator, judged: Model, held: list[Any]) -> None:
    figures, target, settings = estimator.held_out_, estimator.model_.decider.target, estimator.model_.decider.settings
    measure, share = target.wording.measure, "share of words quoted"
    results.print("\n" + choices_made(figures, settings, measure), soft_wrap=False)
    if target.by_presence:
        results.print("The share counts each thing that was found, in its own text. The rest needs no quotes.")
        share += " for each thing found"
    if "teacher" in figures:
        results.print(
            visible(f"\n{stand_in(figures['teacher'])} The teacher's answers count as true below."), soft_wrap=False
        )
    later = ", which it learned from afterwards" if figures["held_out_learned"] else ""
    results.print(f"\nOn {figures['held_out_rows']:,} held-out rows{later}:", style="bold")
    views = {
        "the rationale": "accuracy",
        "the full text": "full_text_accuracy",
        "the complement": "complement_accuracy",
    }
    shown = {f"{measure} from {view}": figures[key] for view, key in views.items()}
    shown[f"{measure} of a TF-IDF baseline on the whole text"] = figures["baseline_accuracy"]
    shown |= {title[0].lower() + title[1:]: figures.get(key) for key, title in TEACHER_FIGURES.items()}
    results.print(figure_table(shown | {share: figures["share"], "flip_drop": figures["flip_drop"]}))
    if figures.get("by_class"):
        results.print("", class_table(figures["by_class"]), soft_wrap=False)
    if figures.get("trade_off"):
        results.print("\nIf a person reviews the doubtful rows (explain --accuracy):", style="bold")
        results.print(trade_off_table(figures["trade_off"]))
    results.print("\nHeld-out examples:", style="bold")
    show(_examples(judged, held), context=100)


def _examples(model: Model, held: list[Any]) -> list[Any]:
    """From all over the rows, and with quotes where there are enough of those."""
    count = _CANDIDATES if model.decider.target.by_presence else EXAMPLES
    found, _ = model.explain(held[:: max(1, len(held) // count)][:count])
    records = [(own, own.to_dict()) for own in found]
    quoting = [own for own, record in records if record.get("decisions", record.get("rationale"))]
    return (quoting + [own for own in found if own not in quoting])[:EXAMPLES]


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
