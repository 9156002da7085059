"""How far a long piece of work has come."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    stage: str
    done: int
    total: int


Reporter = Callable[[Progress], None]
