"""Reductions and slices over several axes, where PyTorch takes one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch
    from torch import Tensor


def along_lanes(over_lanes: Callable[[Tensor], Tensor], x: Tensor, axes: int | list[int], keepdim: bool) -> Tensor:
    dims = torch.atleast_1d(torch.tensor(axes)).tolist()
    shape = torch.sum(x, dims, keepdim=keepdim).shape
    return over_lanes(x.movedim(dims, list(range(-len(dims), 0))).flatten(-len(dims))).reshape(shape)


def quantiles(
    quantile: Callable[..., Tensor],
    x: Tensor,
    q: float | list[float],
    axis: list[int],
    keepdim: bool,
    interpolation: str,
) -> Tensor:
    shape = x.new_tensor(q).shape + torch.sum(x, axis or list(range(x.ndim)), keepdim=keepdim).shape
    lanes = x.movedim(axis, list(range(-len(axis), 0))).flatten(-len(axis))
    return quantile(lanes, x.new_tensor(q), -1, interpolation=interpolation).reshape(shape)


def mean_of_the_middles(lower_middle: Callable[[Tensor], Tensor], x: Tensor, dtype: torch.dtype) -> Tensor:
    """Negating gives the upper one. Not `torch.quantile`, which subtracts them, and so makes NaN of two infinities."""
    low, high = lower_middle(x.double()), -lower_middle(-x.double())
    return torch.where(low == high, low, low / 2 + high / 2).to(dtype)


def first_places(inverse: Tensor, counts: Tensor) -> Tensor:
    """PyTorch has no `return_index`: a value's first place is the least position that the inverse maps to it."""
    places = torch.arange(inverse.numel(), device=inverse.device)
    return torch.zeros_like(counts).scatter_reduce(0, inverse.flatten(), places, "amin", include_self=False)


def slices_of(x: Tensor, axes: list[int], starts: list[int], ends: list[int], strides: list[int]) -> tuple[slice, ...]:
    if not len(axes) == len(starts) == len(ends) == len(strides):
        raise ValueError("each axis needs a start, an end and a stride")
    given = dict(zip([range(x.ndim)[axis] for axis in axes], map(slice, starts, ends, strides)))
    return tuple(given.get(axis, slice(None)) for axis in range(x.ndim))


def sliced_either_way(x: Tensor, axes: list[int], starts: list[int], ends: list[int], strides: list[int]) -> Tensor:
    """PyTorch has no negative steps."""
    item, result = slices_of(x, axes, starts, ends, strides), x
    for axis in dict.fromkeys(axes):
        places = torch.tensor(range(x.shape[axis])[item[axis]], dtype=torch.int64, device=x.device)
        result = result.index_select(axis, places)
    return result


def slice_scatter(
    x: Tensor, value: Tensor, axes: list[int], starts: list[int], ends: list[int], strides: list[int]
) -> Tensor:
    result = x.clone()
    result[slices_of(x, axes, starts, ends, strides)] = value
    return result
