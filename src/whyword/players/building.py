"""The players that the settings ask for."""

from typing import Any

from whyword.model.architecture import architecture_of
from whyword.model.reader import Reader
from whyword.model.targets import Target
from whyword.players.base import Players, Shape
from whyword.players.presence import PresencePlayers
from whyword.players.shared import SharedPlayers
from whyword.settings import Settings


def build_players(settings: Settings, reader: Reader, target: Target, network: Any = None) -> Players:
    """`network` is the Hugging Face encoder, where the settings name one."""
    shape = Shape(reader.width, target, reader.task.parts, reader.task.name == "relation")
    if network is not None:
        from whyword.players import transformer  # Importing transformers takes seconds.

        kind = transformer.PretrainedPresencePlayers if target.by_presence else transformer.PretrainedPlayers
        return kind(settings, shape, transformer.TransformerEncoder(network, relation=shape.relation))
    if architecture_of(settings.encoder).name == "paper":
        from whyword.players.separate import SeparatePlayers  # Its cells import Numba.

        return SeparatePlayers(settings, shape)
    return (PresencePlayers if target.by_presence else SharedPlayers)(settings, shape)
