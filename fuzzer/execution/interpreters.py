"""Which program serves a target that names none. It is each machine's own setting."""

import os
import re
import sys
from collections.abc import Iterable, Mapping

from fuzzer.targets.target import Target, find_python, parse_place
from strategies.errors import InputError

VARIABLE = "OPFUZZ_PYTHONS"
LABEL = re.compile(r"[a-z0-9][a-z0-9._-]{0,31}")


def parse_interpreters(settings: Iterable[str]) -> dict[str, str]:
    """Paths by library (`paddle`), by framework and device (`paddle:cuda`), or by label (`nightly`)."""
    paths = {}
    for setting in filter(str.strip, ",".join(settings).split(",")):
        name, _, path = (part.strip() for part in setting.partition("="))
        name = name.lower()
        if not path or not (":" in name or LABEL.fullmatch(name)):
            raise InputError(
                f"cannot read the interpreter {setting[:100]!r}. Write it like paddle=/opt/old/bin/python."
            )
        paths[parse_place(name).place if ":" in name else name] = find_python(path)
    return paths


def serving(target: Target, paths: Mapping[str, str]) -> str | None:
    """The most particular name counts."""
    library, kind = target.library.name, target.device_kind
    return next(filter(None, map(paths.get, (f"{target.framework}:{kind}", f"{library}:{kind}", library))), None)


def python_of(target: Target) -> str:
    return target.python or serving(target, parse_interpreters([os.environ.get(VARIABLE, "")])) or sys.executable
