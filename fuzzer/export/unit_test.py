"""Findings as tests for their library's own suite. The expected values are written in, so they need no reference."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fuzzer.codegen.inlining import template
from fuzzer.codegen.validate import validate
from fuzzer.execution.environment import variables_for
from fuzzer.explanation.grounds import grounds
from fuzzer.export.checks import Checks
from fuzzer.export.isolation import environment_for, fatal_errors, limits
from fuzzer.export.snippet import heading, name_of_test, refusal_that_is_right
from fuzzer.findings.finding import Finding
from fuzzer.findings.shown_code import backward_pass
from fuzzer.targets.backend import as_forward
from strategies.model.operator import Operator


class Exported(NamedTuple):
    op: Operator
    finding: Finding
    id: int
    found_on: str


def unit_test(op: Operator, finding: Finding, finding_id: int, found_on: str) -> str:
    return unit_tests([Exported(op, finding, finding_id, found_on)])


def unit_tests(findings: Sequence[Exported]) -> str:
    """One file with a class for each. They all blame one back end."""
    backend = findings[0].finding.target(findings[0].finding.side).backend
    tests = [_test(*each) for each in findings]
    return template("unittest.py.jinja").render(
        library=backend.library,
        modules=backend.modules,
        devices='["cpu"]' if backend.cpu_only else backend.library.every_device(),
        helpers=dict.fromkeys(helper for each in findings for helper in backend.helpers(each.op, each.finding.case)),
        tests=tests,
    )


def _test(op: Operator, finding: Finding, finding_id: int, found_on: str) -> dict[str, Any]:
    validate(op, finding.case)
    failure, case, target = finding.failure, finding.case, finding.target(finding.side)
    needs_known_memory = finding.kind in ("crash", "hang", "unstable") and not finding.observed.plain_crash
    isolated = needs_known_memory or bool(variables_for(target))  # a library reads those as it is imported
    has_no_graph = isolated or case.recipe or op.results.random or target.autocast
    graph = None if has_no_graph else target.backend.as_a_graph(op, case)
    steps, checks = finding.listing(op, finding.side), Checks(op, finding)
    if graph:
        function, inputs = as_forward(target.backend.call(op, case), case)
        inputs_made = steps[: -len(finding.rendering(op, finding.side).call.splitlines())]
        steps = [*inputs_made, "", *function.splitlines(), "", f"out = run(forward, {inputs})"]
    runs_backward = failure.verdict.kind in ("gradient", "crash", "hang")
    backward = backward_pass(op, failure.trial, finding.side, target) if runs_backward else []
    return {
        "id": finding_id,
        "heading": heading(finding, found_on),
        "name": name_of_test(op, finding),
        "steps": steps + backward,
        "checks": [*checks.of_outputs(), *(checks.of_gradients() if backward else ())],
        "refusal": _refusal(finding),
        "may_refuse": refusal_that_is_right(finding),
        "graph": graph,
        "isolated": isolated,
        "on_cpu": target.on_cpu,
        "environment": environment_for(target),
        "fatal_errors": fatal_errors(finding),
        **limits(finding),
    }


def _refusal(finding: Finding) -> str:
    """What an exception is to the test. After a crash on valid input it is no fix."""
    failure = finding.failure
    if finding.kind == "accepts":
        return "required"
    if grounds(finding).valid_input or not failure.at_fault.died:
        return ""
    return (
        "required" if failure.other.status == "raised" and finding.case.broken not in (None, "emptiness") else "allowed"
    )
