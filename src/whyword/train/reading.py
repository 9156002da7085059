"""How a job's texts are read: its word vectors, and whether it tries the frozen encoder."""

import hashlib
import logging
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from whyword import defaults, recipe
from whyword.batches.context import Context, WindowReader
from whyword.batches.reader import Reader
from whyword.disk.states import StateStore
from whyword.errors import InputError
from whyword.game.team import Team
from whyword.players.frozen import frozen_encoder
from whyword.scorers.architecture import architecture_of
from whyword.text.downloads import INSTEAD_OF_ENCODER, model_folder
from whyword.text.lexicon import Lexicon
from whyword.text.pretrained import plain_tokenizer
from whyword.text.prompts import prompted_tokenizer
from whyword.text.words import Words
from whyword.train.request import Request

log = logging.getLogger("whyword")


class Frozen(NamedTuple):
    name: str
    encoder: WindowReader


def reader_for(request: Request, team: Team) -> tuple[Reader, Frozen | None]:
    data, settings, ignored = request.data, request.settings, request.unread.ignored
    has_encoder = settings.vectors != "corpus" and not Path(settings.vectors).expanduser().is_file()
    if (asked := settings.encoder == "frozen") and not has_encoder:
        raise InputError(
            f"encoder='frozen' reads with the vectors' model, but {settings.vectors!r} is no encoder. "
            "Leave out vectors, or give a Hugging Face name or folder."
        )
    tokenizer = None
    if architecture_of(settings.encoder).name == "pretrained":
        tokenizer = plain_tokenizer(model_folder(settings.encoder, instead=INSTEAD_OF_ENCODER) / "tokenizer.json")
    words = ignored.words([text for row in (*data.rows, *data.unlabelled) for text in data.task.texts(row)])
    lexicon = team.decide(  # An SVD can differ between machines, so all workers take the leader's.
        lambda: Lexicon.fit(words, source=settings.vectors, corpus=settings.corpus_vectors, seed=request.seed)
    )
    known = lexicon.share_held_whole(words) if settings.vectors == defaults.VECTORS else 1.0
    english = known >= recipe.ENGLISH_SHARE  # The English vectors stay either way, as names and loan words count.
    name = settings.vectors if english else defaults.MULTILINGUAL_VECTORS
    tried = asked or (settings.encoder == "auto" and has_encoder and _affordable(request, words))
    folder = _folder(name, asked=asked) if tried else None
    if folder is None:
        if not english:
            log.warning(
                f"The English word vectors know only {known:.0%} of these texts' words, so the model leans on what it "
                f"learns from your texts: their own vectors, and n-grams. For more, try --vectors {name}."
            )
        return Reader(data.task, lexicon, tokenizer, ignored=ignored), None
    if not english:
        log.warning(f"The English word vectors know only {known:.0%} of the words, so a multilingual encoder is tried.")
    encoder, memory = frozen_encoder(folder, team.device), StateStore()
    if request.cache is not None:
        digest = hashlib.sha256(
            b"".join(encoder.parts().values()) + f"{team.device.type} {version('whyword')}".encode()
        )
        memory = StateStore.at(request.cache, digest.hexdigest()[:24])
    context = Context(encoder, memory, request.progress)
    reader = Reader(data.task, lexicon, prompted_tokenizer(name, folder), context=context, ignored=ignored)
    return reader, Frozen(name, encoder)


def _affordable(request: Request, words: Words) -> bool:
    data = request.data
    rows = len(data.rows) + len(data.held_out)
    labelled_words = words.bounds[len(data.rows) * data.task.parts] * rows / max(len(data.rows), 1)
    few = rows <= recipe.ENCODER_TRIAL_ROWS and labelled_words <= recipe.ENCODER_TRIAL_WORDS
    return few and data.task.name == "text" and data.chances is None


def _folder(name: str, *, asked: bool) -> Path | None:
    try:
        return model_folder(name, instead=INSTEAD_OF_ENCODER if asked else "Training goes on without it.")
    except InputError as error:
        if asked:
            raise
        log.warning(f"A multilingual encoder would help with so few labels, but {error}")
        return None
