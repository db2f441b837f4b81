"""A layer's failure is its function's, if that fails on the same arguments too."""

from msgspec.structs import replace

from fuzzer.codegen.validate import is_valid
from fuzzer.oracle.arbitration import arbitrate
from fuzzer.oracle.judge import judge, plainly_agree
from fuzzer.oracle.second_looks.itself import against_itself
from fuzzer.oracle.verdict import OWN_RESULTS, Inquiry, Trial
from strategies.model.edits import without_gradients
from strategies.model.operator import Operator


def unless_inner(op: Operator, trial: Trial, autocast: str | None) -> Inquiry[Trial]:
    """The trial as it is, or else without its verdicts, and with the call that fails alone."""
    assert op.inner
    inner, is_forward = op.inner.op, trial.subject.status != "crashed" and trial.verdicts[0].kind != "gradient"
    is_against_itself = trial.verdicts[0].basis in OWN_RESULTS
    case = without_gradients(trial.case) if is_forward and not (op.results.random or is_against_itself) else trial.case
    for call in (each for each in op.inner_calls(case) if is_valid(inner, each)):
        [subject], [reference] = (yield "subject", [call]), (yield "reference", [call])
        if plainly_agree(subject, reference):
            continue
        if (yield from judge(inner, call, subject, reference, arbitrate, autocast)) or (
            is_against_itself and (yield from against_itself(inner, Trial(call, subject, reference))).verdicts
        ):
            return replace(trial, verdicts=(), alone=call)
    return trial
