"""The oracle's judgement of the backward pass, once the forward results agree."""

import dataclasses
from collections.abc import Iterable
from functools import partial

import numpy as np
from msgspec.structs import replace

from fuzzer.oracle.arbitration import UPSTREAM_SCALE, Arbiter, Dispute
from fuzzer.oracle.autocast import allowing_overflow, precision_of
from fuzzer.oracle.tolerance import differing, magnitude, rounding_tolerance
from fuzzer.oracle.verdict import Inquiry, Verdict
from fuzzer.targets.outcome import Outcome
from strategies.answers.unspecified import has_repeats
from strategies.model.case import Array, Case, Tensor
from strategies.model.dtypes import FINFO, INEXACT, within_range
from strategies.model.edits import widened
from strategies.model.operator import Operator

EXACT_IN_FLOATS = 2**24  # whole numbers below this survive the divisions in a float64 backward pass


def judge_gradients(
    op: Operator, case: Case, subject: Outcome, reference: Outcome, arbiter: Arbiter, autocast: str | None
) -> Inquiry[Verdict | None]:
    if not subject.error and (subject.gradients is None or subject.gradients == reference.gradients):
        return None  # without any gradient, the subject offers no derivative of this operator
    on_integers = op.has_integer_gradient(case)
    if on_integers and not all(op.has_gradient_in(each.dtype) for each in case.operands):
        return None
    if on_integers:  # few libraries have gradients of integers, so the reference gets the same numbers as float64
        [reference] = yield "reference", [_in_floats(op, case)]
    if reference.gradients is None or not is_differentiable(op, case, subject, reference):
        return None
    if subject.gradients is None:
        return Verdict("gradient")
    inputs = op.differentiated(case, integers=on_integers)
    tensors = [operand for operand in case.operands if operand.layout != "scalar"]
    for position, (name, actual, expected) in enumerate(
        zip(inputs, subject.gradients, reference.gradients, strict=True)
    ):
        x = inputs[name]
        if actual is None and case.order > 1:  # a library need not record each backward pass for a second one
            continue
        zeros = Array.of(np.zeros(x.shape), x.dtype)  # None stands for an input that the result does not depend on
        actual, expected = actual or zeros, expected or zeros
        if expected.shape != x.shape:  # the reference has such bugs of its own
            continue
        precision = precision_of([array.dtype for array in (*tensors, *subject.outputs)], autocast)
        as_given, expected = expected, _along_the_domain(op, case, name, actual, expected)
        tolerance = rounding_tolerance(expected.values, precision or "float32")
        if actual.shape == x.shape:
            tolerance = allowing_overflow(op, case, autocast, (actual, expected), tolerance)
        dispute = Dispute(
            "gradient", position, actual, expected, tolerance, precision, partial(_gradient_of, op, name, actual)
        )
        if (actual.shape, actual.dtype) != (x.shape, x.dtype):
            return dispute.verdict("subject", expected, np.full(expected.shape, np.inf))
        if on_integers:
            fits = within_range(expected.values, x.dtype) & (np.abs(expected.values) < EXACT_IN_FLOATS)
            if differing(actual.values, expected.values, tolerance := np.where(fits, tolerance, np.inf)).any():
                [own] = yield "subject", [floats := _in_floats(op, case)]
                in_floats = own.gradients[position] if own.gradients else None
                if in_floats and not differing(actual.values, in_floats.values, tolerance).any():
                    # Floats differ alike, and there finite differences tell who is right.
                    alike = yield from judge_gradients(op, floats, own, reference, arbiter, autocast)
                    if not (alike and alike.side == "subject"):
                        continue
                return dispute.verdict("subject", expected, tolerance, "float64")
            continue
        if not differing(actual.values, expected.values, tolerance).any():
            continue
        dispute = dataclasses.replace(dispute, terms=_largest_term(case, name, reference))
        if verdict := (yield from arbiter(op, case, dispute)):
            return verdict if as_given is expected else _in_the_references_terms(verdict, dispute, as_given)
    return None


def _in_floats(op: Operator, case: Case) -> Case:
    return widened(op, case.without(op.parameters.dtype), integers=True)


def _largest_term(case: Case, name: str, reference: Outcome) -> float:
    """In that input's gradient: the upstream gradient times another operand, or times a result over that input."""

    def largest(arrays: Iterable[Array]) -> np.float64:
        return np.float64(max((magnitude(each.values).max(initial=1) for each in arrays), default=1))

    others = largest(tensor for other, tensor in case.tensors if other != name and tensor.role == "data")
    share = largest(reference.outputs) / largest([dict(case.tensors)[name]])
    return float(UPSTREAM_SCALE**case.order * max(others**case.order, share))


def _gradient_of(op: Operator, name: str, actual: Array, outcome: Outcome, case: Case) -> Array | None:
    gradient = dict(zip(op.differentiated(case), outcome.gradients or (), strict=False)).get(name)
    return gradient and _along_the_domain(op, case, name, actual, gradient)


def _along_the_domain(op: Operator, case: Case, name: str, actual: Array, expected: Array) -> Array:
    """`expected`, with the part that points out of the operand's domain taken from `actual`. Any such part is right."""
    if name not in op.gradients.tangents or actual.shape != expected.shape or not np.isfinite(actual.values).all():
        return expected
    return Array.of(
        actual.values - op.gradients.tangents[name](actual.values - expected.values, op.bind(case)), expected.dtype
    )


def _in_the_references_terms(verdict: Verdict, dispute: Dispute, as_given: Array) -> Verdict:
    """Gives the expected gradient the reference's part out of the domain again. The subject's is as wrong as the rest,
    and would change with the fix.
    """
    expected, tolerance = verdict.expected, verdict.tolerance
    if not (expected and tolerance):
        return verdict
    at_fault = dispute.actual if verdict.side == "subject" else dispute.reference
    wrong = differing(at_fault.values, expected.values, tolerance.values)
    outside = np.nan_to_num(as_given.values - dispute.reference.values, posinf=0, neginf=0)
    return replace(
        verdict,
        expected=Array.of(expected.values + outside, expected.dtype),
        tolerance=Array.of(np.where(wrong, tolerance.values, np.inf), "float64"),
    )


def is_differentiable(op: Operator, case: Case, subject: Outcome, reference: Outcome) -> bool:
    """No derivative exists at a value that is not finite, where integers wrap, or among ties for a selection."""
    if not all(np.isfinite(array.values).all() for array in (*case.operands, *subject.outputs, *reference.outputs)):
        return False
    if op.has_integer_gradient(case):
        result = reference.outputs[0].values
        if not (within_range(result, subject.outputs[0].dtype) & (np.abs(result) < EXACT_IN_FLOATS)).all():
            return False
        if np.any(result != subject.outputs[0].values):  # a `dtype` argument changed the numbers
            return False
    if op.gradients.no_derivative and op.gradients.no_derivative(op.bind(case)):
        return False
    return all(map(_squares_fit, case.operands)) and not (op.gradients.selects and has_repeats(case.operands[0].values))


def _squares_fit(operand: Tensor) -> bool:
    """Most derivatives square their input. Past that range, which formula overflows on the way is chance."""
    if operand.dtype not in INEXACT:
        return True
    info, squares = FINFO[operand.dtype], magnitude(operand.values) ** 2
    return bool(((operand.values == 0) | ((squares >= info.smallest_normal) & (squares <= info.max))).all())
