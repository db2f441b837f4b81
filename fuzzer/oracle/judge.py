"""Judges two outcomes of one case.

`judge` is pure. When it needs more evidence it yields cases to run, and is sent their outcomes, so that the caller can
gather such requests from a whole batch into one.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from fuzzer.oracle.arbitration import Arbiter, Dispute
from fuzzer.oracle.autocast import allowing_overflow, may_retype, precision_of
from fuzzer.oracle.gradients import judge_gradients
from fuzzer.oracle.tolerance import coarsest, differing, rounding_tolerance
from fuzzer.oracle.verdict import SIDES, Inquiry, Side, Trial, Verdict
from fuzzer.targets.outcome import Outcome
from strategies.answers.unspecified import converts_badly, is_not_finite
from strategies.draw.integer_tensors import documented_as_tensors
from strategies.model.case import MAY_BE_VALID, Array, Case
from strategies.model.dtypes import CATEGORY, COMPLEX, INEXACT, INTEGERS, Values, within_range
from strategies.model.edits import filled, mended, relaid, without_gradients
from strategies.model.operator import Operator

WIDEST = {"float": "float64", "complex": "complex128", "integer": "int64", "bool": "bool"}


def plainly_agree(subject: Outcome, reference: Outcome) -> bool:
    """True for most cases, which then cost no more than this."""
    return subject == reference if subject.status == "returned" else subject.status == reference.status == "raised"


def first_death(subject: Outcome, reference: Outcome) -> Verdict | None:
    for side, outcome in zip(SIDES, (subject, reference), strict=True):
        if outcome.died:
            return Verdict("crash" if outcome.status == "crashed" else "hang", side)
    return None


def judge(
    op: Operator, case: Case, subject: Outcome, reference: Outcome, arbiter: Arbiter, autocast: str | None = None
) -> Inquiry[list[Verdict]]:
    """`autocast` is the dtype in which a side may choose to compute."""
    if death := first_death(subject, reference):
        return [death]
    if any(outcome.status == "unprepared" or outcome.lacks_api for outcome in (subject, reference)):
        return []
    if case.broken:
        return [Verdict("accepts")] if (yield from _accepts(op, case, subject, reference)) else []
    if subject.status == "raised":
        rejects = reference.status == "returned" and not (
            is_excused(case, subject) or _may_refuse_a_tensor(case, subject)
        )
        if not (rejects and fits_in_place(op, case, reference) and is_specified(op, case)):
            return []
        if case.grad and op.has_integer_gradient(case):  # no library owes integers a gradient
            [without] = yield "subject", [without_gradients(case)]
            if without.status != "raised":
                return []
        return [] if (yield from _only_runs_empty(case, ["reference"])) else [Verdict("rejects")]

    case, reference, same_dtypes = yield from ask_the_reference(case, reference)
    if reference.status != "returned" or not fits_in_place(op, case, reference, same_dtypes):
        return []
    verdicts = yield from _compare(op, case, subject, reference, same_dtypes, arbiter, autocast)
    return [] if verdicts and (yield from _only_runs_empty(case, SIDES if same_dtypes else SIDES[:1])) else verdicts


def _may_refuse_a_tensor(case: Case, outcome: Outcome) -> bool:
    """In place of integers. Its rank and dtype are seldom documented, but an internal error refuses neither."""
    is_documented = set(case.integers_as_tensors) <= set(documented_as_tensors(case.op))
    return bool(case.integers_as_tensors) and not (is_documented and outcome.error.startswith("SystemError"))


def _only_runs_empty(case: Case, sides: Sequence[Side]) -> Inquiry[bool]:
    """An empty tensor often bypasses the kernel, and with it the refusal of dtypes that a side does not claim."""
    if all(operand.size for operand in case.operands):
        return False
    for side in sides:
        [when_filled] = yield side, [replace(filled(case), grad=False)]
        if is_excused(case, when_filled):
            return True
    return False


def _accepts(op: Operator, case: Case, subject: Outcome, reference: Outcome) -> Inquiry[bool]:
    """The reference may have a reason of its own to refuse, so it must take the call once that is mended."""
    if subject.status != "returned" or not _refuses_what_is_broken(case, reference):
        return False
    if case.broken in MAY_BE_VALID:
        if not any(each.size for each in subject.outputs):
            return False
        if (plain := relaid(case, "contiguous")) != case and (yield "reference", [plain])[0].status == "returned":
            return False
    valid = mended(op, case)
    return not valid or any(outcome.status == "returned" for outcome in (yield "reference", valid))


def _refuses_what_is_broken(case: Case, reference: Outcome) -> bool:
    if case.broken == "emptiness":  # a library may well return at once from a call that has nothing to compute
        return False
    if reference.lacks_mapping:  # the other broken cases can be valid by chance, and only the reference can tell
        return case.broken in ("axis", "mode")
    return reference.status == "raised" and not is_excused(case, reference)


def ask_the_reference(case: Case, reference: Outcome) -> Inquiry[tuple[Case, Outcome, bool]]:
    """It may take a case that it refuses without gradients, or in wider dtypes. The last says if it kept its own."""
    if reference.status == "raised" and case.grad:  # PyTorch may refuse only to record it for the backward pass
        [reference] = yield "reference", [case := replace(case, grad=False)]
    same_dtypes = reference.status == "returned"
    if not same_dtypes and reference.refuses_dtype and (wider := in_widest_dtypes(case)) != case:
        [reference] = yield "reference", [wider]
    return case, reference, same_dtypes


def _compare(
    op: Operator,
    case: Case,
    subject: Outcome,
    reference: Outcome,
    same_dtypes: bool,
    arbiter: Arbiter,
    autocast: str | None,
) -> Inquiry[list[Verdict]]:
    pairs = list(enumerate(zip(subject.outputs, reference.outputs, strict=False)))
    if _shapes(subject) != _shapes(reference):
        position = next((i for i, (actual, expected) in pairs if actual.shape != expected.shape), 0)
        # How many values are unique, say, is as open as the values themselves.
        if not is_specified(op, case):
            return []
        return [Verdict("shape", (yield from _side_with_the_wrong_shape(case, subject)), position)]
    retyped = (i for i, (a, b) in pairs if a.dtype != b.dtype and not may_retype(autocast, a, b))
    verdicts = [Verdict("dtype", position=i) for i in retyped if same_dtypes][:1]

    if op.results.random and (bounds := op.results.random(op.bind(case))):
        return [*verdicts, *_out_of_bounds(subject.outputs[0], *bounds)] if is_specified(op, case) else verdicts

    # A gradient follows its output's dtype, except that of an integer.
    forward_agrees = not verdicts or case.dtype not in INEXACT
    was_cast = any(may_retype(autocast, *pair) for _, pair in pairs)
    for position, (actual, expected) in pairs:
        if was_cast and expected.dtype not in INEXACT:  # an index that one side chose among rounded values
            forward_agrees = forward_agrees and actual == expected
        elif actual != expected and (dispute := _dispute(op, case, position, actual, expected, autocast)):
            forward_agrees = False
            if not is_specified(op, case) or _is_another_answer(op, case, subject, reference):
                break
            if verdict := (yield from arbiter(op, replace(case, grad=False), dispute)):
                return [*verdicts, verdict]
    if case.grad and forward_agrees and not is_excused(case, subject):
        verdict = yield from judge_gradients(op, case, subject, reference, arbiter, autocast)
        if verdict and is_specified(op, case):
            return [*verdicts, verdict]
    if set(subject.changed) - set(reference.changed):
        verdicts.append(Verdict("mutation"))
    return verdicts


def _shapes(outcome: Outcome) -> list[tuple[int, ...]]:
    return [array.shape for array in outcome.outputs]


def _side_with_the_wrong_shape(case: Case, subject: Outcome) -> Inquiry[Side]:
    """No shape depends on a layout. So a reference that agrees once its input is contiguous was wrong before."""
    if (plain := relaid(case, "contiguous")) == case:
        return "subject"
    [again] = yield "reference", [plain]
    return "reference" if again.status == "returned" and _shapes(again) == _shapes(subject) else "subject"


def _out_of_bounds(actual: Array, low: Any, high: Any) -> list[Verdict]:
    try:
        low, high = (np.broadcast_to(np.asarray(bound, float), actual.shape) for bound in (low, high))
    except ValueError:  # both sides have reduced what the bounds tell apart, so the outermost hold
        low, high = (
            np.full(actual.shape, each) for each in (np.min(low, initial=np.inf), np.max(high, initial=-np.inf))
        )
    bounded = np.isfinite(high - low) & within_range(low, actual.dtype) & within_range(high, actual.dtype)
    middle = np.where(bounded, low / 2 + high / 2, 0)
    rounding = rounding_tolerance(np.maximum(abs(low), abs(high)), coarsest(actual.dtype))
    tolerance = np.where(bounded, (high - low) / 2 + rounding, np.inf)
    if not differing(actual.values.real, middle, tolerance).any():
        return []
    return [Verdict("value", "subject", 0, Array.of(middle, "float64"), Array.of(tolerance, "float64"), random=True)]


def _is_another_answer(op: Operator, case: Case, subject: Outcome, reference: Outcome) -> bool:
    """Where the reference fails the invariant too, the input is past what the dtype can resolve."""
    if not op.results.invariant:
        return False
    answers = list(map(_as_indices, subject.outputs, reference.outputs)), [each.values for each in reference.outputs]
    right, reference_right = (op.results.invariant(op.bind(case), answer) for answer in answers)
    return right is not None and (right or not reference_right)


def _dispute(
    op: Operator, case: Case, position: int, actual: Array, expected: Array, autocast: str | None
) -> Dispute | None:
    """None if the two outputs agree to within the dtype's tolerance."""
    dtypes = [operand.dtype for operand in case.operands if operand.layout != "scalar"]
    precision = precision_of([*dtypes, actual.dtype, expected.dtype], autocast)
    retyped = actual.dtype != expected.dtype
    rounds = expected.dtype in INEXACT and (retyped or not op.results.exact)
    tolerance = rounding_tolerance(expected.values, precision if rounds else None)
    if retyped:  # what overflows the subject's narrower dtype is the dtype finding again
        overflows = np.isfinite(expected.values) if actual.dtype in INEXACT else True
        tolerance = np.where(overflows & ~within_range(expected.values.real, actual.dtype), np.inf, tolerance)
    tolerance = allowing_overflow(op, case, autocast, (actual, expected), tolerance)
    if op.results.equivalent:
        also_right = op.results.equivalent(op.bind(case), position, _as_indices(actual, expected), expected.values)
        tolerance = np.where(also_right, np.inf, tolerance)
    if not differing(actual.values, expected.values, tolerance).any():
        return None
    return Dispute("value", position, actual, expected, tolerance, precision, partial(_output_at, position))


def _as_indices(actual: Array, expected: Array) -> Values:
    """An operator's own checks index with an integer output, which a faulty subject may give as floats."""
    return actual.values.real.astype(np.int64) if expected.dtype in INTEGERS else actual.values


def _output_at(position: int, outcome: Outcome, _: Case) -> Array | None:
    return outcome.outputs[position] if position < len(outcome.outputs) else None


def is_excused(case: Case, outcome: Outcome) -> bool:
    if outcome.reading.excuse == "mixed dtypes":
        return len({operand.dtype for operand in case.operands}) > 1
    return outcome.reading.excuse is not None


def fits_in_place(op: Operator, case: Case, reference: Outcome, same_dtypes: bool = True) -> bool:
    """An in-place call is defined only where the plain call's result fits the tensor that receives it."""
    if case.form != "inplace":
        return True
    (_, receiver), result = case.receiver, reference.outputs[0]
    dtype = receiver.dtype if same_dtypes else WIDEST[CATEGORY[receiver.dtype]]
    return (op.calls.retypes or result.dtype == dtype) and (op.calls.reshapes or result.shape == receiver.shape)


@np.errstate(all="ignore")
def is_specified(op: Operator, case: Case) -> bool:
    args = op.bind(case)
    if (
        converts_badly(op, args)
        or (op.results.unspecified and op.results.unspecified(args))
        or op.conform(case) != case
    ):
        return False
    # C makes its rules for arithmetic on complex infinities and NaN optional.
    in_complex = not op.results.exact and any(operand.dtype in COMPLEX for operand in case.operands)
    return not (in_complex and is_not_finite(args))


def differ_without_a_verdict(op: Operator, trial: Trial, same_dtypes: bool, autocast: str | None) -> bool:
    """Of a trial that was compared and has no verdict: whether its sides differ by more than rounding all the same."""
    case, subject, reference = trial.case, trial.subject, trial.reference
    if case.steps or subject.outputs == reference.outputs:
        return False
    if _shapes(subject) != _shapes(reference):
        return True
    pairs = list(enumerate(zip(subject.outputs, reference.outputs, strict=True)))
    if same_dtypes and any(a.dtype != b.dtype and not may_retype(autocast, a, b) for _, (a, b) in pairs):
        return True
    if op.results.random and op.results.random(op.bind(case)):
        return False
    was_judged = fits_in_place(op, case, reference, same_dtypes) and all(operand.size for operand in case.operands)
    if was_judged and is_specified(op, case):
        return False
    return any(_dispute(op, case, position, *pair, autocast) for position, pair in pairs)


def in_widest_dtypes(case: Case) -> Case:
    return case.map_tensors(lambda _, t: t.holding(t.values, WIDEST[CATEGORY[t.dtype]]) if t.role == "data" else t)
