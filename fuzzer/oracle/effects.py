"""What a change did to one case. Each function takes the trials of the head and of the base against the reference."""

import numpy as np
from msgspec.structs import replace

from fuzzer.oracle.gradients import is_differentiable
from fuzzer.oracle.judge import fits_in_place, is_specified
from fuzzer.oracle.kinds import BESIDE_THE_VALUES, HIDDEN_BY, Fault, Kind
from fuzzer.oracle.tolerance import differing, magnitude
from fuzzer.oracle.verdict import Failure, Trial, Verdict
from fuzzer.targets.outcome import Outcome
from strategies.model.case import Array
from strategies.model.operator import Operator

WITHOUT_A_RESULT: tuple[Kind, ...] = ("crash", "hang", "rejects")
GROSSLY = 0.01  # of the largest element


def outcomes_differ(one: Outcome, other: Outcome) -> bool:
    """Two errors count as alike, since releases reword them."""
    if one.status != "returned" or other.status != "returned":
        return one.status != other.status
    return any(getattr(one, part) != getattr(other, part) for part in ("outputs", "gradients", "changed", "structure"))


def is_suspect(trial: Trial) -> bool:
    """Whether the other build's trial is needed to say what the change did."""
    outcome = trial.subject
    refused = outcome.reading.excuse or (outcome.status == "raised" and trial.case.integers_as_tensors)
    return bool(trial.verdicts or refused or (trial.case.grad and outcome.gradients is None))


def broken(op: Operator, head: Trial, base: Trial) -> tuple[Verdict, ...]:
    return _faults_of_its_own(head, base) or _in_other_elements(head, base) or _lost_support(op, head, base)


def fixed(op: Operator, base: Trial, head: Trial) -> tuple[Verdict, ...]:
    return _faults_of_its_own(base, head)


def undecided(op: Operator, between: Trial, head: Trial, base: Trial) -> tuple[Verdict, ...]:
    """Of the head's differences from the base, those where both are wrong, or the reference has no answer."""
    if head.case.broken or not outcomes_differ(head.subject, base.subject):
        return ()
    both_wrong = _faults(head) and _faults(base)
    unjudged = head.reference.status != "returned" and not (_faults(head) or _faults(base))
    decided = {each.fault for each in (*broken(op, head, base), *fixed(op, base, head))}
    differences = (each for each in between.verdicts if each.side == "subject" and each.fault not in decided)
    return tuple(differences) if both_wrong or unjudged else ()


def lost_beside_the_reference(op: Operator, trial: Trial) -> tuple[Verdict, ...]:
    """For a call that the subject is known to have had, so that the reference can stand in for the base."""
    return _lost_support(op, trial, Trial(trial.case, trial.reference, trial.reference))


def lacks_support(op: Operator, trial: Trial, kind: Kind) -> bool:
    """Whether it looks as a lost call or a lost derivative does, and so gets no verdict from the oracle alone."""
    outcome = trial.subject
    if trial.case.steps:
        return False
    if kind == "gradient":
        if outcome.status != "returned" or outcome.gradients:
            return False
        is_judged = trial.reference.gradients and is_differentiable(op, trial.case, outcome, trial.reference)
        return bool(outcome.reading.excuse or not (outcome.error and is_judged))
    return (
        kind == "rejects"
        and outcome.status == "raised"
        and bool(outcome.reading.excuse or trial.case.integers_as_tensors)
    )


def _faults(trial: Trial) -> set[Fault]:
    return {each.fault for each in trial.verdicts if each.side == "subject"}


def _faults_of_its_own(trial: Trial, other: Trial) -> tuple[Verdict, ...]:
    return tuple(each for each in trial.verdicts if each.side == "subject" and _is_free_of(each.fault, other))


@np.errstate(all="ignore")
def _in_other_elements(head: Trial, base: Trial) -> tuple[Verdict, ...]:
    """Both are wrong, but the head also in elements that the base has right. Lost digits move about, so grossly."""
    for verdict in head.verdicts:
        now, before = (Failure(trial, verdict).actual for trial in (head, base))
        expected, tolerance = verdict.expected, verdict.tolerance
        if verdict.side != "subject" or verdict.random or not (now and before and expected and tolerance):
            continue
        if now.shape == before.shape == expected.shape and verdict.fault in _faults(base):
            was_right = ~differing(before.values, expected.values, tolerance.values) & np.isfinite(expected.values)
            allowed = np.where(
                was_right, tolerance.values + GROSSLY * magnitude(expected.values).max(initial=0), np.inf
            )
            if differing(now.values, expected.values, allowed).any():
                return (replace(verdict, tolerance=Array.of(allowed, "float64")),)
    return ()


def _is_free_of(kind: Fault, trial: Trial) -> bool:
    """A build that lacks the call or the dtype shows nothing. Nor does one with a fault that would hide this one."""
    outcome = trial.subject
    hiding = ("shape", "value", "gradient") if kind in WITHOUT_A_RESULT else HIDDEN_BY.get(kind, ())
    if outcome.reading.excuse or _faults(trial) & {kind, *hiding, *WITHOUT_A_RESULT}:
        return False
    if outcome.status == "raised":
        return kind in ("crash", "hang", "accepts")
    # On invalid input, it is chance whether a kernel without a check returns or dies.
    return (
        outcome.status == "returned" and not trial.case.broken and ("gradient" not in kind or bool(outcome.gradients))
    )


def _lost_support(op: Operator, head: Trial, base: Trial) -> tuple[Verdict, ...]:
    """The oracle excuses a build that lacks a call, a dtype or a derivative. That does not hold if the base had it."""
    case, now, before = head.case, head.subject, base.subject
    if case.steps:  # what a program's call has lost is that operator's finding
        return ()
    if case.broken or before.status != "returned" or _faults(base) - BESIDE_THE_VALUES or not is_specified(op, case):
        return ()
    if not all(operand.size for operand in case.operands):  # an empty tensor often bypasses the kernel
        return ()
    if case.form == "inplace" and not (base.compared and fits_in_place(op, case, base.reference)):
        return ()
    if now.status == "raised":
        return (Verdict("rejects"),) if now.reading.excuse or case.integers_as_tensors else ()
    if now.status != "returned" or now.gradients is not None or case.order > 1 or _faults(head) - BESIDE_THE_VALUES:
        return ()
    for position, gradient in enumerate(before.gradients or ()):
        if gradient and now.error:
            return (Verdict("gradient"),)
        if gradient:
            return (Verdict("gradient", "subject", position, gradient, Array.of(np.zeros(gradient.shape), "float64")),)
    return ()
