"""The parts that several exports of a finding share."""

import re

from fuzzer.codegen.inlining import function_source
from fuzzer.codegen.layouts import BASE, memory_behind
from fuzzer.findings.finding import Finding
from fuzzer.targets.library import Library
from strategies.model.case import Array, Case
from strategies.model.operator import Operator
from strategies.model.program import KEEPS_COPIES


def gradient_helpers(library: Library) -> list[str]:
    adapter = library.adapter_file
    places = (
        *(("runner/upstream.py", name) for name in ("upstream_values", "upstream_memory")),
        (adapter, "upstream"),
        (adapter, "gradients"),
    )
    return [function_source(*place) for place in places]


def structure_helpers() -> list[str]:
    return [function_source("runner/structure.py", name) for name in ("results_of", "structure_of")]


def altered_input(op: Operator, finding: Finding) -> tuple[str, Array | None]:
    """Of a mutation: the variable, and what it should hold afterwards. None stands for the call's result."""
    outcome, inplace = finding.failure.at_fault, finding.rendering(op, finding.side).inplace
    for name, tensor in finding.case.tensors:
        if name in outcome.changed:
            return name, None if name == inplace else tensor
    name, receiver = finding.case.receiver
    written = receiver if op.calls.reshapes or op.calls.retypes else receiver.holding(outcome.outputs[0].values)
    return BASE.format(name), Array.of(memory_behind(written), receiver.dtype)


def gradients_call(case: Case, inputs: str) -> str:
    layout = "" if case.upstream == "contiguous" else f', layout="{case.upstream}"'
    return f"gradients(outputs, {inputs}, seed={case.seed}, order={case.order}{layout})"


def refusal_that_is_right(finding: Finding) -> str:
    """A pattern of the error that is as good a fix of a program as the right gradient. Empty if none is."""
    has_one = KEEPS_COPIES in finding.case.modes and finding.failure.verdict.kind in ("gradient", "value")
    return finding.target(finding.side).library.errors.overwritten if has_one else ""


def heading(finding: Finding, found_on: str) -> list[str]:
    return [f"{finding.kind}: {finding.title}", finding.conditions_in_words, f"Found on {found_on}."]


def name_of_test(op: Operator, finding: Finding) -> str:
    return "".join(word.capitalize() for word in re.findall(r"[A-Za-z0-9]+", f"{op.calls.last_name} {finding.kind}"))
