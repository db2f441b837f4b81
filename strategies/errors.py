"""The errors that reach a user as one line."""

import difflib
from collections.abc import Iterable


class OpfuzzError(Exception):
    """A failure whose message names its cause."""

    exit_code = 2


class InputError(OpfuzzError, ValueError):
    """An argument or a stored record is wrong."""


class NotFoundError(InputError):
    """No stored record has that id."""


class UnavailableError(OpfuzzError):
    """A target, the database or the broker cannot be used."""

    exit_code = 3


def unknown(what: str, typed: str, known: Iterable[str], otherwise: str | None = None) -> InputError:
    """The error for a mistyped name: it suggests the nearest, or else says `otherwise` or lists them all."""
    names = list(known)
    spelt = {name.lower(): name for name in names}
    near = [spelt[each] for each in difflib.get_close_matches(typed.lower()[:100], spelt, n=1, cutoff=0.7)]
    hint = f"Choose from {', '.join(names)}." if otherwise is None else otherwise
    return InputError(f"unknown {what} {typed[:100]!r}. {f'Did you mean {near[0]!r}?' if near else hint}".rstrip())
