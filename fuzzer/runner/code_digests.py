"""Digests of the Python code behind a library's public names. They stay the same until that code changes.

They are made from the functions as they are loaded, so a moved line or an edited docstring changes none, and a function
that another module has replaced does.
"""

from __future__ import annotations

import operator
import zlib
from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

PLAIN = (bool, int, float, complex, str, bytes, type(None))
DEEPEST_WRAPPER = 6
IMPLIED_METHODS = ("__init__", "__call__", "forward")  # which run although no caller names them


def digests(library: ModuleType, operators: list[list[str]], depths: int) -> list[list[int]]:
    """For each list of names: of their own code, of that with what it calls, and so on."""
    prefix = f"{library.__name__}."

    def is_ours(value: Any) -> bool:
        name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        return f"{name}.".startswith(prefix)

    @cache
    def read(value: Any) -> tuple[int, list[Any]]:
        """The digest of its own code, and its base classes and the functions that it names."""
        parts, callees = list[Any](), list(value.__bases__) if isinstance(value, type) else []
        for function in _functions_in(value, DEEPEST_WRAPPER):
            codes = list(_nested(function.__code__))
            parts += [(code.co_code, code.co_names, _plain(_constants(code))) for code in codes]
            parts += [_plain(function.__defaults__), _plain(tuple((function.__kwdefaults__ or {}).items()))]
            callees += _named([name for code in codes for name in code.co_names], function.__globals__)
        return _digest(parts), [each for each in callees if isinstance(each, FunctionType) or is_ours(each)]

    def _named(names: list[str], scope: dict[str, Any]) -> Iterator[Any]:
        """Bytecode lists `module.function` as two names. A class counts in part, or all would call all of `Tensor`."""
        scopes, seen = [scope], set()
        for each in scopes:
            for value in map(each.get, [*names, *IMPLIED_METHODS]):
                if isinstance(value, FunctionType):
                    yield value
                elif isinstance(value, (ModuleType, type)) and value not in seen and is_ours(value):
                    seen.add(value)
                    scopes.append(vars(value))

    @cache
    def digest(value: Any, depth: int) -> int:
        own, callees = read(value)
        return _digest([own, sorted({digest(each, depth - 1) for each in callees})]) if depth else own

    def found(name: str) -> Any:
        try:
            value = operator.attrgetter(name.removeprefix(prefix))(library)
        except AttributeError:
            return None
        return value if isinstance(value, (FunctionType, type, property)) else type(value)

    return [[_digest([digest(found(name), depth) for name in names]) for depth in range(depths)] for names in operators]


def _functions_in(value: Any, wrappers: int) -> Iterator[FunctionType]:
    """A function with those that it wraps, or the methods of a class."""
    inner: list[Any] = []
    if isinstance(value, FunctionType):
        yield value
        inner = [getattr(value, "__wrapped__", None), *map(_contents, value.__closure__ or ())]
    elif isinstance(value, (property, staticmethod, classmethod)):
        inner = [getattr(value, "fget", None), getattr(value, "__func__", None)]
    elif isinstance(value, type) and wrappers == DEEPEST_WRAPPER:
        inner = [member for _, member in sorted(vars(value).items())]
    for each in {id(each): each for each in inner if wrappers}.values():
        yield from _functions_in(each, wrappers - 1)


def _contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # a variable that was never set
        return None


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _constants(code: CodeType) -> tuple[Any, ...]:
    """A function's first is its docstring or None. Comprehensions, whose names are in brackets, have none."""
    return code.co_consts if code.co_name.startswith("<") else code.co_consts[1:]


def _plain(value: Any) -> Any:
    """Such that its `repr` is the same in every process."""
    if isinstance(value, (tuple, list)):
        return [_plain(each) for each in value]
    if isinstance(value, frozenset):
        return sorted(repr(_plain(each)) for each in value)
    return value if type(value) in PLAIN else type(value).__name__


def _digest(parts: list[Any]) -> int:
    return zlib.crc32(repr(parts).encode(errors="replace"))
