"""Arbitrary precision takes a millisecond for an element, so it gets only small cases."""

import numpy as np

from fuzzer.targets.backend import Backend
from fuzzer.targets.exact.library import EXACT
from fuzzer.targets.parts import Budget, Limits, Process
from strategies.model.case import Case
from strategies.model.edits import without_gradients
from strategies.model.operator import Operator

MOST_ELEMENTS = 64
DTYPES = ({"float16"}, {"float32"}, {"float64"})


def _is_of_real_numbers(op: Operator, case: Case) -> bool:
    """What NaN, the infinities and -0.0 give is a convention, and no matter of arithmetic."""
    if case.elements > MOST_ELEMENTS or {each.dtype for each in case.operands} not in DTYPES:
        return False
    values = np.concatenate([each.values.ravel() for each in case.operands])
    return bool((np.isfinite(values) & ((values != 0) | ~np.signbit(values))).all())


def _without_sums(op: Operator, case: Case) -> Case:
    """The gradient of an operand that is broadcast is a sum, whose terms may cancel."""
    broadcasts = len({tensor.shape for _, tensor in case.inputs}) > 1
    return without_gradients(case) if case.grad and broadcasts else case


BACKEND = Backend(
    "exact",
    EXACT,
    limits=Limits(order=1, views=False, invalid_calls=False, calls=_is_of_real_numbers, adapted=_without_sums),
    budget=Budget(cases_per_sketch=24),
    process=Process(extra_seconds=5.0, install="Install mpmath."),
)
