"""A finding as a test for Paddle's own suite. The expected values are written in, so it needs no PyTorch."""

import re
from collections.abc import Iterator

import numpy as np

from fuzzer.codegen.calls import number
from fuzzer.codegen.inlining import template
from fuzzer.export.script import environment_for, limits, shapes_if_it_survives
from fuzzer.export.snippet import heading, snippet
from fuzzer.findings.finding import Finding
from fuzzer.oracle.tolerance import coarsest, rounding_tolerance
from fuzzer.oracle.verdict import Failure
from fuzzer.targets.outcome import OUT_OF_MEMORY
from fuzzer.targets.render import array_literal, differentiated, validate
from strategies.errors import InputError
from strategies.model.case import Array
from strategies.model.dtypes import INEXACT, Values
from strategies.model.operator import Operator

# No arbitration has weighed the result of a call that raises, so its test leaves room for an honest implementation.
UNARBITRATED_ROOM = 100


def has_regression_test(finding: Finding) -> bool:
    return finding.target(finding.side).kind.has_unittest


def regression_test(op: Operator, finding: Finding, finding_id: int, found_on: str) -> str:
    validate(op, finding.case)
    if not has_regression_test(finding):
        blamed = finding.target(finding.side).framework.replace("torch", "PyTorch")
        raise InputError(
            f"finding {finding_id} blames {blamed}, and a unittest is for Paddle's suite. Export a script."
        )
    failure, target, code = finding.failure, finding.target(finding.side), snippet(op, finding)
    kind, words = failure.verdict.kind, re.findall(r"[A-Za-z0-9]+", f"{op.name.rpartition('.')[2]} {finding.kind}")
    steps = code.forward + code.backward * (kind in ("gradient", "crash", "hang"))
    return template("unittest.py.jinja").render(
        id=finding_id,
        heading=heading(finding, found_on),
        name="".join(word.capitalize() for word in words),
        kind=kind,
        steps=steps,
        checks=list(_checks(op, finding)),
        helpers=code.forward_helpers + code.helpers * (steps != code.forward),
        device="gpu" if target.on_gpu else "cpu",
        isolated=finding.kind in ("crash", "hang", "unstable"),
        environment=environment_for(target),
        shapes=shapes_if_it_survives(failure),
        **limits(finding),
        fatal_errors=repr(OUT_OF_MEMORY.pattern + f"|{re.escape(failure.at_fault.error)}" * target.on_gpu),
    )


def _checks(op: Operator, finding: Finding) -> Iterator[str]:
    failure, verdict = finding.failure, finding.failure.verdict
    wanted, place = failure.other.outputs, verdict.position
    if verdict.kind in ("shape", "rejects"):
        yield f"self.assertEqual([list(each.shape) for each in outputs], {[list(array.shape) for array in wanted]})"
    if verdict.kind == "rejects" and not (op.random or op.invariant or op.equivalent):
        for position, array in enumerate(wanted):
            precision = coarsest(array.dtype, *(operand.dtype for operand in finding.case.operands))
            room = UNARBITRATED_ROOM * rounding_tolerance(array.values, None if op.exact else precision)
            if array.size:
                yield from _values(f"outputs[{position}]", array.dtype, array, room, room.max())
    elif verdict.kind == "dtype":
        yield f"self.assertEqual(outputs[{place}].dtype, paddle.{wanted[place].dtype})"
    elif verdict.kind == "mutation":
        yield from _unchanged(op, finding)
    elif verdict.kind == "value":
        yield from _disputed_values(f"outputs[{place}]", failure, failure.at_fault.outputs[place].dtype)
    elif verdict.kind == "gradient":
        yield from _gradient(op, failure)


def _unchanged(op: Operator, finding: Finding) -> Iterator[str]:
    name, tensor = next(each for each in finding.case.tensors if each[0] in finding.failure.at_fault.changed)
    in_place = finding.program(op, "subject").inplace == name
    expected = _as_numpy("outputs[0]", tensor.dtype) if in_place else array_literal(tensor)
    yield f"np.testing.assert_array_equal({_as_numpy(name, tensor.dtype)}, {expected})"


def _gradient(op: Operator, failure: Failure) -> Iterator[str]:
    inputs = list(differentiated(op, failure.case, integers=op.integer_gradients).items())
    if failure.verdict.expected is None:  # the backward pass raises
        yield f"self.assertEqual(len(grads), {len(inputs)})"
        return
    name, tensor = inputs[failure.verdict.position]
    yield f"{name}_grad = grads[{failure.verdict.position}]"
    yield f"self.assertIsNotNone({name}_grad)"
    yield f"self.assertEqual(list({name}_grad.shape), {list(tensor.shape)})"
    yield f"self.assertEqual({name}_grad.dtype, paddle.{tensor.dtype})"
    yield from _disputed_values(f"{name}_grad", failure, tensor.dtype)


def _disputed_values(source: str, failure: Failure, dtype: str) -> Iterator[str]:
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
    yield from _values(source, dtype, expected, allowed, widest)


def _values(source: str, dtype: str, expected: Array, allowed: Values, widest: float) -> Iterator[str]:
    actual, wanted = _as_numpy(source, dtype), "expected"
    yield f"expected = {array_literal(expected)}"
    if not (checked := allowed <= widest).all():
        yield f"checked = {array_literal(Array.of(checked, 'bool'))}"
        actual, wanted = f"{actual}[checked]", "expected[checked]"
    if widest == 0 or (dtype not in INEXACT and expected.dtype not in INEXACT):
        yield f"np.testing.assert_array_equal({actual}, {wanted})"
    else:  # three digits, and never more than the oracle allowed
        yield f"np.testing.assert_allclose({actual}, {wanted}, rtol=0, atol={number(float(f'{widest * 0.995:.3g}'))})"


def _as_numpy(source: str, dtype: str) -> str:
    return source + '.astype("float32")' * (dtype == "bfloat16") + ".numpy()"
