"""Whether footprints can be taken in a sandbox, and what that needs."""

import dataclasses
import os
import platform
import time
from weakref import WeakKeyDictionary, WeakValueDictionary

from fuzzer.execution.sandbox import PATIENT, ROUTINE, Conditions, Interrupted, Sandbox
from fuzzer.footprints.breakpoints import NO_BLOCKS, Breakpoints
from fuzzer.footprints.code_map import CodeMap
from fuzzer.footprints.footprint import NOT_INDEXED
from fuzzer.targets.render import render_expression
from strategies.errors import UnavailableError
from strategies.model.case import Tensor

SWITCH = "OPFUZZ_FOOTPRINTS"

_lookouts: WeakKeyDictionary[Sandbox, "Lookout"] = WeakKeyDictionary()
_breakpoints: WeakValueDictionary[tuple[str, str], Breakpoints] = WeakValueDictionary()  # by folder and key


class Lookout:
    """It holds no reference to its sandbox, so its memory goes with that."""

    code: CodeMap
    breakpoints: Breakpoints

    def __init__(self, sandbox: Sandbox) -> None:
        sandbox.ready()
        target, self._interrupted = sandbox.target, sandbox.interrupted
        self._of_python = (
            target.backend.graph is None
        )  # tracing a graph runs so much Python that it would take twice as long
        self._started = time.monotonic()
        self.problem = _why_never(sandbox)  # empty once it can watch
        if not self.problem and target.library.native_code:
            self.code = CodeMap(sandbox.installation, target.library.name, target.library.native_code)
            self.problem = NOT_INDEXED if self.code.libraries else "its native libraries are not in its folder"

    @classmethod
    def of(cls, sandbox: Sandbox) -> "Lookout":
        return _lookouts.get(sandbox) or _lookouts.setdefault(sandbox, cls(sandbox))

    @property
    def age(self) -> float:
        return time.monotonic() - self._started

    @property
    def has_code(self) -> bool:
        return self.problem in ("", NOT_INDEXED)

    def index(self, *, wait: bool) -> None:
        def between_steps() -> None:
            if self._interrupted():
                raise Interrupted

        if self.problem == NOT_INDEXED:
            try:
                self.code.index(between_steps, wait=wait)
            except (OSError, UnavailableError) as error:
                self.problem = f"its build cannot be indexed: {error}"

    def can_watch(self, sandbox: Sandbox) -> bool:
        """It sets the breakpoints once there is an index, and tests them."""
        if self.problem == NOT_INDEXED and self.code.is_indexed:
            try:
                key = self.code.folder, self.code.key
                if not self.code.outline.sizes[: self.code.outline.first_of_python].any():
                    raise UnavailableError("its libraries do not list their functions")
                self.breakpoints = _breakpoints.get(key) or _breakpoints.setdefault(key, Breakpoints(self.code))
                self.problem = self._why_not(sandbox)
            except (OSError, UnavailableError) as error:
                self.problem = f"its breakpoints cannot be set: {error}"
        return not self.problem

    def conditions(self, usual: Conditions = ROUTINE, *, python: bool = True) -> Conditions:
        """For one batch, whose `hits` the breakpoints then have."""
        return dataclasses.replace(usual, footprints=self.breakpoints.orders(python=python and self._of_python))

    def _why_not(self, sandbox: Sandbox) -> str:
        self.breakpoints.set_all_but(NO_BLOCKS)
        x = Tensor.of([1, 2], "float32")
        [outcome] = sandbox.run([render_expression("x + x", x, sandbox.target)], self.conditions(PATIENT))
        hit = any(self.breakpoints.is_native(min(each)) for each in self.breakpoints.hits().values())
        if outcome.status == "returned" and hit:
            return ""
        sandbox.run([render_expression("x", x, sandbox.target)], PATIENT)  # in a child that has no breakpoints
        return f"breakpoints do not work in it: {(*outcome.stack, outcome.headline or 'none was hit')[0]}"


def _why_never(sandbox: Sandbox) -> str:
    target = sandbox.target
    if os.environ.get(SWITCH, "").strip().lower() in ("0", "off", "no", "false"):
        return f"{SWITCH} turns that off"
    if not (target.backend.process.has_footprints and target.library.native_code):
        return f"the back end {target.framework} cannot be watched"
    if not target.on_cpu:
        return "only a CPU's kernels can be watched"
    return "" if platform.machine() == "x86_64" else "only x86-64 can be watched"
