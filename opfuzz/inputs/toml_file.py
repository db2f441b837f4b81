"""Users' TOML files, as they really write them."""

import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from strategies.errors import InputError, unknown

MAX_BYTES = 1 << 18

T = TypeVar("T")
Keys = Mapping[str, tuple[Any, str]]  # each with its type, and that type in words


def read_toml(path: str, interpret: Callable[[dict[str, Any]], T]) -> T:
    """Every error names the file."""
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES >> 10} KiB.")
        return interpret(tomllib.loads(content.decode("utf-8-sig")))
    except OSError as error:
        cause = f"{error.strerror}."
    except UnicodeDecodeError:
        cause = "it is not saved as UTF-8."
    except RecursionError:
        cause = "it nests too deeply."
    except InputError as error:
        cause = str(error)
    except ValueError as error:
        cause = f"it is not valid TOML: {error}."
    raise InputError(f"{path}: {cause}")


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
