"""Runs a batch of rendered cases in a child of the fork server, and writes one line of JSON for each as it ends."""

from __future__ import annotations

import binascii
import contextlib
import ctypes
import importlib
import json
import os
import re
import signal
import time
import traceback
from collections.abc import Callable
from functools import lru_cache, partial
from types import CodeType
from typing import Any

import numpy as np

Inputs = tuple[dict[str, Any], dict[str, Any]]

M_PERTURB = -6  # glibc's mallopt: the byte that fills fresh and freed memory
FIRST_GLIBC = (b"GLIBC_2.2.5", b"GLIBC_2.17")  # on x86-64 and on AArch64
SLICE = np.s_[..., 1::3]  # the place of a sliced tensor in its base
REARM_SECONDS = 0.005  # the CPU timer is not worth a system call for each case
MAX_ERROR_CHARACTERS = 2000
BATCH_BYTES = 16 << 20  # of outcomes. Small inputs can give large results, so past this the rest is left for later.
BACKWARD_BEGINS = "The backward pass begins.\n"  # in the log of a watched call


@lru_cache(maxsize=4096)
def compiled(source: str) -> CodeType:
    return compile(source, "<case>", "exec")


@lru_cache(maxsize=4096)
def array_head(dtype: str, shape: tuple[int, ...]) -> bytes:
    return f'{{"dtype":"{dtype}","shape":{list(shape)},'.encode()


def describe(error: BaseException) -> bytes:
    message = str(error) or traceback.extract_tb(error.__traceback__)[-1].line  # a bare assert has only its source
    text = f"{type(error).__name__}: {message}"[:MAX_ERROR_CHARACTERS]
    return json.dumps(text, ensure_ascii=False).encode(errors="replace")


def root_cause(error: BaseException) -> BaseException:
    while earlier := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        error = earlier
    return error


def same(after: Any, before: Any) -> bool:
    """Bytes settle it quickly. They can differ in the bits of a NaN, which mean nothing."""
    if after.shape != before.shape:
        return False
    return after.tobytes() == before.tobytes() or bool(np.array_equal(after, before, equal_nan=True))


def find_mallopt(libc: ctypes.CDLL) -> Any:
    """That of the allocator in use. glibc's checking one has its own, which only a lookup by version finds."""
    if not hasattr(libc, "dlvsym"):
        return None
    libc.dlvsym.restype = ctypes.c_void_p
    address = next(filter(None, (libc.dlvsym(None, b"mallopt", version) for version in FIRST_GLIBC)), None)
    return ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_int)(address) if address else libc.mallopt


class Executor:
    def __init__(self, adapter: Any, device: str, footprints: Any) -> None:
        self.adapter, self.device, self.footprints = adapter, device, footprints
        self.on_cpu = device == "cpu"
        self.modules = {"np": np, **adapter.SCOPE}
        self.before_call = getattr(adapter, "before_call", None)
        self.before_batch = getattr(adapter, "before_batch", None)
        self.structure = importlib.import_module("structure")  # a neighbour only in the sandbox
        self.libc = ctypes.CDLL(None)
        self.mallopt, self.poison = find_mallopt(self.libc), 0

    def start_device(self) -> dict[str, int]:
        if self.on_cpu:
            return {}
        self.adapter.synchronize()  # the first call that needs the device takes half a second
        return {"devices": self.adapter.device_count()}

    def allow(self, seconds: float, until_next_case: bool = False) -> None:
        """The timer's signal ends the process, even inside a kernel that never returns. It counts user time alone,
        because a new child spends more in page faults than its cases take.
        """
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        self.armed = 0.0 if until_next_case else time.monotonic()

    def run_batch(self, request: dict[str, Any], outcomes: int) -> None:
        if self.mallopt:
            self.mallopt(M_PERTURB, request["poison"])
        if not self.on_cpu and request["poison"] not in (0, self.poison):
            self.poison = request["poison"]
            with contextlib.suppress(Exception):  # a device that is full shows that on the first case
                self.adapter.fill_fresh_memory(self.poison ^ 0xFF)  # as glibc does
        self.dtypes = {name: np.dtype(carrier) for name, carrier in request["dtypes"].items()}
        self.max_output_bytes = request["max_output_bytes"]
        self.watched, self.device_errors = request["watched"], request["device_errors"]
        if request["recorded"]:
            self.adapter.record(request["recorded"])
        if orders := request["footprints"]:
            with self.footprints.logging(orders) as turn:
                self.run_cases(request, outcomes, turn)
        else:
            with self.adapter.watch(self.watched) if self.watched else contextlib.nullcontext():
                self.run_cases(request, outcomes, lambda _: None)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def run_cases(self, request: dict[str, Any], outcomes: int, turn: Callable[[int], object]) -> None:
        """`turn` is told the place of the case that runs from then on."""
        renderings = request["renderings"]
        self.allow(0.001 * len(renderings) + request["cpu_seconds"], until_next_case=True)
        # Making all inputs in one loop is a sixth faster than making each before its call: the code stays in the cache.
        # On a GPU that would let one case's inputs fail in another's turn.
        at_once = self.on_cpu and not request["one_by_one"]
        prepared = []
        for place, (data, setup, *_) in enumerate(renderings if at_once else ()):
            turn(place)
            prepared.append(self.prepare(data, setup))
        prepared.reverse()
        if self.before_batch and len(renderings) > 1 and not request["one_by_one"]:
            self.before_batch((each[2], partial(self.rehearse, *each[:3])) for each in renderings)
        written = os.write(outcomes, b"\n")  # from here on, a death belongs to the case whose turn it is
        for place, (data, setup, *rendering, repeat) in enumerate(renderings):
            turn(place)
            if time.monotonic() - self.armed > REARM_SECONDS:
                self.allow(request["cpu_seconds"] + REARM_SECONDS)
            outcome = self.run(prepared.pop() if prepared else self.prepare(data, setup), *rendering)
            for _ in range(repeat - 1):
                outcome = self.run(self.prepare(data, setup), *rendering)
            if not self.on_cpu and (fault := self.device_fault(outcome)):
                self.libc.fflush(None)  # a kernel's failed assertion is printed through C's stdout
                lives = self.late_error() is None  # after most faults, every later call would fail too
                os.write(
                    outcomes,
                    b'{"status":"crashed","error":%b,"harmless":%b}\n' % (fault, b"true" if lives else b"false"),
                )
                if not lives:
                    os._exit(0)
                break
            # The tensors are freed by now, so heap damage that a free uncovers lands on this case.
            written += os.write(outcomes, b"{%b}\n" % outcome)
            if written > BATCH_BYTES:
                break

    def prepare(self, data: dict[str, Any], setup: list[str]) -> Inputs | bytes:
        """A scope that holds the tensors, and their values. If they cannot be made, the outcome that says so."""
        scope, before = self.modules.copy(), {}
        try:
            for line, (name, (dtype, shape, values)) in zip(setup, data.items()):
                before[name] = np.ndarray(shape, self.dtypes[dtype], binascii.a2b_base64(values))
                scope[name + "_data"] = before[name].copy()
                exec(compiled(line), scope)
        except Exception as error:
            return b'"status":"unprepared","error":%b' % describe(error)
        return scope, before

    def rehearse(self, data: dict[str, Any], setup: list[str], call: str) -> None:
        if not isinstance(inputs := self.prepare(data, setup), bytes):
            exec(compiled(call), inputs[0])

    def run(
        self,
        inputs: Inputs | bytes,
        call: str,
        differentiate: list[str],
        backward: list[Any],
        inplace: str | None,
        may_move: bool,
        watch: bool,
        structured: bool,
    ) -> bytes:
        """The members of the outcome's JSON object. Writing them directly takes a third of what `json` does."""
        if isinstance(inputs, bytes):
            return inputs
        scope, before = inputs
        try:
            if self.before_call:
                self.before_call(call)
            if (base := f"{inplace}_base") in scope:
                before[base] = self.adapter.fetch(scope[base])[1].copy()
            exec(compiled(call), scope)
            out = scope["out"]
            outputs = list(out) if isinstance(out, (tuple, list)) else [out]
            if structured and out is not None:
                outputs = self.structure.results_of(out, scope["torch"])
            if any(output is None for output in outputs):
                raise TypeError("the call returns None")
            outcome = b'"status":"returned","outputs":[%b]' % b",".join(map(self.encode, outputs))
            if structured:
                outcome += b',"structure":%b' % json.dumps(self.structure.structure_of(out, scope["torch"])).encode()
            if inplace:
                before[inplace] = self.adapter.fetch(out)[1]
                fits = base in before and before[base][SLICE].shape == before[inplace].shape
                if fits and not (may_move and same(self.adapter.fetch(scope[base])[1], before[base])):
                    before[base][SLICE] = before[inplace]
            if watch and (
                changed := [name for name in before if not same(self.adapter.fetch(scope[name])[1], before[name])]
            ):
                afterwards = b",".join(self.encode(scope[name]) for name in changed)
                outcome += b',"changed":%b,"afterwards":[%b]' % (json.dumps(changed).encode(), afterwards)
        except Exception as error:
            outcome = b'"status":"raised",%b' % self.report(error)
            with contextlib.suppress(Exception):
                if seen := scope.get("seen"):  # what a program has read so far
                    outcome += b',"outputs":[%b]' % b",".join(map(self.encode, seen))
            return outcome
        if differentiate:
            if self.watched:
                os.write(2, BACKWARD_BEGINS.encode())
            try:
                if gradients := self.adapter.gradients(outputs, [scope[name] for name in differentiate], *backward):
                    outcome += b',"gradients":[%b]' % b",".join(map(self.encode, gradients))
            except Exception as error:
                outcome += b",%b" % self.report(error)
        return outcome

    def report(self, error: Exception) -> bytes:
        if self.watched:
            traceback.print_exc()
        cause = root_cause(error)
        return b'"error":%b' % describe(error) + (b"" if cause is error else b',"cause":%b' % describe(cause))

    def device_fault(self, outcome: bytes) -> bytes | None:
        """Waits for the device, whose errors come late, so that one lands on the case that caused it."""
        error = json.loads(b"{%b}" % outcome).get("error", "") if b'"error":' in outcome else ""
        late = self.late_error()
        # A launch error does not stay, so only its text may show it.
        return json.dumps(error).encode() if re.search(self.device_errors, error) else late

    def late_error(self) -> bytes | None:
        try:
            self.adapter.synchronize()
        except Exception as late:
            return describe(late)
        return None

    def encode(self, tensor: Any) -> bytes:
        if tensor is None:
            return b"null"
        dtype, values = self.adapter.fetch(tensor)
        if dtype not in self.dtypes:
            raise TypeError(f"the result has the unsupported dtype {dtype}")
        if values.nbytes > self.max_output_bytes:
            raise MemoryError(f"the result has shape {list(values.shape)}")
        return b'%b"data":"%b"}' % (
            array_head(dtype, values.shape),
            binascii.b2a_base64(values.tobytes(), newline=False),
        )
