"""Operators from users' own packages, found through the entry point group `opfuzz.operators`."""

import re
from collections.abc import Collection
from importlib.metadata import EntryPoint, entry_points

from strategies.errors import InputError
from strategies.model.operator import Operator
from strategies.text import printable

GROUP = "opfuzz.operators"
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.]{0,99}")  # it goes into patterns, file names and scripts


def plugin_operators(taken: Collection[str]) -> list[Operator]:
    """`taken` has the names in use, in lower case."""
    found: dict[str, Operator] = {}
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: (entry.name, entry.value)):
        for op in _load(entry):
            if not NAME.fullmatch(op.name):
                raise _refusal(entry, f"names an operator {op.name[:40]!r}. Use letters, digits, dots and underscores")
            if any(name.lower() in taken or name.lower() in found for name in (op.name, *op.apis)):
                raise _refusal(entry, f"declares {op.name}, but that name is taken")
            found[op.name.lower()] = op
    return list(found.values())


def _load(entry: EntryPoint) -> list[Operator]:
    try:
        declared = entry.load()
    except Exception as error:
        raise _refusal(entry, f"cannot be loaded: {type(error).__name__}: {printable(str(error))[:200]}") from None
    operators = list(declared) if isinstance(declared, list | tuple) else [declared]
    if not all(isinstance(op, Operator) for op in operators):
        raise _refusal(entry, "is neither an operator nor a list of operators")
    return operators


def _refusal(entry: EntryPoint, reason: str) -> InputError:
    return InputError(f"the plugin {entry.name} ({entry.value}) {reason}.")
