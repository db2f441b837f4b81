"""Python looks beside a user's script first, so a `storage.py` there hides opfuzz's package of that name."""

import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("strategies", "fuzzer", "storage", "workers")  # each imports only those before it
INSTALLED_IN = Path(__file__).resolve().parent.parent


@cache
def refuse_if_hidden(highest: str = PACKAGES[-1]) -> None:
    """Raises if a user's module hides this package or one before it. It does not import that module."""
    for name in PACKAGES[: PACKAGES.index(highest) + 1]:
        found = _location(name)
        if found is None or Path(found).resolve() == INSTALLED_IN / name / "__init__.py":
            continue
        cause = f"{found} hides opfuzz's own package {name!r}. Rename it, or use the command `opfuzz`."
        if name == PACKAGES[0]:  # opfuzz's errors are in there
            raise ImportError(cause)
        from strategies.errors import UnavailableError

        raise UnavailableError(cause)


def _location(name: str) -> str | None:
    if name in sys.modules:
        return getattr(sys.modules[name], "__file__", None)
    spec = find_spec(name)
    return spec.origin if spec else None
