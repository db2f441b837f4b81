"""The fork server: imports a framework once, then forks a child that runs batches until it dies.

    python server.py ADAPTER_FILE DEVICE REQUEST_FD OUTCOMES_FD

At the start the request file holds the adapter's greeting. Later a line on stdin says that it holds a batch. The child
appends a line to the outcomes file for each case, so the number of lines names the case on which it died. A line on
stdout then says how the batch ended. The server exits, and takes its child along, as soon as stdin closes, which it
does however the owner ends.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import resource
import select
import signal
import sys
import traceback
import warnings
from pathlib import Path
from typing import Any, NoReturn

STDIN = 0
# Counts writable memory, not address space, of which CUDA reserves terabytes. A framework starts with about 0.3 GiB.
MEMORY_CAP = {"cpu": 2 << 30, "cuda": 16 << 30}
FATAL_SIGNALS = (signal.SIGSEGV, signal.SIGFPE, signal.SIGABRT, signal.SIGILL, signal.SIGBUS, signal.SIGTERM)
IMPORT_SECONDS = 60  # a plugin may compile its kernel as it is imported
DONE = b"\0"


class ImportWatch:
    """An import inside a call is no hang. PyTorch's first second derivative imports for seconds, and so may a plugin.

    The case gets more time, and the server hears of the module, so that later children start with it.
    """

    def __init__(self, executor: Any, replies: int) -> None:
        self.executor, self.replies = executor, replies
        self.seen: set[str] = set()

    def find_spec(self, name: str, *_: Any, **__: Any) -> None:
        if name not in self.seen:  # a missing module is looked for again by each call
            self.seen.add(name)
            self.executor.allow(IMPORT_SECONDS, until_next_case=True)
            os.write(self.replies, name.encode() + b"\n")


class Child:
    def __init__(self, server: Server, trace: bool, memory: int) -> None:
        commands, self.go = os.pipe()
        self.done, replies = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            for descriptor in (self.go, self.done, server.replies):
                os.close(descriptor)
            server.serve_as_child(commands, replies, trace, memory)
        os.close(commands)
        os.close(replies)

    def end(self) -> int:
        """Kills it if it is still running, and gives its exit code."""
        os.kill(self.pid, signal.SIGKILL)
        os.close(self.go)
        os.close(self.done)
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


class Server:
    def __init__(self, module: str, device: str, request: int, outcomes: int) -> None:
        self.module, self.device, self.request, self.outcomes = module, device, request, outcomes
        self.replies = os.dup(1)
        os.dup2(2, 1)  # both frameworks print from C++
        self.child: Child | None = None

    def reply(self, **message: Any) -> None:
        os.write(self.replies, json.dumps(message).encode() + b"\n")

    def serve(self) -> None:
        try:
            self.adapter = importlib.import_module(self.module)
            if greeting := self.read_request():
                self.adapter.greet(**greeting)
            self.executor = importlib.import_module("execute").Executor(self.adapter, self.device)
        except Exception as error:
            self.reply(error=f"{type(error).__name__}: {error}")
            return
        gc.freeze()  # a child's first full collection would copy every page, and take longer than the CPU cap
        numpy = importlib.import_module("numpy")
        self.reply(**self.adapter.build(), environment=f"Python {sys.version.split()[0]}, NumPy {numpy.__version__}")
        try:
            for line in sys.stdin:
                self.run_batch(**json.loads(line))
        finally:
            self.drop_child()

    def read_request(self) -> Any:
        return json.loads(os.pread(self.request, os.fstat(self.request).st_size, 0))

    def drop_child(self) -> int | None:
        child, self.child = self.child, None
        return child.end() if child else None

    def run_batch(self, fresh: bool, trace: bool, stall_seconds: float, memory: int = 0) -> None:
        if fresh or memory or (self.child and select.select([self.child.done], [], [], 0)[0]):
            self.drop_child()
        child = self.child = self.child or Child(self, trace, memory)
        os.write(child.go, b".")
        written, report = 0, b""  # the modules that the child imports, and then DONE
        while not report.endswith(DONE):
            ready = select.select([child.done, STDIN], [], [], IMPORT_SECONDS if report else stall_seconds)[0]
            if STDIN in ready:
                raise SystemExit
            if ready and (chunk := os.read(child.done, 1 << 16)):
                report += chunk
            elif ready or written == (written := os.fstat(self.outcomes).st_size):  # dead, or blocked without CPU time
                self.reply(exit_code=self.drop_child(), stalled=not ready)
                return
        if memory:
            self.drop_child()
        self.reply(exit_code=None, stalled=False)
        if self.device == "cpu":  # an import may start CUDA, which no later child could then use
            for module in report[:-1].decode().split():
                with contextlib.suppress(Exception):
                    importlib.import_module(module)

    def serve_as_child(self, commands: int, replies: int, trace: bool, memory: int) -> NoReturn:
        try:
            cap = max(MEMORY_CAP[self.device.partition(":")[0]], memory)
            with contextlib.suppress(ValueError):  # the owner's own limit is lower
                resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
            if not trace:  # Paddle's handler takes 70 ms to print its stack, five times what a new child costs
                for number in FATAL_SIGNALS:
                    signal.signal(number, signal.SIG_DFL)
            self.adapter.use_device(self.device)
            sys.meta_path.insert(0, ImportWatch(self.executor, replies))
            while os.read(commands, 1):
                self.executor.run_batch(self.read_request(), self.outcomes)
                os.write(replies, DONE)
        except BaseException:
            traceback.print_exc()
        os._exit(1)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    with contextlib.suppress(BrokenPipeError):
        adapter = Path(sys.argv[1])
        sys.path.insert(1, str(adapter.parent))  # after this folder, so that each finds the other's modules
        Server(adapter.stem, sys.argv[2], int(sys.argv[3]), int(sys.argv[4])).serve()
    os._exit(0)  # a framework's own teardown takes up to a second
