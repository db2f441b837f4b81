"""A finding's call and backward pass as lines that a person can read, for a test or a bug report."""

import re
from typing import NamedTuple

from fuzzer.codegen.inlining import function_source
from fuzzer.codegen.literals import array_literal
from fuzzer.findings.finding import Finding
from fuzzer.runner.upstream import upstream_values
from fuzzer.targets.library import Library
from strategies.model.case import Array
from strategies.model.dtypes import COMPLEX, INEXACT
from strategies.model.operator import Operator


class Snippet(NamedTuple):
    forward: list[str]  # leaves `outputs`
    backward: list[str]  # leaves `grads`, if the case takes any
    helpers: list[str]  # functions that `backward` calls
    forward_helpers: list[str]


def snippet(op: Operator, finding: Finding) -> Snippet:
    """For the side at fault."""
    case, failure, target = finding.case, finding.failure, finding.target(finding.side)
    library, differentiate = target.library, finding.rendering(op, finding.side).differentiate
    forward = [*finding.listing(op, finding.side), f"outputs = {library.as_list('out')}"]
    own, inputs = target.backend.helpers(op, case), f"[{', '.join(differentiate)}]"
    if not differentiate:
        return Snippet(forward, [], [], own)
    outputs = failure.at_fault.outputs or failure.other.outputs
    if case.order > 1 or len(outputs) != 1 or outputs[0].dtype not in INEXACT:
        line = f"grads = gradients(outputs, {inputs}, seed={case.seed}, order={case.order})"
        return Snippet(forward, [line], gradient_helpers(library), own)
    weights = Array.of(upstream_values(outputs[0].shape, outputs[0].dtype in COMPLEX, case.seed), outputs[0].dtype)
    return Snippet(forward, library.backward(array_literal(weights), inputs), [], own)


def gradient_helpers(library: Library) -> list[str]:
    adapter = library.adapter_file
    places = (("runner/upstream.py", "upstream_values"), (adapter, "upstream"), (adapter, "gradients"))
    return [function_source(*place) for place in places]


def heading(finding: Finding, found_on: str) -> list[str]:
    return [f"{finding.kind}: {finding.title}", str(finding.trigger), f"Found on {found_on}."]


def name_of_test(op: Operator, finding: Finding) -> str:
    return "".join(word.capitalize() for word in re.findall(r"[A-Za-z0-9]+", f"{op.calls.last_name} {finding.kind}"))
