"""Finds the libraries and their back ends by their files, so that adding one edits nothing.

`LIBRARY/backends/eager.py` is the framework `LIBRARY`, and `LIBRARY/backends/NAME.py` is `LIBRARY-NAME`.
"""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzer.targets.settings import Settings
from strategies.errors import InputError

if TYPE_CHECKING:
    from fuzzer.targets.backend import Backend

_MODULES = {
    library if path.stem == "eager" else f"{library}-{path.stem}": f"{__package__}.{library}.backends.{path.stem}"
    for path in Path(__file__).parent.glob("*/backends/[!_]*.py")
    for library in [path.parent.parent.name]
}
FRAMEWORKS = tuple(sorted(_MODULES))


@cache
def backend_named(framework: str) -> "Backend":
    """Imported on first use, so that a command that only queries does not load the engine."""
    found: Backend = import_module(_MODULES[framework]).BACKEND
    return found


@cache
def backend_with(framework: str, settings: Settings) -> "Backend":
    backend = backend_named(framework)
    own = tuple(each for each in settings if each[0] in backend.variants)
    if len(own) > 1:
        raise InputError(f"{backend.name} takes only one of {', '.join(backend.variants)}.")
    if own and own != settings:  # so that targets that differ in their other settings have the very same back end
        return backend_with(framework, own)
    return backend.variants[own[0][0]](backend, own[0][1]) if own else backend


@cache
def libraries_under_test() -> tuple[str, ...]:
    """The names of the libraries that a worker is expected to have."""
    libraries = (backend_named(framework).library for framework in FRAMEWORKS)
    return tuple(dict.fromkeys(library.name for library in libraries if not library.stands_in_for))
