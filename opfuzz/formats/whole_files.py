"""Writing a file whole or not at all. An empty reproducer exits with 0, which would read as "fixed"."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from strategies.errors import InputError

STREAMS = (Path("/dev"), Path("/dev/fd"))  # the folders of names such as /dev/stdout


def write_file(path: str | Path, parts: Iterable[bytes], advice: str = "") -> None:
    try:
        if (file := Path(path)).exists() and (not file.is_file() or file.absolute().parent in STREAMS):
            _write(file, parts)  # a pipe or a device, which has to stay what it is
        else:
            _replace(file.resolve(), parts)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. {advice}".rstrip()) from None


def _replace(file: Path, parts: Iterable[bytes]) -> None:
    unfinished = file.with_name(f".opfuzz-{os.getpid()}")
    try:
        _write(unfinished, parts)
        if file.exists():
            shutil.copymode(file, unfinished)
        unfinished.replace(file)
    finally:
        unfinished.unlink(missing_ok=True)


def _write(file: Path, parts: Iterable[bytes]) -> None:
    with file.open("wb") as opened:
        opened.writelines(parts)
