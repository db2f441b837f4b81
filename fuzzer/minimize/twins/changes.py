"""The changes of one thing that are tried on a failing case."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
from msgspec.structs import replace

from fuzzer.minimize.call_passes import plainer_arguments, plainer_call, plainer_dtype
from fuzzer.minimize.shape_passes import fewer_axes, fewer_oddities, shorter_axes
from fuzzer.minimize.value_passes import plainer_elements, plainer_fills
from fuzzer.triggers.description import numbers_in
from fuzzer.triggers.fact import VALUE_KINDS
from fuzzer.triggers.facts import LARGE, TINY, facts
from fuzzer.triggers.neighbours import neighbours
from strategies.draw.sketch import Sketch
from strategies.model.case import Argument, Case, Tensor
from strategies.model.dtypes import COMPLEX, INEXACT, Values, dtypes_beside
from strategies.model.edits import filled, in_dtype, plain_values
from strategies.model.operator import Operator
from strategies.model.placeholders import members, placeholders

PLAINER = (plainer_call, plainer_arguments, fewer_oddities, fewer_axes, shorter_axes, plainer_fills, plainer_dtype)
OF_EACH_PASS, PLAINER_NUMBERS = 24, 6
DRAWN_VALUES, GROWTHS = 3, 8  # of one argument; and of one case
SECOND_DTYPES = ("float64", "float32", "int64", "complex64")  # of an operand that has its own
MOST_ELEMENTS = 256  # of a case that is made larger still
Axes = Collection[tuple[str, int]]  # each with its tensor's name


def plainer(op: Operator, case: Case) -> Iterator[Case]:
    """For a minimal case, each of these that is valid is a twin."""
    yield from chain.from_iterable(islice(simplify(op, case), OF_EACH_PASS) for simplify in PLAINER)
    yield from islice(plainer_elements(op, case), PLAINER_NUMBERS)


def retyped(op: Operator, case: Case) -> Iterator[Case]:
    yield from (in_dtype(op, case, dtype) for dtype in dtypes_beside(case.dtype))
    for name, tensor in case.tensors:
        if tensor.role == "data" and tensor.dtype != case.dtype and tensor.layout != "scalar":
            yield from (case.with_tensor(name, tensor.holding(tensor.values, each)) for each in SECOND_DTYPES)


def others(op: Operator, case: Case, sketches: Sequence[Sketch]) -> Iterator[Case]:
    """The `sketches` show which values an argument can have that depends on a shape."""
    yield from neighbours(op, case)
    if case.frozen:
        yield from (replace(case, frozen=(name,)) for name in islice(op.differentiated(case, integers=True), 3))
    if not case.broken:
        for name, value in vars(op.bind(case)).items():
            yield from (case.with_args({name: each}) for each in _other_arguments(op, case, name, value, sketches))
        yield from _other_values(case)
        yield from _empty_elsewhere(case)
        yield case.map_tensors(lambda _, t: t.holding(t.values.reshape(())) if t.shape == (1,) else t)


def _other_arguments(op: Operator, case: Case, name: str, value: Any, sketches: Sequence[Sketch]) -> Iterator[Argument]:
    if name in op.parameters.defaults:
        yield op.parameters.defaults[name]
    drawn = [each.args[name] for each in sketches if name in each.args]
    plain = dict.fromkeys(each for each in drawn if each != value and not placeholders({name: each}))
    # A list for another rank would be refused.
    fitting = sorted(plain, key=lambda each: len(members(each)) not in (1, len(members(value))))
    yield from fitting[:DRAWN_VALUES] if op.parameters.types[name].name != "subscript" else ()
    if value is None and op.parameters.types[name].roles == ("data",):
        # It may have another operand's shape, or one value for each place along an axis.
        tensors = [each for each in case.operands if each.layout != "scalar"]
        whole = [each.shape for each in reversed(tensors)][:DRAWN_VALUES]
        along = [(size,) for each in tensors[:1] for size in each.shape]
        yield from (plain_values(tensors[0], shape) for shape in dict.fromkeys([*whole, *along]))
    elif op.parameters.types[name].name == "subscript":
        yield from ((*value[:n], value[n + 1], value[n], *value[n + 2 :]) for n in range(len(value) - 1))
    elif op.parameters.types[name].listed and value:
        yield (*value, value[-1])
    elif isinstance(value, tuple) and len(numbers_in(value)) == len(value):
        yield from (value[::-1], tuple(sorted(value)), tuple(each + 1 for each in value if not isinstance(each, str)))
    elif type(value) in (int, float) and name not in op.parameters.axes:
        steps: tuple[float, ...] = (value + 1, value - 1) if type(value) is int else (value * 3, value / 4)
        if type(value) is float and type(default := op.parameters.defaults.get(name)) is float:
            steps += ((value + default) / 2,)
        choices = numbers_in(tuple(each for each in drawn if type(each) in (int, float))) or [value]
        yield from (each for each in steps if min(choices) <= each <= max(choices))  # others may not be valid
    elif name in op.parameters.axes and not isinstance(value, tuple):
        yield from dict.fromkeys((0, case.rank - 1, -1))


def _other_values(case: Case) -> Iterator[Case]:
    """Of one tensor at a time."""
    random = np.random.default_rng(case.elements)
    for name, tensor in [each for each in case.tensors if each[1].size][:3]:
        values = tensor.values
        if tensor.role == "mask" or tensor.dtype == "bool":
            yield from (case.with_tensor(name, tensor.holding(np.full_like(values, each))) for each in (True, False))
        elif tensor.role == "index" and values.any():
            yield case.with_tensor(name, plain_values(tensor, tensor.shape))
        elif tensor.role == "data":
            yield from (case.with_tensor(name, tensor.holding(each)) for each in _other_numbers(tensor, random))


def _other_numbers(tensor: Tensor, random: np.random.Generator) -> Iterator[Values]:
    """Each replaces one sort of number, and leaves the others. A complex number counts as its two parts."""
    values = tensor.values
    parts = np.stack([values.real, values.imag]) if tensor.dtype in COMPLEX else values[None]
    fresh = random.uniform(0.1, 2, parts.shape) * (1 if tensor.dtype in INEXACT else 10) * np.where(parts < 0, -1, 1)
    is_finite, is_plain = np.isfinite(parts), (abs(parts) >= TINY) & (abs(parts) <= LARGE)
    sorts = (is_plain, ~is_plain & is_finite & (parts != 0), ~is_finite, (parts == 0) & (values == 0))
    changed = [np.where(sort, fresh, parts) for sort in sorts if sort.any()]
    changed += [-parts] * (tensor.dtype != "uint8")
    changed += [np.where(is_finite, parts, each) for each in (np.nan, np.inf, -np.inf) if not is_finite.all()]
    for each in changed:
        yield np.stack([*each], -1).astype(float).view(complex)[..., 0] if len(each) > 1 else each[0]


def larger(op: Operator, case: Case) -> Iterator[Case]:
    if case.broken or case.elements > MOST_ELEMENTS:
        return
    repeats = bool(facts(op, case).keys() & VALUE_KINDS.keys())  # the failure may need all values to be such
    for own in _axis_groups(case):
        if (grown := case.map_tensors(partial(_lengthened, own, repeats))).elements <= 4 * MOST_ELEMENTS:
            yield grown


def _empty_elsewhere(case: Case) -> Iterator[Case]:
    def emptied(axes: Axes, name: str, tensor: Tensor) -> Tensor:
        shape = tuple(0 if (name, axis) in axes else size for axis, size in enumerate(tensor.shape))
        return tensor if shape == tensor.shape else plain_values(tensor, shape)

    if (whole := filled(case)) != case:
        yield from (whole.map_tensors(partial(emptied, own)) for own in _axis_groups(whole, 3 * GROWTHS))


def _axis_groups(case: Case, most: int = GROWTHS) -> Iterator[Axes]:
    """Axes that may have to change together: all of one length, then those in one place, then each alone."""
    axes = [(name, axis, t.rank, size) for name, t in case.tensors for axis, size in enumerate(t.shape) if size]
    groups: dict[tuple[Any, ...], set[tuple[str, int]]] = {}
    for grouping in (lambda a: (), lambda a: (a[1] - a[2],), lambda a: ("left", a[1]), lambda a: a[:2]):
        for entry in axes:
            groups.setdefault((entry[3], *grouping(entry)), set()).add(entry[:2])
    return islice(dict.fromkeys(map(frozenset, groups.values())), most)


def _lengthened(axes: Axes, repeats: bool, name: str, tensor: Tensor) -> Tensor:
    values = tensor.values
    for axis in (axis for owner, axis in axes if owner == name):
        values = values.take(range(values.shape[axis] + 2), axis, mode="wrap")
    if tensor.role != "data" or repeats or tensor.dtype == "bool" or values.shape == tensor.shape:
        return tensor.holding(values)
    fresh = np.random.default_rng(values.size).permutation(values.size).reshape(values.shape) + 1.0
    fresh = 1 + fresh * 7 / values.size if tensor.dtype in INEXACT else fresh % LARGE + 1
    fresh = fresh.astype(values.dtype)
    fresh[tuple(map(slice, tensor.shape))] = tensor.values
    return tensor.holding(fresh)


def halfway(op: Operator, one: Case, other: Case) -> Case:
    """Between two cases that differ in values alone. Where signs agree, it is the middle of the magnitudes."""
    ends = dict(other.tensors)

    def middle(name: str, tensor: Tensor) -> Tensor:
        first, last = tensor.values.astype(complex), ends[name].values.astype(complex)
        geometric = first * np.sqrt(abs(last)) / np.sqrt(abs(first))
        values = np.where((np.sign(first.real) * last.real > 0) & (first != last), geometric, first / 2 + last / 2)
        return tensor.holding(np.where(first == last, tensor.values, values)) if tensor.role == "data" else tensor

    return op.conform(one.map_tensors(middle))
