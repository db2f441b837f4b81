"""The arguments of a parsed line as source."""

from collections.abc import Mapping
from typing import Any

from fuzzer.codegen.literals import array_literal, number
from strategies.errors import InputError
from strategies.model.case import Array
from strategies.model.dtypes import ALL_DTYPES, DTYPES
from strategies.traced.syntax import PLACE, PYTHON_TYPES, Call, DtypeObject, Input
from strategies.traced.tensors import TensorSpec

PLACES = {"paddle": "paddle.framework._current_expected_place()", "torch": "torch.empty(0).device"}


def arguments_source(call: Call, variables: Mapping[str, str], library: str) -> tuple[list[str], dict[str, str]]:
    positional = [_value(each, variables, library) for each in call.positional]
    return positional, {name: _value(each, variables, library) for name, each in call.named.items()}


def _value(value: Any, variables: Mapping[str, str], library: str) -> str:
    match value:
        case Input() if value.name in variables:
            return variables[value.name]
        case TensorSpec() if value.dtype in ALL_DTYPES and not value.has_values:
            return f'paddle.zeros({list(value.shape)}, "{value.dtype}")'
        case TensorSpec() if value.dtype in DTYPES:
            return f'paddle.to_tensor({array_literal(Array.of(value.values, value.dtype))}, "{value.dtype}")'
        case list():
            return f"[{', '.join(_value(each, variables, library) for each in value)}]"
        case tuple():
            members = ", ".join(_value(each, variables, library) for each in value)
            return f"({members}{',' if len(value) == 1 else ''})"
        case slice():
            return f"slice{_value((value.start, value.stop, value.step), variables, library)}"
        case DtypeObject() if value in ALL_DTYPES:
            return f"{value.module}.{value}" if value.module else PYTHON_TYPES[value]
        case None | int() | float() | complex() | str():
            return number(value)
    if value is ... or value == PLACE:
        return "..." if value is ... else PLACES[library]
    raise InputError("the call has an argument that opfuzz cannot make.")
