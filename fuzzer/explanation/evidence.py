"""What one more trial says about a finding's trigger."""

from collections.abc import Collection

from fuzzer.findings.finding import Finding
from fuzzer.findings.wrong_numbers import stable_detail
from fuzzer.oracle.gradients import is_differentiable
from fuzzer.oracle.judge import fits_in_place, is_excused, is_specified
from fuzzer.oracle.kinds import HIDDEN_BY
from fuzzer.oracle.symptom import same_failure
from fuzzer.oracle.verdict import Failure, Trial
from fuzzer.targets.outcome import Outcome
from fuzzer.triggers.facts import facts
from strategies.model.operator import Operator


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
        refuses = outcome.status == "raised" and not is_excused(case, outcome)
        return refuses or (failure.at_fault.died and outcome.status == "returned")
    if kind == "accepts" or not trial.compared or not fits_in_place(op, case, trial.reference):
        return False
    if failure.at_fault.died:
        return not outcome.error
    if kind in ("rejects", "dtype", "mutation"):
        return True
    if kind == "gradient" and not (outcome.gradients and trial.reference.gradients):
        return False
    if kind == "gradient" and not is_differentiable(op, case, trial.subject, trial.reference):
        return False
    return (_has_elements(trial, outcome) or not _has_elements(failure.trial, failure.at_fault)) and is_specified(
        op, case
    )


def _has_elements(trial: Trial, outcome: Outcome) -> bool:
    return all(array.size for array in (*trial.case.operands, *outcome.outputs))
