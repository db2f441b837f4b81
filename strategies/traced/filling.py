"""From a traced call to a case: its tensors get values that the operator takes."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from msgspec.structs import replace

from strategies.draw.fanout import index_values
from strategies.draw.values import generate
from strategies.model.case import Case, Tensor
from strategies.model.dtypes import CATEGORY, INEXACT, INTEGERS, Values
from strategies.model.operator import Args, Drawn, IndexSlot, MaskSlot, Slot
from strategies.traced.binding import Traced, UnknownCallError, signatures
from strategies.traced.indices import index_slot, mask_slot
from strategies.traced.syntax import TensorSpec

POOL = 65521  # a prime, so that the rows of a large tensor differ
UPSTREAMS = 2  # few, so that a sandbox mostly has the upstream gradient at hand
NUMBER_DTYPES = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}

AnySlot = Slot | IndexSlot | MaskSlot


def with_slots(traced: Traced) -> Drawn:
    """The arguments as the operator's own strategy would draw them."""
    return _each_tensor(traced, lambda slot, _: slot, lambda _: Slot((), scalar=True))


def filled(traced: Traced, seed: int) -> Case:
    """With ordinary values, and with gradients where it has any."""
    op, specs = traced.op, traced.specs

    def tensor(slot: AnySlot, spec: TensorSpec) -> Tensor:
        nonlocal seed
        seed, count = seed * 7919 % POOL + 1, math.prod(spec.shape)
        if isinstance(slot, IndexSlot):
            return replace(Tensor.of(index_values(np.random.default_rng(seed), slot), spec.dtype), role="index")
        if isinstance(slot, Slot):
            return Tensor(spec.dtype, spec.shape, _window(spec.dtype, seed, count).tobytes())
        counted = slot.true_count is not None
        picked = (
            np.random.default_rng(seed).permutation(count) < (slot.true_count or 0)
            if counted
            else _window("bool", seed, count)
        )
        return replace(Tensor.of(picked.reshape(spec.shape), spec.dtype), role="mask")

    upstream_seed = seed % UPSTREAMS + 1
    args = _each_tensor(traced, tensor, lambda number: _python_number(number, specs[0].dtype if specs else ""))
    case = Case(op.name, args, traced.form, alias=traced.alias, seed=upstream_seed * bool(op.random))
    if (op.arguments.has_operands and not case.operands) or not op.can_spell(case):
        raise UnknownCallError(f"the catalogue has no {case.form} call of {op.name} with such arguments")
    varied = (t for name, t in case.tensors if t.role == "data" and t.layout != "scalar" and name not in op.constants)
    if case.form not in ("inplace", "out") and any(each.dtype in INEXACT for each in varied):
        case = replace(case, grad=True, seed=upstream_seed)
    return op.conform(case)


def _each_tensor(traced: Traced, tensor: Callable[[AnySlot, TensorSpec], Any], number: Callable[[Any], Any]) -> Drawn:
    op, parameters = traced.op, signatures()[traced.op.name]

    def slot(name: str, spec: TensorSpec, place: int | None = None) -> AnySlot:
        roles = parameters[name].roles
        if roles == {"data"} or ("data" in roles and spec.dtype in INEXACT):
            return Slot(spec.shape)
        args = Args(**op.defaults | traced.args)
        if "index" not in roles or (spec.dtype == "bool" and ("mask" in roles or place is not None)):
            return mask_slot(op.name, args, spec)
        return index_slot(op.name, name, args, spec, place)

    def argument(name: str, value: Any) -> Any:
        if isinstance(value, TensorSpec):
            return tensor(slot(name, value), value)
        if isinstance(value, tuple) and parameters[name].listed:
            return tuple(tensor(slot(name, m, i), m) if isinstance(m, TensorSpec) else m for i, m in enumerate(value))
        return value if value is None or parameters[name].plain else number(value)

    return {name: argument(name, value) for name, value in traced.args.items()}


def _python_number(number: Any, beside: str) -> Tensor:
    """In the dtype of the tensor beside it, if that holds it exactly, as a campaign would draw it."""
    own = NUMBER_DTYPES[type(number)]
    if own in INTEGERS and not -(2**63) <= number < 2**63:
        raise UnknownCallError("the catalogue has no integers past 64 bits")
    exact = Tensor.of(number, own)
    with np.errstate(all="ignore"):
        alike = exact.holding(exact.values, beside) if CATEGORY.get(beside) == CATEGORY[own] else exact
    return replace(alike if alike.values.item() == number else exact, layout="scalar")


@cache
def _pool(dtype: str) -> Values:
    return np.tile(generate(np.random.default_rng(0), dtype, "ordinary", POOL), 2)


def _window(dtype: str, start: int, count: int) -> Values:
    values = _pool(dtype)[start : start + min(count, POOL)]
    return values if count <= POOL else np.resize(values, count)
