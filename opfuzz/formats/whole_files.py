"""Writing a file whole or not at all. An empty reproducer exits with 0, which would read as "fixed"."""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from strategies.errors import InputError
from strategies.text import and_more

STREAMS = (Path("/dev"), Path("/dev/fd"))  # the folders of names such as /dev/stdout
SEAL = "user.opfuzz.sha256"  # an extended attribute: the hash of what opfuzz wrote, which an edit no longer matches


class KeptError(InputError):
    def __init__(self, paths: list[Path]) -> None:
        named = ", ".join(map(str, paths[:3])) + and_more(len(paths), 3)
        super().__init__(
            f"kept {named}, which opfuzz did not write or someone has edited since. Choose another --out, or --force."
        )


def write_file(path: str | Path, parts: Iterable[bytes], advice: str = "") -> None:
    try:
        if (file := Path(path)).exists() and (not file.is_file() or file.absolute().parent in STREAMS):
            _write(file, parts)  # a pipe or a device, which has to stay what it is
        else:
            _replace(file.resolve(), parts)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. {advice}".rstrip()) from None


def write_own_file(path: Path, content: bytes, *, force: bool = False) -> bool:
    """For a file that opfuzz names, and not the user. False if the user's is in the way, which then stays."""
    if not force and _is_the_users(path, content):
        return False
    write_file(path, [content])
    with contextlib.suppress(OSError):  # without such attributes, only a file that would not change counts as ours
        os.setxattr(path, SEAL, _seal(content))
    return True


def _is_the_users(path: Path, content: bytes) -> bool:
    try:
        present = path.read_bytes() if path.is_file() else content
        return present != content and os.getxattr(path, SEAL) != _seal(present)
    except OSError:
        return os.path.lexists(path)


def _seal(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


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
