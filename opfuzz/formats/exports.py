"""A finding in each format that it can be exported in."""

import re
from collections.abc import Sequence

import msgspec

from fuzzer.export.gtest import gtest
from fuzzer.export.script import script
from fuzzer.export.unit_test import Exported, unit_test, unit_tests
from fuzzer.targets.settings import written
from fuzzer.triggers.facts import facts
from opfuzz.actions.details import Details
from opfuzz.formats.bug_report import bug_report
from strategies.errors import InputError
from strategies.model.case import BigCall, Program
from strategies.model.edits import plain_values
from strategies.model.modes import AS_IN_TORCH
from strategies.traced.binding import signatures
from strategies.traced.tensors import TensorSpec
from strategies.traced.writing import as_call, write_call

SUFFIXES = {"script": ".py", "unittest": ".py", "markdown": ".md", "config": ".txt", "json": ".json", "gtest": ".cpp"}
TEST_WRITERS = {"unittest": unit_test, "gtest": gtest}  # a back end names those that suit its library's own suite
NOT_IN_A_LINE = ("second_order", "third_order", "upstream_view")  # the keys of facts
KINDS_OF_FORM = ("dtype", "shape", "rejects", "accepts", "crash", "hang")  # as a rule, they hold for any values


def formats_of(details: Details) -> list[str]:
    if not details.installed_op:
        return ["json"]
    lacking = TEST_WRITERS.keys() - details.blamed.exports.test_formats
    if details.op.name not in signatures() or AS_IN_TORCH in details.finding.case.modes:
        lacking.add("config")
    return [format for format in SUFFIXES if format not in lacking]


def file_name(details: Details, format: str) -> str:
    name = re.sub(
        r"\W", "_", f"finding_{details.summary.id}_{details.finding.op}_{details.finding.kind}", flags=re.ASCII
    )
    return ("test_" if format == "unittest" else "") + name + SUFFIXES[format]


def exported(details: Details, format: str) -> str:
    if format not in details.exports:
        details.exports[format] = _written(details, format)
    return details.exports[format]


def _written(details: Details, format: str) -> str:
    if format == "json":
        return msgspec.json.format(msgspec.json.encode(details.as_json())).decode() + "\n"
    op = details.require_its_operator()
    if format == "config" and isinstance(details.finding.case, Program):
        raise InputError(f"finding {details.summary.id} is a program, and a line holds one call. Export a script.")
    if format == "config" and AS_IN_TORCH in details.finding.case.modes:
        raise InputError(f"finding {details.summary.id} is a call in PyTorch's words. Export a script, or JSON.")
    if format == "config":
        return _config_line(details)
    if format == "markdown":
        return bug_report(details)
    if format in TEST_WRITERS and format not in formats_of(details):
        blamed = details.blamed.title or details.blamed.name
        raise InputError(f"finding {details.summary.id} blames {blamed}, which has no {format}. Export a script.")
    return TEST_WRITERS.get(format, script)(op, details.finding, details.summary.id, details.last_build)


def group_as_one_test(members: Sequence[Details]) -> tuple[str, str]:
    """The file's name and its text."""
    tests = [Exported(each.op, each.finding, each.summary.id, each.last_build) for each in members]
    return f"test_group_{members[0].summary.group}.py", unit_tests(tests)


def lost_in_a_line(details: Details) -> list[str]:
    """What the finding needs, and the format `config` cannot say."""
    finding = details.finding
    lost = [fact.phrase for key, fact in facts(details.op, finding.case).items() if key in NOT_IN_A_LINE]
    lost += ["that the call is invalid"] if finding.kind == "accepts" else []
    lost += ["an input without a gradient"] if finding.case.frozen and not _needs_values(details) else []
    lost += ["several calls in a row"] if finding.case.repeat > 1 else []
    lost += ["the values of its big tensors"] if isinstance(finding.case, BigCall) and _needs_values(details) else []
    return lost + written(finding.target(finding.side).settings).split("+")[1:]


def _config_line(details: Details) -> str:
    finding, trial = details.finding, details.finding.failure.trial
    results = [TensorSpec(array.shape, array.dtype) for array in trial.subject.outputs or trial.reference.outputs]
    out = tuple(results) if len(results) > 1 else next(iter(results), TensorSpec((), finding.case.dtype))
    return write_call(as_call(details.op, finding.case, out, with_values=_needs_values(details))) + "\n"


def _needs_values(details: Details) -> bool:
    """Without them, PaddleAPITest can read the line too."""
    tensors = (tensor for _, tensor in details.finding.case.inputs if tensor.size)
    are_plain = all(each.role == "data" and each == plain_values(each, each.shape) for each in tensors)
    return not (are_plain and details.finding.kind in KINDS_OF_FORM)
