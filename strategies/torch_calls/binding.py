"""Finds a call of one API in a mapping's source, and gives each of its arguments the name of its parameter."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from strategies.model.source import Source
from strategies.torch_calls import apis
from strategies.torch_calls.apis import METHOD, RECEIVER, Api, Parameter, Signature, api_named

CONVERSIONS = ("long", "int", "contiguous", "clone")  # with which a mapping makes a tensor fit for PyTorch
CONSTANTS = ("np", "float", "complex", "int")  # the names in the source of a number


class Value(NamedTuple):
    text: str
    kinds: str  # of the parameters that take it
    members: tuple["Value", ...] = ()


class Bound(NamedTuple):
    api: Api
    signature: Signature
    arguments: Mapping[str, Value]


class Written(NamedTuple):
    api: Api
    positional: tuple[Value, ...]  # a method's tensor comes first
    named: Mapping[str, Value]


@lru_cache(maxsize=8192)
def calls_in(source: Source, tensors: tuple[str, ...]) -> tuple[Written, ...]:
    """Those that take only the case's tensors and plain values, the outermost first."""
    trees = [ast.parse(part) for part in (source.result, *source.steps) if not part.startswith("def ")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    assigned = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    found = (written(node, set(tensors) - assigned) for node in nodes if isinstance(node, ast.Call))
    return tuple(filter(None, found))


def written(call: ast.Call, tensors: Collection[str]) -> Written | None:
    if not isinstance(call.func, ast.Attribute):
        return None
    given, api = list(_unstarred(call.args)), api_named(ast.unparse(call.func))
    if api is None:
        given, api = [call.func.value, *given], api_named(METHOD + call.func.attr)
    try:
        named = {str(each.arg): _value(each.value, tensors) for each in call.keywords}
        return api and Written(api, tuple(_value(each, tensors) for each in given), named)
    except ValueError:
        return None


def _unstarred(arguments: Sequence[ast.expr]) -> Iterator[ast.expr]:
    for each in arguments:
        yield from each.value.elts if isinstance(each, ast.Starred) and isinstance(each.value, ast.List) else [each]


def _value(node: ast.expr, tensors: Collection[str]) -> Value:
    text = ast.unparse(node)
    match node:
        case ast.Name() if text in tensors:
            return Value(text, apis.TENSOR)
        case ast.Call(ast.Attribute(ast.Name(name), method), [], []) if name in tensors and method in CONVERSIONS:
            return Value(name if method == "clone" else text, apis.TENSOR)
        case ast.List(members) | ast.Tuple(members):
            return Value(text, apis.LIST, tuple(_value(each, tensors) for each in members))
        case ast.Attribute(ast.Name("torch")):
            return Value(text, apis.DTYPE)
        case ast.Constant(None | str() | bool() as constant):
            return Value(text, apis.NONE if constant is None else apis.WORD if isinstance(constant, str) else "BN")
    if any(isinstance(each, ast.Name) and each.id not in CONSTANTS for each in ast.walk(node)) or "[" in text:
        raise ValueError("it is computed")
    if text in ("int(True)", "int(False)"):
        text = str(int("True" in text))
    return Value(text, apis.INTEGER + apis.NUMBER if text.lstrip("-").isdigit() else apis.NUMBER)


def bound(call: Written) -> Bound | None:
    """By the first signature that takes it."""
    for signature in call.api.signatures:
        places = [each for each in signature if each.is_positional]
        places.sort(key=lambda each: call.api.is_method and each.name != RECEIVER)
        given = list(call.positional)
        if places and places[-1].is_starred:
            rest = tuple(given[len(places) - 1 :])
            given[len(places) - 1 :] = [Value(f"[{', '.join(each.text for each in rest)}]", apis.LIST, rest)]
        arguments = {**dict(zip((each.name for each in places), given, strict=False)), **call.named}
        if len(arguments) == len(given) + len(call.named) and takes(signature, arguments):
            return Bound(call.api, signature, arguments)
    return None


def takes(signature: Signature, arguments: Mapping[str, Value]) -> bool:
    def is_content(parameter: Parameter) -> bool:
        value = arguments.get(parameter.name)
        return bool(set(value.kinds) & set(parameter.kinds) if value else parameter.default or parameter.is_starred)

    return arguments.keys() <= {each.name for each in signature} and all(map(is_content, signature))


def as_call_of(api: Api, call: Bound) -> Bound | None:
    """The same arguments for a kindred API."""
    if api is call.api:
        return call
    found = (Bound(api, each, fitted(call, each)) for each in api.signatures)
    return next((each for each in found if takes(each.signature, each.arguments)), None)


def fitted(call: Bound, signature: Signature) -> dict[str, Value]:
    """An argument keeps its name or else its place. Without either, one that has its default is left out."""
    own, names = [each.name for each in call.signature], [each.name for each in signature]
    arguments = {}
    for place, parameter in enumerate(call.signature):
        if (value := call.arguments.get(parameter.name)) is None:
            continue
        if parameter.name in names:
            arguments[parameter.name] = value
        elif not is_default(parameter, value):
            has_its_place = not parameter.default and place < len(names) and names[place] not in own
            arguments[names[place] if has_its_place else parameter.name] = value
    return arguments


def is_default(parameter: Parameter, value: Value) -> bool:
    return value.text.replace(" ", "") == parameter.default
