"""Step 6 of `fit`: measure the model on the held-out rows, before it learned from them."""

import logging
from dataclasses import replace
from typing import Any, NamedTuple

from whyword.arrays import Ints
from whyword.batches.context import Context
from whyword.data.copies import near_copies, numbered
from whyword.data.dataset import Dataset
from whyword.judge.fidelity import fidelity
from whyword.judge.figures import by_class
from whyword.model.decider import Decider
from whyword.model.familiarity import Familiarity
from whyword.model.findings import model_of
from whyword.model.fingerprints import Fingerprints
from whyword.model.review import measured_trade_off
from whyword.model.trained import Model
from whyword.settings import Settings, without_path
from whyword.train.choices import choices_made
from whyword.train.familiar import learn_familiarity
from whyword.train.figures import view_figures
from whyword.train.job import Job
from whyword.train.recall_curves import recall_curves
from whyword.train.scorers import Scorers
from whyword.train.tuner.tuner import Tuner


class Fitted(NamedTuple):
    data: Dataset
    model: Model
    judged: Model  # The same, but before it learned from the held-out rows. The figures are this one's.


def measure(job: Job, scorers: Scorers, judged: Decider, final: Decider) -> Fitted:
    request, data = job.request, job.request.data
    learned = bool(data.held_out) and final.ngrams is not None
    settings, labelled = _settled(job, scorers, final), data.rows[: len(data.rows) - data.guessed]
    history = scorers.loop.state.history if scorers.loop and data.graded.rows else []  # Guesses measure nothing.
    reader = job.reader
    if job.frozen is not None:  # Training remembered what it read.
        plain = replace(reader, tokenizer=None, context=None)
        reader = plain if final.encoder is None else replace(reader, context=Context(job.frozen.encoder))
    figures = scorers.figures | {
        "unit": final.selector.unit,
        "keep": final.selector.keep,
        "train_rows": len(labelled),
        "held_out_rows": len(data.graded.rows),
        "held_out_learned": learned,
        "unlabelled_rows": len(data.unlabelled),
        "frozen_encoder": job.frozen and without_path(job.frozen.name),
        "interrupted": scorers.interrupted,
        "boilerplate_lines": len(reader.ignored.lines),
        "boilerplate_gain": request.unread.gain,
    }
    figures |= {} if request.teacher is None else {"teacher": without_path(request.teacher.name)}

    def model(decider: Decider, trained_on: Fingerprints, familiarity: Familiarity) -> Model:
        made = model_of(reader, replace(decider, settings=settings), history, figures, trained_on)
        return replace(made, columns=request.columns, familiarity=familiarity)

    known, familiar = Fingerprints.of(labelled), job.team.decide(lambda: learn_familiarity(job))
    finished = model(final, known | Fingerprints.of(data.dev_rows * learned), familiar.final)
    fitted = Fitted(data, finished, model(judged, known, familiar.judged))
    if data.graded.rows:
        quick = replace(fitted.judged, reader=job.reader) if final.encoder else fitted.judged  # It remembers.
        figures.update(job.team.decide(lambda: _held_out_figures(job, scorers, quick, familiar.marked)))
    else:
        figures.update(dict.fromkeys(("accuracy", "full_text_accuracy", "complement_accuracy", "flip_drop")))
    taught = [pair for pair in zip(data.dev_rows, data.dev_labels, strict=True) if pair[0] not in data.vouched]
    if request.teacher is not None and data.graded.rows and taught and not scorers.interrupted:
        rows, answers = map(list, zip(*taught, strict=True))
        figures.update(fidelity(fitted.judged, request.teacher, rows, answers, request.progress))
    tried = job.frozen and request.settings.encoder == "auto" and request.progress is None  # That changes the speed.
    level = logging.WARNING if tried else logging.INFO
    logging.getLogger("whyword.choices").log(level, choices_made(figures, settings, job.target.wording.measure))
    return fitted


def _settled(job: Job, scorers: Scorers, decider: Decider) -> Settings:
    """A saved model must not depend on a default."""
    settings, players = job.request.settings, scorers.loop.game.players if scorers.loop else None
    encoder = settings.encoder
    if encoder == "auto":
        encoder = "frozen" if decider.encoder else "ngrams" if players is None else "builtin"
    hidden = None if players is None else players.hidden
    introspect = settings.introspect and not job.target.by_presence  # Each label has its own scores.
    return settings.model_copy(update={"encoder": encoder, "hidden": hidden, "introspect": introspect})


def _held_out_figures(job: Job, scorers: Scorers, model: Model, unfamiliar: Ints) -> dict[str, Any]:
    rows, graded, target, decider = job.held_out, job.request.data.graded, model.decider.target, model.decider.whole
    figures = view_figures(decider, rows, decider.propose(rows.batch), graded.missed, complement="probe")
    figures["flip_drop"] = Tuner(rows, job.plan).flip_drop(decider) if decider.settings.introspect else None
    if not target.scored:
        return figures
    copies = numbered(zip(near_copies(graded.rows), map(repr, graded.labels), strict=True))
    found, _ = model.explain(graded.rows)  # Its scores are what a threshold will meet.
    return figures | {
        "by_class": by_class(target, graded.labels, [own.answer for own in found]),
        "trade_off": measured_trade_off(model, found, graded.labels, copies),
        "unfamiliar": sum(own.unfamiliar for own in found) / len(found),
        "recall_curves": recall_curves(job, scorers.learner, model.decider, unfamiliar),
    }
