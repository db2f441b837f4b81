"""A symptom says how a failure goes wrong, whatever its case."""

import numpy as np
from msgspec import Struct

from fuzzer.oracle.kinds import BESIDE_THE_VALUES, Fault
from fuzzer.oracle.second_looks.spelled import GRADIENTS, structure_in_words
from fuzzer.oracle.tolerance import magnitude
from fuzzer.oracle.verdict import Failure, Side, Trial
from fuzzer.targets.outcome import CORRUPTION, Outcome
from strategies.model.case import BigCall, Case, Program
from strategies.model.dtypes import INEXACT, RANGE
from strategies.model.modes import TORCH_NAME

FLOAT32_LIMIT = RANGE["float32"][1]  # where kernels start a search for the maximum, whatever the dtype
AT_THE_LIMIT = "float32's limit"
UNKNOWN = "unknown"


class Symptom(Struct, frozen=True, omit_defaults=True):
    """Triggers store these."""

    fault: Fault
    side: Side
    how: str = ""  # the signal, the error without its numbers, the ulps that were allowed, or a key of a wrong result
    frame: str = ""  # of a crash. It is known only once a run has asked for the stack.
    big: bool = False  # a big call runs only if its small one is right

    def fits(self, other: "Symptom") -> bool:
        """They are equal as far as both are known. Damage to the heap kills anywhere, and by any signal."""
        if (self.fault, self.side, self.big) != (other.fault, other.side, other.big):
            return False
        in_one_frame = self.frame == other.frame or not (self.frame and other.frame)
        return (self.how == other.how and in_one_frame) or not {self.how, other.how}.isdisjoint((CORRUPTION, UNKNOWN))


def symptom_of(failure: Failure) -> Symptom:
    verdict, reading = failure.verdict, failure.at_fault.reading
    frame = reading.frame if verdict.kind == "crash" and not reading.frame_is_shared else ""
    return Symptom(verdict.fault, verdict.side, _how(failure), frame, isinstance(failure.case, BigCall))


def _how(failure: Failure) -> str:
    verdict, case = failure.verdict, failure.case
    if verdict.kind == "crash":
        return failure.at_fault.error
    if failure.is_about_an_error:
        return failure.at_fault.stable_error
    if verdict.is_of_precision:
        return str(verdict.ulps)
    if verdict.kind == "structure":
        return structure_in_words(failure) if verdict.position != GRADIENTS else "requires_grad"
    if verdict.kind == "dtype":
        if not failure.trial.compared:  # the reference has answered only without gradients, and the trial lacks that
            return UNKNOWN
        return "ignored" if failure.other.outputs[verdict.position].dtype in case.args.values() else ""
    if not verdict.expected or isinstance(case, Program):  # its numbers say more of its later steps than of its bug
        return ""
    if (actual := failure.actual) is None:
        return "missing"
    # Where the wrong result is an index, the value that it points to is the first output.
    got, may_be_an_index = failure.wrong_values[0], verdict.kind == "value" and verdict.position
    points_at_the_limit = may_be_an_index and (magnitude(failure.at_fault.outputs[0].values) == FLOAT32_LIMIT).any()
    if got.size and (points_at_the_limit or ((abs(got) == FLOAT32_LIMIT).all() and not _is_given_the_limit(case))):
        return AT_THE_LIMIT
    if actual.dtype not in INEXACT or not got.size:
        return ""
    return "NaN" if np.isnan(got).all() else "" if got.any() else "zero"


def _is_given_the_limit(case: Case) -> bool:
    return any((magnitude(operand.values) == FLOAT32_LIMIT).any() for operand in case.operands)


def same_failure(failure: Failure, trial: Trial) -> Failure | None:
    """For a trial of an edited case: its failure, if that is still this one, and has not slipped into invalid input."""
    if (edited := trial.failure_like(failure.verdict)) is None:
        return None
    if failure.at_fault.died and failure.other.status == "returned" and edited.other.status != "returned":
        return None
    keeps_its_reason = failure.verdict.kind == "accepts" or (failure.case.broken and edited.other.status == "raised")
    if keeps_its_reason and failure.other.stable_error != edited.other.stable_error:
        return None
    if has_no_answer(edited) and not has_no_answer(failure):  # where libraries differ by convention
        return None
    return edited if _follows_the_edit(failure, edited) or symptom_of(failure).fits(symptom_of(edited)) else None


def has_no_answer(failure: Failure) -> bool:
    """Whether the right result is NaN though the input is finite, as for a mean of nothing."""
    if failure.verdict.kind != "value" or not failure.wrong_places.size or isinstance(failure.case, Program | BigCall):
        return False
    is_finite = all(np.isfinite(operand.values).all() for operand in failure.case.operands)
    return is_finite and bool(np.isnan(failure.wrong_values[1]).all())


def may_repeat(failure: Failure, case: Case, outcome: Outcome) -> bool:
    """Whether an edited case can have this failure, as far as the outcome of the side at fault tells."""
    if not failure.is_about_an_error:
        return outcome.status == failure.at_fault.status
    is_respelled = _spelling(failure.case) != _spelling(case)
    return bool(outcome.error) and (is_respelled or outcome.stable_error == failure.at_fault.stable_error)


def _follows_the_edit(failure: Failure, edited: Failure) -> bool:
    """Wrong numbers change with the input, and each form of a call has its own wording of an error."""
    if failure.at_fault.died:
        return False
    if failure.is_about_an_error or edited.is_about_an_error:
        return _spelling(failure.case) != _spelling(edited.case)
    return failure.verdict.kind not in BESIDE_THE_VALUES


def _spelling(case: Case) -> tuple[object, ...]:
    return case.form, case.alias, *(mode for mode in case.modes if mode.key == TORCH_NAME)
