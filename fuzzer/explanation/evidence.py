"""What one more trial says about a finding's trigger."""

from collections.abc import Collection

import numpy as np

from fuzzer.findings.finding import Finding
from fuzzer.findings.wrong_numbers import is_numerical, stable_detail
from fuzzer.oracle.gradients import is_differentiable
from fuzzer.oracle.judge import fits_in_place, is_excused, is_specified
from fuzzer.oracle.symptom import same_failure
from fuzzer.oracle.tolerance import TOLERANCES, coarsest, differing, rounding_tolerance
from fuzzer.oracle.verdict import OTHER, Failure, Trial
from fuzzer.targets.outcome import Outcome
from fuzzer.triggers.facts import facts
from strategies.model.case import Case
from strategies.model.dtypes import EPSILON
from strategies.model.operator import Operator

ROUNDINGS = 4  # times the tolerance: the oracle allows for a side's own rounding too


def shows(op: Operator, failure: Failure, rivals: Collection[Finding], trial: Trial) -> bool | None:
    """True if the trial has the failure's bug, and False if it could have had it, and is right.

    None says nothing, as when the operator has no kernel for the dtype. So what it demands anyway is never a need.
    `rivals` are the operator's other findings.
    """
    if trial.case.broken not in (None, failure.case.broken):
        return None
    if found := same_failure(failure, trial):
        return None if _is_another_bug(op, failure, rivals, found) else True
    is_wrong = any(each.side == failure.verdict.side or each.kind in ("crash", "hang") for each in trial.verdicts)
    return None if is_wrong or not _could_have_failed(op, failure, trial) else False


def _is_another_bug(op: Operator, failure: Failure, rivals: Collection[Finding], found: Failure) -> bool:
    own = facts(op, found.case)
    if found.case == failure.case or not rivals:
        return False
    is_its_own = facts(op, failure.case).keys() <= own.keys() and stable_detail(found) == stable_detail(failure)
    return not is_its_own and any(rival.covers(found, own) for rival in rivals)


def _could_have_failed(op: Operator, failure: Failure, trial: Trial) -> bool:
    case, kind, outcome = trial.case, failure.verdict.kind, trial.outcome(failure.verdict.side)
    if case.broken or (failure.at_fault.died and failure.other.status == trial.reference.status == "raised"):
        other = trial.outcome(OTHER[failure.verdict.side])
        if other.status == failure.other.status == "raised" and other.stable_error != failure.other.stable_error:
            return False  # it is invalid in another way, and may be refused before the bug is reached
        refuses = outcome.status == "raised" and not is_excused(case, outcome)
        return refuses or (failure.at_fault.died and outcome.status == "returned")
    if kind == "accepts" or not trial.compared or not fits_in_place(op, case, trial.reference):
        return False
    if _is_in_doubt(op, failure, trial):
        return False
    if failure.at_fault.died:
        is_retyped = case.dtype != failure.case.dtype  # damage to the heap shows or not with the size of an element
        return not (outcome.error or (is_retyped and failure.at_fault.damages_the_heap))
    if kind in ("rejects", "dtype", "structure", "mutation"):
        return True
    if kind == "gradient" and not (outcome.gradients and trial.reference.gradients):
        return False
    if kind == "gradient" and not is_differentiable(op, case, trial.subject, trial.reference):
        return False
    if _is_right_by_luck(failure, trial) or _has_other_limits(op, failure, trial.case):
        return False
    return (_has_elements(trial, outcome) or not _has_elements(failure.trial, failure.at_fault)) and is_specified(
        op, case
    )


def _has_elements(trial: Trial, outcome: Outcome) -> bool:
    return all(array.size for array in (*trial.case.operands, *outcome.outputs))


def _is_right_by_luck(failure: Failure, trial: Trial) -> bool:
    """A result that is always 0, or missing, is right where it should be 0. As booleans, most numbers are equal."""
    verdict = failure.verdict
    if verdict.kind == "value" and trial.case.dtype == "bool" != failure.case.dtype:
        return True
    if not verdict.expected or (failure.actual and failure.actual.values.any()):
        return False
    arrays = (trial.reference.gradients if verdict.kind == "gradient" else trial.reference.outputs) or ()
    same = arrays[verdict.position : verdict.position + 1] if trial.case.frozen == failure.case.frozen else arrays
    return not any(each and each.values.any() for each in same)


def _has_other_limits(op: Operator, failure: Failure, case: Case) -> bool:
    """Whether its dtype has too few digits for the same error to show, or too wide a range for the same extremes."""
    (got, wanted), dtype = failure.wrong_values, case.dtype
    own = coarsest(*(each.dtype for each in (*failure.case.operands, *failure.at_fault.outputs)))
    if not (got.size and own and dtype in TOLERANCES) or EPSILON[dtype] == EPSILON[own]:
        return False
    if EPSILON[dtype] < EPSILON[own]:
        overflows = not (np.isfinite(got).all() and got.all())
        return overflows and not facts(op, failure.case).keys().isdisjoint(("large", "tiny"))
    with np.errstate(all="ignore"):
        return not differing(got, wanted, ROUNDINGS * rounding_tolerance(wanted, dtype)).any()


@np.errstate(all="ignore")
def _is_in_doubt(op: Operator, failure: Failure, trial: Trial) -> bool:
    """The sides differ, and the oracle lets that pass. A gross error can hide there, or one that a diff's base has."""
    results, kind = op.results, failure.verdict.kind
    pairs = list(zip(trial.subject.outputs, trial.reference.outputs, strict=False))
    if any(one.shape != other.shape or (kind == "dtype" and one.dtype != other.dtype) for one, other in pairs):
        return True
    if results.random or results.invariant or results.equivalent or is_numerical(failure):
        return False
    gradients = zip(trial.subject.gradients or (), trial.reference.gradients or (), strict=False)
    pairs += [(a, b) for a, b in gradients if kind == "gradient" and a and b and a.shape == b.shape]
    return any(
        differing(a.values, b.values, ROUNDINGS * rounding_tolerance(b.values, coarsest(a.dtype, b.dtype))).any()
        for a, b in pairs
    )
