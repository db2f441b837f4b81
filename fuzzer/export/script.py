"""A finding as a script that stands alone. Its call is the very source that the sandbox ran."""

import re
from typing import Any

import numpy as np

from fuzzer.codegen.calls import number
from fuzzer.codegen.inlining import function_source, template
from fuzzer.execution.sandbox import (
    CUDA_ENVIRONMENT,
    CUDA_EXTRA_STALL_SECONDS,
    ENVIRONMENT,
    HEAP_CHECKS,
    PATIENT,
    POISON,
)
from fuzzer.export.snippet import gradient_helpers, heading
from fuzzer.findings.finding import Finding
from fuzzer.findings.titles import describe_outcome
from fuzzer.minimize.replay import HEAP_REPEATS
from fuzzer.oracle.verdict import Failure, Side
from fuzzer.runner.server import MEMORY_CAP
from fuzzer.targets.outcome import CORRUPTION, OUT_OF_MEMORY
from fuzzer.targets.render import array_literal, differentiated, listing, validate, validate_array
from fuzzer.targets.target import Target
from strategies.errors import InputError
from strategies.model.case import Array
from strategies.model.operator import Operator

# Below the cap that confirmed the hang, so that a call that was only just too slow shows on a faster machine too.
CPU_SECONDS = PATIENT.cpu_seconds / 2
WALL_SECONDS = {"hang": int(PATIENT.stall_seconds) - 1, "crash": 10}
BIG_WALL_SECONDS = 1800
ATTEMPTS = {"crash": 8}  # processes. A crash that turns on one bit of an address then hides once in 256 runs.


def script(op: Operator, finding: Finding, finding_id: int, found_on: str) -> str:
    failure, verdict, case = finding.failure, finding.failure.verdict, finding.case
    validate(op, case)
    other_side: Side = "reference" if verdict.side == "subject" else "subject"
    target, program = finding.target(verdict.side), finding.program(op, verdict.side)
    grad = bool(program.differentiate)
    kind = target.kind
    copied = [(f"runner/{kind.library}_adapter.py", name) for name in ("use_device", "synchronize") * target.on_gpu]
    copied += [kind.fetch]
    copied += [("oracle/tolerance.py", "differing")] * bool(verdict.expected)
    # A fault of the device arrives as an exception, as the memory cap does.
    fatal_errors = [OUT_OF_MEMORY.pattern, *[re.escape(failure.at_fault.error)] * target.on_gpu]
    changed = [name for name in program.data if name in failure.at_fault.changed][:1]
    other_lines = [f"    {line}" for line in finding.source(op, other_side)]
    return template("script.py.jinja").render(
        id=finding_id,
        kind=verdict.kind,
        framework=kind.library,
        needs=kind.needs or kind.library,
        modules=kind.modules,
        preparation=kind.preparation(),
        device=target.device,
        heading=heading(finding, found_on),
        lines=listing(program),
        inputs=f"[{', '.join(changed if verdict.kind == 'mutation' else program.differentiate)}]",
        changed="".join(changed),
        grad=grad,
        gradients=f"gradients(outputs, inputs, seed={case.seed}, order={case.order})",
        corrupts=failure.at_fault.error == CORRUPTION,
        position=verdict.position,
        other_side=[f"On {finding.target(other_side)}:", *other_lines, f"    -> {describe_outcome(failure.other)}"],
        expectation=repr(describe_outcome(failure.other)),
        helpers=[
            *kind.helpers(op, case),
            *(function_source(*place) for place in copied),
            *gradient_helpers(kind.library) * grad,
        ],
        environment=environment_for(target),
        shapes=shapes_if_it_survives(failure),
        **limits(finding),
        fatal_errors=repr("|".join(fatal_errors)),
        **_expectation(op, failure, None if changed == [program.inplace] else changed),
    )


def environment_for(target: Target) -> dict[str, str]:
    own = dict(target.kind.environment) | (CUDA_ENVIRONMENT if target.on_gpu else {})
    return ENVIRONMENT | HEAP_CHECKS | {"MALLOC_PERTURB_": str(POISON)} | own


def shapes_if_it_survives(failure: Failure) -> list[list[int]]:
    """Whether damage to the heap kills a process turns on what lies there, which differs from the sandbox's."""
    return [list(array.shape) for array in failure.other.outputs if failure.at_fault.error == CORRUPTION]


def limits(finding: Finding) -> dict[str, Any]:
    """How often, for how long and in how much memory an export runs its call."""
    kind, case, target = finding.failure.verdict.kind, finding.case, finding.target(finding.side)
    if case.recipe:
        once = {"attempts": 1, "repeats": 1, "cpu_seconds": 0}
        return once | {"wall_seconds": BIG_WALL_SECONDS, "memory_cap": f"{case.recipe.memory >> 20} << 20"}
    slowness = CUDA_EXTRA_STALL_SECONDS * target.on_gpu + HEAP_REPEATS * target.kind.extra_seconds
    return {
        "attempts": ATTEMPTS.get(kind, 1),
        "repeats": HEAP_REPEATS if kind == "crash" or case.repeat > 1 else 1,
        "cpu_seconds": CPU_SECONDS + target.kind.extra_seconds if kind == "hang" and not target.on_gpu else 0,
        "wall_seconds": WALL_SECONDS.get(kind, 60) + int(slowness),
        "memory_cap": f"{MEMORY_CAP['cpu'] >> 30} << 30",
    }


def _expectation(op: Operator, failure: Failure, changed: list[str] | None) -> dict[str, Any]:
    """Source for the expected result. `changed` is None where an in-place call should have changed its input."""
    verdict, found = failure.verdict, {"expected": "", "tolerance": "", "input_dtype": ""}
    if verdict.kind in ("shape", "dtype"):
        wanted = [list(array.shape) if verdict.kind == "shape" else array.dtype for array in failure.other.outputs]
        found["expected"] = repr(wanted)
    elif verdict.kind == "mutation" and changed:
        found["expected"] = array_literal(dict(failure.case.tensors)[changed[0]])
    elif verdict.expected and verdict.tolerance:
        validate_array(verdict.expected, "the expected result")
        validate_array(verdict.tolerance, "the tolerance")
        found |= {"expected": array_literal(verdict.expected), "tolerance": _tolerance_literal(verdict.tolerance)}
        if verdict.kind == "gradient":
            inputs = list(differentiated(op, failure.case, integers=op.integer_gradients).values())
            if not 0 <= verdict.position < len(inputs):
                raise InputError("the finding is about the gradient of an input that has none.")
            found["input_dtype"] = inputs[verdict.position].dtype
    return found


def _tolerance_literal(tolerance: Array) -> str:
    # Three digits, and never more than the oracle allowed.
    values = [float(f"{value * 0.995:.3g}") for value in tolerance.values.real.ravel()]
    if len(set(values)) == 1:
        return number(values[0])
    return array_literal(Array.of(np.reshape(values, tolerance.shape), "float64"))
