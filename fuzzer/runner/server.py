"""The fork server: imports a framework once, then forks a child that runs batches until it dies.

    python server.py ADAPTER_FILE DEVICE REQUEST_FD OUTCOMES_FD

At the start the request file says how to load the adapter. Later a line on stdin says that it holds a batch. The child
appends a line to the outcomes file for each case, so the number of lines names the case on which it died. A line on
stdout then says how the batch ended. The server exits, and takes its children along, as soon as stdin closes, which it
does however the owner ends.

A child cannot use a device that its parent has touched. So the server never does, and where the import itself would,
each child imports the framework. That and starting the device take seconds, so a spare child does them in advance.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import resource
import select
import sys
import time
import warnings
from functools import partial
from pathlib import Path
from typing import Any

from footprints import Footprints
from forked import DONE, IMPORT_SECONDS, Child, import_all, read_request, run_if_harmless

STDIN, STDOUT, STDERR = 0, 1, 2
POLL_SECONDS = 0.02
START_SECONDS = 120  # for a child. A driver that is stuck would otherwise block it for ever.


def failure(step: str, error: Exception) -> dict[str, str]:
    return {"failed": step, "error": f"{type(error).__name__}: {error}"}


class Server:
    def __init__(self, module: str, device: str, request: int, outcomes: int) -> None:
        self.module, self.device, self.request, self.outcomes = module, device, request, outcomes
        self.loading = read_request(request)
        self.replies = os.dup(STDOUT)
        os.dup2(STDERR, STDOUT)  # both frameworks print from C++
        self.executor: Any = None
        self.description: dict[str, Any] = {}
        self.late_imports: list[str] = []
        self.child: Child | None = None
        self.spare: Child | None = None

    def reply(self, **message: Any) -> None:
        os.write(self.replies, json.dumps(message).encode() + b"\n")

    def serve(self) -> None:
        try:
            if not self.loading["in_child"]:
                self.load()
        except Exception as error:
            self.reply(**failure("import its framework", error))
            return
        try:
            self.reply(**self.take_child())
            for line in sys.stdin:
                self.reply(**self.run_batch(**json.loads(line)))
        finally:
            for child in filter(None, (self.child, self.spare)):
                child.end()

    def load(self) -> None:
        adapter, numpy = importlib.import_module(self.module), importlib.import_module("numpy")
        if self.device == "cpu":  # a greeting may make tensors
            adapter.use_device(self.device)
        if self.loading["greeting"]:
            adapter.greet(**self.loading["greeting"])
        self.executor = importlib.import_module("execute").Executor(adapter, self.device, Footprints())
        self.description = {
            **adapter.build(),
            "environment": f"Python {sys.version.split()[0]}, NumPy {numpy.__version__}",
        }
        # No thread survives a fork, and a build with CUDA is loaded in the child.
        if self.device == "cpu" and os.environ.get("OMP_NUM_THREADS") == "1" and hasattr(adapter, "warm_up"):
            run_if_harmless(adapter.warm_up)
        gc.freeze()  # a child's first full collection would copy every page, and take longer than the CPU cap

    def start_in_child(self, quietly: bool) -> tuple[Any, dict[str, Any]]:
        """A spare starts `quietly`, since the log then belongs to the case that another child is running."""
        os.close(self.replies)
        log, step = os.dup(STDERR), "import its framework"
        redirect_output(os.open(os.devnull, os.O_WRONLY) if quietly else log)
        try:
            adapter = importlib.import_module(self.module)
            step = "start"
            if self.device != "cpu":
                adapter.use_device(self.device)
            if not self.executor:
                self.load()
            started = self.executor.start_device()
        except Exception as error:
            return None, failure(step, error)
        import_all(self.late_imports)
        redirect_output(log)
        return self.executor, {**self.description, **started}

    def fork(self, quietly: bool = False) -> Child:
        return Child(partial(self.start_in_child, quietly), self.request, self.outcomes)

    def take_child(self) -> dict[str, Any]:
        """Gives the new child's report. If that says `failed`, there is no child."""
        self.child, self.spare, was_spare = self.spare or self.fork(), None, self.spare is not None
        line = b""
        while not line.endswith(b"\n") and (chunk := self.read(self.child, START_SECONDS)):
            line += chunk
        report: dict[str, Any] = json.loads(line) if line.endswith(b"\n") else {"failed": "start", "error": ""}
        if "failed" in report or (was_spare and has_ended(self.child)):
            self.drop_child()
            return self.take_child() if was_spare else report
        if self.device != "cpu":
            self.spare = self.fork(quietly=True)
        return report

    def read(self, child: Child, seconds: float) -> bytes | None:
        """Empty if the child has ended, and None if it has said nothing for so long, or never will."""
        deadline = time.monotonic() + seconds
        while not (ready := select.select([child.done, STDIN], [], [], POLL_SECONDS)[0]):
            if time.monotonic() > deadline or child.is_deadlocked():
                return None
        if STDIN in ready:
            raise SystemExit
        return os.read(child.done, 1 << 16)

    def drop_child(self) -> int | None:
        child, self.child = self.child, None
        return child.end() if child else None

    def run_batch(self, fresh: bool, trace: bool, stall_seconds: float, memory: int = 0) -> dict[str, Any]:
        if fresh or memory or (self.child and has_ended(self.child)):
            self.drop_child()
        if not self.child and "failed" in (start := self.take_child()):
            return start
        assert self.child
        os.write(self.child.go, json.dumps({"trace": trace, "memory": memory}).encode())
        written, report = 0, b""  # the modules that the child imports, and then DONE
        while not report.endswith(DONE):
            if chunk := self.read(self.child, IMPORT_SECONDS if report else stall_seconds):
                report += chunk
            elif chunk == b"" or written == (written := os.fstat(self.outcomes).st_size):  # blocked without CPU time
                return {"exit_code": self.drop_child(), "stalled": chunk is None}
        if memory:
            self.drop_child()
        if self.device == "cpu":
            import_all(report[:-1].decode().split())
        else:  # an import may start the device
            self.late_imports = list(dict.fromkeys([*self.late_imports, *report[:-1].decode().split()]))
        return {"exit_code": None, "stalled": False}


def has_ended(child: Child) -> bool:
    """Between batches a child that lives says nothing."""
    return bool(select.select([child.done], [], [], 0)[0])


def redirect_output(descriptor: int) -> None:
    for stream in (STDOUT, STDERR):
        os.dup2(descriptor, stream)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    with contextlib.suppress(BrokenPipeError):
        adapter = Path(sys.argv[1])
        sys.path.insert(1, str(adapter.parent))  # after this folder, so that each finds the other's modules
        Server(adapter.stem, sys.argv[2], int(sys.argv[3]), int(sys.argv[4])).serve()
    os._exit(0)  # a framework's own teardown takes up to a second
