"""What the wrong numbers of a failure look like."""

import numpy as np

from fuzzer.oracle.symptom import AT_THE_LIMIT, symptom_of
from fuzzer.oracle.tolerance import magnitude
from fuzzer.oracle.verdict import Failure
from strategies.model.dtypes import INEXACT, Values

FEW_DIGITS = "imprecise"
IMPRECISE = 1e-4  # a relative error below this is lost digits, not a wrong formula
ROUGH = 1e-2  # and below this it can be, where a step ran in half precision or terms cancel
COMPARED = 128  # wrong elements of one failure, each with each of another's


def stable_detail(failure: Failure) -> str:
    """For a signature and for groups: the top native frame, the error without numbers, or a peculiar result."""
    outcome, verdict = failure.at_fault, failure.verdict
    if outcome.exited:  # a library that ends the process has a routine for each dtype
        return outcome.error
    if outcome.died:
        return f"{outcome.error} in {outcome.reading.frame}" if outcome.reading.frame else ""
    if failure.is_about_an_error:
        return outcome.stable_error
    got, wanted = failure.wrong_values
    if not got.size or failure.case.steps:  # a program's numbers say more of its later steps than of its bug
        return ""
    if np.isnan(got).all() and (verdict.kind == "gradient" or verdict.side == "reference"):
        return "NaN"
    if symptom_of(failure).how == AT_THE_LIMIT:
        return AT_THE_LIMIT
    if verdict.kind == "gradient" and not got.any():
        return "zero"
    with np.errstate(all="ignore"):
        if (abs(got - wanted) < IMPRECISE * abs(wanted)).all():
            return FEW_DIGITS
        twins = {"negated": -wanted, "conjugated": wanted.conj()}
        return next((name for name, twin in twins.items() if (abs(got - twin) < IMPRECISE * abs(wanted)).all()), "")


def are_off_alike(one: Failure, other: Failure, *, throughout: bool = False) -> bool:
    """Whether an element is off by the same amount or share in both. `throughout` asks that of each of the first's.

    This is a closer look than a symptom gives, for cases that lie inside the triggers of two bugs.
    """
    (got, wanted), (got_too, wanted_too) = one.wrong_values, other.wrong_values
    if one.verdict.kind == other.verdict.kind == "dtype":
        return _dtypes(one) == _dtypes(other)
    if not (got.size and got_too.size and one.verdict.fault == other.verdict.fault):
        return got.size == got_too.size == 0 and symptom_of(one).fits(symptom_of(other))

    def close(first: Values, second: Values) -> Values:
        return np.isclose(first[:COMPARED, None], second[:COMPARED], ROUGH, 0, equal_nan=True)

    with np.errstate(all="ignore"):
        errors, errors_too = got - wanted, got_too - wanted_too
        finite = np.isfinite(errors / wanted)[:COMPARED, None]
        same_error = finite & (close(errors, errors_too) | close(errors / wanted, errors_too / wanted_too))
        has_its_like = (same_error | (close(got, got_too) & close(wanted, wanted_too))).any(1)
        return bool(has_its_like.all() if throughout else has_its_like.any())


def _dtypes(failure: Failure) -> list[str]:
    return [array.dtype for array in (*failure.at_fault.outputs, *failure.other.outputs)]


def is_numerical(failure: Failure) -> bool:
    """Whether the formula is right, and only loses digits, overflows or underflows."""
    got, wanted = failure.wrong_values
    if not got.size or not np.isfinite(wanted).all() or not failure.verdict.expected or failure.verdict.random:
        return False
    if not failure.actual or failure.actual.dtype not in INEXACT:
        return stable_detail(failure) == FEW_DIGITS
    with np.errstate(all="ignore"):
        close = abs(got - wanted) < ROUGH * magnitude(failure.verdict.expected.values).max(initial=1)
    return bool((close | np.isinf(got)).all())
