"""Files that are slow to make and can be made again. Many processes share them, and each is made by one."""

import contextlib
import fcntl
import os
from collections.abc import Callable
from pathlib import Path
from typing import IO

MOST_BYTES = 1 << 30  # about fifteen builds


def folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser(), "opfuzz")


def make(name: str, write: Callable[[IO[bytes]], object]) -> bool:
    """Whether the file is there now. It is not while another process is making it."""
    if (path := folder() / name).exists():
        return True
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (unfinished := path.with_suffix(".unfinished")).open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        if path.exists():
            unfinished.unlink(missing_ok=True)
            return True
        with unfinished.open("wb") as emptied:
            write(emptied)
        unfinished.rename(path)
    _forget_the_oldest()
    return True


def used(name: str) -> Path:
    with contextlib.suppress(OSError):  # a cache may be read-only
        os.utime(folder() / name)
    return folder() / name


def _forget_the_oldest() -> None:
    with contextlib.suppress(FileNotFoundError):  # another process does the same
        size = 0
        for status, path in sorted(
            ((each.stat(), each) for each in folder().iterdir()), key=lambda each: -each[0].st_mtime
        ):
            if (size := size + status.st_size) > MOST_BYTES:
                path.unlink()
