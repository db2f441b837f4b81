"""How a failure goes wrong, as opposed to what it needs. Two failures of one operator that go wrong in the same
peculiar way are one bug, whatever their inputs.
"""

import numpy as np

from fuzzer.oracle.tolerance import magnitude
from fuzzer.oracle.verdict import Failure
from strategies.model.dtypes import INEXACT, RANGE, Values

FLOAT32_LIMIT = RANGE["float32"][1]  # where kernels start a search for the maximum, whatever the dtype
IMPRECISE = 1e-4  # a relative error below this is lost digits, not a wrong formula
ROUGH = 1e-2  # and below this it can be, where a step ran in half precision or terms cancel


def stable_detail(failure: Failure) -> str:
    """What names a bug whatever its case: the top native frame, the error without numbers, or a peculiar result."""
    outcome, verdict = failure.at_fault, failure.verdict
    if outcome.exited:  # a library that ends the process has a routine for each dtype
        return outcome.error
    if outcome.died:
        return f"{outcome.error} in {outcome.reading.frame}" if outcome.reading.frame else ""
    if outcome.error and verdict.kind in ("rejects", "gradient"):
        return outcome.stable_error
    got, wanted = wrong_values(failure)
    if not got.size:
        return ""
    if np.isnan(got).all() and (verdict.kind == "gradient" or verdict.side == "reference"):
        return "NaN"
    # Where the wrong result is an index, the value that it points to is the first output.
    values = outcome.outputs[0].values if verdict.kind == "value" and verdict.position else None
    if (abs(got) == FLOAT32_LIMIT).all() or (values is not None and (abs(values) == FLOAT32_LIMIT).any()):
        return "float32's limit"
    if verdict.kind == "gradient" and not got.any():
        return "zero"
    with np.errstate(all="ignore"):
        # Which inputs push a small error over the tolerance is chance, so a trigger would split one bug into many.
        if (abs(got - wanted) < IMPRECISE * abs(wanted)).all():
            return "imprecise"
        twins = {"negated": -wanted, "conjugated": wanted.conj()}
        return next((name for name, twin in twins.items() if (abs(got - twin) < IMPRECISE * abs(wanted)).all()), "")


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
