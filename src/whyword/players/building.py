"""The players that the settings ask for."""

from typing import Any

from whyword.batches.reader import Reader
from whyword.model.targets import Target
from whyword.players.base import Players, Shape
from whyword.players.presence import PresencePlayers
from whyword.players.separate import SeparatePlayers
from whyword.players.shared import SharedPlayers
from whyword.scorers.architecture import architecture_of
from whyword.settings import Settings


def build_players(settings: Settings, reader: Reader, target: Target, network: Any = None) -> Players:
    """In single precision, whatever torch's default. `network` is a Hugging Face encoder, if one is named."""
    return _players(settings, reader, target, network).float()


def _players(settings: Settings, reader: Reader, target: Target, network: Any) -> Players:
    shape = Shape(reader.width, target, reader.task.parts, reader.task.name == "relation")
    if network is not None:
        from whyword.players import transformer  # Importing transformers takes seconds.

        kind = transformer.PretrainedPresencePlayers if target.by_presence else transformer.PretrainedPlayers
        return kind(settings, shape, transformer.TransformerEncoder(network, relation=shape.relation))
    if architecture_of(settings.encoder).name == "paper":
        return SeparatePlayers(settings, shape)
    return (PresencePlayers if target.by_presence else SharedPlayers)(settings, shape)
