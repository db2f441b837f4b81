"""One module for each kind of target, with a `FRAMEWORK`. `paddle_static.py` is the target `paddle-static`."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fuzzer.targets.backend import Framework

FRAMEWORKS = tuple(module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__))


@cache
def framework_named(name: str) -> "Framework":
    """Imported on first use, so that a command that only queries does not load the engine."""
    found: Framework = import_module(f"{__name__}.{name.replace('-', '_')}").FRAMEWORK
    return found
