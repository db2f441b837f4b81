"""Between a layout and the strides that read it. Strides count elements."""

import math
from collections.abc import Sequence

from strategies.model.case import Layout, Shape, expanded_axis

SLICE_STEP = 3  # a sliced tensor takes every third element of its last axis


def strides_of(layout: Layout, shape: Shape) -> list[int]:
    if layout == "transposed":
        return [math.prod(shape[:axis]) for axis in range(len(shape))]
    dense = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    if layout == "expanded":
        return [0 if axis <= expanded_axis(shape) else stride for axis, stride in enumerate(dense)]
    return [SLICE_STEP * stride for stride in dense] if layout == "sliced" else dense


def layout_of(strides: Sequence[int], shape: Shape) -> Layout:
    """The layout of the same sort: one that repeats memory, leaves gaps in it, or fills it in another order."""
    if list(strides) == strides_of("contiguous", shape) or 0 in shape:
        return "contiguous"
    long = [(stride, size) for stride, size in zip(strides, shape, strict=True) if size > 1]
    if any(stride == 0 for stride, _ in long):
        return "expanded"
    ordered = sorted(long, reverse=True)
    is_dense = [stride for stride, _ in ordered] == strides_of("contiguous", tuple(size for _, size in ordered))
    if not is_dense or list(strides) == strides_of("sliced", shape):
        return "sliced"
    return "transposed" if long != ordered or list(strides) == strides_of("transposed", shape) else "contiguous"
