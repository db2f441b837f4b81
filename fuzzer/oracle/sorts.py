"""The judge of each sort of case."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from fuzzer.oracle.arbitration import Arbiter, Presumption, arbitrate, presume_nothing, presuming
from fuzzer.oracle.big import only_a_gross_error
from fuzzer.oracle.bits.exact import can_judge_exactly, judge_exactly
from fuzzer.oracle.judge import judge
from fuzzer.oracle.mirror import judge_in_a_mirror, judge_program_in_a_mirror
from fuzzer.oracle.programs.judge import judge_program
from fuzzer.oracle.verdict import Inquiry, Trial
from strategies.model.case import BigCall, Case, Program
from strategies.model.operator import Operator


class Terms(NamedTuple):
    is_known: Presumption
    autocast: str | None  # the dtype in which a side may choose to compute
    is_mirrored: bool  # the subject is the library with more authority
    is_exact: bool = False  # the reference is


def _call(op: Operator, trial: Trial, terms: Terms, arbiter: Arbiter = arbitrate) -> Inquiry[Trial]:
    run = trial.case, trial.subject, trial.reference
    if terms.is_exact and can_judge_exactly(trial):
        verdicts = yield from judge_exactly(op, trial)
    elif terms.is_mirrored:
        verdicts = yield from judge_in_a_mirror(op, *run, arbiter, terms.autocast, terms.is_known)
    else:
        verdicts = yield from judge(op, *run, presuming(terms.is_known, arbiter), terms.autocast)
    return replace(trial, verdicts=tuple(verdicts))


def _program(op: Operator, trial: Trial, terms: Terms) -> Inquiry[Trial]:
    return judge_program_in_a_mirror(op, trial) if terms.is_mirrored else judge_program(op, trial, terms.is_known)


def _big_call(op: Operator, trial: Trial, terms: Terms) -> Inquiry[Trial]:
    """Running out of time or memory, or being killed for it, only shows that the case was too big."""
    if any(outcome.status == "hung" or outcome.error == "SIGKILL" for outcome in (trial.subject, trial.reference)):
        return trial
    return (yield from _call(op, trial, terms._replace(is_known=presume_nothing), only_a_gross_error))


JUDGES: dict[type[Case], Callable[[Operator, Trial, Terms], Inquiry[Trial]]] = {
    Case: _call,
    Program: _program,
    BigCall: _big_call,
}
