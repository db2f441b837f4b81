"""Decides whether a difference in values is more than rounding and conditioning explain, and which side is off.

The reference reruns the case in float64, which stands for the truth, and again with its inputs nudged by one unit in
their last place. How far the nudges move the truth, and how far the reference's own rounding strays from it there, is
how far an honest implementation may land from it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec.structs import replace

from fuzzer.oracle.finite_differences import weigh_slopes
from fuzzer.oracle.kinds import Kind
from fuzzer.oracle.tolerance import differing, magnitude, rounding_tolerance, saturated
from fuzzer.oracle.verdict import Inquiry, Side, Verdict
from fuzzer.targets.outcome import Outcome
from strategies.model.case import Array, Case, Tensor
from strategies.model.dtypes import COMPLEX, EPSILON, INEXACT, INTEGERS, RANGE, Values, within_range
from strategies.model.edits import in_the_plainest_way, relaid, widened
from strategies.model.modes import WAYS
from strategies.model.operator import Operator

# An implementation made of a few rounded steps acts like an exact one on inputs that are off by this many units.
ROUNDED_STEPS = 4
# The largest upstream gradient. A backward formula that starts from the rounded output is off by a unit of that.
UPSTREAM_SCALE = 8
# All up, all down, operands against each other both ways, then element by element.
NUDGES = 6
# Terms that cancel exactly still do so after one nudge in three. So a wrong 0 is believed only after this many.
NUDGES_OF_A_ZERO = 20
LONGEST_PLAIN_SUM = 4096  # past this many terms, a kernel is expected to add in blocks
# The reference sets the allowance for rounding, so it is blamed only for an error of another order.
GROSS_ERROR = 100


@dataclass(frozen=True)
class Dispute:
    """Two results that differ by more than `tolerance`: one output of a case, or one input's gradient."""

    kind: Kind
    position: int
    actual: Array
    reference: Array
    tolerance: Values
    precision: str | None  # the coarsest float dtype involved
    pick: Callable[[Outcome, Case], Array | None]  # finds the same result in the outcome of a variant of the case
    terms: float = 0  # of a gradient: how large the terms may be that add up to it

    def verdict(self, side: Side, expected: Array, tolerance: Values, basis: str = "") -> Verdict:
        return Verdict(self.kind, side, self.position, expected, Array.of(tolerance, "float64"), basis=basis)

    def ask(self, cases: list[Case], side: Side = "reference") -> Inquiry[list[Values | None]]:
        outcomes = yield side, cases
        arrays = map(self.pick, outcomes, cases)
        return [array.values if array and array.shape == self.actual.shape else None for array in arrays]


Arbiter = Callable[[Operator, Case, Dispute], Inquiry[Verdict | None]]


# Whether a known finding already accounts for a difference of this kind in this case.
Presumption = Callable[[Kind, Case], bool]


def presume_nothing(kind: Kind, case: Case) -> bool:
    return False


def presuming(is_known: Presumption, otherwise: Arbiter) -> Arbiter:
    """Arbitration costs 15 runs, which a difference that `is_known` is spared."""

    def arbiter(op: Operator, case: Case, dispute: Dispute) -> Inquiry[Verdict | None]:
        if is_known(dispute.kind, case):
            return dispute.verdict("subject", dispute.reference, dispute.tolerance)
        return (yield from otherwise(op, case, dispute))

    return arbiter


def arbitrate(op: Operator, case: Case, dispute: Dispute) -> Inquiry[Verdict | None]:
    exact = dispute.kind == "value" and (op.results.exact or dispute.reference.dtype not in INEXACT)
    verdict: Verdict | None = dispute.verdict("subject", dispute.reference, dispute.tolerance, "exact" if exact else "")
    if dispute.precision is None:
        if not op.results.exact:
            verdict = yield from _unless_overflow(op, case, dispute)
    elif dispute.kind == "gradient" or not (
        op.results.exact or (op.results.equivalent and dispute.reference.dtype in INTEGERS)
    ):
        verdict = yield from _against_the_truth(op, case, dispute, dispute.precision, verdict)
    if verdict and verdict.side == "subject" and (yield from _reference_contradicts_itself(op, case, dispute)):
        verdict = dispute.verdict("reference", dispute.actual, dispute.tolerance, "layout")
    if verdict and dispute.kind == "gradient" and not op.gradients.surrogate_gradient:
        verdict = yield from weigh_slopes(
            op, case, verdict, {"subject": dispute.actual, "reference": dispute.reference}
        )
    return verdict


def _reference_contradicts_itself(op: Operator, case: Case, dispute: Dispute) -> Inquiry[bool]:
    """Another layout takes another path through the reference, such as its scalar loop in place of its vector loop."""
    variants = [variant for layout in ("contiguous", "sliced") if (variant := relaid(case, layout)) != case]
    if op.results.exact and {operand.dtype for operand in case.operands} in ({"float32"}, {"float16"}, {"bfloat16"}):
        variants.append(widened(op, case, integers=False))  # so does another dtype, and nothing is rounded in either
    if {operand.dtype for operand in case.operands} == {"float64"} and case.form == "operator":
        # There is no wider dtype to ask, and a library may divide a number by a tensor through the reciprocal.
        variants.append(case.map_tensors(lambda _, t: replace(t, layout="contiguous") if t.layout == "scalar" else t))
    if any(mode.key in WAYS for mode in case.modes):  # another spelling may take another path too
        variants.append(in_the_plainest_way(case))
    opinions = [opinion for opinion in (yield from dispute.ask(variants)) if opinion is not None]
    return any(not differing(dispute.actual.values, opinion, dispute.tolerance).any() for opinion in opinions)


def _unless_overflow(op: Operator, case: Case, dispute: Dispute) -> Inquiry[Verdict | None]:
    """Integers compare exactly, except where the true result does not fit."""
    [truth], tolerance = (yield from dispute.ask([widened(op, case, integers=True)])), dispute.tolerance
    if truth is not None:
        fits = within_range(truth, dispute.reference.dtype) & within_range(truth, dispute.actual.dtype)
        tolerance = np.where(fits, tolerance, np.inf)
    if not (disputed := differing(dispute.actual.values, dispute.reference.values, tolerance)).any():
        return None
    held_exactly = all((abs(operand.values.astype(float)) < 2**53).all() for operand in case.operands)
    is_true = truth is not None and ((truth == dispute.actual.values) & (abs(truth) < 2**53))[disputed].all()
    if is_true and held_exactly and dispute.actual.dtype == dispute.reference.dtype:  # it has rounded on the way
        return dispute.verdict("reference", dispute.actual, tolerance, "float64")
    return dispute.verdict("subject", dispute.reference, tolerance, "exact")


def _against_the_truth(
    op: Operator, case: Case, dispute: Dispute, precision: str, without_truth: Verdict | None, nudges: int = NUDGES
) -> Inquiry[Verdict | None]:
    gradient = dispute.kind == "gradient"
    wide = widened(op, case, integers=dispute.reference.dtype in INEXACT)
    neighbours = [wide.map_tensors(partial(_nudge, op, wide, precision, gradient, number)) for number in range(nudges)]
    as_given = [case.map_tensors(partial(_rounded_from, neighbour)) for neighbour in neighbours]
    truth, *nearby = yield from dispute.ask([wide, *neighbours, *as_given])
    if truth is None:
        return without_truth

    spread, noise = np.zeros(truth.shape), np.zeros(truth.shape)
    # `magnitude` drops what is not finite: a nudge out of the domain says nothing about rounding.
    for exact, rounded in zip(nearby[:nudges], nearby[nudges:], strict=True):
        if exact is not None:
            spread = np.maximum(spread, magnitude(exact.astype(complex) - truth))
            noise = noise if rounded is None else np.maximum(noise, magnitude(exact.astype(complex) - rounded))
    if truth.dtype.kind in "biu":
        tolerance = np.where(spread > 0, np.inf, 0.0)
    else:
        terms = max((operand.size for operand in case.operands), default=0) if op.results.accumulates or gradient else 0
        scale = truth
        if op.results.normwise:
            scale, spread, noise = (np.full(truth.shape, magnitude(each).max()) for each in (truth, spread, noise))
        # A sum rounds by its own size, even where its terms come from zeros, which no nudge moves.
        unit = spread if gradient else np.maximum(spread, EPSILON[precision] * magnitude(truth))
        tolerance = rounding_tolerance(scale, precision) + ROUNDED_STEPS * spread
        tolerance = tolerance + _accumulated_units(terms, precision) * unit
        if gradient:  # a broadcast input's gradient is a sum, whose rounding no nudge of an input shows
            summands = max(terms / max(truth.size, 1), 1)
            tolerance += math.sqrt(summands) * EPSILON[precision] * (2 * UPSTREAM_SCALE**case.order + magnitude(truth))
        at_a_pole = (2 * spread > magnitude(truth)) & (magnitude(truth) * EPSILON[precision] > 1)
        tolerance = np.where(at_a_pole, np.inf, tolerance)
        for dtype in {dispute.actual.dtype, dispute.reference.dtype}:
            tolerance = np.where(at_a_limit(truth, tolerance, dtype, gradient), np.inf, tolerance)
    # Where the two sides agree with each other there is no difference to explain.
    tolerance = np.where(
        differing(dispute.actual.values, dispute.reference.values, dispute.tolerance), tolerance, np.inf
    )

    dtype = {"f": "float64", "c": "complex128"}.get(truth.dtype.kind, dispute.reference.dtype)
    suspects: tuple[tuple[Side, Array, Values], ...] = (
        ("subject", dispute.actual, tolerance + ROUNDED_STEPS * np.minimum(noise, GROSS_ERROR * tolerance)),
        ("reference", dispute.reference, tolerance * GROSS_ERROR),
    )
    for side, result, allowed in suspects:
        expected = saturated(truth, result.dtype)
        if (wrong := differing(result.values, expected, allowed)).any():
            if nudges == NUDGES and case.elements > 2 and not truth[wrong].any():
                return (yield from _against_the_truth(op, case, dispute, precision, without_truth, NUDGES_OF_A_ZERO))
            verdict = dispute.verdict(side, Array.of(expected, dtype), allowed, "float64")
            if not (gradient and (yield from _terms_cancel(wide, dispute, precision, verdict))):
                return verdict
    return None


def _terms_cancel(wide: Case, dispute: Dispute, precision: str, verdict: Verdict) -> Inquiry[bool]:
    """Whether a gradient is off only by the rounding of terms that are far larger than their sum.

    No nudge of an input shows those where they cancel for every input. The side's formula must be right, though:
    in float64, which rounds far less, it has to give the truth.
    """
    assert verdict.expected
    assert verdict.tolerance
    truth, allowed = verdict.expected.values, verdict.tolerance.values
    result, other = (dispute.actual, dispute.reference)[:: 1 if verdict.side == "subject" else -1]
    is_wide = EPSILON[precision] == EPSILON["float64"]
    # Half precision is expected to compute in float32.
    rounding = ROUNDED_STEPS * min(EPSILON[precision], EPSILON["float32"]) * dispute.terms
    others_error = 0 if is_wide else magnitude(other.values - truth)
    if differing(result.values, truth, allowed + rounding + ROUNDED_STEPS * others_error).any():
        return False
    [in_float64] = [None] if is_wide else (yield from dispute.ask([wide], verdict.side))
    if in_float64 is None:
        return not differing(result.values, truth, allowed + rounding).any()
    close = rounding_tolerance(truth, "float64") + ROUNDED_STEPS * EPSILON["float64"] * dispute.terms
    return not differing(in_float64, truth, np.where(np.isfinite(allowed), close, np.inf)).any()


def _accumulated_units(terms: int, precision: str) -> float:
    """Rounding errors mostly cancel. Equal terms round the same way each time, and then a plain loop drifts by half a
    unit for each. That is allowed for in float32 at most, because half-precision sums are expected to accumulate there.
    """
    drift = min(terms, LONGEST_PLAIN_SUM) / 2 * min(EPSILON["float32"] / EPSILON[precision], 1)
    return math.sqrt(terms) + drift


def _nudge(
    op: Operator, wide: Case, precision: str, across_zero: bool, number: int, name: str, tensor: Tensor
) -> Tensor:
    """`across_zero` moves zeros too, which shows a kink there. For values a zero is exact, as an infinity is."""
    if tensor.role != "data" or tensor.dtype not in INEXACT or name in op.gradients.constants:
        return tensor
    place = [other for other, _ in wide.tensors].index(name)
    parts, step = tensor.values.ravel().view(np.float64), EPSILON[precision]
    if number < 4:
        signs = np.full(parts.shape, (-1.0) ** (number + place * (number // 2)))
    else:
        signs = np.random.default_rng([number, place]).choice((-1.0, 1.0), parts.shape)
    moved = np.where(parts != 0, parts + signs * step * magnitude(parts), signs * step**2 if across_zero else parts)
    return Tensor(tensor.dtype, tensor.shape, moved.tobytes(), tensor.layout)


def _rounded_from(neighbour: Case, name: str, tensor: Tensor) -> Tensor:
    return tensor.holding(dict(neighbour.tensors)[name].values) if tensor.dtype in INEXACT else tensor


def at_a_limit(truth: Values, tolerance: Values, dtype: str, gradient: bool) -> Values:
    """Where the truth is not a number of `dtype`, or may round to either side of its largest."""
    if dtype not in INEXACT:
        return ~within_range(truth.real, dtype)
    size, limit = magnitude(truth), RANGE[dtype][1]
    if dtype in COMPLEX or gradient:
        # C's rules for complex infinities are optional, and a derivative that is not finite does not exist.
        return np.asarray(~np.isfinite(np.abs(truth)) | (size + tolerance >= limit))
    return np.asarray(np.abs(size - limit) <= tolerance)
