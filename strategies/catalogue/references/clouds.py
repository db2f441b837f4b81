"""Sparse networks, on dense tensors with the channels last. A site is stored unless all its channels are 0."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import torch
    from torch import Tensor


def sites_and_values(x: Tensor) -> tuple[Tensor, Tensor]:
    """Both have the channels first."""
    sites = (x != 0).any(-1).unsqueeze(1)
    return sites, x.movedim(-1, 1) * sites


def sparse_convolution(
    convolve: Callable[..., Tensor],
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: int | list[int],
    padding: int | list[int],
    dilation: int | list[int],
    keeps_sites: bool,
) -> Tensor:
    """A site of the result is stored if its window holds one. A submanifold convolution keeps its input's sites."""
    (sites, dense), filters = sites_and_values(x), weight.movedim([-1, -2], [0, 1])
    result = convolve(dense, filters, bias, stride, padding, dilation)
    if not keeps_sites:
        sites = convolve(sites.to(x), torch.ones_like(filters[:1, :1]), None, stride, padding, dilation) > 0
    if result.shape[2:] != sites.shape[2:]:
        raise ValueError("the padding of a submanifold convolution must keep the size")
    return (result * sites).movedim(1, -1)


def sparse_max_pool3d(
    x: Tensor, kernel_size: int | list[int], stride: int | list[int] | None, padding: int | list[int]
) -> Tensor:
    sites, dense = sites_and_values(x)
    best = torch.max_pool3d(dense.where(sites, -np.inf), kernel_size, stride or kernel_size, padding)
    return best.where(best > -np.inf, 0).movedim(1, -1)


def sparse_batch_norm(
    x: Tensor, weight: Tensor, bias: Tensor, training: bool, use_global_stats: bool | None, epsilon: float
) -> Tensor:
    sites = (x != 0).any(-1)
    learns = training if use_global_stats is None else not use_global_stats
    statistics = torch.zeros_like(weight), torch.ones_like(weight)
    rows = torch.nn.functional.batch_norm(x[sites], *statistics, weight, bias, learns, eps=epsilon)
    return torch.zeros_like(x).index_put((sites,), rows)
