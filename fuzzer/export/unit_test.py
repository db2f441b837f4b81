"""Findings as tests for their library's own suite. The expected values are written in, so they need no reference."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from fuzzer.codegen.inlining import template
from fuzzer.codegen.plain import plainly
from fuzzer.codegen.validate import validate
from fuzzer.execution.environment import variables_for
from fuzzer.explanation.grounds import grounds
from fuzzer.export.checks import Checks
from fuzzer.export.isolation import environment_for, fatal_errors, limits
from fuzzer.export.snippet import heading, name_of_test, refusal_that_is_right, structure_helpers
from fuzzer.findings.finding import Finding
from fuzzer.findings.shown_code import backward_pass
from fuzzer.targets.render import inputs_listed
from strategies.model.case import BigCall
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
    cases = [(each.op, one.case) for each in findings for one in _with_each_case(each.finding)]
    helpers = [helper for op, case in cases for helper in backend.helpers(op, case)]
    helpers += structure_helpers() if any(each.finding.kind == "structure" for each in findings) else []
    return template("unittest.py.jinja").render(
        library=backend.library,
        modules=backend.exports.modules,
        opening=backend.exports.opening,
        devices='["cpu"]' if backend.devices == ("cpu",) else backend.library.every_device(),
        helpers=dict.fromkeys(helpers),
        tests=tests,
    )


def _test(op: Operator, finding: Finding, finding_id: int, found_on: str) -> dict[str, Any]:
    target = finding.target(finding.side)
    needs_known_memory = finding.kind in ("crash", "hang", "unstable") and not finding.observed.plain_crash
    isolated = needs_known_memory or bool(variables_for(target))  # a library reads those as it is imported
    has_no_graph = isolated or isinstance(finding.case, BigCall) or op.results.random or target.autocast
    graph = None if has_no_graph else target.backend.exports.as_a_graph(op, finding.case)
    return {
        "id": finding_id,
        "heading": heading(finding, found_on),
        "name": name_of_test(op, finding),
        "cases": [_case(op, each, bool(graph)) for each in _with_each_case(finding)],
        "refusal": _refusal(finding),
        "may_refuse": refusal_that_is_right(finding),
        "graph": graph,
        "isolated": isolated,
        "device": target.device_kind,
        "on_cpu": target.on_cpu,
        "environment": environment_for(target),
        "fatal_errors": fatal_errors(finding),
        **limits(finding),
    }


def _with_each_case(finding: Finding) -> list[Finding]:
    """The minimal one first."""
    variants = (replace(finding, failure=each) for each in finding.variants or ())
    return [finding, *(each for each in variants if _refusal(each) == _refusal(finding))]


def _case(op: Operator, finding: Finding, has_a_graph: bool) -> dict[str, list[str]]:
    failure, case, target = finding.failure, finding.case, finding.target(finding.side)
    validate(op, case)
    steps, checks = finding.listing(op, finding.side), Checks(op, finding)
    if has_a_graph and target.backend.exports.as_a_graph(op, case):
        names = [name for name, _ in case.inputs]
        function = target.library.call(op, case).as_function("forward", names)
        steps = [
            *inputs_listed(op, case, target),
            "",
            *plainly(function.splitlines(), {}),
            "",
            f"out = run(forward, [{', '.join(names)}])",
        ]
    runs_backward = failure.verdict.kind in ("gradient", "crash", "hang")
    backward = backward_pass(op, failure.trial, finding.side, target) if runs_backward else []
    return {"steps": steps + backward, "checks": [*checks.of_outputs(), *(checks.of_gradients() if backward else ())]}


def _refusal(finding: Finding) -> str:
    """What an exception is to the test. After a crash on valid input it is no fix."""
    failure = finding.failure
    if finding.kind == "accepts":
        return "required"
    if not failure.at_fault.died or grounds(finding).valid_input:
        return ""
    return (
        "required" if failure.other.status == "raised" and finding.case.broken not in (None, "emptiness") else "allowed"
    )
