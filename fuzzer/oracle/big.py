"""Arbitration for a big call, whose small one is right."""

import numpy as np

from fuzzer.oracle.arbitration import Dispute, at_a_limit
from fuzzer.oracle.tolerance import differing, magnitude, saturated
from fuzzer.oracle.verdict import Inquiry, Side, Verdict
from strategies.draw.tiling import bytes_needed
from strategies.model.case import Array, BigCall, Case
from strategies.model.dtypes import INEXACT
from strategies.model.edits import widened
from strategies.model.operator import Operator

BIG_ERROR = 0.02  # of the largest element. Rounding over millions of terms stays far below it, and saturation does not.


def only_a_gross_error(op: Operator, case: Case, dispute: Dispute) -> Inquiry[Verdict | None]:
    """Its float64 run is the only one more that it can afford, if that."""
    wide, truth = widened(op, case, integers=True), None
    if not op.results.exact and isinstance(wide, BigCall) and bytes_needed(wide) <= wide.recipe.memory:
        [truth] = yield from dispute.ask([wide])
    if truth is None and op.results.accumulates:  # the reference's own sum may be the one that is off
        return None
    basis, right = (
        ("exact" if op.results.exact else "", dispute.reference.values) if truth is None else ("float64", truth)
    )
    dtype = dispute.reference.dtype if truth is None else {"f": "float64", "c": "complex128"}.get(right.dtype.kind)
    tolerance = dispute.tolerance
    if dispute.reference.dtype in INEXACT and not op.results.exact:
        tolerance = tolerance + BIG_ERROR * magnitude(right).max()
    tolerance = np.where(at_a_limit(right, tolerance, dispute.actual.dtype, False), np.inf, tolerance)
    suspects: tuple[tuple[Side, Array], ...] = (("subject", dispute.actual), ("reference", dispute.reference))
    for side, result in suspects:
        # A side is not blamed for an error that the other one shares.
        apart = differing(dispute.actual.values, dispute.reference.values, tolerance)
        expected, allowed = saturated(right, result.dtype), np.where(apart, tolerance, np.inf)
        if differing(result.values, expected, allowed).any():
            return dispute.verdict(side, Array.of(expected, dtype or dispute.reference.dtype), allowed, basis)
    return None
