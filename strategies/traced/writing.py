"""From a case to a call as Paddle spells it, and from a call to its line."""

import math
from typing import Any

from msgspec.structs import replace

from strategies.draw.strides import strides_of
from strategies.model.case import INFINITY, MINUS_INFINITY, BigCall, Case, Tensor
from strategies.model.dtypes import Values
from strategies.model.modes import AS_TENSOR
from strategies.model.operator import Operator
from strategies.model.parameter_types import Type
from strategies.model.placeholders import is_list_of_integers
from strategies.model.subscripts import ELLIPSIS, parse_slice
from strategies.traced.binding import last_positional, refuse_without_a_line
from strategies.traced.syntax import PLACE, PYTHON_TYPES, Call, DtypeObject, Input, Opaque, parse_call
from strategies.traced.tensors import TensorSpec

MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le", "eq": "eq", "ne": "ne"}  # no reflected method of their own


def as_call(op: Operator, case: Case, result: Any = None, *, with_values: bool = False) -> Call:
    """`result` is what a call with `out=` writes to. A big case is too large for its values."""
    refuse_without_a_line(op)
    varied = op.differentiated(case)
    frozen = op.differentiated(replace(case, frozen=())).keys() - varied if varied else ()

    def tensor(name: str, given: Tensor) -> Any:
        if given.layout == "scalar":
            return given.values.item()
        if isinstance(case, BigCall):
            return TensorSpec(case.tiled_shape(name, given), given.dtype)
        data = given.data if with_values and given.size else None
        return TensorSpec(given.shape, given.dtype, given.layout, with_values and name in frozen, data)

    if written := case.as_written:
        inputs = dict(case.inputs)
        return parse_call(written.line).map_tensors(lambda each: tensor(each.name, inputs[each.name]), Input)
    values = {
        name: _with_tensors_for_integers(
            _as_value(op.parameters.types[name], value), case.integers_as_tensors.get(name)
        )
        for name, value in case.map_tensors(tensor).args.items()
    }
    positional = [values[name] for name in op.arguments.positional]
    named = {name: value for name, value in values.items() if name in op.parameters.options}
    if case.form == "operator":
        reflected = not isinstance(positional[0], TensorSpec)
        dunder, *others = op.calls.dunders
        if reflected:
            dunder, positional = others[0] if others else MIRRORED[dunder], positional[::-1]
        return Call(f"paddle.Tensor.__{dunder}__", positional, named)
    last = last_positional(op)
    if last and last.starred and (last.listed or last.name == "position") and isinstance(positional[-1], list):
        positional = [*positional[:-1], *positional[-1]]
    name = case.alias or next(iter(op.calls.names[case.form]), op.name)
    return Call(f"paddle.{name}", positional, named | ({"out": result} if case.form == "out" else {}))


def _as_value(given_as: Type, value: Any) -> Any:
    if given_as.name == "subscript" and isinstance(value, tuple):
        return tuple(map(_as_subscript, value))
    if isinstance(value, tuple):
        return [_as_value(given_as, each) for each in value]
    return float(value) if value in (INFINITY, MINUS_INFINITY) else value


def _as_subscript(member: Any) -> Any:
    if isinstance(member, str):
        return ... if member == ELLIPSIS else parse_slice(member)
    return list(member) if isinstance(member, tuple) else member


def _with_tensors_for_integers(value: Any, mode: str | None) -> Any:
    is_a_list = isinstance(value, list) and is_list_of_integers(tuple(value))
    if not mode or not (is_a_list or type(value) is int):
        return value
    if is_a_list and mode != AS_TENSOR:
        return [TensorSpec.of(value[0], "int64"), *value[1:]]
    return TensorSpec.of(value, "int64")


def write_call(call: Call) -> str:
    parts = [*map(_written, call.positional), *(f"{name}={_written(value)}" for name, value in call.named.items())]
    return f"{call.api}({''.join(f'{part}, ' for part in parts)})"


def _written(value: Any) -> str:
    match value:
        case TensorSpec():
            return _tensor(value)
        case Opaque():
            return "Place(cpu)" if value == PLACE else f"Object({_written(value.kind)})"
        case list() | tuple():
            members = "".join(f"{_written(member)}," for member in value)
            return f"list[{members}]" if isinstance(value, list) else f"tuple({members})"
        case slice():
            return f"slice({_written(value.start)},{_written(value.stop)},{_written(value.step)})"
        case complex():
            return f"complex({_written(value.real)},{_written(value.imag)})"
        case Input():
            return f'Input("{value.name}")'
        case DtypeObject():
            return f"{value.module}.{value}" if value.module else PYTHON_TYPES[value]
        case str():
            return f"'{value}'" if '"' in value else f'"{value}"'
        case float() if not math.isfinite(value):
            return repr(value).replace("inf", "math.inf").replace("nan", "math.nan")
    return repr(value)


def _tensor(spec: TensorSpec) -> str:
    more = ["stop_gradient=True"] if spec.frozen else []
    if spec.layout != "contiguous":
        more += ["is_contiguous=False", f"strides={strides_of(spec.layout, spec.shape)}"]
    if spec.has_values and 0 not in spec.shape:
        return f"paddle.to_tensor({', '.join([_rows(spec.values), f'dtype={_written(spec.dtype)}', *more])})"
    return f"Tensor({','.join([str(list(spec.shape)), _written(spec.dtype), *more])})"


def _rows(values: Values) -> str:
    """With no more digits than it takes to get the same bits back."""
    if values.ndim:
        return f"[{', '.join(map(_rows, values))}]"
    short = float(str(values)) if values.dtype.kind == "f" else values.item()
    return _written(short if values.dtype.type(short) == values else values.item())
