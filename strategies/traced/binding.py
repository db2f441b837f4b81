"""From a call as Paddle spells it to the catalogue's operator, form and arguments."""

import math
import re
from functools import cache
from importlib.resources import files
from typing import Any

from strategies.catalogue import OPERATORS, lookup
from strategies.errors import InputError
from strategies.model.call_forms import form_of
from strategies.model.case import INFINITY, MINUS_INFINITY, Form
from strategies.model.operator import Operator
from strategies.model.parameter_types import Type
from strategies.model.placeholders import members
from strategies.model.subscripts import ELLIPSIS, is_slice, slice_text
from strategies.traced.call import Traced, UnknownCallError
from strategies.traced.integer_tensors import with_integers_for_tensors, with_their_values
from strategies.traced.kernels.optimizers import FIRST_STEP, OPTIMIZER_KERNELS
from strategies.traced.kernels.public_calls import KERNEL, as_public_call
from strategies.traced.overloads import in_paddles_signature
from strategies.traced.syntax import ONLY_LIKE, PLACE, Call, Opaque
from strategies.traced.tensors import TensorSpec, dtype_name

# Paddle takes PyTorch's names for these too.
SYNONYMS = {"input": "x", "other": "y", "dim": "axis", "axis": "dim", "dims": "axis", "keepdims": "keepdim"}
OLD_NAMES = {
    "paddle.Tensor.__div__": "paddle.Tensor.__truediv__",
    "paddle.Tensor.__rdiv__": "paddle.Tensor.__rtruediv__",
    "paddle.Tensor.__nonzero__": "paddle.Tensor.__bool__",
}


@cache
def signatures() -> dict[str, dict[str, str]]:
    """By operator: the catalogue's name for each parameter with Paddle's, in Paddle's order."""
    lines = (line.split() for line in files(__package__).joinpath("signatures.txt").read_text().splitlines())
    return {op: {word.split("=")[-1]: word.split("=")[0] for word in words} for op, *words in lines if op != "#"}


@cache
def _operators_by_api() -> dict[str, Operator]:
    functions = (op for op in OPERATORS.values() if not op.calls.builds)
    return {api: op for op in functions for api in op.apis if api.removeprefix("paddle.") not in op.calls.uses}


def apis_with_a_line() -> list[str]:
    return [*_operators_by_api(), *OLD_NAMES]


def bind(line: Call) -> Traced:
    named = dict(line.named)
    unlike, line = str(named.pop(ONLY_LIKE, "")), line._replace(named=named)
    try:
        if as_a_step := OPTIMIZER_KERNELS.get(line.api.removeprefix(KERNEL)):
            return as_a_step(*line.positional, **line.named)._replace(unlike=FIRST_STEP)
        call = as_public_call(line)
        api = OLD_NAMES.get(call.api, call.api)
        if api not in _operators_by_api():
            api = _typed_by_hand(api)
            line, call = line._replace(api=api), call._replace(api=api)
        op = _operators_by_api()[api]
        call = in_paddles_signature(op.name, call)
    except (TypeError, AttributeError, LookupError):
        raise UnknownCallError(f"the catalogue has no call of {line.api} with such arguments") from None
    name = api.removeprefix("paddle.")
    dunder = name.removeprefix("Tensor.").strip("_") if name.endswith("__") and op.calls.symbol else ""
    given = _by_our_names(op, call)
    form: Form = "operator" if dunder else form_of(name)
    if dunder in op.calls.dunders[1:]:  # the reflected one
        given |= dict(zip(given, reversed(list(given.values())[:2]), strict=False))
    if dunder and given.keys() & op.parameters.options.keys():  # the method is the function, with all its options
        form, name = op.forms[0], op.name
    if given.pop("out", None) is not None:
        form, name = "out", op.name
    has_a_plain_name = isinstance(given.pop("name", None), str | None)
    given = {key: value for key, value in given.items() if _is_declared(op, key, value)}
    plain, modes = with_integers_for_tensors(op, given)
    args = {key: _converted(op, key, value) for key, value in plain.items()}
    if missing := [key for key in (*op.arguments.positional, *op.parameters.required) if key not in args]:
        raise UnknownCallError(f"the catalogue has no call of {op.name} without {signatures()[op.name][missing[0]]}")
    if op.calls.inplace_source and getattr(args["x"], "layout", "") in ("sliced", "transposed"):
        form = "inplace"  # the usual form writes to a copy, which is no view
    alias, chosen = name if name in op.calls.names[form][1:] else "", with_their_values(given, plain, modes)
    has_paddles_words = call == line and set(line.named) <= set(signatures()[op.name].values())
    is_certain = has_paddles_words and has_a_plain_name and not alias and form != "out"
    line = line.map_tensors(lambda spec: chosen.get(id(spec), spec))
    return Traced(op, args, form, alias, modes, line, is_certain, bool(chosen), unlike)


def _typed_by_hand(api: str) -> str:
    """The whole name for a short one, such as `cumsum` or `F.relu`."""
    typed = re.sub(r"^(F|functional)\.", "nn.functional.", api)
    try:
        op = lookup(typed, hint="")
    except InputError as error:
        raise UnknownCallError(str(error)) from None
    refuse_without_a_line(op)
    if (name := api.removeprefix("paddle.")) in op.calls.uses:
        raise UnknownCallError(f"the catalogue calls {name} only as a part of {op.name}")
    if whole := sorted((each for each in op.apis if f".{each}".endswith(f".{typed}")), key=len):
        return whole[0]
    raise UnknownCallError(f"the catalogue has no {api[:100]}. Did you mean paddle.{op.name}?")


def refuse_without_a_line(op: Operator) -> None:
    if op.calls.builds:
        raise UnknownCallError(f"a case of {op.name} builds an object and uses it, and a line holds one call")
    if op.name not in signatures():
        raise UnknownCallError(f"{op.name} is a plugin's, and has no name in Paddle")


def _by_our_names(op: Operator, call: Call) -> dict[str, Any]:
    parameters, values, fixed = signatures()[op.name], call.positional, len(op.arguments.positional) - 1
    if (last := last_positional(op)) and last.starred and _is_spread(last, rest := values[fixed:]):
        values = [*values[:fixed], rest]
    if len(values) > len(parameters):
        raise UnknownCallError(f"the catalogue has no call of {op.name} with {len(values)} arguments")
    given = dict(zip(parameters, values, strict=False))
    theirs = {name: ours for ours, name in parameters.items()} if call.named else {}
    for name, value in call.named.items():
        ours = theirs.get(name) or (SYNONYMS[name] if name not in parameters and name in SYNONYMS else name)
        if ours in given:
            raise UnknownCallError(f"{name[:40]} of {op.name} is given twice")
        given[ours] = value
    return given


def last_positional(op: Operator) -> Type | None:
    return op.parameters.types[op.arguments.positional[-1]] if op.arguments.positional else None


def _is_spread(wanted: Type, values: list[Any]) -> bool:
    """Whether these arguments are the members of one list."""
    if wanted.listed:
        return bool(values) and isinstance(values[0], TensorSpec)
    return (wanted.name == "position" or len(values) > 1) and all(type(each) is int for each in values)


def _is_declared(op: Operator, name: str, value: Any) -> bool:
    """A parameter that no case gives may be left out where it is switched off."""
    if name in op.parameters.options or name in op.arguments.positional:
        return True
    if name not in op.parameters.excused or not (value == PLACE or op.parameters.is_idle(value)):
        reason = f": {op.parameters.excused[name]}" if name in op.parameters.excused else ""
        raise UnknownCallError(f"the catalogue never gives {name[:40]} to {op.name}{reason}")
    return False


def _converted(op: Operator, name: str, value: Any) -> Any:
    wanted, theirs = op.parameters.types[name], signatures()[op.name][name]
    if wanted.name == "device" and value == PLACE:
        return None
    if isinstance(value, Opaque):
        raise UnknownCallError(f"the catalogue never gives {op.name} such a value ({value.kind[:40]}) as {theirs}")
    if wanted.name == "subscript":
        return tuple(_subscript(op, each) for each in members(value))
    if isinstance(value, TensorSpec) and wanted.roles and not wanted.listed:
        return value
    if wanted.listed and isinstance(value, list | tuple) and all(isinstance(each, TensorSpec) for each in value):
        return tuple(value)
    if wanted.name == "tensor":
        is_number = "data" in wanted.roles and not wanted.listed and isinstance(value, int | float | complex)
        if is_number or (value is None and name != op.arguments.positional[0]):
            return value
        raise UnknownCallError(f"the catalogue gives {op.name} only tensors as {theirs}")
    if wanted.name == "flag" and not isinstance(value, int | None):  # a mapping would take any word for true
        raise UnknownCallError(f"the catalogue gives {op.name} only True or False as {theirs}")
    if wanted.name == "dtype" and isinstance(value, str):
        return dtype_name(value)
    return _plain(op, theirs, value, 2)


def _plain(op: Operator, parameter: str, value: Any, levels: int) -> Any:
    """A case holds a list of lists of integers at most."""
    if isinstance(value, list | tuple) and levels:
        listed = tuple(_plain(op, parameter, each, levels - 1) for each in value)
        if levels == 2 or all(type(each) is int for each in listed):
            return listed
    elif isinstance(value, float) and math.isinf(value):
        return INFINITY if value > 0 else MINUS_INFINITY
    elif value is None or (isinstance(value, int | float | str) and value == value):
        return str(value) if isinstance(value, str) else value
    what = "a tensor" if isinstance(value, TensorSpec) else "such a value"
    raise UnknownCallError(f"the catalogue never gives {op.name} {what} as {parameter}")


def _subscript(op: Operator, member: Any) -> Any:
    if member is ...:
        return ELLIPSIS
    if isinstance(member, slice):
        bounds = (member.start, member.stop, member.step)
        if all(each is None or type(each) is int for each in bounds) and is_slice(text := slice_text(*bounds)):
            return text
    elif isinstance(member, list | tuple):
        if all(type(each) is int for each in member):
            return tuple(member)
    elif member is None or isinstance(member, int | TensorSpec):
        return member
    raise UnknownCallError(f"the catalogue never gives {op.name} such a subscript")
