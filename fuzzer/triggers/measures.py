"""All that a condition can be about: a case's dtypes, shapes, values and arguments, and the relations among them.

A measure's value is True, a number or a choice. `fuzzer.triggers.wordings` says which, for each kind.
"""

import contextlib
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from fuzzer.triggers.facts import facts
from strategies.model.case import INFINITY, MINUS_INFINITY, Argument, Case, Tensor
from strategies.model.dtypes import FINFO, RANGE, Values
from strategies.model.operator import Operator
from strategies.model.parameter_types import AXIS_TYPES
from strategies.model.placeholders import members


class Measure(NamedTuple):
    kind: str
    about: str = ""  # a tensor or an argument. Empty for the call, or for all operands together.
    other: str = ""  # the second one of a relation


Measured = dict[Measure, Any]  # without those that do not apply, or are False
Found = Iterator[tuple[Measure, Any]]

# Facts of these kinds are measures as they stand.
FROM_FACTS = {
    *("broken", "subscript", "equation", "mode", "tensor_mode", "past_int32", "empty_shape", "second_order"),
    "third_order",
    *("broadcast", "lower_rank", "mixed", "mixed_scalar", "reflected", "grad", "upstream", "upstream_view"),
}
OVER_ALL_OPERANDS = {"largest": max, "highest": max, "size": max, "rank": max, "smallest": min, "lowest": min}
A_TENSOR = "a tensor"  # the value of an argument that is usually a number
SPATIAL = 2  # the first spatial axis of a batch of images


@np.errstate(all="ignore")
def measures(op: Operator, case: Case) -> Measured:
    args = vars(op.bind(case))
    found = dict(_of_the_call(op, case))
    for name, tensor in case.tensors:
        found |= {Measure(kind, name): value for kind, value in _of_a_tensor(tensor).items()}
    operands = [(name, tensor) for name, tensor in case.tensors if tensor.role == "data"]
    if operands:
        found.pop(Measure("dtype of", operands[0][0]))
    if operands and op.parameters.has_several_operands:
        found.update(_of_all([tensor for _, tensor in operands]))
        found.update(_between_operands(operands[:2]))
    for name, value in args.items():
        found.update(_of_an_argument(op, case, name, value))
    found.update(_between_arguments(op, case, args))
    if case.tensors and (axes := _axes(op, case, args)):
        found.update(_along(*case.tensors[0], axes))
    return {measure: value for measure, value in found.items() if value is not False}


def _of_the_call(op: Operator, case: Case) -> Found:
    yield Measure("dtype"), case.dtype
    yield Measure("form"), case.form
    yield Measure("name"), case.alias
    yield from ((Measure("fact", key, f.phrase), True) for key, f in facts(op, case).items() if f.kind in FROM_FACTS)
    if op.arguments.features and case.broken in (None, "window") and not case.modes:
        with contextlib.suppress(ValueError):
            yield from ((Measure("feature", other=each), True) for each in op.arguments.features(op.bind(case)))
    if op.parameters.has_several_operands:
        yield from ((Measure("gradient", name), True) for name in op.differentiated(case, integers=True))
        yield from ((Measure("frozen", name), True) for name in case.frozen if case.grad)


@lru_cache(maxsize=1024)
def _of_a_tensor(tensor: Tensor) -> dict[str, Any]:
    found: dict[str, Any] = {"dtype of": tensor.dtype, "scalar": tensor.layout == "scalar"}
    if tensor.layout != "scalar":
        found |= {"layout": tensor.layout, "view": tensor.layout != "contiguous", "0-d": not tensor.shape}
        found["single"] = tensor.size == 1
        found |= {"empty": not tensor.size, "several": tensor.size > 1, "size": tensor.size, "rank": tensor.rank}
    if shape := tensor.shape:
        found |= {"first length": shape[0], "last length": shape[-1], "unit axis": 1 in shape}
        found |= {"oblong": len(shape) > 1 and shape[-1] != shape[-2], "long axes": sum(size > 1 for size in shape)}
        found |= {"second length": shape[1]} if len(shape) > 1 else {}
        found |= {"shortest side": min(shape[SPATIAL:])} if len(shape) > SPATIAL else {}
        found["batch of one"] = len(shape) > 2 and math.prod(shape[:-2]) == 1
    if tensor.role == "mask":
        found["a false row"] = tensor.rank > 1 and tensor.size > 0 and not tensor.values.any(-1).all()
        return found | {"a true": bool(tensor.values.any()), "a false": not tensor.values.all()}
    return found | _of_values(tensor.values.ravel(), tensor.dtype) if tensor.size else found


def _of_values(values: Values, dtype: str) -> dict[str, Any]:
    is_complex = values.dtype.kind == "c"
    parts = (values.view(values.real.dtype) if is_complex else values).astype(float)
    finite = parts[np.isfinite(parts)]
    sizes = abs(finite[finite != 0])
    holds = {
        "nan": np.isnan(parts),
        "inf": np.isinf(parts),
        "+inf": parts == np.inf,
        "-inf": parts == -np.inf,
        "not finite": ~np.isfinite(parts),
        "zero": values == 0,
        "negative zero": (parts == 0) & np.signbit(parts),
        "negative": values.real < 0,
        "positive": values.real > 0,
        "not positive": values.real <= 0,
        "nonzero": values != 0,
        "fraction": finite % 1 != 0,
        "half": finite % 1 == 0.5,
        "one": abs(values) == 1,
        "minus one": values == -1,
        "past float32": finite.astype(np.float32) != finite,
        "pole": (values.real <= 0) & (values.real % 1 == 0) if is_complex else (finite <= 0) & (finite % 1 == 0),
        "imaginary": values.imag != 0,
    }
    low, high = RANGE[dtype]
    if dtype in FINFO:
        normal = FINFO[dtype].smallest_normal
        holds |= {"near the limit": sizes >= high / 4, "subnormal": sizes < normal}
        holds |= {"square overflows": sizes > high**0.5, "square underflows": sizes < normal**0.5}
    elif dtype != "bool":
        holds["past float64"] = np.array([float(each) != each for each in values.tolist()])
        holds |= {"near the limit": sizes >= high - 1, "lowest integer": (values == low) & (low < 0)}
    found: dict[str, Any] = {kind: bool(where.any()) for kind, where in holds.items()}
    distinct = len(set(values.tolist()))
    found |= {"ties": distinct < len(values), "distinct": distinct > 1, "largest": float(sizes.max(initial=0))}
    found |= {"highest": float(finite.max(initial=-np.inf)), "lowest": float(finite.min(initial=np.inf))}
    return found | {"smallest": float(sizes.min(initial=np.inf))}


def _of_all(operands: Sequence[Tensor]) -> Found:
    together: dict[str, Any] = {}
    for kind, value in (each for tensor in operands for each in _of_a_tensor(tensor).items()):
        if kind in OVER_ALL_OPERANDS:
            together[kind] = OVER_ALL_OPERANDS[kind](value, together.get(kind, value))
        elif value is True:
            together[kind] = True
    return ((Measure(kind), value) for kind, value in together.items())


def _between_operands(operands: Sequence[tuple[str, Tensor]]) -> Found:
    for (name, one), (other, second) in permutations(operands, 2):
        yield Measure("smaller", name, other), one.size < second.size
        with contextlib.suppress(ValueError):  # the shapes do not broadcast
            x, y = one.values.real, second.values.real
            yield Measure("above", name, other), bool((x > y).any())
            if name < other:
                yield Measure("equal", name, other), bool((one.values == second.values).any())
                gaps = abs(one.values.astype(complex) - second.values)
                yield Measure("nearest", name, other), float(gaps.min(where=gaps > 0, initial=np.inf))
                yield Measure("both zero", name, other), bool(((x == 0) & (y == 0)).any())
                yield Measure("opposite", name, other), bool((((x < 0) & (y > 0)) | ((x > 0) & (y < 0))).any())


def _numbers(value: Argument) -> list[float]:
    spelled = (float(each) if each in (INFINITY, MINUS_INFINITY) else each for each in members(value))
    return [each for each in spelled if type(each) in (int, float)]


def _of_an_argument(op: Operator, case: Case, name: str, value: Argument) -> Found:
    type_name, numbers = op.parameters.types[name].name, _numbers(value)
    if type_name in ("subscript", "equation"):
        return
    if type_name in AXIS_TYPES and case.broken == "axis":
        yield Measure("below zero", name), min(numbers, default=0) < 0
        return
    has_tensors = any(isinstance(each, Tensor) for each in members(value))
    if op.parameters.defaults.get(name, ...) is None:
        yield Measure("optional tensor" if has_tensors else "optional", name), value is not None
        yield Measure("left out", name), value is None
    if isinstance(value, tuple):
        yield Measure("list", name), not has_tensors
        yield Measure("axes" if type_name in AXIS_TYPES else "members", name), len(value)
        yield Measure("repeats", name), len(set(numbers)) < len(numbers)
        yield Measure("one for each axis", name), len(value) == case.rank
    elif type_name == "dtype":
        yield Measure("dtype argument", name), value
        yield Measure("converts", name), value not in (None, case.dtype)
    elif not has_tensors and type_name not in AXIS_TYPES:
        yield Measure("argument", name), value
    elif type_name == "number":
        yield Measure("argument", name), A_TENSOR
    if type_name in AXIS_TYPES and value is None:  # it takes all elements as one axis
        yield from ((Measure(kind, name), True) for kind in ("first axis", "last axis", "all axes"))
    if not numbers:
        return
    yield Measure("below zero", name), min(numbers) < 0
    if type_name in AXIS_TYPES:
        rank = max(case.rank + op.arguments.new_axes, 1)
        places = [axis % rank for axis in numbers]
        yield Measure("axes", name), len(numbers)
        yield from ((Measure("first axis", name), 0 in places), (Measure("last axis", name), rank - 1 in places))
        yield from (
            (Measure("all axes", name), len(places) == rank),
            (Measure("unsorted", name), places != sorted(places)),
        )
        return
    yield from ((Measure("greatest", name), max(numbers)), (Measure("least", name), min(numbers)))
    yield Measure("uneven", name), len(set(numbers)) > 1
    yield Measure("fractional", name), any(each % 1 > 0 for each in numbers)
    yield Measure("odd", name), any(each % 2 == 1 for each in numbers)
    if not isinstance(value, tuple):
        yield Measure("number", name), numbers[0]
    elif type_name == "shape" and name not in op.arguments.positional[:1] and len(numbers) > SPATIAL:
        yield Measure("shortest side", name), min(numbers[SPATIAL:])


def _between_arguments(op: Operator, case: Case, args: dict[str, Any]) -> Found:
    """And between an argument and the first tensor."""
    types = op.parameters.types
    given = {name: numbers for name, value in args.items() if (numbers := _numbers(value))}
    given = {name: numbers for name, numbers in given.items() if types[name].name not in AXIS_TYPES}
    for name, other in permutations(given, 2):
        if types[name].name == types[other].name:
            count = max(len(given[name]), len(given[other]))
            pairs = zip((given[name] * count)[:count], given[other] * count, strict=False)
            yield Measure("exceeds", name, other), any(one > second for one, second in pairs)
    for tensor_name, tensor in case.tensors[:1]:
        length = math.prod(tensor.shape[axis] for axis in _axes(op, case, args) or range(tensor.rank)[-1:])
        values = tensor.values.real.astype(float)
        for name, (number, *others) in given.items():
            if type(number) is int and not others:
                yield Measure("reaches the length", name, tensor_name), abs(number) >= length
                yield Measure("passes the length", name, tensor_name), abs(number) > length
            if types[name].name == "number" and not others:
                limit = float(Tensor.of(number, tensor.dtype).values.real) if tensor.dtype in FINFO else number
                yield Measure("size equals", tensor_name, name), bool((abs(values) == abs(limit)).any())
                yield Measure("value above", tensor_name, name), bool((values > limit).any())
                yield Measure("value below", tensor_name, name), bool((values < limit).any())


def _axes(op: Operator, case: Case, args: dict[str, Any]) -> tuple[int, ...]:
    """Those of the first tensor along which the operator works. Without an axis, that is all of them."""
    if not op.parameters.axes or op.arguments.new_axes or case.broken == "axis":
        return ()
    named = [int(axis) for name in op.parameters.axes for axis in _numbers(args[name])]
    return tuple({axis % case.rank for axis in named or range(case.rank) if -case.rank <= axis < case.rank})


def _along(name: str, tensor: Tensor, axes: tuple[int, ...]) -> Found:
    length = math.prod(tensor.shape[axis] for axis in axes)
    lanes = math.prod(size for axis, size in enumerate(tensor.shape) if axis not in axes)
    yield from ((Measure("length", name), length), (Measure("lanes", name), lanes))
    if not tensor.size or tensor.role != "data":
        return
    whole = np.moveaxis(tensor.values, axes, range(len(axes))).reshape(length, lanes)
    values = whole.real.astype(float)
    finite = np.isfinite(values)
    gaps = values.max(0, where=finite, initial=-np.inf) - values.min(0, where=finite, initial=np.inf)
    yield Measure("gap", name), float(gaps.max(initial=0))
    yield Measure("zeros along", name), int((values == 0).sum(0).max())
    yield Measure("ties along", name), bool((np.diff(np.sort(values, 0), axis=0) == 0).any())
    yield Measure("distinct along", name), bool((whole != whole[0]).any())
    yield Measure("only nan along", name), bool(np.isnan(values).all(0).any())
    yield Measure("none finite along", name), bool((~finite).all(0).any())
    yield Measure("not finite first", name), bool((~finite[0]).any())
    yield Measure("nan first", name), bool(np.isnan(values[0]).any())
    yield Measure("nan later", name), bool((np.isnan(values).any(0) & ~np.isnan(values[0])).any())
