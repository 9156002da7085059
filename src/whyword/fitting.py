"""From a checked data set to a trained model."""

from collections.abc import Callable
from pathlib import Path

import torch

from whyword.dataset import Dataset
from whyword.errors import InputError
from whyword.game.examples import Examples
from whyword.game.players import Shape, build_players
from whyword.game.targets import Target
from whyword.game.team import Team
from whyword.game.training import Progress, Training, seed_torch
from whyword.io.checkpoint import CheckpointFile
from whyword.io.store import VERSION
from whyword.model import Model
from whyword.reading import Reader
from whyword.settings import Settings
from whyword.text.hub import model_folder
from whyword.text.lexicon import Lexicon
from whyword.text.pretrained import plain_tokenizer
from whyword.text.words import split_words


def torch_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
    except (RuntimeError, TypeError):
        device = None
    if device is None or device.type not in ("cpu", "cuda"):
        raise InputError(f"device must be 'cpu', 'cuda' or 'cuda:N', not {name!r}.")
    if device.type == "cpu":
        return device
    if (device.index or 0) >= torch.cuda.device_count():
        raise InputError(f"device {name!r} is not available to this build of torch. Use 'cpu'.")
    torch.cuda.init()
    return torch.device("cuda", torch.cuda.current_device() if device.index is None else device.index)


def shape_of(settings: Settings, reader: Reader, target: Target) -> Shape:
    task = reader.task
    hidden = settings.hidden or (400 if settings.recurrent else 96 if target.width <= 4 and task.parts == 1 else 160)
    return Shape(hidden, reader.width, target.prior, task.parts, task.name == "relation")


def fit_model(
    data: Dataset,
    settings: Settings,
    *,
    seed: int,
    device: str,
    progress: Callable[[Progress], None] | None,
    checkpoint: str | Path | None,
) -> tuple[Model, bool]:
    """The model, and whether Ctrl-C cut its training short."""
    where = torch_device(device)
    team = Team(where)
    run = f"{VERSION} {data.fingerprint()} {settings.model_dump_json()} {seed}"
    if team.mean(float(team.decide(lambda: run) != run)):
        raise InputError("The workers have different data, settings or seeds. Give them all the same.")
    checkpoints = None if checkpoint is None else CheckpointFile(Path(checkpoint), run)

    with torch.random.fork_rng(devices=[where.index] if where.type == "cuda" else []), torch.enable_grad():
        seed_torch(seed, where)
        transformer = tokenizer = None
        if settings.pretrained_encoder:
            from whyword.text.hub_networks import load_transformer

            folder = model_folder(settings.encoder, instead="Leave out --encoder to use the built-in one.")
            transformer, tokenizer = load_transformer(folder), plain_tokenizer(folder / "tokenizer.json")
        reader = Reader(data.task, _agreed_lexicon(data, settings, seed, team), tokenizer)
        reading = reader.rows(data.rows)
        marks = None if data.spans is None else reading.marks(data.spans)
        train = Examples(reading.batch, data.target.encode(data.labels), marks)
        dev = Examples(reader.rows(data.dev_rows).batch, data.target.encode(data.dev_labels))
        del reading

        shape = shape_of(settings, reader, data.target)
        settings = settings.model_copy(update={"hidden": shape.hidden})  # A saved model must not depend on a default.
        players = build_players(settings, shape, transformer).to(where)
        training = Training(players, settings, data.target, train, dev, seed=seed, team=team, progress=progress)
        outcome = training.run(checkpoints)
    return Model(reader, outcome.decider, outcome.history, outcome.figures), outcome.interrupted


def _agreed_lexicon(data: Dataset, settings: Settings, seed: int, team: Team) -> Lexicon:
    """An SVD can differ between machines, so all workers take the leader's."""

    def fit() -> Lexicon:
        words = split_words([text for row in data.rows for text in data.task.texts(row)])
        return Lexicon.fit(words, source=settings.vectors, corpus=settings.corpus_vectors, seed=seed)

    return team.decide(fit)
