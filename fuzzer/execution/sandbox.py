"""The near end of a fork server. Frameworks run there and nowhere else, so a crash costs one case and names it."""

import contextlib
import fcntl
import os
import select
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from fuzzer.codegen.rendering import Rendering
from fuzzer.execution.deaths import death, device_fault
from fuzzer.execution.environment import sandbox_environment
from fuzzer.execution.installation import Installation
from fuzzer.execution.interpreters import python_of
from fuzzer.execution.room import may_lack_room, wait_for_room
from fuzzer.targets.outcome import CORRUPTION, MEMORY_CAP_PASSED, Outcome
from fuzzer.targets.settings import flags_of_the_shell, is_understood, refuse_unknown_flags, written
from fuzzer.targets.target import Build, Target
from strategies.errors import UnavailableError
from strategies.model.case import Case, Layout
from strategies.model.dtypes import CARRIER

FUZZER = Path(__file__).parent.parent
POISON, OTHER_POISON = 165, 60
# The first use of each of a device's libraries loads its kernels.
DEVICE_EXTRA_CPU_SECONDS, DEVICE_EXTRA_STALL_SECONDS = 2.0, 15.0
LEAST_FREE_BYTES = 8 << 20  # in TMPDIR. With less, a model that cannot be saved says nothing about the library.
# A campaign's cases are smaller than this. A traced call may be a product of large matrices, and gets time for it.
SMALL_BYTES, SECONDS_PER_BYTE = 1 << 17, 1e-6
OUTPUT_BYTES = 32 << 20  # thousands of times what the inputs of a small case can account for
STALL_PER_CPU_SECOND = 4  # on a busy machine
DEATH_EFFORT = 80  # a new child takes as long as so many calls and tensors
POLL_SECONDS = 0.1
CLOSE_SECONDS = 0.3
LOG_TAIL_BYTES = 1 << 16
MOST_CAUSE = 500  # characters

_decode_outcome = msgspec.json.Decoder(Outcome).decode
_CARRIER_NAMES = {dtype: carrier.name for dtype, carrier in CARRIER.items()}


def physical_memory() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _kill_on_close(pipe: int, group: int) -> None:
    """The kernel kills the group once the pipe's other end closes. That works in the middle of an import too."""
    fcntl.fcntl(pipe, fcntl.F_SETOWN, -group)
    fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


class Interrupted(BaseException):
    """The owner asked to stop. It is no `Exception`, so that Hypothesis lets it through."""


@dataclass(frozen=True)
class Conditions:
    """How a batch runs."""

    # A case takes about 0.1 ms. The cap is short because an operator that hangs does so on many cases.
    cpu_seconds: float = 0.05
    stall_seconds: float = 2.0  # wall time without a finished case, for a call that blocks instead of spinning
    fresh: bool = False  # in a new child
    trace: bool = False  # let the framework print its native stack on a crash; needs `fresh`
    one_by_one: bool = False  # make each case's inputs in its own turn
    poison: int = POISON  # the byte that fills uninitialised memory
    memory: int = 0  # bytes, in place of the usual cap, for a child that runs this batch alone
    watched: str = ""  # a public function. The child logs where it lives, each kernel and each traceback.
    recorded: tuple[str, ...] = ()  # public functions. From then on the child logs each call of one, or of a kernel.
    footprints: Mapping[str, Any] | None = None  # how to log the code that runs: see `fuzzer.footprints.breakpoints`
    of_one_failure: bool = False  # the cases are its variants, so what is known of whose fault it is still holds


ROUTINE = Conditions()
PATIENT = Conditions(cpu_seconds=1.0, stall_seconds=5.0, fresh=True)


class Sandbox:
    """Starts in the background. `submit` a batch, then `collect` its outcomes.

    Once it is `ready`, the shell's flags are among the settings of its `target`. With `exactly` they are left out.
    """

    def __init__(
        self,
        target: Target,
        interrupted: Callable[[], bool] = lambda: False,
        *,
        check_heap: bool,
        exactly: bool = False,
    ) -> None:
        self.target, self._backend = target, target.backend
        self._shell_flags = {} if exactly else flags_of_the_shell(os.environ)
        self._run_in_child, self._is_retired = 0, False  # its cases so far
        self.effort = 0  # the calls, tensors and deaths so far. Unlike their time, it is the same in every run.
        self._conditions = ROUTINE  # of the last batch
        self.interrupted = interrupted
        self._build: Build | None = None
        self.unusable: set[tuple[str, Layout]] = set()  # by dtype, the layouts that its self-test could not build
        self._environment = sandbox_environment(target, self._shell_flags, check_heap=check_heap)
        self._start()

    def _start(self) -> None:
        target, environment = self.target, dict(self._environment)
        self._files, self._owes_a_reply = contextlib.ExitStack(), True
        self._request, self._outcomes, self._log = (self._shared_file() for _ in range(3))
        files = (str(FUZZER / each) for each in ("runner/server.py", self._backend.adapter_file))
        command = [python_of(target), *files, target.device]
        if self._backend.process.writes_files:
            folder = tempfile.TemporaryDirectory(prefix="opfuzz-", ignore_cleanup_errors=True)
            environment["TMPDIR"] = self._files.enter_context(folder)
        lifeline, held = os.pipe()
        for end in (lifeline, held):
            self._files.callback(os.close, end)
        in_child = target.library.import_starts_devices and not target.on_cpu
        os.write(
            self._request, msgspec.json.encode({"greeting": self._backend.process.greeting(), "in_child": in_child})
        )
        try:
            self._server = subprocess.Popen(
                [*command, str(self._request), str(self._outcomes)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                bufsize=0,
                pass_fds=(self._request, self._outcomes, lifeline),
                env=environment,
                start_new_session=True,  # Ctrl-C in the terminal must not look like a crash
            )
        except OSError as error:
            self._files.close()
            raise UnavailableError(f"target {target} cannot start: {error.strerror}.") from error
        _kill_on_close(lifeline, self._server.pid)

    def ready(self) -> Build:
        """Waits until the framework is imported, and the device has started."""
        if self._build is None:
            reply = self._reply(self._backend.process.start_seconds)
            if self._backend.process.writes_files:
                self._refuse_a_full_disk()
            if "failed" in reply:
                raise self._cannot(reply)
            self.flag_types: dict[str, str] = reply.get("flags", {})
            self._settle_flags(f"{self._backend.name} {reply['version']}")
            self.devices: int = reply.get("devices", 0)  # of its kind
            self.installation = Installation(reply["folder"], self._backend.process.source_suffixes)
            identity = reply["version"], reply["commit"], self.installation.fingerprint, reply["environment"]
            self._build = Build(
                self.target.framework, self.target.device_kind, *identity, written(self.target.settings)
            )
        return self._build

    def can_build(self, case: Case) -> bool:
        if case.upstream == "expanded" and not self.target.has_views:  # it has other values than a contiguous one
            return False
        if case.float8:  # such an operand is made by a cast, and not every library's keeps a NaN
            has_nan = any(np.isnan(each.values).any() for each in case.operands if each.dtype in case.float8)
            if has_nan or any((dtype, "contiguous") in self.unusable for dtype in case.float8):
                return False
        return not self.unusable or all((each.dtype, each.layout) not in self.unusable for _, each in case.tensors)

    def retire_child(self) -> None:
        """The next batch runs in a new one."""
        self._is_retired = True

    def restart(self) -> None:
        """It takes seconds. A new server lays out its memory in another way, which no new child does."""
        self.refuse_if_reinstalled()
        self.close()
        self._start()
        if "failed" in (reply := self._reply(self._backend.process.start_seconds)):
            raise self._cannot(reply)

    def _settle_flags(self, build: str) -> None:
        """A flag in the shell may be another program's, so one that the build ignores is no error."""
        types = self.flag_types
        refuse_unknown_flags(self.target.settings, types, build)
        in_effect = {name: value for name, value in self._shell_flags.items() if is_understood(name, value, types)}
        settings = tuple(sorted((in_effect | dict(self.target.settings)).items()))
        self.target = msgspec.structs.replace(self.target, settings=settings)

    def _cannot(self, reply: dict[str, Any]) -> UnavailableError:
        cause = self._backend.library.errors.headline(reply["error"])[:MOST_CAUSE] or self._last_words()
        advice = f". {self._backend.process.install}" if self._backend.process.install else ""
        return UnavailableError(f"target {self.target} cannot {reply['failed']}: {cause.rstrip('.')}{advice or '.'}")

    def refuse_if_reinstalled(self) -> None:
        """A library imports some of its modules late, and then fails or mixes two builds if its files have changed."""
        if changed := self.installation.changed_file():
            raise UnavailableError(f"the files of target {self.target} changed while it ran, such as {changed}.")

    def submit(self, renderings: Sequence[Rendering], conditions: Conditions = ROUTINE) -> None:
        self.ready()
        if self._owes_a_reply:  # the wait for it was interrupted
            self._reply(None)
        fresh = conditions.fresh or self._is_retired or self._run_in_child > self._backend.process.cases_per_child
        self._submitted, self._conditions, self._is_retired = renderings, conditions, False
        for descriptor in (self._request, self._outcomes, self._log):
            os.ftruncate(descriptor, 0)
        cpu_seconds = conditions.cpu_seconds * self.target.threads + self._backend.process.extra_seconds
        patience = min(conditions.stall_seconds / ROUTINE.stall_seconds, 1)
        stall_seconds = conditions.stall_seconds + patience * STALL_PER_CPU_SECOND * self._backend.process.extra_seconds
        if not self.target.on_cpu:
            cpu_seconds += DEVICE_EXTRA_CPU_SECONDS
            stall_seconds += DEVICE_EXTRA_STALL_SECONDS
        largest = max((sum(len(array[2]) for array in each.data.values()) for each in renderings), default=0)
        if largest > SMALL_BYTES:
            cpu_seconds, stall_seconds = (each + largest * SECONDS_PER_BYTE for each in (cpu_seconds, stall_seconds))
        request = {"renderings": renderings, "dtypes": _CARRIER_NAMES, "cpu_seconds": cpu_seconds}
        request |= {
            "one_by_one": conditions.one_by_one,
            "watched": conditions.watched,
            "recorded": conditions.recorded,
            "footprints": conditions.footprints,
        }
        request |= {"device_errors": self._backend.library.errors.device_errors}
        os.write(
            self._request,
            msgspec.json.encode(
                request | {"poison": conditions.poison, "max_output_bytes": max(OUTPUT_BYTES, 8 * largest)}
            ),
        )
        self._run_in_child = len(renderings) + (0 if fresh else self._run_in_child)
        order = {"fresh": fresh, "trace": conditions.trace, "stall_seconds": stall_seconds}
        order |= {"memory": conditions.memory} if conditions.memory else {}
        assert self._server.stdin
        self._owes_a_reply = True
        with contextlib.suppress(BrokenPipeError):  # `collect` reports a server that has gone
            self._server.stdin.write(msgspec.json.encode(order) + b"\n")

    def collect(self) -> list[Outcome]:
        """The outcomes up to and including the first that ends the child or fills the batch. The rest have not run."""
        outcomes = self._collect()
        self.effort += sum(1 + len(each.data) for each in self._submitted[: len(outcomes)])
        self.effort += DEATH_EFFORT * outcomes[-1].ended_its_process
        if self._backend.process.writes_files and any(each.error for each in outcomes):
            self._refuse_a_full_disk()
        if self._conditions.watched or not may_lack_room(self.target, outcomes[-1].error):
            return outcomes
        last, conditions = self._submitted[len(outcomes) - 1], self._conditions
        if wait_for_room(self.target, self._run_once) or outcomes[-1].status == "unprepared":
            outcomes[-1] = self._run_once(last, conditions)
        return outcomes

    def _refuse_a_full_disk(self) -> None:
        if shutil.disk_usage(folder := tempfile.gettempdir()).free < LEAST_FREE_BYTES:
            raise UnavailableError(f"target {self.target} has no space left in {folder}. Free some, or set TMPDIR.")

    def _run_once(self, rendering: Rendering, conditions: Conditions = PATIENT) -> Outcome:
        self.submit([rendering], conditions)
        return self._collect()[0]

    def _collect(self) -> list[Outcome]:
        reply, library = self._reply(None), self._backend.library
        read, outcomes = library.errors.read, list[Outcome]()
        if "failed" in reply:  # no new child could be had
            if may_lack_room(self.target, reply["error"]):
                return [read(Outcome("unprepared", error=reply["error"]))]
            raise self._cannot(reply)
        lines = os.pread(self._outcomes, os.fstat(self._outcomes).st_size, 0)
        for line in lines.split(b"\n")[1:-1]:
            try:
                outcome = read(_decode_outcome(line))
            except (msgspec.DecodeError, UnicodeDecodeError):
                return [*outcomes, read(Outcome("crashed", error=CORRUPTION))]
            if outcome.reading.out_of_memory:
                return [*outcomes, read(Outcome("hung", error=MEMORY_CAP_PASSED))]
            if outcome.status == "crashed":
                return [*outcomes, read(device_fault(outcome, self.log_tail(), library))]
            outcomes.append(outcome)
        if reply["exit_code"] is not None:
            # A child that dies just after its last outcome has died of that case too.
            outcomes[len(self._submitted) - 1 :] = []
            log = self.log_tail()
            outcomes.append(
                read(self._backend.process.interpret(death(reply["exit_code"], reply["stalled"], log, library), log))
            )
            self._run_in_child = 0
            if not lines and len(self._submitted) > 1 and not self._conditions.one_by_one:
                # It died while it made the inputs of all cases, or their joint graph. If it now lives without having
                # had one, an earlier batch damaged its heap.
                again = self.run(self._submitted, replace(self._conditions, one_by_one=True))
                return again if again[-1].died or self._backend.budget.calls_per_graph > 1 else outcomes
        return outcomes

    def run(self, renderings: Sequence[Rendering], conditions: Conditions = ROUTINE) -> list[Outcome]:
        self.submit(renderings, conditions)
        return self.collect()

    def close(self) -> None:
        try:
            self._server.communicate(timeout=CLOSE_SECONDS)  # closes its stdin, on which it ends its child and itself
        except subprocess.TimeoutExpired:
            os.killpg(self._server.pid, signal.SIGKILL)
            self._server.communicate()
        self._files.close()

    def _shared_file(self) -> int:
        """A file in memory that is emptied for each batch. Appending makes every writer start over with it."""
        descriptor = os.memfd_create("opfuzz")  # needs no room in /dev/shm, of which a container has 64 MB
        self._files.callback(os.close, descriptor)
        fcntl.fcntl(descriptor, fcntl.F_SETFL, os.O_APPEND)
        return descriptor

    def log_tail(self, size: int = LOG_TAIL_BYTES) -> str:
        """What the framework printed during the last batch."""
        start = max(os.fstat(self._log).st_size - size, 0)
        return os.pread(self._log, size, start).decode(errors="replace").strip()

    def _last_words(self) -> str:
        return self.log_tail().rpartition("\n")[2][:200] or "it printed nothing"

    def _reply(self, seconds: float | None) -> dict[str, Any]:
        assert self._server.stdout
        waited, line = 0.0, b""
        while not line.endswith(b"\n"):
            if self.interrupted():
                raise Interrupted
            if not select.select([self._server.stdout], [], [], POLL_SECONDS)[0]:
                waited += POLL_SECONDS
                if seconds is not None and waited > seconds:
                    raise UnavailableError(f"target {self.target} did not start within {seconds} s.")
            elif chunk := self._server.stdout.read(1 << 16):
                line += chunk
            else:
                raise UnavailableError(f"the sandbox of target {self.target} ended: {self._last_words()}")
        self._owes_a_reply = False
        try:
            return msgspec.json.decode(line.splitlines()[-1], type=dict[str, Any])
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise UnavailableError(f"target {self.target} printed {line[:60]!r}. Is it a Python interpreter?") from None
