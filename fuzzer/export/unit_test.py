"""A finding as a test for its library's own suite. The expected values are written in, so it needs no reference."""

from collections.abc import Iterator

import numpy as np

from fuzzer.codegen.inlining import template
from fuzzer.codegen.literals import array_literal, number
from fuzzer.codegen.validate import validate
from fuzzer.export.isolation import environment_for, fatal_errors, limits, shapes_if_it_survives
from fuzzer.export.snippet import altered_input, heading, name_of_test, snippet
from fuzzer.findings.finding import Finding
from fuzzer.oracle.tolerance import coarsest, rounding_tolerance
from fuzzer.oracle.verdict import Failure
from fuzzer.targets.library import Library
from strategies.model.case import Array
from strategies.model.dtypes import INEXACT, Values
from strategies.model.operator import Operator

# No arbitration has weighed the result of a call that raises, so its test leaves room for an honest implementation.
UNARBITRATED_ROOM = 100


def unit_test(op: Operator, finding: Finding, finding_id: int, found_on: str) -> str:
    validate(op, finding.case)
    failure, target, code = finding.failure, finding.target(finding.side), snippet(op, finding)
    kind = failure.verdict.kind
    runs_backward = kind in ("gradient", "crash", "hang")
    return template("unittest.py.jinja").render(
        id=finding_id,
        heading=heading(finding, found_on),
        name=name_of_test(op, finding),
        kind=kind,
        library=target.library.name,
        set_up=target.library.test_setup(target.on_gpu),
        steps=code.forward + code.backward if runs_backward else code.forward,
        checks=list(_checks(op, finding, target.library)),
        helpers=code.forward_helpers + code.helpers if runs_backward else code.forward_helpers,
        on_gpu=target.on_gpu,
        isolated=finding.kind in ("crash", "hang", "unstable"),
        environment=environment_for(target),
        shapes=shapes_if_it_survives(failure),
        **limits(finding),
        fatal_errors=fatal_errors(finding),
    )


def _checks(op: Operator, finding: Finding, library: Library) -> Iterator[str]:
    failure, verdict = finding.failure, finding.failure.verdict
    wanted, place = failure.other.outputs, verdict.position
    if verdict.kind in ("shape", "rejects"):
        yield f"self.assertEqual([list(each.shape) for each in outputs], {[list(array.shape) for array in wanted]})"
    if verdict.kind == "rejects" and not (op.results.random or op.results.invariant or op.results.equivalent):
        for position, array in enumerate(wanted):
            precision = coarsest(array.dtype, *(operand.dtype for operand in finding.case.operands))
            room = UNARBITRATED_ROOM * rounding_tolerance(array.values, None if op.results.exact else precision)
            if array.size:
                yield from _values(
                    library.as_array(f"outputs[{position}]", array.dtype), array.dtype, array, room, room.max()
                )
    elif verdict.kind == "dtype":
        yield f"self.assertEqual(outputs[{place}].dtype, {library.name}.{wanted[place].dtype})"
    elif verdict.kind == "mutation":
        yield from _unchanged(op, finding, library)
    elif verdict.kind == "value":
        dtype = failure.at_fault.outputs[place].dtype
        yield from _disputed_values(library.as_array(f"outputs[{place}]", dtype), failure, dtype)
    elif verdict.kind == "gradient":
        yield from _gradient(op, failure, library)


def _unchanged(op: Operator, finding: Finding, library: Library) -> Iterator[str]:
    name, values = altered_input(op, finding)
    dtype = (values or finding.case.receiver[1]).dtype
    expected = array_literal(values) if values else library.as_array("outputs[0]", dtype)
    yield f"np.testing.assert_array_equal({library.as_array(name, dtype)}, {expected})"


def _gradient(op: Operator, failure: Failure, library: Library) -> Iterator[str]:
    inputs = list(op.differentiated(failure.case, integers=True).items())
    if failure.verdict.expected is None:  # the backward pass raises
        yield f"self.assertEqual(len(grads), {len(inputs)})"
        return
    name, tensor = inputs[failure.verdict.position]
    yield f"{name}_grad = grads[{failure.verdict.position}]"
    yield f"self.assertIsNotNone({name}_grad)"
    yield f"self.assertEqual(list({name}_grad.shape), {list(tensor.shape)})"
    yield f"self.assertEqual({name}_grad.dtype, {library.name}.{tensor.dtype})"
    yield from _disputed_values(library.as_array(f"{name}_grad", tensor.dtype), failure, tensor.dtype)


def _disputed_values(actual: str, failure: Failure, dtype: str) -> Iterator[str]:
    """The oracle has a tolerance for each element, and NumPy's assertion one for all. It gets the widest under which
    a wrong element still fails, and the elements that need more are left out.
    """
    expected, tolerance, wrong = failure.verdict.expected, failure.verdict.tolerance, failure.wrong_places
    assert expected
    assert tolerance
    allowed = tolerance.values.real
    if not (finite := allowed[np.isfinite(allowed)]).size:
        return
    widest = finite.max()
    if failure.actual and wrong.size:
        with np.errstate(all="ignore"):
            errors = abs(failure.actual.values.astype(complex) - expected.values).ravel()[wrong]
        if (errors <= widest).all():
            widest = allowed.ravel()[wrong].max()
    yield from _values(actual, dtype, expected, allowed, widest)


def _values(actual: str, dtype: str, expected: Array, allowed: Values, widest: float) -> Iterator[str]:
    wanted = "expected"
    yield f"expected = {array_literal(expected)}"
    if not (checked := allowed <= widest).all():
        yield f"checked = {array_literal(Array.of(checked, 'bool'))}"
        actual, wanted = f"{actual}[checked]", "expected[checked]"
    if widest == 0 or (dtype not in INEXACT and expected.dtype not in INEXACT):
        yield f"np.testing.assert_array_equal({actual}, {wanted})"
    else:  # three digits, and never more than the oracle allowed
        yield f"np.testing.assert_allclose({actual}, {wanted}, rtol=0, atol={number(float(f'{widest * 0.995:.3g}'))})"
