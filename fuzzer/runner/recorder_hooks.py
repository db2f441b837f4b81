"""How the recorder gets a word in: after an import, and before a fatal signal."""

from __future__ import annotations

import ctypes
import importlib.machinery
import signal
import sys
from collections.abc import Callable
from typing import Any

FATAL_SIGNALS = (signal.SIGSEGV, signal.SIGFPE, signal.SIGABRT, signal.SIGILL, signal.SIGBUS)
LAST_WORDS_SECONDS = 30


class AroundImport:
    """Waits for the script's own import of the library, before which it may set variables that the library reads."""

    def __init__(self, library: str, first: Callable[[], None], then: Callable[[Any], None]) -> None:
        self.library, self.first, self.then = library, first, then

    def find_spec(self, name: str, *_: Any) -> Any:
        if name != self.library:
            return None
        others = (finder.find_spec(name, None) for finder in sys.meta_path if finder is not self)
        if (spec := next(filter(None, others), None)) and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            execute = spec.loader.exec_module

            def exec_module(module: Any) -> None:
                self.first()
                execute(module)
                self.then(module)

            vars(spec.loader)["exec_module"] = exec_module
        return spec


def before_dying(last_words: Callable[[], None]) -> Any:
    """Gives the handler, which must be kept. Python's own handlers would run too late for these signals."""
    libc = ctypes.CDLL(None)
    before = {number: ctypes.create_string_buffer(256) for number in FATAL_SIGNALS}

    def handle(number: signal.Signals) -> None:
        libc.sigaction(number, before[number], None)
        libc.signal(signal.SIGALRM, None)
        libc.alarm(LAST_WORDS_SECONDS)  # it ends a process whose heap is too damaged to go on
        try:
            last_words()
        finally:
            libc["raise"](number)

    handler = ctypes.CFUNCTYPE(None, ctypes.c_int)(handle)
    for number in FATAL_SIGNALS:
        libc.sigaction(number, None, before[number])
        libc.signal(number, handler)
    return handler
