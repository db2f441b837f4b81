"""A finding as a script that stands alone. Its call is the very source that the sandbox ran."""

from typing import Any

import numpy as np

from fuzzer.codegen.inlining import function_source, template
from fuzzer.codegen.literals import array_literal, number
from fuzzer.codegen.validate import validate, validate_array
from fuzzer.execution.environment import visible_devices
from fuzzer.export.isolation import FRESH_BYTE, environment_for, fatal_errors, limits, shapes_if_it_survives
from fuzzer.export.snippet import (
    altered_input,
    gradient_helpers,
    gradients_call,
    heading,
    refusal_that_is_right,
    structure_helpers,
)
from fuzzer.findings.descriptions import describe_array, describe_outcome
from fuzzer.findings.finding import Finding
from fuzzer.oracle.verdict import OTHER, OWN_RESULTS, Failure
from fuzzer.targets.outcome import CORRUPTION
from fuzzer.targets.render import as_laid_out
from strategies.errors import InputError
from strategies.model.case import Array
from strategies.model.operator import Operator

ON_A_DEVICE = ("use_device", "fill_fresh_memory", "synchronize")


def script(op: Operator, finding: Finding, finding_id: int, found_on: str) -> str:
    failure, verdict, case = finding.failure, finding.failure.verdict, finding.case
    validate(op, case)
    other_side = OTHER[verdict.side]
    target, rendering = finding.target(verdict.side), finding.rendering(op, verdict.side)
    backend, library, grad = target.backend, target.library, bool(rendering.differentiate)
    copied = [] if target.on_cpu else [(library.adapter_file, name) for name in ON_A_DEVICE]
    copied.append((backend.exports.fetch_file or library.adapter_file, "fetch"))
    if verdict.expected:
        copied.append(("oracle/tolerance.py", "differing"))
    changed, unchanged = altered_input(op, finding) if verdict.kind == "mutation" else ("", None)
    other_lines = [f"    {line}" for line in finding.source(op, other_side)]
    return template("script.py.jinja").render(
        id=finding_id,
        kind=failure.checked_as,
        may_refuse=refusal_that_is_right(finding),
        framework=library.name,
        needs=backend.exports.needs or library.name,
        modules=backend.exports.modules,
        preparation=(*backend.exports.opening, *backend.exports.preparation),
        structured=rendering.structured,
        device=target.device,
        heading=heading(finding, found_on),
        lines=finding.listing(op, verdict.side),
        inputs=f"[{changed or ', '.join(rendering.differentiate)}]",
        changed=changed,
        grad=grad,
        gradients=gradients_call(as_laid_out(case, target), "inputs"),
        corrupts=failure.at_fault.error == CORRUPTION,
        position=verdict.position,
        has_lost_its_gradient=failure.at_fault.gradients is None,
        other_side=[f"On {finding.target(other_side)}:", *other_lines, f"    -> {describe_outcome(failure.other)}"],
        expectation=repr(_expected_in_words(failure)),
        helpers=[
            *backend.helpers(op, case),
            *(function_source(*place) for place in copied),
            *(gradient_helpers(library) if grad else ()),
            *(structure_helpers() if rendering.structured else ()),
        ],
        environment=environment_for(target) | visible_devices(target),
        fresh_byte=FRESH_BYTE,
        shapes=shapes_if_it_survives(failure),
        **limits(finding),
        fatal_errors=fatal_errors(finding),
        **_expectation(op, failure, unchanged),
    )


def _expected_in_words(failure: Failure) -> str:
    own = OWN_RESULTS.get(failure.verdict.basis)
    return f"{describe_array(failure.verdict.expected)}, {own}" if own else describe_outcome(failure.other)


def _expectation(op: Operator, failure: Failure, unchanged: Array | None) -> dict[str, Any]:
    """Source for the expected result. `unchanged` is what the input of a mutation should hold."""
    verdict, found = failure.verdict, {"expected": "", "tolerance": "", "input_dtype": ""}
    if verdict.kind in ("shape", "dtype"):
        wanted = [list(array.shape) if verdict.kind == "shape" else array.dtype for array in failure.other.outputs]
        found["expected"] = repr(wanted)
    elif verdict.kind == "structure":
        found["expected"] = repr(failure.other.structure[verdict.position])
    elif unchanged:
        found["expected"] = array_literal(unchanged)
    elif verdict.expected and verdict.tolerance:
        validate_array(verdict.expected, "the expected result")
        validate_array(verdict.tolerance, "the tolerance")
        found |= {"expected": array_literal(verdict.expected), "tolerance": _tolerance_literal(verdict.tolerance)}
        if failure.checked_as == "gradient":
            inputs = list(op.differentiated(failure.case, integers=True).values())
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
