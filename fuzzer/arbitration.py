"""Decides whether a difference in values is more than rounding and conditioning explain, and which side is off.

The reference reruns the case in float64, which stands for the truth, and again with its inputs nudged by one unit in
their last place. How far the nudges move the result is how far an honest implementation may land from the truth.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from fuzzer.closeness import differing, magnitude, rounding_tolerance, saturated
from fuzzer.verdict import Side
from strategies.case import Array, Case, Tensor
from strategies.dtypes import COMPLEX, EPSILON, FLOATS, INEXACT, RANGE, Values, within_range
from strategies.operator import Operator

# An implementation made of a few rounded steps acts like an exact one on inputs that are off by this many units.
ROUNDED_STEPS = 4
# The largest upstream gradient. A backward formula that starts from the rounded output is off by a unit of that.
UPSTREAM_SCALE = 8
# Which way each nudge goes: all up, all down, operands against each other, then element by element.
NUDGES = 8


class Ruling(NamedTuple):
    side: Side
    expected: Array
    tolerance: Array


def widened(case: Case, *, integers: bool) -> Case:
    """The case in float64 or complex128. With `integers`, integer and bool operands become float64 too."""

    def widen(_: str, tensor: Tensor) -> Tensor:
        if tensor.role != "data" or not (integers or tensor.dtype in INEXACT):
            return tensor
        return tensor.holding(tensor.values, "complex128" if tensor.dtype in COMPLEX else "float64")

    wide = case.map_tensors(widen)
    return wide.with_args({"dtype": "float64"}) if case.args.get("dtype") in FLOATS else wide


def nudged(wide: Case, precision: str, *, across_zero: bool) -> list[Case]:
    """`across_zero` moves zeros too, which shows a kink there. For values a zero is exact, as an infinity is."""
    step, rng = EPSILON[precision], np.random.default_rng(0)
    places = {name: place for place, (name, _) in enumerate(wide.tensors())}

    def nudge(name: str, tensor: Tensor, number: int) -> Tensor:
        if tensor.role != "data" or tensor.dtype not in INEXACT:
            return tensor
        parts = tensor.values.ravel().view(np.float64)
        if number < 4:
            signs = np.full(parts.shape, (-1.0) ** (number + places[name] * (number // 2)))
        else:
            signs = rng.choice((-1.0, 1.0), parts.shape)
        moved = parts + signs * step * np.where(across_zero & (parts == 0), step, magnitude(parts))
        moved = np.where((parts == 0) & (not across_zero), parts, moved)  # keeps the sign of -0.0
        return Tensor(tensor.dtype, tensor.shape, moved.tobytes(), "scalar" if tensor.layout == "scalar" else "contiguous")

    return [wide.map_tensors(partial(nudge, number=number)) for number in range(NUDGES)]


def rule_on(
    op: Operator,
    case: Case,
    results: tuple[Array, Array],
    truth: Values,
    neighbours: Sequence[Values],
    precision: str,
    *,
    gradient: bool,
) -> Ruling | None:
    """`results` are the subject's and the reference's. `neighbours` are the truths at the nudged inputs."""
    actual, reference = results
    spread = np.zeros(truth.shape)
    for neighbour in neighbours:
        # A nudge out of the domain, or away from a pole, says nothing about rounding.
        spread = np.maximum(spread, magnitude(neighbour.astype(np.complex128) - truth))
    if truth.dtype.kind in "biu":
        tolerance = np.where(spread > 0, np.inf, 0.0)
    else:
        terms = max(operand.size for operand in case.operands()) if op.accumulates or gradient else 0
        tolerance = rounding_tolerance(truth, precision) + (ROUNDED_STEPS + math.sqrt(terms)) * spread
        if gradient:
            tolerance = np.where(np.isfinite(truth), tolerance + 2 * UPSTREAM_SCALE * EPSILON[precision], np.inf)
        tolerance = _open_at_the_limits(truth, tolerance, actual.dtype, gradient)
    expected = saturated(truth, actual.dtype)
    # Where the two sides agree with each other there is no difference to explain.
    agreed = ~differing(actual.values, reference.values, rounding_tolerance(reference.values, precision))
    tolerance = np.where(agreed, np.inf, tolerance)
    sides: tuple[tuple[Side, Array], ...] = (("subject", actual), ("reference", reference))
    for side, result in sides:
        if differing(result.values, expected if side == "subject" else saturated(truth, result.dtype), tolerance).any():
            dtype = {"f": "float64", "c": "complex128"}.get(truth.dtype.kind, reference.dtype)
            return Ruling(side, Array.of(saturated(truth, result.dtype), dtype), Array.of(tolerance, "float64"))
    return None


def _open_at_the_limits(truth: Values, tolerance: Values, dtype: str, gradient: bool) -> Values:
    """Allows any value where the truth is not a number of `dtype`, or may round to either side of its limit."""
    if dtype not in INEXACT:
        return np.where(within_range(truth.real, dtype), tolerance, np.inf)
    size, limit = magnitude(truth), RANGE[dtype][1]
    if dtype in COMPLEX or gradient:
        # C's rules for complex infinities are optional, and a gradient that overflows is lost either way.
        return np.where(np.isfinite(truth) & (size + tolerance < limit), tolerance, np.inf)
    return np.where(np.abs(size - limit) <= tolerance, np.inf, tolerance)
