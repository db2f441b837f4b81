"""stdout and stderr, such that a full disk, a closed pipe or a narrow encoding cannot pass for a finding."""

import contextlib
import io
import signal
import sys
from typing import Any, TextIO

from strategies.errors import UnavailableError


class ClosedPipeError(UnavailableError):
    """Whoever read the output has had enough, as `head` does. It needs no message."""

    exit_code = 128 + signal.SIGPIPE


class _Output(io.FileIO):
    """Its errors are no `OSError`s, since Typer and Rich turn one of those into the exit code 1."""

    has_failed = False

    def write(self, data: Any) -> int:
        try:
            return len(data) if self.has_failed else super().write(data)
        except OSError as error:
            self.has_failed = True
            if isinstance(error, BrokenPipeError):
                raise ClosedPipeError from None
            raise UnavailableError(f"cannot write to stdout: {error.strerror}.") from None


class _Log(io.FileIO):
    """A night must not end because its progress cannot be shown."""

    def write(self, data: Any) -> int:
        with contextlib.suppress(OSError):
            return super().write(data)
        return len(data)


def guard_streams() -> None:
    sys.stdout, sys.stderr = _reopened(sys.stdout, _Output), _reopened(sys.stderr, _Log)


def _reopened(stream: Any, kind: type[io.FileIO]) -> TextIO:
    if stream is None:  # it was closed before the start
        return io.TextIOWrapper(io.BytesIO(), "utf-8")
    file = io.BufferedWriter(kind(stream.fileno(), "w", closefd=False))
    flushes = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(file, stream.encoding, errors="backslashreplace", line_buffering=flushes)
