"""A case's call as source. Each library puts its calls together from these pieces."""

from collections.abc import Mapping
from typing import NamedTuple

from fuzzer.codegen.literals import number
from strategies.model.case import INFINITY, MINUS_INFINITY, Argument, Case, Tensor
from strategies.model.modes import MEMBER_AS_TENSOR
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import Type
from strategies.model.placeholders import is_list_of_integers
from strategies.model.source import Source, as_source, source
from strategies.model.subscripts import subscript_source

MAPPING_HAS_NO_CALL = "the mapping has no call for these arguments"
MAPPING_FAILS = "the mapping fails"
# A mapping refuses arguments with a ValueError. These are its own faults, unless the case is invalid on purpose.
FAULTS = (ArithmeticError, AttributeError, LookupError, NameError, TypeError)
NO_CALL = source(f'raise ValueError("{MAPPING_HAS_NO_CALL}")', "None")


class Notation(NamedTuple):
    """How a library writes arguments."""

    module: str
    dtype: str = "{!r}"
    tensor: str = "{}"  # given the tensor's variable
    integers_as_tensor: str = "{}"  # where the library takes a tensor for an axis, a shape or a count


def spelled(op: Operator, case: Case, spelling: Spelling, notation: Notation, **more_fields: str) -> Source:
    """One of the operator's spellings, with the case's arguments filled in."""
    args = op.bind(case)
    try:
        template = as_source(spelling(args) if callable(spelling) else spelling)
    except ValueError:
        return NO_CALL
    except FAULTS as error:
        return (
            NO_CALL if case.broken else source(f'raise RuntimeError("{MAPPING_FAILS}: {type(error).__name__}")', "None")
        )
    fields = {name: _written(op, case, name, value, notation) for name, value in vars(args).items()}
    return template.filled({**fields, "same": f"{notation.module}.{op.name}", **more_fields})


def called_by_name(
    op: Operator, case: Case, name: str, notation: Notation, *last: str, keywords: Mapping[str, str] = {}
) -> str:
    """A call of `name` on the arguments that the case gives, and then on `last`. `Tensor.name` is a method.

    `keywords` are for arguments that would stand by position, or under their own name.
    """
    args = case.args
    named = {each: each for each in op.parameters.options if each in args} | dict(keywords)
    parts = [
        (f"{named[each]}=" if each in named else "") + _written(op, case, each, args[each], notation)
        for each in (*op.arguments.positional, *(each for each in op.parameters.options if each in args))
    ]
    parts += last
    if name.startswith("Tensor."):
        return f"{parts[0]}.{name.removeprefix('Tensor.')}({', '.join(parts[1:])})"
    return f"{notation.module}.{name}({', '.join(parts)})"


def with_symbol(op: Operator, case: Case, notation: Notation) -> Source:
    """The call as a Python operator, such as `x / y`."""

    def operand(name: str) -> str:
        written = _argument(name, op.parameters.types[name], case.args[name], notation)
        return f"({written})" if written.startswith("-") else written  # -2 ** x is not (-2) ** x

    return source(op.calls.symbol.format_map({name: operand(name) for name in op.arguments.positional}))


def into_a_buffer(plain: Source, with_out: str, module: str) -> Source:
    """`with_out` writes into `buffer`. The plain call runs first, to learn what shapes and dtypes that needs."""
    zeros = f"{module}.zeros_like"
    buffer = f"buffer = {zeros}(result) if {module}.is_tensor(result) else tuple(map({zeros}, result))"
    return source(*plain.assigned_to("result"), buffer, with_out, "buffer")


def _written(op: Operator, case: Case, name: str, value: Argument, notation: Notation) -> str:
    written = _argument(name, op.parameters.types[name], value, notation)
    mode = case.integers_as_tensors.get(name) if case.modes else None
    if mode == MEMBER_AS_TENSOR and isinstance(value, tuple) and is_list_of_integers(value):
        return f"[{', '.join([notation.integers_as_tensor.format(value[0]), *map(str, value[1:])])}]"
    if mode and (type(value) is int or is_list_of_integers(value)):
        return notation.integers_as_tensor.format(written)
    return written


def _argument(name: str, given_as: Type, value: Argument, notation: Notation) -> str:
    if isinstance(value, Tensor):
        return number(value.values.item()) if value.layout == "scalar" else notation.tensor.format(name)
    if given_as.name == "subscript":
        return subscript_source(name, value)
    if isinstance(value, tuple):
        return f"[{', '.join(_argument(f'{name}{i}', given_as, item, notation) for i, item in enumerate(value))}]"
    if given_as.name == "dtype" and value is not None:
        return notation.dtype.format(value)
    return number(float(value)) if value in (INFINITY, MINUS_INFINITY) else number(value)
