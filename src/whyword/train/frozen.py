"""Whether training tries the frozen encoder, and which one."""

import logging
from pathlib import Path
from typing import NamedTuple

import torch
from tokenizers import Tokenizer

from whyword import defaults
from whyword.errors import InputError
from whyword.players.frozen import FrozenEncoder
from whyword.settings import Settings
from whyword.text.downloads import INSTEAD_OF_ENCODER, model_folder
from whyword.text.prompts import prompted_tokenizer

log = logging.getLogger("whyword")

FEW_ROWS, FEW_WORDS = 1000, 75_000  # labelled. One core reads that many words in about twenty seconds.


class Frozen(NamedTuple):
    name: str
    encoder: FrozenEncoder
    tokenizer: Tokenizer


def check_frozen(settings: Settings) -> None:
    if settings.encoder == "frozen" and not _has_encoder(settings):
        raise InputError(
            f"encoder='frozen' reads with the vectors' model, but {settings.vectors!r} is no encoder. "
            "Leave out vectors, or give a Hugging Face name or folder."
        )


def frozen_for(settings: Settings, *, few: bool, english: bool, device: torch.device) -> Frozen | None:
    """The `vectors` model. In place of the default one, texts that are not in English get a multilingual one."""
    asked = settings.encoder == "frozen"
    if not (asked or (settings.encoder == "auto" and few and _has_encoder(settings))):
        return None
    from whyword.text.networks import load_transformer

    name = settings.vectors if english else defaults.MULTILINGUAL_VECTORS
    try:
        folder = model_folder(name, instead=INSTEAD_OF_ENCODER if asked else "Training goes on without it.")
    except InputError as error:
        if asked:
            raise
        log.warning(f"A multilingual encoder would help with so few labels, but {error}")
        return None
    return Frozen(name, FrozenEncoder(load_transformer(folder)).to(device), prompted_tokenizer(name, folder))


def _has_encoder(settings: Settings) -> bool:
    return settings.vectors != "corpus" and not Path(settings.vectors).expanduser().is_file()
