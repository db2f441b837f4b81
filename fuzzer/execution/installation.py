"""A library's files on disk. They tell a patched build from its release, and a reinstall from a bug."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

import xxhash

Stamp = tuple[int, int]  # a file's size and the time of its last change


class Installation:
    """The files as they are when this is made: the native libraries, and the source with one of these `suffixes`."""

    def __init__(self, folder: str, suffixes: tuple[str, ...]) -> None:
        self.folder = folder
        self.digests: dict[str, bytes] = {}  # by each file's path from the folder
        self._stamps: dict[str, Stamp | None] = {}
        digest = xxhash.xxh3_64()  # the native libraries have a gigabyte, and are read whole at each start
        for path in sorted(_files_in(folder)):
            if _is_native(path) or path.endswith(suffixes):
                self._stamps[path] = stamp = _stamp(path)
                digest.update(f"{path.removeprefix(folder)} {stamp and stamp[0]}\n".encode(errors="replace"))
                digest.update(self.digests.setdefault(path.removeprefix(f"{folder}/"), _digest_of(path)))
        # It has no times and no absolute path, so one wheel gives the same on every machine.
        self.fingerprint = digest.hexdigest()

    def changed_file(self) -> str | None:
        """One that has since been edited, replaced or removed."""
        return next((path for path, stamp in self._stamps.items() if _stamp(path) != stamp), None)


def _files_in(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if name != "__pycache__"]
        yield from (f"{parent}/{name}" for name in names)


def _is_native(path: str) -> bool:
    return path.endswith(".so") or ".so." in path.rpartition("/")[2]


def _stamp(path: str) -> Stamp | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (thousands of these run for each finding)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _digest_of(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, xxhash.xxh3_64).digest()
    except OSError:  # a dead link, or a reinstall that is under way
        return b""
