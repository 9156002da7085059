"""Where the networks run."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from whyword.errors import InputError

_PRECISION = threading.RLock()  # The switches belong to the whole process, so threads take turns.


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


def seed_torch(seed: int, device: torch.device) -> None:
    """Seeds only the generators that `fork_rng` around the training restores."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        torch.cuda.default_generators[device.index].manual_seed(seed)


@contextmanager
def training_on(device: torch.device, seed: int) -> Iterator[None]:
    """Seeded and with gradients, whatever the program has set. Afterwards all is as it was."""
    with torch.random.fork_rng(devices=[device.index] if device.type == "cuda" else []), torch.enable_grad():
        seed_torch(seed, device)
        yield


@contextmanager
def full_precision(device: torch.device) -> Iterator[None]:
    """By default cuDNN rounds to TF32, which would let an answer vary with its batch by more than `verify` allows."""
    if device.type != "cuda":
        yield
        return
    cudnn: Any = torch.backends.cudnn
    with _PRECISION:
        rounding = [kernels for kernels in (cudnn.rnn, cudnn.conv) if kernels.fp32_precision == "tf32"]
        for kernels in rounding:
            kernels.fp32_precision = "ieee"
        try:
            yield
        finally:
            for kernels in rounding:
                kernels.fp32_precision = "tf32"
