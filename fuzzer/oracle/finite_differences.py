"""Finite differences in float64, which say whose gradient is wrong without trusting either backward pass.

One element of the input moves up and down by two steps of different length, and the reference's forward pass gives
the slope on each side. Where the slopes of the two sides do not close in on each other as the step shrinks, the
function has a kink or a tie there, and no derivative to get wrong.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from fuzzer.oracle.tolerance import differing, magnitude
from fuzzer.oracle.verdict import OTHER, Inquiry, Side, Verdict
from fuzzer.runner.upstream import upstream_values
from fuzzer.targets.outcome import Outcome
from strategies.model.case import Array, Case
from strategies.model.dtypes import COMPLEX, EPSILON, INEXACT
from strategies.model.edits import widened, with_element
from strategies.model.operator import Operator

STEP = 2**-16  # relative to the element. Near the cube root of float64's epsilon, the best for a central difference.
SHORTER = 8  # the ratio of the two steps
SMALLEST_SCALE = 2**-4  # the step of an element that is 0
# Each disputed element costs four runs. After the first few, only those with another value are examined, since
# elements with one value tend to share a kink.
FIRST_PLACES, MOST_PLACES = 4, 64
# One side is right if it is this many times closer to the slope than the two sides are to each other.
CLEAR_MARGIN = 100


class Slope(NamedTuple):
    value: complex
    error: float
    kink: bool


def weigh_slopes(op: Operator, case: Case, verdict: Verdict, given: Mapping[Side, Array]) -> Inquiry[Verdict | None]:
    """The verdict on one input's gradient, dropped if it is about kinks, or turned if the other side is wrong."""
    assert verdict.expected
    assert verdict.tolerance
    accused, other = given[verdict.side], given[OTHER[verdict.side]]
    name, tolerance = list(op.differentiated(case))[verdict.position], verdict.tolerance.values.copy()
    disputed = np.flatnonzero(differing(accused.values, verdict.expected.values, tolerance))
    _, distinct = np.unique(dict(case.tensors)[name].values.ravel()[disputed], return_index=True)
    for place in np.union1d(disputed[:FIRST_PLACES], disputed[distinct])[:MOST_PLACES]:
        slope = yield from slope_at(op, case, name, place, "reference")
        ours, theirs = (complex(array.values.flat[place]) for array in (accused, other))
        if slope and slope.kink and np.isfinite(ours):
            tolerance.flat[place] = np.inf
            continue
        if slope and not slope.kink and CLEAR_MARGIN * (abs(ours - slope.value) + slope.error) < abs(ours - theirs):
            only_here = np.full(tolerance.shape, np.inf)
            only_here.flat[place] = abs(ours - theirs) / 2
            side = OTHER[verdict.side]
            return replace(
                verdict, side=side, expected=accused, tolerance=Array.of(only_here, "float64"), basis="slope"
            )
        return replace(verdict, tolerance=Array.of(tolerance, "float64"))
    return None


def slope_at(op: Operator, case: Case, name: str, place: int, side: Side) -> Inquiry[Slope | None]:
    """None where that side gives no finite result nearby. A higher derivative is the slope of the one before it."""
    wide = replace(widened(op, case, integers=False), grad=case.order > 1, order=max(case.order - 1, 1))
    tensor = dict(wide.tensors)[name]
    start = tensor.values.flat[place]
    step = STEP * (abs(start) or SMALLEST_SCALE)
    moves = np.array([step, -step, step / SHORTER, -step / SHORTER])
    directions = (1, 1j) if tensor.dtype in COMPLEX else (1,)
    moved = [with_element(wide, name, tensor, place, start + way * move) for way in directions for move in moves]
    if name in op.gradients.tangents:
        alone = np.eye(1, tensor.size, place).reshape(tensor.shape) * sum(directions)
        if (op.gradients.tangents[name](alone, op.bind(wide)) != alone).any():
            return None  # one element cannot move alone, as in a symmetric matrix, even if its triangle is never read
    outcomes = yield side, [wide, *moved]
    weighted = [_weighted(outcome, wide) for outcome in outcomes]
    if not np.isfinite(weighted).all():
        return None
    (here, size), nearby = weighted[0], np.array([total for total, _ in weighted[1:]])
    slopes = (nearby.reshape(-1, 4) - here) / moves
    rounding = 16 * EPSILON["float64"] * size * SHORTER / step
    long_jump, short_jump = abs(slopes[:, 0] - slopes[:, 1]), abs(slopes[:, 2] - slopes[:, 3])
    long, short = slopes[:, :2].mean(1), slopes[:, 2:].mean(1)
    kink = bool((short_jump > long_jump / 2 + rounding).any())
    return Slope(complex(*short), rounding + abs(long - short).sum(), kink)


def _weighted(outcome: Outcome, case: Case) -> tuple[float, float]:
    """The number whose gradient the backward pass gives, and the sum of its terms' sizes."""
    arrays = outcome.gradients if case.grad else outcome.outputs
    if not arrays:
        return np.nan, np.nan
    terms = [
        array.values * np.conj(upstream_values(array.shape, array.dtype in COMPLEX, case.seed, case.upstream))
        for array in arrays
        if array and array.dtype in INEXACT
    ]
    return sum(term.real.sum() for term in terms), sum(magnitude(term).sum() for term in terms)
