"""What lies in memory behind each kind of view."""

import numpy as np

from strategies.draw.strides import SLICE_STEP
from strategies.model.case import Layout, Shape, Tensor, expanded_axis
from strategies.model.dtypes import INEXACT, Values

SLICE = f"[..., 1::{SLICE_STEP}]"
BASE = "{}_base"  # the variable of the memory behind a sliced tensor, where a call writes to that


def _gap(dtype: str) -> int:
    """What lies between a sliced tensor's elements, so that a wrong offset or stride shows. As an index, 0 is valid."""
    return 77 if dtype in INEXACT else False if dtype == "bool" else 0


def memory_source(values: str, dtype: str, layout: Layout, shape: Shape) -> str:
    """Source for the array behind a tensor of this layout. `values` is source for the tensor's own values."""
    if layout == "transposed":
        return f"{values}.T.copy()"
    if layout == "sliced":
        return f"np.where([0, 1, 0], {values}[..., None], {_gap(dtype)}).reshape({[*shape[:-1], -1]})"
    return f"{values}.take([0], {expanded_axis(shape)})" if layout == "expanded" else values


def memory_behind(tensor: Tensor) -> Values:
    """The array that `memory_source` gives."""
    if tensor.layout == "transposed":
        return tensor.values.T
    if tensor.layout == "sliced":
        return np.where([0, 1, 0], tensor.values[..., None], _gap(tensor.dtype)).reshape(*tensor.shape[:-1], -1)
    return tensor.values.take([0], expanded_axis(tensor.shape)) if tensor.layout == "expanded" else tensor.values
