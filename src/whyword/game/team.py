"""Data-parallel training: what the processes of a `torch.distributed` group share. Alone, each method does nothing."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from whyword.arrays import Ints

T = TypeVar("T")


class Team:
    def __init__(self, device: torch.device) -> None:
        joined = distributed.is_available() and distributed.is_initialized()
        self.device = device
        self.rank, self.size = (distributed.get_rank(), distributed.get_world_size()) if joined else (0, 1)

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def share(self, rows: Ints) -> Ints:
        """This process's part of a batch, never empty."""
        return rows[self.rank % len(rows) :: self.size]

    def average(self, tensors: Iterable[Tensor]) -> None:
        """In place, in one exchange."""
        if self.size == 1:
            return
        tensors = list(tensors)
        flat = torch.cat([tensor.flatten() for tensor in tensors])
        distributed.all_reduce(flat)
        for tensor, mean in zip(tensors, (flat / self.size).split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(mean.view_as(tensor))

    def mean(self, value: float) -> float:
        if self.size == 1:
            return value
        tensor = torch.tensor(value, device=self.device)
        self.average([tensor])
        return float(tensor)

    def decide(self, decision: Callable[[], T]) -> T:
        """The leader decides, and everyone gets its answer."""
        box: list[Any] = [decision() if self.leads else None]
        if self.size > 1:
            distributed.broadcast_object_list(box)
        return box[0]
