"""What lies in memory behind each kind of view, and the strides that read it."""

import math

from strategies.model.case import Layout, Shape, Tensor, expanded_axis
from strategies.model.dtypes import Values

SLICE_STEP = 3  # a sliced tensor takes every third element of its last axis


def memory_source(values: str, layout: Layout, shape: Shape) -> str:
    """Source for the array behind a tensor of this layout. `values` is source for the tensor's own values."""
    if layout == "transposed":
        return f"{values}.T.copy()"
    if layout == "sliced":
        return f"{values}.repeat({SLICE_STEP}, -1)"
    return f"{values}.take([0], {expanded_axis(shape)})" if layout == "expanded" else values


def memory_behind(tensor: Tensor) -> Values:
    """The array that `memory_source` gives."""
    if tensor.layout == "transposed":
        return tensor.values.T
    if tensor.layout == "sliced":
        return tensor.values.repeat(SLICE_STEP, -1)
    return tensor.values.take([0], expanded_axis(tensor.shape)) if tensor.layout == "expanded" else tensor.values


def strides_of(layout: Layout, shape: Shape) -> list[int]:
    """In elements."""
    if layout == "transposed":
        return [math.prod(shape[:axis]) for axis in range(len(shape))]
    dense = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    if layout == "expanded":
        return [0 if axis <= expanded_axis(shape) else stride for axis, stride in enumerate(dense)]
    return [SLICE_STEP * stride for stride in dense] if layout == "sliced" else dense
