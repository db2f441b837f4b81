"""A case's arguments on their way into C++: as numbers through the bridge, and as literals for people."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from fuzzer.codegen.layouts import memory_behind
from strategies.draw.strides import strides_of
from strategies.model.case import INFINITY, MINUS_INFINITY, Argument, Array, Tensor
from strategies.model.dtypes import COMPLEX, DTYPES, Values
from strategies.model.subscripts import is_slice, parse_slice

# By dtype: its constant, and the type of an element.
TYPES = {
    "float32": ("kFloat", "float"),
    "float64": ("kDouble", "double"),
    "float16": ("kHalf", "at::Half, float"),
    "bfloat16": ("kBFloat16", "at::BFloat16, float"),
    "int64": ("kLong", "int64_t"),
    "int32": ("kInt", "int32_t"),
    "int16": ("kShort", "int16_t"),
    "int8": ("kChar", "int8_t"),
    "uint8": ("kByte", "uint8_t"),
    "bool": ("kBool", "bool"),
    "complex64": ("kComplexFloat", "std::complex<float>"),
    "complex128": ("kComplexDouble", "std::complex<double>"),
}


class Kind(NamedTuple):
    """`Arguments::read_<kind>` in the bridge undoes `integers`."""

    type: str
    convert: Callable[[Argument], Any]  # None for an argument that is not of this kind
    integers: Callable[[Any], list[int]]
    literal: Callable[[Any], str]


def literal(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"{{{', '.join(map(literal, value))}}}"
    if isinstance(value, complex):
        return literal([value.real, value.imag])
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value).replace("nan", "NAN").replace("inf", "INFINITY")
    return "INT64_MIN" if value == -(2**63) and isinstance(value, int) else repr(value)


def _integers(value: Argument) -> tuple[Any, ...] | None:
    members = value if isinstance(value, tuple) else (value,)
    return members if all(type(each) is int and abs(each) < 2**63 for each in members) else None


def _integer(value: Argument) -> Any:
    members = _integers(value)
    return members[0] if members and len(members) == 1 else None


def _scalar(value: Argument) -> Any:
    if isinstance(value, Tensor):
        return None if value.rank or value.dtype in COMPLEX else value.values.item()
    if value in (INFINITY, MINUS_INFINITY):
        return float(value)
    return value if isinstance(value, bool | float) else None if isinstance(value, tuple) else _integer(value)


def _tagged(value: float) -> list[int]:
    if isinstance(value, float):
        return [2, Array.of(value, "float64").values.view("int64").item()]
    return [0 if isinstance(value, bool) else 1, int(value)]


def _tensor(value: Any) -> Tensor | None:
    return value if isinstance(value, Tensor) and value.layout != "scalar" else None


def _tensors(value: Argument) -> Argument:
    return value if isinstance(value, tuple) and all(map(_tensor, value)) else None


def _slices(value: Argument) -> list[tuple[Any, ...]] | None:
    if not isinstance(value, tuple) or not all(map(is_slice, value)):
        return None
    spans = [(span.start, span.stop, span.step) for span in (parse_slice(str(each)) for each in value)]
    return spans if all(abs(bound or 0) < 2**63 for span in spans for bound in span) else None


def _slice_literal(span: tuple[int | None, ...]) -> str:
    return f"at::indexing::Slice({', '.join('at::indexing::None' if each is None else str(each) for each in span)})"


KINDS = {
    "tensor": Kind("at::Tensor", _tensor, lambda _: [], str),
    "tensors": Kind("std::vector<at::Tensor>", _tensors, lambda value: [len(value)], str),
    "int": Kind("int64_t", _integer, lambda value: [value], literal),
    "ints": Kind("std::vector<int64_t>", _integers, lambda value: [len(value), *value], literal),
    "bool": Kind("bool", lambda value: value if isinstance(value, bool) else None, lambda value: [int(value)], literal),
    "scalar": Kind(
        "at::Scalar",
        _scalar,
        _tagged,
        lambda value: {bool: "{}", int: "int64_t{{{}}}", float: "double{{{}}}"}[type(value)].format(literal(value)),
    ),
    "dtype": Kind(
        "at::ScalarType",
        lambda value: value if value in DTYPES else None,
        lambda value: [list(TYPES).index(value)],
        lambda value: f"at::{TYPES[value][0]}",
    ),
    "text": Kind(
        "std::string",
        lambda value: value if isinstance(value, str) and value.isascii() and value.isalnum() else None,
        lambda value: [len(value), *value.encode()],
        '"{}"'.format,
    ),
    "slices": Kind(
        "std::vector<at::indexing::Slice>",
        _slices,
        lambda spans: [len(spans), *(n for span in spans for each in span for n in (int(each is not None), each or 0))],
        lambda spans: f"{{{', '.join(map(_slice_literal, spans))}}}",
    ),
}


def tensor_declaration(name: str, tensor: Tensor) -> list[str]:
    def made(values: Values) -> str:
        constant, element = TYPES[tensor.dtype]
        return f"tensor_of<{element}>({literal(values.ravel().tolist())}, {literal(values.shape)}, at::{constant})"

    if tensor.layout == "contiguous":
        return [f"at::Tensor {name} = {made(tensor.values)};"]
    strides = strides_of(tensor.layout, tensor.shape)
    view = (
        f"at::from_blob({name}_memory.data_ptr(), {literal(tensor.shape)}, {literal(strides)}, {name}_memory.options())"
    )
    return [f"at::Tensor {name}_memory = {made(memory_behind(tensor))};", f"at::Tensor {name} = {view};"]
