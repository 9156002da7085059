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
    shape, encoder = Shape(reader.width, target, reader.task.parts, reader.task.name == "relation"), None
    if architecture_of(settings.encoder).name == "paper":
        return SeparatePlayers(settings, shape).float()
    if network is not None:
        from whyword.players.transformer import TransformerEncoder  # Importing transformers takes seconds.

        encoder = TransformerEncoder(network, shape)
    return (PresencePlayers if target.by_presence else SharedPlayers)(settings, shape, encoder).float()
