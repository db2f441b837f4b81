"""Judges a pair whose subject is the library with more authority, such as PyTorch against Paddle.

The oracle takes the reference's float64 result for the truth, and its conventions for the right ones. So results are
judged with the sides exchanged, and the same library is blamed whichever is the subject. What only a subject is asked
to do, such as to write in place, is still judged as the subject's.
"""

from msgspec.structs import replace

from fuzzer.oracle.arbitration import Arbiter, Presumption, arbitrate, presume_nothing, presuming
from fuzzer.oracle.effects import outcomes_differ
from fuzzer.oracle.judge import in_widest_dtypes, judge
from fuzzer.oracle.programs.judge import judge_program
from fuzzer.oracle.verdict import OTHER, Inquiry, T, Trial, Verdict
from fuzzer.targets.outcome import Outcome
from strategies.model.call_forms import WRITING_FORMS
from strategies.model.case import Case
from strategies.model.operator import Operator


def judge_in_a_mirror(
    op: Operator,
    case: Case,
    subject: Outcome,
    reference: Outcome,
    arbiter: Arbiter,
    autocast: str | None,
    is_known: Presumption,
) -> Inquiry[list[Verdict]]:
    as_it_stands = judge(op, case, subject, reference, arbiter, autocast)
    if subject.status != "returned" or case.broken or reference.died:
        return (yield from as_it_stands)
    plain = case.in_form(op.forms[0]) if case.form in WRITING_FORMS else case
    if reference.status != "returned":  # a plainer call answers for it, on which the two must agree to begin with
        verdicts = yield from as_it_stands
        return verdicts if verdicts and (yield from _agree_in_widest_dtypes(op, plain, autocast)) else []
    [own] = (yield "subject", [plain]) if plain != case else [subject]
    exchanged = judge(op, plain, reference, replace(own, changed=()), presuming(is_known, arbiter), autocast)
    if verdicts := list(map(_mirrored, (yield from _with_the_sides_exchanged(exchanged)))):
        return [] if outcomes_differ(own, subject) else verdicts  # the plain call shows it, in its own cases
    is_its_own = subject.changed or subject.error or op.results.random or outcomes_differ(own, subject)
    return (yield from as_it_stands) if is_its_own else []


def judge_program_in_a_mirror(op: Operator, trial: Trial) -> Inquiry[Trial]:
    if not trial.compared:
        return (yield from judge_program(op, trial, presume_nothing))
    exchanged = judge_program(op, Trial(trial.case, trial.reference, trial.subject), presume_nothing)
    judged = yield from _with_the_sides_exchanged(exchanged)
    verdicts = tuple(map(_mirrored, judged.verdicts))
    return replace(judged, subject=trial.subject, reference=trial.reference, verdicts=verdicts)


def _agree_in_widest_dtypes(op: Operator, case: Case, autocast: str | None) -> Inquiry[bool]:
    wide = replace(in_widest_dtypes(case), grad=False)
    [subject], [reference] = (yield "subject", [wide]), (yield "reference", [wide])
    return not (yield from judge(op, wide, subject, reference, arbitrate, autocast))


def _mirrored(verdict: Verdict) -> Verdict:
    return replace(verdict, side=OTHER[verdict.side], mirrored=True)


def _with_the_sides_exchanged(inquiry: Inquiry[T]) -> Inquiry[T]:
    try:
        side, cases = next(inquiry)
        while True:
            side, cases = inquiry.send((yield OTHER[side], cases))
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
