"""The errors that reach a user as one line."""

import difflib
import errno
import os
from collections.abc import Iterable


class OpfuzzError(Exception):
    """A failure whose message names its cause."""

    exit_code = 2


class InputError(OpfuzzError, ValueError):
    """An argument or a stored record is wrong."""


class NotFoundError(InputError):
    """No stored record has that id."""


class ChangedError(InputError):
    """What the user wants to change is no longer as they saw it."""


class UnavailableError(OpfuzzError):
    """A target, the database or the broker cannot be used, or the machine has no room."""

    exit_code = 3


def is_of_the_machine(error: Exception) -> bool:
    """Whether it is a full disk or the like, which a traceback would not explain."""
    return isinstance(error, OSError | MemoryError)


def unexpected(error: Exception) -> str:
    """The cause of an error that is no `OpfuzzError`."""
    if not isinstance(error, OSError):
        return "the machine is out of memory." if isinstance(error, MemoryError) else f"a fault in opfuzz: {error!r}"
    if error.errno == errno.ENOSPC and not error.filename:  # such a file has no name
        return f"{error.strerror}: free some in {os.environ.get('TMPDIR', '/tmp')}, or set TMPDIR to another folder."
    return ": ".join(str(part) for part in (error.filename, error.strerror or error) if part) + "."


def unknown(what: str, typed: str, known: Iterable[str], otherwise: str | None = None) -> InputError:
    """The error for a mistyped name: it suggests the nearest, or else says `otherwise` or lists them all."""
    names = list(known)
    spelt = {name.lower(): name for name in names}
    near = [spelt[each] for each in difflib.get_close_matches(typed.lower()[:100], spelt, n=1, cutoff=0.7)]
    hint = f"Choose from {', '.join(names)}." if otherwise is None else otherwise
    return InputError(f"unknown {what} {typed[:100]!r}. {f'Did you mean {near[0]!r}?' if near else hint}".rstrip())
