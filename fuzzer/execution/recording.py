"""Runs a user's script in a target's interpreter, and reads which calls it made."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from fuzzer.execution.environment import variables_for
from fuzzer.execution.interpreters import python_of
from fuzzer.execution.sandbox import FUZZER
from fuzzer.targets.target import Target
from strategies.errors import InputError, UnavailableError
from strategies.torch_calls.apis import api_names
from strategies.traced.binding import apis_with_a_line


class Sample(Struct, frozen=True):
    text: str  # a traced call, whose tensors name the files of their values
    file: str
    line: int
    order: int  # how many calls the script had made by then


class Ending(Struct, frozen=True):
    calls: int | None = None  # None if the script was killed before it could tell
    left_out: int = 0


class Recording(Struct, frozen=True):
    samples: list[Sample]  # in the script's order
    fatal: Sample | None  # the call in which the script ended. It is among the samples.
    ending: Ending
    exit_code: int  # negative for a signal
    seconds: float

    @property
    def failure(self) -> str:
        """Empty if the script ran to its end, or the user stopped it."""
        if self.exit_code in (0, -signal.SIGINT, 128 + signal.SIGINT):
            return ""
        if self.exit_code > 0:
            return f"ended with code {self.exit_code}"
        return f"died of {signal.Signals(-self.exit_code).name if -self.exit_code < signal.SIGRTMIN else 'a signal'}"


def record(target: Target, command: Sequence[str], folder: Path, max_elements: int, *, quiet: bool) -> Recording:
    """The values stay in `folder`. With `quiet`, what the script prints goes to stderr."""
    if not target.library.recorder:
        raise InputError(f"a trace records calls of Paddle or of PyTorch, and {target} is neither.")
    apis = apis_with_a_line() if target.library.runs_lines else api_names()
    request = {"apis": apis, "max_elements": max_elements, "autocast": bool(target.autocast)}
    (folder / "request.json").write_bytes(msgspec.json.encode(request))
    files = (FUZZER / each for each in ("runner/recorder.py", target.library.runner_file(target.library.recorder)))
    started = time.monotonic()
    try:
        script = subprocess.Popen(
            [python_of(target), *files, folder, *command],
            stdout=sys.stderr if quiet else None,
            env=os.environ | variables_for(target),
        )
    except OSError as error:
        raise UnavailableError(f"target {target} cannot start: {error.strerror}.") from None
    try:
        exit_code = script.wait()
    finally:
        script.kill()
        script.wait()
    return _read(folder, exit_code, time.monotonic() - started)


def _read(folder: Path, exit_code: int, seconds: float) -> Recording:
    # A file's name may be no valid Unicode, which only the standard decoder lets through.
    samples = {path.stem: Sample(**json.loads(path.read_text())) for path in folder.glob("*.call")}
    if fatal := samples.pop("0", None):
        samples = {name: each for name, each in samples.items() if each.order != fatal.order} | {"0": fatal}
    told = folder / "ending.json"
    ending = msgspec.json.decode(told.read_bytes(), type=Ending) if told.exists() else Ending()
    return Recording(sorted(samples.values(), key=lambda each: each.order), fatal, ending, exit_code, seconds)
