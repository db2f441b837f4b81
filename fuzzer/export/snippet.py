"""A finding's call and backward pass as lines that a person can read, for a test or a bug report."""

import re
from typing import NamedTuple

from fuzzer.codegen.inlining import function_source
from fuzzer.codegen.layouts import BASE, memory_behind
from fuzzer.codegen.literals import array_literal
from fuzzer.findings.finding import Finding
from fuzzer.runner.upstream import upstream_values
from fuzzer.targets.library import Library
from strategies.model.case import Array, Case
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
    if case.order > 1 or case.upstream != "contiguous" or len(outputs) != 1 or outputs[0].dtype not in INEXACT:
        return Snippet(forward, [f"grads = {gradients_call(case, inputs)}"], gradient_helpers(library), own)
    weights = Array.of(upstream_values(outputs[0].shape, outputs[0].dtype in COMPLEX, case.seed), outputs[0].dtype)
    return Snippet(forward, library.backward(array_literal(weights), inputs), [], own)


def gradient_helpers(library: Library) -> list[str]:
    adapter = library.adapter_file
    places = (
        *(("runner/upstream.py", name) for name in ("upstream_values", "upstream_memory")),
        (adapter, "upstream"),
        (adapter, "gradients"),
    )
    return [function_source(*place) for place in places]


def altered_input(op: Operator, finding: Finding) -> tuple[str, Array | None]:
    """Of a mutation: the variable, and what it should hold afterwards. None stands for the call's result."""
    outcome, inplace = finding.failure.at_fault, finding.rendering(op, finding.side).inplace
    for name, tensor in finding.case.tensors:
        if name in outcome.changed:
            return name, None if name == inplace else tensor
    name, receiver = finding.case.receiver
    return BASE.format(name), Array.of(memory_behind(receiver.holding(outcome.outputs[0].values)), receiver.dtype)


def gradients_call(case: Case, inputs: str) -> str:
    layout = "" if case.upstream == "contiguous" else f', layout="{case.upstream}"'
    return f"gradients(outputs, {inputs}, seed={case.seed}, order={case.order}{layout})"


def heading(finding: Finding, found_on: str) -> list[str]:
    return [f"{finding.kind}: {finding.title}", str(finding.trigger), f"Found on {found_on}."]


def name_of_test(op: Operator, finding: Finding) -> str:
    return "".join(word.capitalize() for word in re.findall(r"[A-Za-z0-9]+", f"{op.calls.last_name} {finding.kind}"))
