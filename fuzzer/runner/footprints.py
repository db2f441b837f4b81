"""Logs the code that cases run, in a child. The owner's side is `fuzzer.footprints.breakpoints`.

The owner keeps a copy of each native library, with a breakpoint on each block. The child maps that copy over its own
code. A signal handler then takes each breakpoint out of the copy at its first hit, and logs where it was. The server
stays as it is, so a new child has no breakpoints.

The log has numbers of eight bytes: a place in the copy, a line of Python, or below zero whose turn it now is.
"""

from __future__ import annotations

import binascii
import contextlib
import ctypes
import mmap
import os
import signal
import struct
import sys
import zlib
from collections.abc import Callable, Iterator
from typing import Any

BREAKPOINT = 0xCC
NOBODY, FIRST_TURN = -1, -2  # between batches, and of case 0. Later cases count down from there.
FIRST_KEY = 1 << 60  # of the lines of Python
MOST_LINES = 1 << 24  # in one file
# What the handler knows of a library. A row of zeros ends its table.
ROW = ("address", "size", "library", "offset", "copy", "offset_in_copy", "log")
MAP_FIXED, SA_SIGINFO = 0x10, 4

_number = struct.Struct("q").pack


def key_of_file(name: str) -> int:
    """Its line N is logged as this plus N."""
    return FIRST_KEY + zlib.crc32(name.encode(errors="replace")) * MOST_LINES


class Tracers(dict):  # type: ignore[type-arg]
    """By a file's path: what logs each of its lines once. None for a file outside the library."""

    def __init__(self, folder: str, log: int) -> None:
        self.folder, self.log = folder + "/", log

    def __missing__(self, path: str) -> Any:
        key, log, seen = key_of_file(path[len(self.folder) :]), self.log, {None}

        def on_line(frame: Any, *_: Any) -> Any:
            if frame.f_lineno not in seen:
                seen.add(frame.f_lineno)
                os.write(log, _number(key + frame.f_lineno))
            return on_line

        return self.setdefault(path, on_line if path.startswith(self.folder) else None)


class Footprints:
    tracers: Tracers | None = None  # until the child's first batch that is logged
    round = None

    @contextlib.contextmanager
    def logging(self, orders: dict[str, Any]) -> Iterator[Callable[[int], int]]:
        """Gives the function that is told whose turn it is."""
        if self.tracers is None:
            self.tracers = Tracers(orders["folder"], os.open(orders["log"], os.O_WRONLY | os.O_APPEND))
            _set_breakpoints(orders, self.tracers.log)
        tracers, log = self.tracers, self.tracers.log
        if orders["round"] != self.round:  # the owner wants to hear of each line again
            self.round = orders["round"]
            tracers.clear()
        if orders["python"]:
            sys.settrace(lambda frame, _, __: tracers[frame.f_code.co_filename])
        yield lambda case: os.write(log, _number(FIRST_TURN - case))
        sys.settrace(None)
        os.write(log, _number(NOBODY))


def _set_breakpoints(orders: dict[str, Any], log: int) -> None:
    """Nothing here is writable, so that a stray write of a kernel ends as it would have, and spoils no later case."""
    libc = ctypes.CDLL(None, use_errno=True)
    libc.mmap.restype, libc.mmap.argtypes = ctypes.c_long, [ctypes.c_long] * 6

    def map_code(address: int, size: int, descriptor: int, offset: int) -> int:
        flags = mmap.MAP_SHARED | (MAP_FIXED if address else 0)
        if (mapped := libc.mmap(address, size, mmap.PROT_READ | mmap.PROT_EXEC, flags, descriptor, offset)) == -1:
            raise OSError(ctypes.get_errno(), f"cannot map code: {os.strerror(ctypes.get_errno())}")
        return int(mapped)

    copy, rows = os.open(orders["copy"], os.O_RDWR), []
    for path, address, size, offset, offset_in_copy in orders["libraries"]:
        try:
            loaded = ctypes.CDLL(path, os.RTLD_NOLOAD)
        except OSError:  # this back end does not use it
            continue
        base = ctypes.c_long.from_address(loaded._handle).value  # the first member of its `link_map`
        rows.append((base + address, size, os.open(path, os.O_RDONLY), offset, copy, offset_in_copy, log))
    table = b"".join(_number(each) for row in [*rows, (0,) * len(ROW)] for each in row)
    page = os.memfd_create("handler")
    size = os.write(page, binascii.a2b_base64(orders["handler"]) + table)
    action = struct.pack("q128xi4xq", map_code(0, size, page, 0), SA_SIGINFO, 0)
    libc.sigaction(signal.SIGTRAP, action, None)
    for address, size, _, _, _, offset_in_copy, _ in rows:
        map_code(address, size, copy, offset_in_copy)
