"""Cases that differ from a failing one in one thing. A minimal case has much by chance: its axis is both the first and
the last, its options are at their defaults, and its one value is both large and far from the others.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from strategies.model.case import VIEWS, Case, Tensor
from strategies.model.dtypes import INEXACT, Values
from strategies.model.edits import plain_values, relaid
from strategies.model.operator import Operator

LONGER = 5  # times the last axis
MOST_ELEMENTS = 2048  # of a case that is made larger still
OTHER_CHOICES = 4  # of one option
VALUE_CHANGES: tuple[Callable[[Values], Values], ...] = (
    lambda values: values * 3,
    lambda values: values * -2,
    lambda values: values * 0.375,
    lambda values: values + 100,
    lambda values: values.ravel()[::-1].reshape(values.shape),
    lambda values: np.full_like(values, values.flat[-1]),
)


def neighbours(op: Operator, case: Case) -> Iterator[Case]:
    changed = (*_other_calls(op, case), *_other_arguments(op, case))
    if not case.broken:
        changed += (*other_values(case), *(_other_shapes(op, case) if 0 < case.elements <= MOST_ELEMENTS else ()))
    return (each for each in map(op.conform, changed) if each != case and op.can_spell(each))


def _other_calls(op: Operator, case: Case) -> Iterator[Case]:
    yield from (relaid(case, layout) for layout in ("contiguous", *VIEWS))
    yield from (case.in_form(form) for form in op.forms)
    if case.grad:
        yield replace(case, grad=False, frozen=(), order=1, upstream="contiguous")
        yield from (replace(case, frozen=()), replace(case, seed=0 if case.seed else 1))
        if len(inputs := op.differentiated(case, integers=True)) > 1:
            yield from (replace(case, frozen=(*case.frozen, name)) for name in inputs)


def _other_arguments(op: Operator, case: Case) -> Iterator[Case]:
    for name, value in vars(op.bind(case)).items():
        choices = [each for each in dict.fromkeys(op.parameters.options.get(name, ())) if each != value]
        most = None if name == op.parameters.dtype else OTHER_CHOICES
        is_broken = case.broken and name in op.parameters.of_type("mode", "data_format", "axis", "axes")
        yield from (case.with_args({name: choice}) for choice in choices[:most] if not is_broken)
        if op.parameters.types[name].name == "number" and isinstance(value, int | float) and not choices:
            yield from (case.with_args({name: value + step}) for step in (1, 2))


def other_values(case: Case) -> Iterator[Case]:
    operands = [(name, tensor) for name, tensor in case.tensors if tensor.role == "data" and tensor.size]
    for name, tensor in operands[:3]:
        yield case.with_tensor(name, plain_values(tensor, tensor.shape))
    for change in VALUE_CHANGES:
        yield case.map_tensors(partial(_revalued, change))
    for (name, one), (other, second) in combinations(operands[:3], 2):
        if one.shape == second.shape:
            yield case.with_tensor(name, one.holding(second.values)).with_tensor(other, second.holding(one.values))


def _revalued(change: Callable[[Values], Values], _: str, tensor: Tensor) -> Tensor:
    if tensor.role != "data" or not tensor.size or tensor.dtype == "bool":
        return tensor
    return tensor.holding(change(tensor.values if tensor.dtype in INEXACT else tensor.values.astype(np.int64)))


def _other_shapes(op: Operator, case: Case) -> Iterator[Case]:
    args, rank = vars(op.bind(case)), case.rank
    yield _reshaped(case, partial(np.tile, reps=LONGER))
    if not rank or any(tensor.rank != rank for _, tensor in case.tensors if tensor.layout != "scalar"):
        return
    named = op.parameters.axes
    axes = [name for name in named if args[name] is not None] or list(named)
    axis = args[axes[0]] if len(axes) == 1 else ()
    axis = -1 if axis is None else axis  # without an axis it takes all elements as one
    if type(axis) is int and -rank <= axis < rank:
        high = max(rank, 3)
        for place in (0, 1, high - 1):
            move = partial(np.moveaxis, source=axis % rank - rank, destination=place)
            yield _reshaped(_reshaped(case, partial(_lifted, rank=high)), move).with_args({axes[0]: place})
    else:
        yield from (_reshaped(case, partial(_lifted, rank=rank + more)) for more in (1, 2))


def _lifted(values: Values, rank: int) -> Values:
    return np.broadcast_to(values, (2,) * (rank - values.ndim) + values.shape)


def _reshaped(case: Case, change: Callable[[Values], Values]) -> Case:
    return case.map_tensors(lambda _, t: t if t.layout == "scalar" else t.holding(change(t.values)))
