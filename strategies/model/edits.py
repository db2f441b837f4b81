"""Single changes to a case. The oracle, the reducer and the trigger's experiments are made of these."""

import math
from typing import Any

import numpy as np
from msgspec.structs import replace

from strategies.model.case import Case, Layout, Shape, Tensor
from strategies.model.dtypes import COMPLEX, FINFO, FLOATS, INEXACT, INTEGERS, RANGE, Values
from strategies.model.modes import WAYS
from strategies.model.operator import Operator
from strategies.model.parameter_types import INDEX_DTYPES
from strategies.model.parameters import UNKNOWN_MODE

MOST_MENDED = 96
LONGEST_WINDOW = 5  # that a strategy draws


def in_dtype(op: Operator, case: Case, dtype: str, *, every_operand: bool = False) -> Case:
    """Converts the operands that have the case's dtype, or all of them."""
    old = case.dtype
    if not case.operands:
        if dtype in op.parameters.dtype_choices:
            return case.with_args({op.parameters.dtype: dtype})
        return case.map_tensors(lambda _, t: t.holding(t.values, dtype)) if dtype in INDEX_DTYPES else case

    def retype(_: str, tensor: Tensor) -> Tensor:
        follows = tensor.role == "data" and (every_operand or tensor.dtype == old)
        return tensor.holding(_carried(tensor, dtype), dtype) if follows else tensor

    keeps_gradient = op.has_gradient_in(dtype) or op.has_integer_gradient(case)
    return replace(case.map_tensors(retype), grad=case.grad and keeps_gradient)


def _carried(tensor: Tensor, dtype: str) -> Values:
    """The values for another dtype. Those at the limits of their own go to the same limits of that one."""
    values, old = tensor.values, tensor.dtype
    if old in INTEGERS and dtype in INTEGERS and "uint8" not in (old, dtype):
        (low, high), (new_low, new_high) = RANGE[old], RANGE[dtype]
        values = values.astype(np.int64)
        return np.select(
            [values <= low + 1, values >= high - 1], [values - low + new_low, values - high + new_high], values
        )
    if old in FLOATS and dtype in FLOATS:
        values, high, normal = values.astype(float), RANGE[old][1], FINFO[old].smallest_normal
        scaled = [values / high * RANGE[dtype][1], values / normal * FINFO[dtype].smallest_normal]
        return np.select([abs(values) >= high / 4, abs(values) <= normal], scaled, values)
    return values


def with_element(case: Case, name: str, tensor: Tensor, where: Any, value: Any) -> Case:
    """Sets elements of the flattened tensor."""
    values = tensor.values.flatten()
    values[where] = value
    return case.with_tensor(name, tensor.holding(values.reshape(tensor.shape)))


def plain_values(tensor: Tensor, shape: Shape) -> Tensor:
    """1, 2, 3 and so on. An index gets zeros, and a mask True."""
    values = np.arange(math.prod(shape)).reshape(shape) % 16 + 1
    return tensor.holding(np.zeros_like(values) if tensor.role == "index" else values).laid_out(tensor.layout)


def filled(case: Case, length: int = 1) -> Case:
    """The case with `length` in place of each 0 in a shape."""
    return case.map_tensors(lambda _, t: t if t.size else plain_values(t, tuple(size or length for size in t.shape)))


def mended(op: Operator, case: Case) -> list[Case]:
    """Cases of which one is valid, if all that is wrong is the broken precondition. None for an axis out of range."""
    valid = replace(case, broken=None)
    if case.broken == "mode":
        modes = (name for name, value in case.args.items() if value == UNKNOWN_MODE)
        return [valid.with_args({name: op.parameters.defaults[name] for name in modes})]
    if case.broken == "index":
        return [valid.map_tensors(lambda _, t: plain_values(t, t.shape) if t.role == "index" else t)]
    if case.broken == "window":  # with the channels first, or last
        name, x = case.tensors[0]
        longer = tuple(size + LONGEST_WINDOW for size in x.shape)
        shapes = ((*x.shape[:2], *longer[2:]), (*x.shape[:1], *longer[1:-1], *x.shape[-1:]))
        return [valid.with_tensor(name, plain_values(x, shape)) for shape in shapes]
    if case.broken == "shape":
        lengths = {size for _, tensor in case.tensors for size in tensor.shape}
        return [
            valid.with_tensor(name, plain_values(tensor, (*tensor.shape[:axis], other, *tensor.shape[axis + 1 :])))
            for name, tensor in case.tensors
            for axis, size in enumerate(tensor.shape)
            for other in sorted(lengths - {size})
        ][:MOST_MENDED] or [valid]
    if case.broken == "length":
        lists = {name: value for name, value in case.args.items() if isinstance(value, tuple)}
        return [
            valid.with_args({name: other})
            for name, listed in lists.items()
            if all(type(member) is int for member in listed)
            for other in (listed[:-1], (*listed, len(listed)), (*listed, 1))
        ] or [valid]
    return []


def relaid(case: Case, layout: Layout) -> Case:
    """The case with each tensor in `layout` that can have it."""
    return case.map_tensors(lambda _, tensor: tensor if tensor.layout == "scalar" else tensor.laid_out(layout))


def widened(op: Operator, case: Case, *, integers: bool) -> Case:
    """The case in float64 or complex128, contiguous. With `integers`, integer and bool operands are converted too."""

    def widen(_: str, tensor: Tensor) -> Tensor:
        if tensor.role != "data" or not (integers or tensor.dtype in INEXACT):
            return tensor
        return tensor.holding(tensor.values, "complex128" if tensor.dtype in COMPLEX else "float64")

    wide = relaid(case.map_tensors(widen), "contiguous")
    dtype = op.parameters.dtype
    return wide.with_args({dtype: "float64"}) if case.args.get(dtype) in FLOATS else wide


def in_the_plainest_way(case: Case) -> Case:
    return replace(case, modes=tuple(mode for mode in case.modes if mode.key not in WAYS))


def without_gradients(case: Case) -> Case:
    return replace(case, grad=False, frozen=(), order=1, seed=0, upstream="contiguous")
