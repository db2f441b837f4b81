"""A call in a user's own words as source. It is made from the parsed line, and never from its text."""

from collections.abc import Mapping
from typing import Any

from fuzzer.codegen.calls import Notation, spelled
from fuzzer.codegen.literals import array_literal, number
from strategies.errors import InputError
from strategies.model.case import Array, Case, Written
from strategies.model.dtypes import ALL_DTYPES, DTYPES
from strategies.model.operator import Operator
from strategies.model.source import Source, source
from strategies.traced.as_written import around, read_written
from strategies.traced.syntax import PLACE, PYTHON_TYPES, DtypeObject, Input
from strategies.traced.tensors import TensorSpec

METHOD = "paddle.Tensor."


def written_call(op: Operator, case: Case, written: Written, notation: Notation) -> Source:
    call, surroundings = read_written(op, written), around(op, case)
    if surroundings is None:
        raise InputError(f"a call of {op.name} cannot run as it is written.")
    variables = {name: surroundings.stand_ins.get(name, name) for name, _ in case.inputs}
    positional = [_value(each, variables) for each in call.positional]
    named = {name: _value(each, variables) for name, each in call.named.items()}
    function, buffer = call.api, named.get("out") if case.form == "out" else None
    if call.api.startswith(METHOD) and call.positional and isinstance(call.positional[0], Input):
        function = f"{positional.pop(0)}.{call.api.removeprefix(METHOD)}"
    named |= {"out": "buffer"} if buffer else {}
    made = f"{function}({', '.join([*positional, *(f'{name}={value}' for name, value in named.items())])})"
    plain = source(f"buffer = {buffer}", made, "buffer") if buffer else source(made)
    return spelled(op, case, surroundings.template, notation, call=plain.result).after(*plain.steps)


def _value(value: Any, variables: Mapping[str, str]) -> str:
    match value:
        case Input() if value.name in variables:
            return variables[value.name]
        case TensorSpec() if value.dtype in ALL_DTYPES and not value.has_values:
            return f'paddle.zeros({list(value.shape)}, "{value.dtype}")'
        case TensorSpec() if value.dtype in DTYPES:
            return f'paddle.to_tensor({array_literal(Array.of(value.values, value.dtype))}, "{value.dtype}")'
        case list():
            return f"[{', '.join(_value(each, variables) for each in value)}]"
        case tuple():
            return f"({', '.join(_value(each, variables) for each in value)}{',' if len(value) == 1 else ''})"
        case slice():
            return f"slice({', '.join(_value(each, variables) for each in (value.start, value.stop, value.step))})"
        case DtypeObject() if value in ALL_DTYPES:
            return f"{value.module}.{value}" if value.module else PYTHON_TYPES[value]
        case None | int() | float() | complex() | str():
            return number(value)
    if value is ... or value == PLACE:
        return "..." if value is ... else "paddle.framework._current_expected_place()"
    raise InputError("the call has an argument that opfuzz cannot make.")
