"""What one more trial says about a finding's trigger."""

from collections.abc import Collection

import numpy as np

from fuzzer.findings.finding import Finding
from fuzzer.findings.wrong_numbers import is_numerical, stable_detail
from fuzzer.oracle.gradients import is_differentiable
from fuzzer.oracle.judge import fits_in_place, is_excused, is_specified
from fuzzer.oracle.kinds import HIDDEN_BY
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
    """True if the trial has the failure's bug, and False if it could have had it and has not.

    None says nothing, as when the operator has no kernel for the dtype. So what it demands anyway is never a need.
    `rivals` are the operator's other findings.
    """
    if trial.case.broken not in (None, failure.case.broken):
        return None
    if found := same_failure(failure, trial):
        return None if _is_another_bug(op, failure, rivals, found) else True
    kind = failure.verdict.fault
    hiding = (kind, "crash", "hang", *(() if failure.at_fault.died else ("rejects", *HIDDEN_BY.get(kind, ()))))
    if any(verdict.fault in hiding for verdict in trial.verdicts) or not _could_have_failed(op, failure, trial):
        return None
    return False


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
    if failure.at_fault.died:
        return not outcome.error
    if kind in ("shape", "dtype") and _types(trial.subject) != _types(trial.reference):
        return False  # the oracle has let a difference pass, so it shows no right result
    if kind in ("rejects", "dtype", "mutation"):
        return True
    if kind == "gradient" and not (outcome.gradients and trial.reference.gradients):
        return False
    if kind == "gradient" and not is_differentiable(op, case, trial.subject, trial.reference):
        return False
    if _is_right_by_luck(failure, trial) or _is_too_coarse(failure, trial.case) or _is_in_doubt(op, failure, trial):
        return False
    return (_has_elements(trial, outcome) or not _has_elements(failure.trial, failure.at_fault)) and is_specified(
        op, case
    )


def _types(outcome: Outcome) -> list[tuple[tuple[int, ...], str]]:
    return [(each.shape, each.dtype) for each in outcome.outputs]


def _has_elements(trial: Trial, outcome: Outcome) -> bool:
    return all(array.size for array in (*trial.case.operands, *outcome.outputs))


def _is_right_by_luck(failure: Failure, trial: Trial) -> bool:
    """A result that is always 0, or missing, is right where it should be 0."""
    verdict = failure.verdict
    if not verdict.expected or (failure.actual and failure.actual.values.any()):
        return False
    arrays = (trial.reference.gradients if verdict.kind == "gradient" else trial.reference.outputs) or ()
    same = arrays[verdict.position : verdict.position + 1] if trial.case.frozen == failure.case.frozen else arrays
    return not any(each and each.values.any() for each in same)


def _is_too_coarse(failure: Failure, case: Case) -> bool:
    """Whether its dtype has fewer digits than the failure's, and too few for the very same error to show."""
    (got, wanted), dtype = failure.wrong_values, case.dtype
    own = coarsest(*(each.dtype for each in (*failure.case.operands, *failure.at_fault.outputs)))
    if not (got.size and own and dtype in TOLERANCES) or EPSILON[dtype] <= EPSILON[own]:
        return False
    with np.errstate(all="ignore"):
        return not differing(got, wanted, ROUNDINGS * rounding_tolerance(wanted, dtype)).any()


def _is_in_doubt(op: Operator, failure: Failure, trial: Trial) -> bool:
    """The sides differ, and the oracle puts that down to rounding. A gross error can hide in so wide a tolerance."""
    results, is_about_numbers = op.results, failure.wrong_values[0].size
    if results.random or results.invariant or results.equivalent or not is_about_numbers or is_numerical(failure):
        return False
    own = Failure(trial, failure.verdict)
    one, other = own.result("subject"), own.result("reference")
    if not (one and other and one.shape == other.shape and (dtype := coarsest(one.dtype, other.dtype))):
        return False
    with np.errstate(all="ignore"):
        return bool(differing(one.values, other.values, ROUNDINGS * rounding_tolerance(other.values, dtype)).any())
