"""Judges two outcomes of one case.

`judge` is pure. When it needs more evidence it yields cases for the reference to run, and is sent their outcomes, so
that the caller can gather such requests from a whole batch into one.
"""

from collections.abc import Generator, Sequence
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from fuzzer.arbitration import Ruling, nudged, rule_on, widened
from fuzzer.closeness import coarsest, differing, rounding_tolerance
from fuzzer.outcome import Outcome, confuses_dtypes, lacks_api, refuses_dtype
from fuzzer.verdict import Side, Verdict
from strategies.case import Array, Case, Tensor
from strategies.dtypes import CATEGORY, COMPLEX, INEXACT, INTEGERS, Values, convert, within_range
from strategies.operator import Operator
from strategies.unspecified import converts_badly, has_repeats

T = TypeVar("T")
Inquiry = Generator[list[Case], list[Outcome], T]

WIDEST = {"float": "float64", "complex": "complex128", "integer": "int64", "bool": "bool"}


def plainly_agree(subject: Outcome, reference: Outcome) -> bool:
    """True for most cases, which then cost no more than this."""
    if subject.status == "returned":
        return subject == reference
    return subject.status == reference.status == "raised"


def judge(op: Operator, case: Case, subject: Outcome, reference: Outcome) -> Inquiry[list[Verdict]]:
    sides: tuple[tuple[Side, Outcome], ...] = (("subject", subject), ("reference", reference))
    for side, outcome in sides:
        if outcome.died:
            return [Verdict("crash" if outcome.status == "crashed" else "hang", side)]
    if any(outcome.status == "unprepared" or lacks_api(outcome.error) for _, outcome in sides):
        return []
    if case.broken:
        refused = reference.status == "raised" and not refuses_dtype(reference.error)
        return [Verdict("accepts")] if refused and subject.status == "returned" else []
    if subject.status == "raised":
        rejects = reference.status == "returned" and not _lacks_kernel(case, subject.error)
        return [Verdict("rejects")] if rejects and _fits(op, case, reference) and _specified(op, case) else []

    if reference.status == "raised" and case.grad:  # PyTorch may refuse only to record it for the backward pass
        [reference] = yield [case := replace(case, grad=False)]
    same_dtypes = True
    if reference.status == "raised":
        wider = _in_widest_dtypes(case)
        if not refuses_dtype(reference.error) or wider == case:
            return []
        [reference], same_dtypes = (yield [wider]), False
    if reference.status != "returned" or not _fits(op, case, reference, same_dtypes):
        return []
    return (yield from _compare(op, case, subject, reference, same_dtypes))


def _compare(op: Operator, case: Case, subject: Outcome, reference: Outcome, same_dtypes: bool) -> Inquiry[list[Verdict]]:
    pairs = list(zip(subject.outputs, reference.outputs, strict=False))
    if [array.shape for array in subject.outputs] != [array.shape for array in reference.outputs]:
        # How many values are unique, say, is as open as the values themselves.
        position = next((i for i, (actual, expected) in enumerate(pairs) if actual.shape != expected.shape), 0)
        return [Verdict("shape", position=position)] if _specified(op, case) else []
    verdicts = [Verdict("dtype", position=i) for i, (a, b) in enumerate(pairs) if a.dtype != b.dtype and same_dtypes][:1]

    forward_agrees = True
    for position, (actual, expected) in enumerate(pairs):
        if actual == expected:
            continue
        tolerance = _first_tolerance(op, case, position, actual, expected)
        if not differing(actual.values, _as_dtype_of(actual, expected), tolerance).any():
            continue
        forward_agrees = False
        if _specified(op, case) and (ruling := (yield from _rule_on_values(op, case, position, pairs[position], tolerance))):
            return [*verdicts, Verdict("value", ruling.side, position, ruling.expected, ruling.tolerance)]
    if case.grad and forward_agrees and (verdict := (yield from _compare_gradients(op, case, subject, reference))):
        return [*verdicts, verdict]
    if subject.changed and not reference.changed:
        verdicts.append(Verdict("mutation"))
    return verdicts


def _lacks_kernel(case: Case, error: str) -> bool:
    return refuses_dtype(error) or (confuses_dtypes(error) and len({operand.dtype for operand in case.operands()}) > 1)


def _fits(op: Operator, case: Case, reference: Outcome, same_dtypes: bool = True) -> bool:
    """An in-place call is defined only where the plain call's result fits the tensor that receives it."""
    if case.form != "inplace":
        return True
    (_, receiver), result = next(case.tensors()), reference.outputs[0]
    dtype = receiver.dtype if same_dtypes else WIDEST[CATEGORY[receiver.dtype]]
    return result.dtype == dtype and (op.reshapes or result.shape == receiver.shape)


def _specified(op: Operator, case: Case) -> bool:
    args = op.bind(case)
    if converts_badly(args) or (op.unspecified and op.unspecified(args)):
        return False
    # C makes its rules for arithmetic on complex infinities and NaN optional.
    operands = case.operands()
    in_complex = not op.exact and any(operand.dtype in COMPLEX for operand in operands)
    return not in_complex or all(np.isfinite(operand.values).all() for operand in operands)


def _in_widest_dtypes(case: Case) -> Case:
    def widen(_: str, tensor: Tensor) -> Tensor:
        return tensor.holding(tensor.values, WIDEST[CATEGORY[tensor.dtype]]) if tensor.role == "data" else tensor

    return case.map_tensors(widen)


def _as_dtype_of(actual: Array, expected: Array) -> Values:
    """The expected values, as near as a subject with another float dtype can come to them."""
    if actual.dtype != expected.dtype and actual.dtype in INEXACT and expected.dtype not in COMPLEX:
        return convert(expected.values, actual.dtype)
    return expected.values


def _precision(case: Case, *results: Array) -> str | None:
    dtypes = [operand.dtype for operand in case.operands() if operand.layout != "scalar"]
    return coarsest(*dtypes, *(result.dtype for result in results))


def _first_tolerance(op: Operator, case: Case, position: int, actual: Array, expected: Array) -> Values:
    rounds = expected.dtype in INEXACT and (not op.exact or actual.dtype != expected.dtype)
    tolerance = rounding_tolerance(expected.values, _precision(case, actual, expected) if rounds else None)
    if actual.dtype != expected.dtype and actual.dtype not in INEXACT:
        # What overflows the subject's narrower dtype is the dtype finding again.
        tolerance = np.where(within_range(expected.values.real, actual.dtype), tolerance, np.inf)
    if op.equivalent:
        tolerance = np.where(op.equivalent(op.bind(case), position, actual.values, expected.values), np.inf, tolerance)
    return tolerance


def _rule_on_values(
    op: Operator, case: Case, position: int, results: tuple[Array, Array], tolerance: Values
) -> Inquiry[Ruling | None]:
    actual, expected = results
    precision = _precision(case, *results)
    if not op.exact:
        wide = widened(replace(case, grad=False), integers=precision is None or expected.dtype in INEXACT)
        probes = [wide, *(nudged(wide, precision, across_zero=False) if precision else ())]
        truth, *neighbours = (_pick(outcome.outputs, position, expected) for outcome in (yield probes))
        if truth is not None and precision and not (op.equivalent and expected.dtype in INTEGERS):
            return rule_on(op, case, results, truth, [n for n in neighbours if n is not None], precision, gradient=False)
        if truth is not None and not precision:  # integers throughout: float64 only tells where the result overflows
            fits = within_range(truth, expected.dtype) & within_range(truth, actual.dtype)
            tolerance = np.where(fits, tolerance, np.inf)
    wanted = _as_dtype_of(actual, expected)
    if not differing(actual.values, wanted, tolerance).any():
        return None
    return Ruling("subject", expected if wanted.dtype == expected.values.dtype else Array.of(wanted, actual.dtype), Array.of(tolerance, "float64"))


def _pick(arrays: Sequence[Array | None] | None, position: int, like: Array) -> Values | None:
    array = arrays[position] if arrays and position < len(arrays) else None
    return array.values if array is not None and array.shape == like.shape else None


def _compare_gradients(op: Operator, case: Case, subject: Outcome, reference: Outcome) -> Inquiry[Verdict | None]:
    inputs = [operand for operand in case.operands() if operand.layout != "scalar"]
    on_integers = op.integer_gradients and inputs[0].dtype in INTEGERS
    if on_integers:  # PyTorch has no gradients of integers, so it differentiates the same numbers as float64
        if case.args.get("dtype") in INTEGERS and "dtype" in op.options and op.options["dtype"][0] is None:
            case = case.without("dtype")
        [reference] = yield [widened(case, integers=True)]
    else:
        inputs = [operand for operand in inputs if operand.dtype in INEXACT]
    if reference.gradients is None or _lacks_kernel(case, subject.error) or subject.gradients == reference.gradients:
        return None
    if not _differentiable(op, case, inputs, subject, reference):
        return None
    if subject.error:
        return Verdict("gradient")
    if subject.gradients is None:  # the subject offers no derivative of this operator
        return None
    for position, (x, actual, expected) in enumerate(zip(inputs, subject.gradients, reference.gradients, strict=False)):
        zeros = Array.of(np.zeros(x.shape), x.dtype)  # an input that the result does not depend on gets None
        actual, expected = actual or zeros, expected or zeros
        if (actual.shape, actual.dtype) != (x.shape, x.dtype):
            return Verdict("gradient", "subject", position, expected, Array.of(np.full(x.shape, np.inf), "float64"))
        if on_integers:
            ruling = _rule_on_integer_gradient(actual, expected)
        else:
            ruling = yield from _rule_on_gradient(op, case, position, (actual, expected), subject.outputs)
        if ruling:
            return Verdict("gradient", ruling.side, position, ruling.expected, ruling.tolerance)
    return None


def _differentiable(op: Operator, case: Case, inputs: list[Tensor], subject: Outcome, reference: Outcome) -> bool:
    """No derivative exists at a value that is not finite, where integers wrap, or among ties for a selection."""
    arrays = (*case.operands(), *subject.outputs, *reference.outputs)
    if not all(np.isfinite(array.values).all() for array in arrays) or not _specified(op, case):
        return False
    if inputs[0].dtype in INTEGERS and not (np.abs(reference.outputs[0].values) < 2**24).all():
        return False
    if inputs[0].dtype in INTEGERS and not within_range(reference.outputs[0].values, subject.outputs[0].dtype).all():
        return False
    return not (op.selects and has_repeats(inputs[0].values))


def _rule_on_integer_gradient(actual: Array, expected: Array) -> Ruling | None:
    # The float64 gradient comes from divisions, so it is a whole number only up to rounding.
    exact = within_range(expected.values, actual.dtype) & (np.abs(expected.values) < 2**24)
    tolerance = np.where(exact, 1e-3, np.inf)
    if not differing(actual.values, expected.values, tolerance).any():
        return None
    return Ruling("subject", expected, Array.of(tolerance, "float64"))


def _rule_on_gradient(
    op: Operator, case: Case, position: int, results: tuple[Array, Array], outputs: Sequence[Array]
) -> Inquiry[Ruling | None]:
    actual, expected = results
    precision = _precision(case, actual, *outputs)
    assert precision
    if not differing(actual.values, expected.values, rounding_tolerance(expected.values, precision)).any():
        return None
    wide = widened(case, integers=False)
    outcomes = yield [wide, *nudged(wide, precision, across_zero=True)]
    truth, *neighbours = (_pick(outcome.gradients, position, expected) for outcome in outcomes)
    if truth is None:
        return None
    return rule_on(op, case, results, truth, [n for n in neighbours if n is not None], precision, gradient=True)
