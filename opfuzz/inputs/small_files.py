"""Reading a file that a user has typed, such as rules or owners."""

import codecs
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from strategies.errors import InputError

MAX_BYTES = 1 << 18

T = TypeVar("T")


def refuse_utf16(start: bytes) -> None:
    """PowerShell's `>` writes it. As UTF-8 it would be no error, but text that means nothing."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in start[:2]:
        raise InputError("it is not saved as UTF-8, but as UTF-16. Save it as UTF-8.")


def read_small_file(path: str, interpret: Callable[[str], T]) -> T:
    """Every error names the file."""
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES >> 10} KiB.")
        refuse_utf16(content)
        return interpret(content.decode("utf-8-sig"))
    except OSError as error:
        cause = f"{error.strerror}."
    except UnicodeDecodeError:
        cause = "it is not saved as UTF-8."
    except ValueError as error:
        cause = str(error)
    raise InputError(f"{path}: {cause}")
