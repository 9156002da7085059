"""Gather and sum over flat, ragged tensors. CUDA takes the slower kernels that give the same sums on every run."""

import torch
from torch import Tensor

from whyword.scorers.layout import Arrays

Inputs = dict[str, Tensor]


def to_tensors(arrays: Arrays, device: torch.device) -> Inputs:
    return {name: torch.from_numpy(array).to(device, non_blocking=True) for name, array in arrays.items()}


def gather(table: Tensor, index: Tensor) -> Tensor:
    """[entries, ...] at index [n] gives [n, ...]."""
    return table[index] if table.is_cuda else table.index_select(0, index)


def total(values: Tensor, owner: Tensor, groups: int) -> Tensor:
    """Sum values [n] or [n, width] by owner [n] into [groups] or [groups, width]."""
    sums = values.new_zeros((groups, *values.shape[1:]))
    if values.is_cuda:
        return sums.index_put((owner,), values, accumulate=True)
    return sums.scatter_add(0, owner if values.dim() == 1 else owner[:, None].expand_as(values), values)


def text_totals(values: Tensor, inputs: Inputs) -> Tensor:
    """`total` by text. ONNX Runtime scatters slowly, so an export takes differences of running sums instead."""
    sizes = inputs["text_sizes"]
    if not torch.jit.is_tracing():
        return total(values, inputs["text"], sizes.shape[0])
    running = gather(values.double().cumsum(dim=0), sizes.long().cumsum(dim=0) - 1)
    return (running - torch.cat((running[:1] * 0, running[:-1]))).float()


def group_mean(values: Tensor, owner: Tensor, sizes: Tensor, power: float = 1.0) -> Tensor:
    """Give each entry of values [n] or [n, width] its group's sum over its group's size to the `power`."""
    divisors = sizes if power == 1 else sizes**power
    return gather(total(values, owner, sizes.shape[0]) / (divisors if values.dim() == 1 else divisors[:, None]), owner)


def drop(values: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout from random bytes, which a CPU draws many times faster than torch's own."""
    if not training:
        return values
    drawn = torch.empty(values.numel() // 8 + 1, dtype=torch.int64, device=values.device).random_(-(2**63), None)
    kept = drawn.view(torch.uint8)[: values.numel()].view(values.shape) >= round(256 * rate)
    return values * kept.view(torch.uint8).to(values.dtype).div_(1 - rate)
