"""Reading an image at given places, and rearranging one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from strategies.model.dtypes import Values

if TYPE_CHECKING:
    import torch
    from torch import Tensor


def for_each_box(
    pooled: Callable[[Tensor, list[float]], Tensor], x: Tensor, boxes: Tensor, boxes_num: Tensor, shape: list[int]
) -> Tensor:
    images = x.repeat_interleave(boxes_num, 0)
    results = [pooled(image, box)[None] for image, box in zip(images, boxes.tolist(), strict=True)]
    return torch.cat([x.new_zeros(0, *shape), *results])


def roi_align(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor,
    rows: int,
    columns: int,
    spatial_scale: float,
    sampling_ratio: int,
    aligned: bool,
) -> Tensor:
    def shares(start: float, end: float, bins: int, size: int) -> Tensor:
        start, length = start * spatial_scale - aligned / 2, (end - start) * spatial_scale
        length = length if aligned else max(length, 1)
        samples = sampling_ratio if sampling_ratio > 0 else int(np.ceil(length / bins))
        places = start + (np.arange(bins * samples) + 0.5) * length / bins / samples
        near = np.maximum(1 - abs(places.clip(0, size - 1)[:, None] - np.arange(size)), 0) * (places <= size)[:, None]
        return torch.from_numpy(near.reshape(bins, samples, size).mean(1)).to(x)

    def pooled(image: Tensor, box: list[float]) -> Tensor:
        return shares(box[1], box[3], rows, x.size(2)) @ image @ shares(box[0], box[2], columns, x.size(3)).T

    return for_each_box(pooled, x, boxes, boxes_num, [x.size(1), rows, columns])


def bins_of(box: Values, rows: int, columns: int, least: float) -> list[tuple[slice, slice]]:
    def spans(start: float, end: float, bins: int) -> list[slice]:
        edges = start + np.arange(bins + 1) * max(end - start, least) / bins
        return [slice(int(np.floor(low)), int(np.ceil(high))) for low, high in zip(edges, edges[1:])]

    return [(down, across) for down in spans(box[1], box[3], rows) for across in spans(box[0], box[2], columns)]


def pool(reduce: Callable[[Tensor, int], Tensor], window: Tensor) -> Tensor:
    return reduce(window.flatten(1), 1) if window.numel() else window.new_zeros(len(window))


def roi_pool(x: Tensor, boxes: Tensor, boxes_num: Tensor, rows: int, columns: int, spatial_scale: float) -> Tensor:
    def pooled(image: Tensor, box: list[float]) -> Tensor:
        bins = bins_of(np.floor(np.array(box) * spatial_scale + 0.5) + np.array([0, 0, 1, 1]), rows, columns, 1)
        maxima = [pool(torch.amax, image[:, down, across]) for down, across in bins]
        return torch.stack(maxima, 1).unflatten(1, (rows, columns))

    return for_each_box(pooled, x, boxes, boxes_num, [x.size(1), rows, columns])


def psroi_pool(x: Tensor, boxes: Tensor, boxes_num: Tensor, rows: int, columns: int, spatial_scale: float) -> Tensor:
    """Each bin has channels of its own."""

    def pooled(image: Tensor, box: list[float]) -> Tensor:
        bins = bins_of((np.floor(np.array(box) + 0.5) + np.array([0, 0, 1, 1])) * spatial_scale, rows, columns, 0.1)
        means = [pool(torch.mean, image[n :: rows * columns, down, across]) for n, (down, across) in enumerate(bins)]
        return torch.stack(means, 1).unflatten(1, (rows, columns))

    return for_each_box(pooled, x, boxes, boxes_num, [x.size(1) // rows // columns, rows, columns])


def deform_conv2d(
    x: Tensor,
    offset: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    mask: Tensor | None,
    windows: list[tuple[int, int, int]],
    deformable_groups: int,
    groups: int,
) -> Tensor:
    """Each point of the kernel takes a share of every pixel within one of where its offset puts it."""
    kernel = weight.shape[2:]
    moves, shares = offset.unflatten(1, (deformable_groups, *kernel, 2)), []
    for axis, (stride, padding, dilation) in enumerate(windows):
        starts = torch.arange(kernel[axis])[:, None] * dilation + torch.arange(offset.size(2 + axis)) * stride - padding
        places = moves[:, :, :, :, axis] + (starts[None, :, None, :] if axis else starts[:, None, :, None])
        shares.append((1 - (places[..., None] - torch.arange(x.size(2 + axis))).abs()).clamp(min=0))
    fields = x.unflatten(1, (deformable_groups, x.size(1) // deformable_groups))
    points = torch.einsum("nfchw,nfijyxh,nfijyxw->nfcijyx", fields, *shares)
    if mask is not None:
        points = points * mask.unflatten(1, (deformable_groups, 1, *kernel))
    points, filters = points.flatten(1, 2).unflatten(1, (groups, -1)), weight.unflatten(0, (groups, -1))
    result = torch.einsum("ngcijyx,gocij->ngoyx", points, filters).flatten(1, 2)
    return result if bias is None else result + bias[:, None, None]


def from_the_corner(x: Tensor, sizes_and_ratios: list[tuple[int, float]]) -> Tensor:
    """With `align_mode=1`, output i lies at input i * ratio, where PyTorch puts it half a pixel further."""
    for axis, (size, ratio) in enumerate(sizes_and_ratios, 2):
        places = (torch.arange(size, dtype=torch.float64) * ratio).clamp(max=x.size(axis) - 1)
        low, high = (x.index_select(axis, each.long()).movedim(axis, -1) for each in (places.floor(), places.ceil()))
        x = (low * (1 - places.frac()).to(low) + high * places.frac().to(low)).movedim(-1, axis)
    return x


def pixel_unshuffle(x: Tensor, downscale_factor: int) -> Tensor:
    """PyTorch's own hands an empty tensor back in its old shape."""
    (n, c, h, w), k = x.shape, downscale_factor
    return x.reshape(n, c, h // k, k, w // k, k).permute(0, 1, 3, 5, 2, 4).reshape(n, c * k * k, h // k, w // k)


def temporal_shift(x: Tensor, seg_num: int, shift_ratio: float) -> Tensor:
    clips = x.unflatten(0, (len(x) // seg_num, seg_num))
    first, second = (int(clips.size(2) * shift_ratio * n) for n in (1, 2))
    wide = torch.nn.functional.pad(clips, [0, 0, 0, 0, 0, 0, 1, 1])
    return torch.cat([wide[:, :-2, :first], wide[:, 2:, first:second], clips[:, :, second:]], 2).flatten(0, 1)
