"""A finding as a GoogleTest file. The expected values are written in, so it needs only the library at fault."""

from collections.abc import Iterator

import numpy as np

from fuzzer.codegen.inlining import template
from fuzzer.codegen.validate import validate, validate_array
from fuzzer.export.isolation import WALL_SECONDS, environment_for
from fuzzer.export.snippet import heading, name_of_test
from fuzzer.findings.finding import Finding
from fuzzer.minimize.recurrence import HEAP_REPEATS
from fuzzer.targets.cpp.arguments import TYPES, literal
from fuzzer.targets.cpp.source import call_for, headers_of, written_out
from strategies.errors import InputError
from strategies.model.case import Array
from strategies.model.dtypes import Values
from strategies.model.operator import Operator

CHECKED_ELEMENTS = 16  # the wrong ones first


def gtest(op: Operator, finding: Finding, finding_id: int, found_on: str) -> str:
    validate(op, finding.case)
    target, kind = finding.target(finding.side), finding.failure.verdict.kind
    if (call := call_for(op, finding.case)) is None:
        raise InputError(f"the catalogue has no C++ call for finding {finding_id}.")
    checks, lines = list(_checks(finding)), written_out(op, finding.case, call)
    if fatal := kind in ("crash", "hang"):
        lines.append("if (out.numel() > 0) out.clone();  // reads all of it")
    return template("gtest.cpp.jinja").render(
        id=finding_id,
        heading=heading(finding, found_on),
        name=name_of_test(op, finding),
        library=target.library.name,
        flags=" ".join(flag.format(root='"$ROOT"') for flag in target.backend.exports.flags),
        environment=" ".join(f"{name}={value}" for name, value in environment_for(target).items()),
        headers=headers_of([call]),
        lines=lines,
        checks=checks,
        fatal=fatal,
        refused=kind == "accepts",
        reads_elements=any("element(" in check for check in checks),
        types=TYPES.values(),
        repeats=HEAP_REPEATS,
        seconds=WALL_SECONDS.get(kind),
    )


def _checks(finding: Finding) -> Iterator[str]:
    failure, verdict = finding.failure, finding.failure.verdict
    if verdict.kind in ("crash", "hang", "accepts"):
        return
    wanted = failure.other.outputs[0]
    validate_array(wanted, "the expected result")
    yield f"ASSERT_EQ(out.sizes().vec(), (std::vector<int64_t>{literal(wanted.shape)}));"
    if verdict.kind == "dtype":
        yield f"EXPECT_TRUE(out.scalar_type() == at::{TYPES[wanted.dtype][0]});"
    elif verdict.kind == "mutation":
        name, before = next(each for each in finding.case.tensors if each[0] in failure.at_fault.changed)
        after = wanted if finding.case.form == "inplace" else before
        yield from _elements(name, after, np.zeros(after.shape), np.arange(after.size))
    elif verdict.expected and verdict.tolerance:
        order = np.concatenate([failure.wrong_places, np.arange(verdict.expected.size)])
        yield from _elements("out", verdict.expected, verdict.tolerance.values.real, order)


def _elements(name: str, expected: Array, tolerance: Values, order: Values) -> Iterator[str]:
    places = [place for place in dict.fromkeys(order.tolist()) if np.isfinite(tolerance.flat[place])]
    for place in sorted(places[:CHECKED_ELEMENTS]):
        value, actual = expected.values.flat[place].item(), f"element({name}, {place})"
        wanted = f"Number({literal(value).strip('{}')})"
        if value != value:
            yield f"EXPECT_NE({actual}, {actual});  // NaN"
        elif tolerance.flat[place] and np.isfinite(value):  # three digits, and never more than the oracle allowed
            yield f"EXPECT_LE(std::abs({actual} - {wanted}), {tolerance.flat[place] * 0.995:.3g});"
        else:
            yield f"EXPECT_EQ({actual}, {wanted});"
