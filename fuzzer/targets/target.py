"""A target is a framework, a device and an interpreter: `torch:cuda:1`, `paddle:cpu@/opt/old/bin/python`.

A framework is a library with one of its back ends, such as `paddle` or `paddle-static`.
"""

import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from fuzzer.targets.registry import FRAMEWORKS, backend_named
from fuzzer.targets.versions import age
from strategies.errors import InputError, UnavailableError, unknown

if TYPE_CHECKING:
    from fuzzer.targets.backend import Backend
    from fuzzer.targets.library import Library

DEVICES = ("cpu", "cuda")
DEFAULT_SUBJECT = "paddle:cpu"


class Target(Struct, frozen=True):
    framework: str
    device: str
    python: str | None = None  # None is the interpreter that runs opfuzz

    @property
    def backend(self) -> "Backend":
        return backend_named(self.framework)

    @property
    def library(self) -> "Library":
        return self.backend.library

    @property
    def device_kind(self) -> str:
        return self.device.partition(":")[0]

    @property
    def on_gpu(self) -> bool:
        return self.device != "cpu"

    @property
    def place(self) -> str:
        """What a signature knows of it. The interpreter and the GPU's number make no other bug."""
        return f"{self.framework}:{self.device_kind}"

    def __str__(self) -> str:
        return f"{self.framework}:{self.device}" + (f"@{self.python}" if self.python else "")


class Build(Struct, frozen=True):
    """What a target turned out to be."""

    framework: str
    device: str
    version: str
    commit: str
    files: str = ""  # a hash of the library's files, which a patch changes even if it is not committed
    environment: str = ""  # its Python and NumPy. They explain some findings, but make no other build.

    @property
    def place(self) -> str:
        return f"{self.framework}:{self.device}"

    def may_succeed(self, other: "Build") -> bool:
        """Whether it is of the same framework and device, and no older. It should offer all that the other does."""
        return self.place == other.place and age(self.version) >= age(other.version)

    def __str__(self) -> str:
        return f"{self.framework} {self.version} {self.device}"


def parse_target(text: str) -> Target:
    place, at, python = text.strip().partition("@")
    target = parse_place(place)
    if at and not python:
        raise InputError(f"target {text!r} names no interpreter after '@', as in paddle:cpu@/opt/old/bin/python.")
    return Target(target.framework, target.device, find_python(python) if at else None)


def default_reference(subject: Target) -> Target:
    """The subject's own eager mode, in the same environment, or else the counterpart that its back end names."""
    if subject.backend.eager:
        return Target(subject.backend.eager, subject.device, subject.python)
    return Target(subject.backend.default_reference, "cpu")


def parse_pair(
    subject: str, reference: str | None, parse: Callable[[str], Target] = parse_target
) -> tuple[Target, Target]:
    tested = parse(subject)
    return tested, default_reference(tested) if reference is None else parse(reference)


def parse_place(text: str) -> Target:
    framework, _, device = text.lower().partition(":")
    if framework not in FRAMEWORKS:
        near = next((each for each in FRAMEWORKS if framework in backend_named(each).library.other_names), None)
        raise unknown("framework", framework, FRAMEWORKS, near and f"Did you mean {near!r}?")
    if not re.fullmatch(r"(cpu|cuda(:[0-9]{1,3})?)?", device):
        raise unknown("device", device, DEVICES, "Did you mean 'cuda'?" if device.startswith("gpu") else None)
    target = Target(framework, device or "cpu")
    if target.on_gpu and target.device_kind not in target.backend.devices:
        raise InputError(f"{framework} runs only on {' and '.join(target.backend.devices)}.")
    return target


def find_python(name: str) -> str:
    path = Path(name).expanduser()
    found = shutil.which(path / "bin" / "python" if path.is_dir() else path if "/" in name else name)
    if found is None:
        raise UnavailableError(f"no Python interpreter at {name!r}.")
    return str(Path(found).absolute())  # not resolved: a virtual environment is known by the link's own path
