"""The process in which an export runs its call: its environment, and its limits on time and memory."""

from typing import Any

from fuzzer.execution.environment import HEAP_CHECKS, target_environment
from fuzzer.execution.sandbox import DEVICE_EXTRA_STALL_SECONDS, PATIENT, POISON
from fuzzer.findings.finding import Finding
from fuzzer.minimize.recurrence import HEAP_REPEATS
from fuzzer.oracle.verdict import Failure
from fuzzer.runner.forked import MEMORY_CAP
from fuzzer.targets.outcome import CORRUPTION
from fuzzer.targets.target import Target
from strategies.model.case import BigCall

# Below the cap that confirmed the hang, so that a call that was only just too slow shows on a faster machine too.
CPU_SECONDS = PATIENT.cpu_seconds / 2
WALL_SECONDS = {"hang": int(PATIENT.stall_seconds) - 1, "crash": 10}
BIG_WALL_SECONDS = 1800
FRESH_BYTE = POISON ^ 0xFF
ATTEMPTS = {"crash": 8}  # processes. A crash that turns on one bit of an address then hides once in 256 runs.


def environment_for(target: Target) -> dict[str, str]:
    on_a_gpu = {"FLAGS_alloc_fill_value": str(FRESH_BYTE)} if target.device_kind == "cuda" else {}
    return on_a_gpu | target_environment(target) | HEAP_CHECKS | {"MALLOC_PERTURB_": str(POISON)}


def shapes_if_it_survives(failure: Failure) -> list[list[int]]:
    """The right shapes, for damage to the heap. An export's heap differs from the sandbox's, so it may survive that."""
    return [list(array.shape) for array in failure.other.outputs if failure.at_fault.error == CORRUPTION]


def limits(finding: Finding) -> dict[str, Any]:
    """How often, for how long and in how much memory an export runs its call."""
    kind, case, target = finding.failure.verdict.kind, finding.case, finding.target(finding.side)
    if isinstance(case, BigCall):
        once = {"attempts": 1, "repeats": 1, "cpu_seconds": 0}
        return once | {"wall_seconds": BIG_WALL_SECONDS, "memory_cap": f"{case.recipe.memory >> 20} << 20"}
    slowness = (
        0 if target.on_cpu else DEVICE_EXTRA_STALL_SECONDS
    ) + HEAP_REPEATS * target.backend.process.extra_seconds
    cpu_seconds = CPU_SECONDS * target.threads + target.backend.process.extra_seconds
    return {
        "attempts": ATTEMPTS.get(kind, 1),
        "repeats": HEAP_REPEATS if kind == "crash" or case.repeat > 1 else 1,
        "cpu_seconds": cpu_seconds if kind == "hang" and target.on_cpu else 0,
        "wall_seconds": WALL_SECONDS.get(kind, 60) + int(slowness),
        "memory_cap": f"{MEMORY_CAP >> 30} << 30",
    }


def fatal_errors(finding: Finding) -> str:
    """Source for a pattern of the exceptions that are no refusal: the cap on memory, and a fault of the device."""
    target = finding.target(finding.side)
    pattern = target.library.errors.memory_pattern
    return repr(pattern if target.on_cpu else f"{pattern}|{target.library.errors.device_errors}")
