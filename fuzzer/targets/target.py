"""A target is a framework, a device, settings and an interpreter: `paddle:cuda:1+amp=float16@/opt/old/bin/python`.

A framework is a library with one of its back ends, such as `paddle` or `paddle-static`.
"""

import difflib
import re
import shutil
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from fuzzer.targets.registry import FRAMEWORKS, backend_named, backend_with
from fuzzer.targets.settings import DETERMINISTIC, Settings, parse_settings, written
from fuzzer.targets.versions import age
from strategies.errors import InputError, UnavailableError, unknown

if TYPE_CHECKING:
    from fuzzer.targets.backend import Backend
    from fuzzer.targets.library import Library

DEVICES = ("cpu", "cuda")  # a build of Paddle may offer any other
DEVICE_KIND = re.compile(r"[a-z][a-z0-9_]{1,31}")
DEFAULT_SUBJECT, COMPAT = "paddle:cpu", "paddle-compat"


class Target(Struct, frozen=True):
    framework: str
    device: str
    python: str | None = None  # None is the interpreter that runs opfuzz
    settings: Settings = ()

    @property
    def backend(self) -> "Backend":
        return backend_with(self.framework, self.settings)

    @property
    def library(self) -> "Library":
        return self.backend.library

    @property
    def device_kind(self) -> str:
        return self.device.partition(":")[0]

    @property
    def on_cpu(self) -> bool:
        return self.device == "cpu"

    @property
    def autocast(self) -> str | None:
        """The dtype in which it may compute."""
        return dict(self.settings).get("amp")

    @property
    def threads(self) -> int:
        return int(dict(self.settings).get("threads", 1))

    @property
    def is_deterministic(self) -> bool:
        """On a GPU, the usual kernels add up in any order."""
        return self.on_cpu or DETERMINISTIC in dict(self.settings)

    @property
    def has_views(self) -> bool:
        return self.library.has_views(self.settings)

    @property
    def place(self) -> str:
        """What a signature knows of it. The interpreter and the device's number make no other bug."""
        return f"{self.framework}:{self.device_kind}{written(self.settings)}"

    def is_like(self, other: "Target") -> bool:
        """Whether both have one framework and one kind of device."""
        return (self.framework, self.device_kind) == (other.framework, other.device_kind)

    def on_device(self, number: int) -> "Target":
        """Unless it names a device already."""
        return self if self.on_cpu or ":" in self.device else replace(self, device=f"{self.device}:{number}")

    def __str__(self) -> str:
        return f"{self.framework}:{self.device}{written(self.settings)}" + (f"@{self.python}" if self.python else "")


class Build(Struct, frozen=True):
    """What a target turned out to be."""

    framework: str
    device: str
    version: str
    commit: str
    files: str = ""  # a hash of the library's files, which a patch changes even if it is not committed
    environment: str = ""  # its Python and NumPy. They explain some findings, but make no other build.
    settings: str = ""  # as they are written after the device

    @property
    def place(self) -> str:
        return f"{self.framework}:{self.device}{self.settings}"

    def may_succeed(self, other: "Build") -> bool:
        """Whether it is of the same framework and device, and no older. It should offer all that the other does."""
        is_alike = (self.framework, self.device) == (other.framework, other.device)
        return is_alike and age(self.version) >= age(other.version)

    def is_twin_of(self, other: "Build") -> bool:
        """Whether they differ in their settings or their device, and in nothing else."""
        return self.place != other.place and (self.framework, self.files) == (other.framework, other.files)

    def __str__(self) -> str:
        return f"{self.framework} {self.version} {self.device}{self.settings}"

    @property
    def full_name(self) -> str:
        """Tells it from another build of its version."""
        return f"{self} (files {self.files[:8]})" if self.files else f"{self} (commit {self.commit[:8]})"

    def name_among(self, builds: Iterable["Build"]) -> str:
        has_a_namesake = any(str(each) == str(self) and each.full_name != self.full_name for each in builds)
        return self.full_name if has_a_namesake else str(self)


def parse_target(text: str) -> Target:
    place, at, python = text.strip().partition("@")
    target = parse_place(place)
    if at and not python:
        raise InputError(f"target {text!r} names no interpreter after '@', as in paddle:cpu@/opt/old/bin/python.")
    return replace(target, python=find_python(python) if at else None)


def default_reference(subject: Target) -> Target:
    """The subject's own eager mode or its own CPU, in the same environment, or else the counterpart that it names."""
    if subject.backend.eager:
        shared = tuple(each for each in subject.settings if each[0] not in subject.backend.variants)
        return replace(subject, framework=subject.backend.eager, settings=shared)
    if subject.device_kind not in DEVICES:
        return replace(subject, device="cpu")
    return Target(
        subject.backend.default_reference, "cpu", None, (("amp", subject.autocast),) if subject.autocast else ()
    )


def for_pytorchs_calls(subject: Target) -> Target:
    """Eager Paddle runs them only under `enable_compat()`."""
    return replace(subject, framework=COMPAT) if f"{subject.framework}-compat" == COMPAT and subject.on_cpu else subject


def parse_pair(
    subject: str, reference: str | None, parse: Callable[[str], Target] = parse_target
) -> tuple[Target, Target]:
    tested = parse(subject)
    return tested, default_reference(tested) if reference is None else parse(reference)


@lru_cache(maxsize=256)
def parse_place(text: str) -> Target:
    place, *settings = text.split("+")
    framework, _, device = place.strip().lower().partition(":")
    if framework not in FRAMEWORKS:
        near = next((each for each in FRAMEWORKS if framework in backend_named(each).library.other_names), None)
        raise unknown("framework", framework, FRAMEWORKS, near and f"Did you mean {near!r}?")
    backend, (kind, colon, number) = backend_named(framework), (device or "cpu").partition(":")
    if colon and (kind == "cpu" or not re.fullmatch("[0-9]{1,3}", number)):
        raise InputError(f"unknown device {device[:100]!r}. Write it like cpu, cuda or cuda:1.")
    kind = parse_device_kind(kind)
    target = Target(framework, device or "cpu", None, parse_settings(settings, backend.settings, framework))
    if kind not in ((devices := target.backend.devices) or [kind]):
        name = framework + (written(target.settings) if kind in (backend.devices or [kind]) else "")
        raise InputError(f"{name} runs only on {' and '.join(devices or ())}.")
    if kind != "cuda" and DETERMINISTIC in dict(target.settings):
        raise InputError(f"the setting {DETERMINISTIC} is for cuda alone.")
    return target


def parse_device_kind(typed: str) -> str:
    """Only a build knows which devices it offers, so any name passes that is no slip of the pen."""
    kind = typed.strip().lower()
    if kind == "gpu":
        raise unknown("device", kind, (), "Did you mean 'cuda'?")
    if kind not in DEVICES and (not DEVICE_KIND.fullmatch(kind) or difflib.get_close_matches(kind, DEVICES, 1, 0.7)):
        raise unknown("device", kind, DEVICES, "Write cpu, cuda, or a kind that your Paddle offers, such as xpu.")
    return kind


def find_python(name: str) -> str:
    path = Path(name).expanduser()
    found = shutil.which(path / "bin" / "python" if path.is_dir() else path if "/" in name else name)
    if found is None:
        raise UnavailableError(f"no Python interpreter at {name!r}.")
    return str(Path(found).absolute())  # not resolved: a virtual environment is known by the link's own path
