"""Puts a wrapper around Paddle's functions, under all their names."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterable
from typing import Any


def wrap_all(paddle: Any, apis: Iterable[str], wrapped: Callable[[str, Any], Any]) -> None:
    """Those that this release has."""
    functions: dict[int, Any] = {}
    for api in apis:
        *path, name = api.split(".")[1:]
        owner = functools.reduce(lambda parent, child: getattr(parent, child, None), path, paddle)
        if callable(function := getattr(owner, name, None)) and not isinstance(function, type):
            if path in (["Tensor"], ["_C_ops"]):
                setattr(owner, name, wrapped(api, function))
            else:
                functions.setdefault(id(function), wrapped(api, function))
    # A layer's module has its own name for the function that it calls.
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "paddle" and name != "paddle._C_ops":
            found = getattr(module, "__dict__", {})
            found.update({key: functions[id(each)] for key, each in found.items() if id(each) in functions})
