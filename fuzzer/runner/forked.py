"""A child of the fork server. It gets its device ready, and then runs batches until it dies."""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import platform
import resource
import signal
import sys
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn

# Counts writable memory, not address space, of which CUDA reserves terabytes. A framework starts with about 0.3 GiB.
MEMORY_CAP, MEMORY_CAP_BESIDE_A_DEVICE = 2 << 30, 16 << 30
FATAL_SIGNALS = (signal.SIGSEGV, signal.SIGFPE, signal.SIGABRT, signal.SIGILL, signal.SIGBUS, signal.SIGTERM)
IMPORT_SECONDS = 60  # a plugin may compile its kernel as it is imported
TRIAL_SECONDS = 2
FUTEX = {"x86_64": "202", "aarch64": "98"}  # the number of that system call
DONE = b"\0"

_TRIED: set[str] = set()  # by the server. A child that looks for a missing one again gets no more time for that.


class ImportWatch:
    """An import inside a call is no hang. PyTorch's first second derivative imports for seconds, and so may a plugin.

    The case gets more time, and the server hears of the module, so that later children start with it.
    """

    def __init__(self, executor: Any, replies: int) -> None:
        self.executor, self.replies = executor, replies
        self.seen = set(_TRIED)

    def find_spec(self, name: str, *_: Any, **__: Any) -> None:
        if name not in self.seen:  # a missing module is looked for again by each call
            self.seen.add(name)
            self.executor.allow(IMPORT_SECONDS, until_next_case=True)
            os.write(self.replies, name.encode() + b"\n")


def import_all(modules: Iterable[str]) -> None:
    for module in modules:
        _TRIED.add(module)
        with contextlib.suppress(Exception):
            importlib.import_module(module)
        gc.freeze()  # as after the framework's own import


def run_if_harmless(function: Callable[[], None]) -> None:
    """A child tries it first, since the build may be broken in just that code."""
    if (pid := os.fork()) == 0:
        try:
            _set_limits(on_cpu=True, trace=False, memory=0)
            signal.alarm(TRIAL_SECONDS)
            function()
            os._exit(0)
        finally:
            os._exit(1)
    if os.waitpid(pid, 0)[1] == 0:
        function()


def read_request(descriptor: int) -> Any:
    return json.loads(os.pread(descriptor, os.fstat(descriptor).st_size, 0))


class Child:
    """`start` runs in the new process. It gives the executor, or None, and a report that `done` then has as a line.

    After that, each line that is written to `go` runs a batch, and `done` gets what it imported, and then DONE.
    """

    def __init__(self, start: Callable[[], tuple[Any, dict[str, Any]]], request: int, outcomes: int) -> None:
        commands, self.go = os.pipe()
        self.done, replies = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            os.close(self.go)
            os.close(self.done)
            _serve(start, commands, replies, request, outcomes)
        os.close(commands)
        os.close(replies)

    def is_deadlocked(self) -> bool:
        """Whether its only thread waits for a lock, with no timeout. Damage to the heap can leave it so."""
        with contextlib.suppress(OSError, ValueError):  # not every kernel tells
            number, _, _, _, timeout, *_ = Path(f"/proc/{self.pid}/syscall").read_text().split()
            is_alone = len(list(Path(f"/proc/{self.pid}/task").iterdir())) == 1
            return is_alone and (number, timeout) == (FUTEX.get(platform.machine()), "0x0")
        return False

    def end(self) -> int:
        """Kills it if it is still running, and gives its exit code."""
        os.kill(self.pid, signal.SIGKILL)
        os.close(self.go)
        os.close(self.done)
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


def _serve(start: Callable[[], tuple[Any, Any]], commands: int, replies: int, request: int, outcomes: int) -> NoReturn:
    try:
        executor, report = start()
        os.write(replies, json.dumps(report).encode() + b"\n")
        if executor and (command := os.read(commands, 1 << 10)):
            _set_limits(executor.on_cpu, **json.loads(command))
            sys.meta_path.insert(0, ImportWatch(executor, replies))
            while command:
                executor.run_batch(read_request(request), outcomes)
                os.write(replies, DONE)
                command = os.read(commands, 1 << 10)
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def _set_limits(on_cpu: bool, trace: bool, memory: int) -> None:
    cap = max(MEMORY_CAP if on_cpu else MEMORY_CAP_BESIDE_A_DEVICE, memory)
    with contextlib.suppress(ValueError):  # the owner's own limit is lower
        resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    if not trace:  # Paddle's handler takes 70 ms to print its stack, five times what a new child costs
        for number in FATAL_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
