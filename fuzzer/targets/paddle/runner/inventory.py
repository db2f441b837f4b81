"""Prints the installed Paddle's public functions and tensor methods, each with its parameters, as a line of JSON."""

from __future__ import annotations

import importlib
import inspect
import json
import sys
from typing import Any


def parameters(function: Any) -> list[str] | None:
    """None for a function written in C++ that does not tell."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    return [parameter.name for parameter in found if not parameter.kind.name.startswith("VAR_")]


def public_apis(modules: list[str]) -> dict[str, list[str] | None]:
    paddle = importlib.import_module("paddle")
    owners = {"paddle.Tensor": paddle.Tensor}
    for name in modules:
        try:
            owners[name] = importlib.import_module(name)
        except ImportError:  # an older release
            continue
    members = (
        (f"{prefix}.{name}", getattr(owner, name, None))
        for prefix, owner in owners.items()
        for name in getattr(owner, "__all__", None) or dir(owner)
        if not name.startswith("_")
    )
    return {name: parameters(member) for name, member in members if inspect.isroutine(member)}


if __name__ == "__main__":
    apis = public_apis(sys.argv[1:])
    print(json.dumps({"version": sys.modules["paddle"].__version__, "apis": apis}))
