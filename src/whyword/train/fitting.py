"""From a checked data set to a trained model."""

import logging
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import torch

from whyword import defaults
from whyword.compiling import compile_loops
from whyword.data.dataset import Dataset
from whyword.errors import InputError
from whyword.game.team import Team
from whyword.model.architecture import architecture_of
from whyword.model.context import Context
from whyword.model.decider import Decider
from whyword.model.findings import model_of
from whyword.model.fingerprints import Fingerprints
from whyword.model.reader import Reader
from whyword.model.review import measured_trade_off
from whyword.model.trained import Model
from whyword.players.building import build_players
from whyword.players.devices import seed_torch, torch_device
from whyword.progress import Reporter
from whyword.settings import Settings, without_path
from whyword.teaching.teacher import Teacher
from whyword.text.downloads import INSTEAD_OF_ENCODER, model_folder
from whyword.text.lexicon import Lexicon
from whyword.text.pretrained import plain_tokenizer
from whyword.text.words import Words, split_words
from whyword.train.checkpoint import CheckpointFile, sources_digest
from whyword.train.choices import choices_made
from whyword.train.frozen import FEW_ROWS, FEW_WORDS, Frozen, check_frozen, frozen_for
from whyword.train.lessons import labelled_lessons, with_reader
from whyword.train.taught import with_teacher
from whyword.train.training import Training

log = logging.getLogger("whyword")

_FITTING = 0.5  # The English vectors fit if they have a row for most words.


class Fitted(NamedTuple):
    model: Model
    judged: Model  # The same, but before it learned from a handful of held-out rows. The figures are this one's.


def fit_model(
    data: Dataset,
    settings: Settings,
    *,
    teacher: Teacher | None,
    seed: int,
    device: str,
    progress: Reporter | None,
    checkpoint: str | Path | None,
) -> Fitted:
    """After Ctrl-C, `held_out["interrupted"]` is true."""
    check_frozen(settings)
    compile_loops()
    where, tries_frozen = torch_device(device), settings.encoder == "auto"
    team = Team(where)
    run = f"{version('whyword')} {data.fingerprint()} {settings.model_dump_json()} {seed}"
    if team.mean(float(team.decide(lambda: run) != run)):
        raise InputError("The workers have different data, settings or seeds. Give them all the same.")
    checkpoints = None if checkpoint is None else CheckpointFile(Path(checkpoint), f"{run} {sources_digest(settings)}")

    with torch.random.fork_rng(devices=[where.index] if where.type == "cuda" else []), torch.enable_grad():
        seed_torch(seed, where)
        transformer = tokenizer = None
        if architecture_of(settings.encoder).name == "pretrained":
            from whyword.text.networks import load_transformer

            folder = model_folder(settings.encoder, instead=INSTEAD_OF_ENCODER)
            transformer, tokenizer = load_transformer(folder), plain_tokenizer(folder / "tokenizer.json")
        words = split_words([text for row in (*data.rows, *data.unlabelled) for text in data.task.texts(row)])
        lexicon = team.decide(  # An SVD can differ between machines, so all workers take the leader's.
            lambda: Lexicon.fit(words, source=settings.vectors, corpus=settings.corpus_vectors, seed=seed)
        )
        reader, frozen = Reader(data.task, lexicon, tokenizer), _frozen(data, settings, words, lexicon, where)
        if frozen is not None:
            reader = replace(
                reader, tokenizer=frozen.tokenizer, context=Context(frozen.encoder.for_training(), {}, progress)
            )
        lessons = labelled_lessons(data, reader, None if data.unlabelled else words)
        target = lessons.target
        players = build_players(settings, reader, target, transformer).to(where)
        if players.pace.with_ngrams and teacher is not None and teacher.can_be_asked and data.chances is not None:
            lessons = with_teacher(lessons, data, reader, settings, teacher, team, progress)
        elif players.pace.with_ngrams:
            lessons = with_reader(lessons, data, reader, settings, seed, team)

        in_context = lessons.linear is not None and lessons.linear.features.mean_state.size > 0
        settled = {
            "encoder": "frozen" if in_context else "builtin" if settings.encoder == "auto" else settings.encoder,
            "hidden": settings.hidden or players.default_width(players.shape),  # A saved model must not need a default.
            "introspect": settings.introspect and not target.by_presence,  # Each label has its own scores.
        }
        settings = settings.model_copy(update=settled)
        outcome = Training(players, settings, lessons, seed=seed, team=team, progress=progress).run(checkpoints)

    if frozen is not None:
        reader = replace(reader, context=Context(frozen.encoder)) if in_context else Reader(data.task, lexicon, None)
    figures = outcome.figures | lessons.figures | {"unlabelled_rows": len(data.unlabelled)}
    figures |= {"train_rows": len(data.rows), "frozen_encoder": frozen and without_path(frozen.name)}
    figures |= {} if teacher is None else {"teacher": without_path(teacher.name)}

    def model_with(decider: Decider, rows: list[Any]) -> Model:
        answering = replace(decider, target=decider.target.learned).answering
        return model_of(reader, answering, outcome.history, figures, Fingerprints.of(rows))

    model = judged = model_with(outcome.decider, data.rows)
    if lessons.final is not None:
        model = model_with(replace(outcome.decider, linear=lessons.final), data.rows + data.dev_rows)
    figures["held_out_learned"] = model is not judged
    level = logging.WARNING if frozen and tries_frozen and progress is None else logging.INFO  # It changes the speed.
    log.log(level, choices_made(figures, settings, target.wording.measure))
    try:
        figures.update(team.decide(lambda: _decision_figures(judged, data)))
    except KeyboardInterrupt:
        if team.size > 1:
            raise
        figures["interrupted"] = True
    return Fitted(model, judged)


def _frozen(data: Dataset, settings: Settings, words: Words, lexicon: Lexicon, device: torch.device) -> Frozen | None:
    """The English vectors stay whatever the language, as names and loan words still count."""
    known = lexicon.share_held_whole(words) if settings.vectors == defaults.VECTORS else 1.0
    rows = len(data.rows) + len(data.held_out)
    labelled_words = words.bounds[len(data.rows) * data.task.parts] * rows / len(data.rows)
    few = rows <= FEW_ROWS and labelled_words <= FEW_WORDS and data.task.name == "text" and data.chances is None
    frozen = frozen_for(settings, few=few, english=known >= _FITTING, device=device)
    if known < _FITTING and frozen is None:
        log.warning(
            f"The English word vectors know only {known:.0%} of these texts' words, so the model leans on what it "
            "learns from your texts: their own vectors, and n-grams. "
            f"For more, try --vectors {defaults.MULTILINGUAL_VECTORS}."
        )
    elif known < _FITTING:
        log.warning(f"The English word vectors know only {known:.0%} of the words, so a multilingual encoder is tried.")
    return frozen


def _decision_figures(model: Model, data: Dataset) -> dict[str, Any]:
    """From the held-out rows as `explain` decides them, since its scores are what a threshold will meet."""
    target = model.decider.target
    if not target.scored:
        return {}
    found, _ = model.explain(data.dev_rows)
    return {
        "by_class": target.by_class(data.dev_labels, [own.answer for own in found]),
        "trade_off": measured_trade_off(target, found, data.dev_labels),
    }
