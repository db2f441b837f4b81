"""Between a call as Paddle spells it and the catalogue's operator, form and arguments."""

import math
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from msgspec.structs import replace

from strategies.catalogue import OPERATORS, lookup
from strategies.errors import InputError
from strategies.model.case import INFINITY, MINUS_INFINITY, Case, Form, Tensor
from strategies.model.operator import Operator, form_of
from strategies.model.subscripts import ELLIPSIS, SUBSCRIPT, is_slice, parse_slice, slice_text
from strategies.traced.syntax import Call, TensorSpec, dtype_name

# Paddle takes PyTorch's names for these too.
SYNONYMS = {"input": "x", "other": "y", "dim": "axis", "axis": "dim", "dims": "axis", "keepdims": "keepdim"}
OLD_NAMES = {
    "paddle.Tensor.__div__": "paddle.Tensor.__truediv__",
    "paddle.Tensor.__rdiv__": "paddle.Tensor.__rtruediv__",
}
# What these operators excuse is obsolete, or the channels-first format that is all they have.
IDLE_PARAMETERS = ("instance_norm", "max_unpool1d", "max_unpool2d", "max_unpool3d")
SPREAD = ("shape", "perm", "repeat_times")  # as in x.reshape(2, 3)
MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le", "eq": "eq", "ne": "ne"}  # no reflected method of their own
STARRED = ("einsum", "meshgrid")  # they take their list of tensors as separate arguments too


class UnknownCallError(InputError):
    """The catalogue has no such operator, or no such call of it."""


class Parameter(NamedTuple):
    theirs: str
    ours: str
    roles: frozenset[str]  # of the tensors that it takes
    listed: bool  # it takes a list of them
    plain: bool  # it takes a value that is no tensor


class Traced(NamedTuple):
    """Like a case, with a `TensorSpec` for each tensor, and a bare number for a Python number in a tensor's place."""

    op: Operator
    args: dict[str, Any]
    form: Form
    alias: str

    @property
    def specs(self) -> list[TensorSpec]:
        members = (each for value in self.args.values() for each in (value if isinstance(value, tuple) else [value]))
        return [each for each in members if isinstance(each, TensorSpec)]


@cache
def signatures() -> dict[str, dict[str, Parameter]]:
    """By operator, and then by the catalogue's name, in Paddle's order."""

    def parameter(word: str) -> Parameter:
        names, _, kinds = word.partition(":")
        theirs, _, ours = names.partition("=")
        roles = frozenset(filter(None, kinds.rstrip("[]?").split("|")))
        return Parameter(theirs, ours or theirs, roles, "[]" in kinds, not kinds or "?" in kinds)

    lines = (line.split() for line in files(__package__).joinpath("signatures.txt").read_text().splitlines())
    return {op: {each.ours: each for each in map(parameter, words)} for op, *words in lines if op != "#"}


@cache
def _operators_by_api() -> dict[str, Operator]:
    return {api: op for op in OPERATORS.values() for api in op.apis}


def bind(call: Call) -> Traced:
    api = OLD_NAMES.get(call.api, call.api)
    op = _operators_by_api().get(api) or _typed_by_hand(api)
    name = api.removeprefix("paddle.") if api in op.apis else op.name
    dunder = name.removeprefix("Tensor.").strip("_") if name.endswith("__") and op.symbol else ""
    given = _by_our_names(op, call)
    form: Form = "operator" if dunder else form_of(name)
    if dunder in op.dunders[1:]:  # the reflected one
        given = dict(zip(given, reversed(given.values()), strict=True))
    if given.pop("out", None) is not None:
        form, name = "out", op.name
    given.pop("name", None)
    args = {key: _converted(op, key, value) for key, value in given.items() if _is_declared(op, key, value)}
    if missing := [key for key in (*op.arguments.positional, *op.required) if key not in args]:
        raise UnknownCallError(
            f"the catalogue has no call of {op.name} without {signatures()[op.name][missing[0]].theirs}"
        )
    return Traced(op, args, form, name if name in op.names[form][1:] else "")


def _typed_by_hand(api: str) -> Operator:
    try:
        op = lookup(api.replace("F.", "nn.functional.", 1) if api.startswith("F.") else api)
    except InputError as error:
        raise UnknownCallError(str(error).removesuffix(" `opfuzz ops` lists them.")) from None
    if op.name not in signatures():
        raise UnknownCallError(f"{op.name} is a plugin's, and has no signature in Paddle")
    return op


def _by_our_names(op: Operator, call: Call) -> dict[str, Any]:
    parameters, values, fixed = signatures()[op.name], call.positional, len(op.arguments.positional) - 1
    rest, last = values[fixed:], (op.arguments.positional or ("",))[-1]
    spread_sizes = last in SPREAD and len(rest) > 1 and all(type(each) is int for each in rest)
    if spread_sizes or (op.name in STARRED and rest and isinstance(rest[0], TensorSpec)):
        values = [*values[:fixed], rest]
    if len(values) > len(parameters):
        raise UnknownCallError(f"the catalogue has no call of {op.name} with {len(values)} arguments")
    given = dict(zip(parameters, values, strict=False))
    theirs = {each.theirs: ours for ours, each in parameters.items()} if call.named else {}
    for name, value in call.named.items():
        ours = theirs.get(name) or (SYNONYMS[name] if name not in parameters and name in SYNONYMS else name)
        if ours in given:
            raise UnknownCallError(f"{name[:40]} of {op.name} is given twice")
        given[ours] = value
    return given


def _is_declared(op: Operator, name: str, value: Any) -> bool:
    """A parameter that no case gives may be left out where it is switched off."""
    if name in op.options or name in op.arguments.positional:
        return True
    is_idle = value in (None, False) or (op.name.endswith(IDLE_PARAMETERS) and not str(value).endswith("C"))
    if name not in op.excused or not is_idle:
        reason = f": {op.excused[name]}" if name in op.excused else ""
        raise UnknownCallError(f"the catalogue never gives {name[:40]} to {op.name}{reason}")
    return False


def _converted(op: Operator, name: str, value: Any) -> Any:
    parameter = signatures()[op.name][name]
    if name == SUBSCRIPT:
        return tuple(_subscript(op, each) for each in (value if isinstance(value, tuple) else [value]))
    if isinstance(value, TensorSpec) and parameter.roles and not parameter.listed:
        return value
    if parameter.listed and isinstance(value, list | tuple) and all(isinstance(each, TensorSpec) for each in value):
        return tuple(value)
    if not parameter.plain:
        if (value is None and name != op.arguments.positional[0]) or (
            "data" in parameter.roles and _is_number(value, parameter)
        ):
            return value
        raise UnknownCallError(f"the catalogue gives {op.name} only tensors as {parameter.theirs}")
    if name == "dtype" and isinstance(value, str):
        return dtype_name(value)
    return _plain(op, parameter, value, 2)


def _is_number(value: Any, parameter: Parameter) -> bool:
    return isinstance(value, int | float | complex) and not parameter.listed


def _plain(op: Operator, parameter: Parameter, value: Any, levels: int) -> Any:
    """A case holds a list of lists of integers at most."""
    if isinstance(value, list | tuple) and levels:
        members = tuple(_plain(op, parameter, each, levels - 1) for each in value)
        if levels == 2 or all(type(each) is int for each in members):
            return members
    elif isinstance(value, float) and math.isinf(value):
        return INFINITY if value > 0 else MINUS_INFINITY
    elif value is None or (isinstance(value, int | float | str) and value == value):
        return value
    what = "a tensor" if isinstance(value, TensorSpec) else "such a value"
    raise UnknownCallError(f"the catalogue never gives {op.name} {what} as {parameter.theirs}")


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


def as_call(op: Operator, case: Case, result: Any = None) -> Call:
    """A line holds neither values nor layouts. `result` is what a call with `out=` writes to."""
    if op.name not in signatures():
        raise UnknownCallError(f"{op.name} is a plugin's, and has no name in Paddle")
    case = case.map_tensors(lambda name, tensor: replace(tensor, shape=case.tiled_shape(name, tensor)))
    positional = [_as_value(name, case.args[name]) for name in op.arguments.positional]
    named = {name: _as_value(name, value) for name, value in case.args.items() if name in op.options}
    if case.form == "operator":
        reflected = not isinstance(positional[0], TensorSpec)
        dunder = op.dunders[reflected] if len(op.dunders) > reflected else MIRRORED[op.dunders[0]]
        return Call(f"paddle.Tensor.__{dunder}__", positional[:: -1 if reflected else 1], named)
    if op.name in STARRED:
        positional = [*positional[:-1], *positional[-1]]
    name = case.alias or next(iter(op.names[case.form]), op.name)
    return Call(f"paddle.{name}", positional, named | ({"out": result} if case.form == "out" else {}))


def _as_value(name: str, value: Any) -> Any:
    if isinstance(value, Tensor):
        return value.values.item() if value.layout == "scalar" else TensorSpec(value.shape, value.dtype)
    if isinstance(value, tuple):
        members = [_as_value("slice" if name == SUBSCRIPT else "", each) for each in value]
        return tuple(members) if name == SUBSCRIPT else members
    if name == "slice" and isinstance(value, str):
        return ... if value == ELLIPSIS else parse_slice(value)
    return float(value) if value in (INFINITY, MINUS_INFINITY) else value
