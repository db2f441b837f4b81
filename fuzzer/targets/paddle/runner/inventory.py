"""Prints the installed Paddle's public functions, classes and tensor methods, each with its parameters, as JSON."""

from __future__ import annotations

import importlib
import inspect
import json
import re
import sys
from typing import Any


def parameters(function: Any) -> list[str] | None:
    """None for a function written in C++ that does not tell."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    return [parameter.name for parameter in found if not parameter.kind.name.startswith("VAR_")]


def documented_as_tensors(function: Any) -> list[str]:
    """The parameters whose documented types include a tensor, as in `axis (int|Tensor, optional)`."""
    return re.findall(r"^ *(\w+) ?\([^)\n]*Tensor", function.__doc__ or "", re.MULTILINE)


def computes(name: str, member: Any) -> bool:
    """Whether it is a class such as a layer. Those at the top are types, places and settings."""
    return inspect.isclass(member) and name.count(".") > 1 and not name.startswith("paddle.Tensor.")


def public_apis(modules: list[str]) -> dict[str, Any]:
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
    return {name: member for name, member in members if inspect.isroutine(member) or computes(name, member)}


if __name__ == "__main__":
    functions = public_apis(sys.argv[1:])
    apis, tensors = (
        {name: read(each) for name, each in functions.items()} for read in (parameters, documented_as_tensors)
    )
    version = sys.modules["paddle"].__version__
    print(json.dumps({"version": version, "apis": apis, "tensors": tensors}))
