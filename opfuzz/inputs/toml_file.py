"""Users' TOML files, as they really write them."""

import re
import tomllib
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import msgspec

from opfuzz.inputs.small_files import read_small_file
from strategies.errors import InputError, unknown

T = TypeVar("T")
Keys = Mapping[str, tuple[Any, str]]  # each with its type, and that type in words

MOST_KEY_PARTS = 16  # tomllib's memory grows with their square
_STRING_OR_COMMENT = re.compile(
    r"""\"{3}(?:[^"\\]|\\[\s\S]?|"(?!""))*+"{0,5}|'{3}(?:[^']|'(?!''))*+'{0,5}|"(?:[^"\\\n]|\\.?)*+"?|'[^'\n]*+'?|#.*"""
)
_LONG_KEY = re.compile(rf"(?:\.[^.,=\n]*+){{{MOST_KEY_PARTS}}}")


def read_toml(path: str, interpret: Callable[[dict[str, Any]], T]) -> T:
    def parsed(text: str) -> T:
        if _LONG_KEY.search(_STRING_OR_COMMENT.sub("", text)):
            raise InputError(f"it has a key of more than {MOST_KEY_PARTS} parts.")
        try:
            return interpret(tomllib.loads(text))
        except RecursionError:
            raise InputError("it nests too deeply.") from None
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"it is not valid TOML: {error}.") from None

    return read_small_file(path, parsed)


def spelled_out(table: dict[str, Any], keys: Keys, synonyms: Mapping[str, str]) -> dict[str, Any]:
    """The table with each key in its main spelling, and each value of the right type."""
    found = {}
    for typed, value in table.items():
        key = typed.strip().lower().replace("-", "_")
        key = synonyms.get(key, key)
        if key not in keys:
            raise unknown("key", typed, keys)
        if key in found:
            raise InputError(f"{key!r} is given twice.")
        kind, wanted = keys[key]
        try:
            found[key] = msgspec.convert(value, kind, strict=kind not in (int, bool))  # these may stand in quotes
        except msgspec.ValidationError:
            raise InputError(f"{typed!r} must be {wanted}.") from None
    return found
