"""How a failure goes wrong, as opposed to what it needs. Two failures of one operator that go wrong in the same
peculiar way are one bug, whatever their inputs.
"""

import numpy as np

from fuzzer.oracle.tolerance import magnitude
from fuzzer.oracle.verdict import Failure, Trial
from strategies.model.dtypes import INEXACT, RANGE, Values

FLOAT32_LIMIT = RANGE["float32"][1]  # where kernels start a search for the maximum, whatever the dtype
IMPRECISE = 1e-4  # a relative error below this is lost digits, not a wrong formula
ROUGH = 1e-2  # and below this it can be, where a step ran in half precision or terms cancel
COMPARED = 128  # wrong elements of one failure, each with each of another's


def stable_detail(failure: Failure) -> str:
    """What names a bug whatever its case: the top native frame, the error without numbers, or a peculiar result."""
    outcome, verdict = failure.at_fault, failure.verdict
    if outcome.exited:  # a library that ends the process has a routine for each dtype
        return outcome.error
    if outcome.died:
        return f"{outcome.error} in {outcome.reading.frame}" if outcome.reading.frame else ""
    if outcome.error and _is_about_an_error(failure):
        return outcome.stable_error
    got, wanted = wrong_values(failure)
    if not got.size or failure.case.steps:  # a program's numbers say more of its later steps than of its bug
        return ""
    if np.isnan(got).all() and (verdict.kind == "gradient" or verdict.side == "reference"):
        return "NaN"
    # Where the wrong result is an index, the value that it points to is the first output.
    values = outcome.outputs[0].values if verdict.kind == "value" and verdict.position else None
    if (abs(got) == FLOAT32_LIMIT).all() or (values is not None and (magnitude(values) == FLOAT32_LIMIT).any()):
        return "float32's limit"
    if verdict.kind == "gradient" and not got.any():
        return "zero"
    with np.errstate(all="ignore"):
        # Which inputs push a small error over the tolerance is chance, so a trigger would split one bug into many.
        if (abs(got - wanted) < IMPRECISE * abs(wanted)).all():
            return "imprecise"
        twins = {"negated": -wanted, "conjugated": wanted.conj()}
        return next((name for name, twin in twins.items() if (abs(got - twin) < IMPRECISE * abs(wanted)).all()), "")


def _is_about_an_error(failure: Failure) -> bool:
    """If there is one. What a program raises after its first wrong value has nothing to do with that."""
    return failure.verdict.kind == "rejects" or (failure.verdict.kind == "gradient" and not failure.case.steps)


def may_be_one_bug(one: Failure, other: Failure) -> bool:
    """Of two failures with one symptom. Whatever their cases have in common, these differences make two bugs."""
    if one.verdict.kind == "dtype":
        # Where the reference answered only without gradients, the trial does not hold the right dtype.
        return len({_ignores_its_dtype_argument(each) for each in (one, other) if each.trial.compared}) < 2
    first, second = one.at_fault, other.at_fault
    if one.verdict.kind != "crash" or first.damages_the_heap or second.damages_the_heap:
        return True
    frames = {each.reading.frame for each in (first, second) if not each.reading.frame_is_shared} - {""}
    return first.error == second.error and len(frames) < 2


def same_failure(failure: Failure, trial: Trial) -> Failure | None:
    """The trial's failure, if it has this one's symptom and has not slipped into other, invalid, input."""
    verdict = next((verdict for verdict in trial.verdicts if verdict.symptom == failure.verdict.symptom), None)
    if verdict is None:
        return None
    other = Failure(trial, verdict)
    same_form = (failure.case.form, failure.case.alias) == (trial.case.form, trial.case.alias)
    if failure.at_fault.died:
        same = failure.other.status != "returned" or other.other.status == "returned"
    elif verdict.kind == "accepts":
        same = failure.other.stable_error == other.other.stable_error
    elif _is_about_an_error(failure) and same_form:  # each form has its own wording
        same = failure.at_fault.stable_error == other.at_fault.stable_error
    else:
        same = True
    return other if same and may_be_one_bug(failure, other) else None


def _ignores_its_dtype_argument(failure: Failure) -> bool:
    return failure.other.outputs[failure.verdict.position].dtype in failure.case.args.values()


def _dtypes(failure: Failure) -> list[str]:
    return [array.dtype for array in (*failure.at_fault.outputs, *failure.other.outputs)]


def go_wrong_alike(one: Failure, other: Failure, *, throughout: bool = False) -> bool:
    """Whether they have the same error, the same wrong dtype, or an element that is off by the same amount or share.

    `throughout` asks that of each wrong element of the first.
    """
    if one.verdict.symptom != other.verdict.symptom or not may_be_one_bug(one, other):
        return False
    if one.verdict.kind == "dtype":
        return _dtypes(one) == _dtypes(other)
    (got, wanted), (got_too, wanted_too) = wrong_values(one), wrong_values(other)
    if not (got.size and got_too.size):
        return (got.size, one.at_fault.stable_error) == (got_too.size, other.at_fault.stable_error)

    def close(first: Values, second: Values) -> Values:
        return np.isclose(first[:COMPARED, None], second[:COMPARED], ROUGH, 0, equal_nan=True)

    with np.errstate(all="ignore"):
        errors, errors_too = got - wanted, got_too - wanted_too
        finite = np.isfinite(errors / wanted)[:COMPARED, None]
        same_error = finite & (close(errors, errors_too) | close(errors / wanted, errors_too / wanted_too))
        has_its_like = (same_error | (close(got, got_too) & close(wanted, wanted_too))).any(1)
        return bool(has_its_like.all() if throughout else has_its_like.any())


def wrong_values(failure: Failure) -> tuple[Values, Values]:
    """The elements that are wrong, and what they should be, as complex numbers."""
    actual, expected = failure.actual, failure.verdict.expected
    if actual is None or expected is None:
        return np.zeros(0, complex), np.zeros(0, complex)
    wrong = failure.wrong_places
    return actual.values.ravel()[wrong].astype(complex), expected.values.ravel()[wrong].astype(complex)


def is_numerical(failure: Failure) -> bool:
    """Whether the formula is right, and only loses digits, overflows or underflows."""
    got, wanted = wrong_values(failure)
    if not got.size or not np.isfinite(wanted).all() or not failure.verdict.expected or failure.verdict.random:
        return False
    if not failure.actual or failure.actual.dtype not in INEXACT:
        return stable_detail(failure) == "imprecise"
    with np.errstate(all="ignore"):
        close = abs(got - wanted) < ROUGH * magnitude(failure.verdict.expected.values).max(initial=1)
    return bool((close | np.isinf(got)).all())
