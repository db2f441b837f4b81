"""Runs a batch of programs in a child of the fork server, and writes one line of JSON for each as it ends."""

from __future__ import annotations

import binascii
import ctypes
import json
import os
import signal
import time
import traceback
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

M_PERTURB = -6  # glibc's mallopt: the byte that fills fresh and freed memory
REARM_SECONDS = 0.005  # the CPU timer is not worth a system call for each case
MAX_ERROR_CHARACTERS = 2000
MAX_OUTPUT_BYTES = 32 << 20  # thousands of times what a case's inputs can account for

encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@lru_cache(maxsize=4096)
def compiled(source: str) -> CodeType:
    return compile(source, "<case>", "exec")


def describe(error: BaseException) -> str:
    message = str(error) or traceback.extract_tb(error.__traceback__)[-1].line  # a bare assert has only its source
    return f"{type(error).__name__}: {message}"[:MAX_ERROR_CHARACTERS].encode(errors="replace").decode()


def same(after: Any, before: Any) -> bool:
    """Bytes settle it quickly. They can differ in the bits of a NaN, which mean nothing."""
    if after.shape != before.shape:
        return False
    return after.tobytes() == before.tobytes() or bool(np.array_equal(after, before, equal_nan=True))


class Executor:
    def __init__(self, adapter: Any, framework: str, device: str) -> None:
        self.adapter = adapter
        self.on_cpu = device == "cpu"
        self.modules = {"np": np, framework: getattr(adapter, framework)}
        self.mallopt = getattr(ctypes.CDLL(None), "mallopt", None)

    def run_batch(self, request: dict[str, Any], outcomes: int) -> None:
        if self.mallopt:
            self.mallopt(M_PERTURB, request["poison"])
        self.dtypes = request["dtypes"]
        armed = 0.0
        for program in request["programs"]:
            if time.monotonic() - armed > REARM_SECONDS:
                # The default action of SIGPROF ends the process, even inside a kernel that never returns.
                signal.setitimer(signal.ITIMER_PROF, request["cpu_seconds"] + REARM_SECONDS)
                armed = time.monotonic()
            for _ in range(program["repeat"]):
                outcome = self.run(program)
            # The tensors are freed by now, so heap damage that a free uncovers lands on this case.
            os.write(outcomes, encode(outcome).encode() + b"\n")
        signal.setitimer(signal.ITIMER_PROF, 0)

    def run(self, program: dict[str, Any]) -> dict[str, Any]:
        scope: dict[str, Any] = dict(self.modules)
        before: dict[str, Any] = {}
        try:
            for name, (dtype, shape, data) in program["data"].items():
                before[name] = np.ndarray(shape, self.dtypes[dtype], binascii.a2b_base64(data))
                scope[f"{name}_data"] = before[name].copy()
            for line in program["setup"]:
                exec(compiled(line), scope)
        except Exception as error:
            return {"status": "unprepared", "error": describe(error)}
        inputs = {name: scope[name] for name in before}
        try:
            exec(compiled(program["call"]), scope)
            out = scope["out"]
            outputs = list(out) if isinstance(out, (tuple, list)) else [out]
            arrays = [self.fetch(output) for output in outputs]
            if program["inplace"]:
                before[program["inplace"]] = self.adapter.fetch(out)[1]
            changed = [name for name, tensor in inputs.items() if not same(self.adapter.fetch(tensor)[1], before[name])]
        except Exception as error:
            return {"status": "raised", "error": describe(error)}
        finally:
            self.settle()
        outcome = {"status": "returned", "outputs": arrays, "changed": changed}
        if program["differentiate"]:
            try:
                found = self.adapter.gradients(outputs, [inputs[name] for name in program["differentiate"]])
                outcome["gradients"] = found and [None if each is None else self.fetch(each) for each in found]
            except Exception as error:
                outcome["error"] = describe(error)
            self.settle()
        return outcome

    def settle(self) -> None:
        """Waits for the device. Its errors are sticky, so one ends this child, on the case that caused it."""
        if not self.on_cpu:
            self.adapter.synchronize()

    def fetch(self, tensor: Any) -> dict[str, Any]:
        dtype, values = self.adapter.fetch(tensor)
        if dtype not in self.dtypes:
            raise TypeError(f"the result has the unsupported dtype {dtype}")
        if values.nbytes > MAX_OUTPUT_BYTES:
            raise MemoryError(f"the result has shape {list(values.shape)}")
        data = binascii.b2a_base64(values.tobytes(), newline=False).decode()
        return {"dtype": dtype, "shape": values.shape, "data": data}
