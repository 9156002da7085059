"""Data-parallel training: what the processes of a `worker_group` share. Alone, each method does nothing."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from whyword.arrays import Ints

T = TypeVar("T")
_GROUP: ContextVar[Any] = ContextVar("process group", default=None)


@contextmanager
def teamed(group: Any) -> Iterator[None]:
    """Teams made in this block work in `group`. Any other process group is the program's own, and is left alone."""
    token = _GROUP.set(group)
    try:
        yield
    finally:
        _GROUP.reset(token)


class Team:
    def __init__(self, device: torch.device) -> None:
        self.device, self.group = device, _GROUP.get()
        self.rank: int = 0 if self.group is None else self.group.rank()
        self.size: int = 1 if self.group is None else self.group.size()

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
        distributed.all_reduce(flat, group=self.group)
        for tensor, mean in zip(tensors, (flat / self.size).split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(mean.view_as(tensor))

    def mean(self, value: float) -> float:
        if self.size == 1:
            return value
        tensor = torch.tensor(value, device=self.device)
        self.average([tensor])
        return float(tensor)

    def decide(self, decision: Callable[[], T]) -> T:
        """Only rank 0 calls `decision`, and broadcasts the result."""
        box: list[Any] = [decision() if self.leads else None]
        if self.size > 1:
            distributed.broadcast_object_list(box, src=0, group=self.group)
        return box[0]
