"""The reducer's passes over the call: its form, its dtypes and its plain arguments."""

from collections.abc import Iterator
from typing import Any, TypeVar

from msgspec.structs import replace

from strategies.model.case import INFINITY, MINUS_INFINITY, Case, Member, Tensor
from strategies.model.dtypes import ALL_DTYPES, DTYPES
from strategies.model.edits import in_dtype, relaid
from strategies.model.operator import Operator
from strategies.model.parameter_types import AXIS_TYPES
from strategies.model.subscripts import is_slice, parse_slice, slice_text

C = TypeVar("C", bound=Case)


def fewer_modes(case: C) -> Iterator[C]:
    yield replace(case, modes=())
    yield from (replace(case, modes=tuple(m for m in case.modes if m != mode)) for mode in case.modes)


def plainer_call(op: Operator, case: Case) -> Iterator[Case]:
    def as_tensor(_: str, tensor: Tensor) -> Tensor:
        return replace(tensor, layout="contiguous", shape=(1,)) if tensor.layout == "scalar" else tensor

    yield replace(case, written=None)
    yield from fewer_modes(case)
    yield case.map_tensors(as_tensor).in_form(op.forms[0])
    yield case.in_form(op.forms[0])
    yield case.in_form(case.form)
    yield case.map_tensors(as_tensor)
    plain_backward: dict[str, Any] = {"order": 1, "frozen": (), "seed": 0, "upstream": "contiguous"}
    yield replace(case, grad=False, **plain_backward)
    yield replace(case, **plain_backward)
    yield from (replace(case, **{name: value}) for name, value in plain_backward.items())
    yield replace(case, order=min(case.order, 2))
    yield relaid(case, "contiguous")
    for name, tensor in case.tensors:
        if tensor.layout != "scalar":
            yield case.with_tensor(name, replace(tensor, layout="contiguous"))
        if tensor.role == "index":
            yield case.with_tensor(name, tensor.holding(tensor.values, "int64"))


def plainer_dtype(op: Operator, case: Case) -> Iterator[Case]:
    for dtype in dict.fromkeys(operand.dtype for operand in case.operands):
        yield in_dtype(op, case, dtype, every_operand=True)
    for dtype in DTYPES[: ALL_DTYPES.index(case.dtype)]:
        yield in_dtype(op, case, dtype)
    for name, tensor in case.tensors:
        if tensor.role == "data" and tensor.dtype != case.dtype:
            for dtype in DTYPES[: ALL_DTYPES.index(tensor.dtype)]:
                yield case.with_tensor(name, tensor.holding(tensor.values, dtype))


def plainer_arguments(op: Operator, case: Case) -> Iterator[Case]:
    rank = max(case.rank + op.arguments.new_axes, 1)
    if not case.broken:  # some are valid only together, such as two axes that must differ
        needed = (*op.arguments.positional, *op.parameters.required)
        yield replace(case, args={name: value for name, value in case.args.items() if name in needed})
    for name, value in case.args.items():
        type_name = op.parameters.types[name].name
        is_axis = type_name in AXIS_TYPES
        if case.broken in ("axis", "repetition") and is_axis:
            if isinstance(value, int) and abs(value) >= 2**31:
                yield case.with_args({name: rank})
            continue
        if case.broken == "mode" and isinstance(value, str) and type_name != "dtype":
            continue
        if name in op.parameters.options and name not in op.parameters.required:
            yield case.without(name)
        if type_name == "subscript" and isinstance(value, tuple):
            yield from (case.with_args({name: item}) for item in _plainer_subscripts(value))
        elif value in (choices := op.parameters.options.get(name, ())):
            yield from (case.with_args({name: earlier}) for earlier in choices[: choices.index(value)])
        elif isinstance(value, tuple):
            if len(value) == 1 and type_name == "axis":
                yield case.with_args({name: value[0]})
            if is_axis and all(isinstance(a, int) for a in value):
                yield case.with_args({name: tuple(a % rank for a in value if isinstance(a, int))})
            if len(value) > 1:
                yield from (case.with_args({name: value[:i] + value[i + 1 :]}) for i in range(len(value)))
            if not is_axis:
                yield from (case.with_args({name: smaller}) for smaller in _smaller_members(value))
        elif value in (INFINITY, MINUS_INFINITY):
            yield from (case.with_args({name: finite}) for finite in (1, 7))
        elif value == 0 and not is_axis:
            yield case.with_args({name: 1})
        elif type(value) is int:
            smaller = (value % rank, 0) if is_axis else (1, abs(value), value // 2 or 1)
            yield from (case.with_args({name: n}) for n in smaller if (n < 0, abs(n)) < (value < 0, abs(value)))


def _smaller_members(sizes: tuple[Member, ...]) -> Iterator[tuple[Member, ...]]:
    for place, size in enumerate(sizes):
        if type(size) is int and size > 1:
            yield from ((*sizes[:place], smaller, *sizes[place + 1 :]) for smaller in (1, size - 1))


def _plainer_subscripts(item: tuple[Member, ...]) -> Iterator[tuple[Member, ...]]:
    for place, member in enumerate(item):
        before, after = item[:place], item[place + 1 :]
        plainer: list[Member] = [":"]
        if type(member) is int:
            plainer.append(0)
        elif isinstance(member, tuple):
            plainer += [(0,) * len(member), member[:-1] or member]
        elif isinstance(member, str) and is_slice(member):
            span = parse_slice(member)
            plainer += [slice_text(None, span.stop, span.step), slice_text(span.start, None, span.step)]
            plainer.append(slice_text(span.start, span.stop))
        yield before + after
        yield from ((*before, other, *after) for other in plainer)
