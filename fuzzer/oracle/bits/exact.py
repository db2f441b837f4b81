"""Judges by results that are exact. No absolute error is too small to count then, so a tail that is lost shows."""

import math

import numpy as np
from msgspec.structs import replace

from fuzzer.oracle.arbitration import GROSS_ERROR, ROUNDED_STEPS, UPSTREAM_SCALE
from fuzzer.oracle.gradients import is_differentiable
from fuzzer.oracle.kinds import Kind
from fuzzer.oracle.tolerance import differing, magnitude
from fuzzer.oracle.verdict import EXACTLY, OTHER, Failure, Inquiry, Trial, Verdict
from fuzzer.targets.outcome import Outcome
from strategies.model.case import Array, Case
from strategies.model.dtypes import EPSILON, FINFO, Values
from strategies.model.operator import Operator


def can_judge_exactly(trial: Trial) -> bool:
    ours, theirs = ([(each.dtype, each.shape) for each in side.outputs] for side in (trial.subject, trial.reference))
    return trial.compared and ours == theirs and not trial.subject.error


def judge_exactly(op: Operator, trial: Trial) -> Inquiry[list[Verdict]]:
    """A result is wrong once it has lost half its digits, beyond what the last digit of an operand can explain."""
    case, subject, reference = trial.case, trial.subject, trial.reference
    results: list[tuple[Kind, int]] = [("value", 0)]
    if subject.gradients and reference.gradients and is_differentiable(op, case, subject, reference):
        results += (("gradient", place) for place in range(len(reference.gradients)))
    for kind, place in results:
        actual, truth = (_result(outcome, kind, place) for outcome in (subject, reference))
        if not (actual and truth) or actual.shape != truth.shape:
            continue
        tolerance = _tolerance(actual, truth, kind)
        if not differing(actual.values, truth.values, tolerance).any():
            continue
        for nearby in (yield "reference", _neighbours(case)):
            moved = (_result(nearby, kind, place) or truth).values
            is_at_an_edge = np.isfinite(moved) != np.isfinite(truth.values)
            spread = ROUNDED_STEPS * magnitude(moved.astype(float) - truth.values)
            tolerance = np.where(is_at_an_edge, np.inf, tolerance + spread)
        if differing(actual.values, truth.values, tolerance).any():
            return [Verdict(kind, "subject", place, truth, Array.of(tolerance, "float64"), basis=EXACTLY)]
    return []


def _result(outcome: Outcome, kind: Kind, place: int) -> Array | None:
    arrays = (outcome.outputs if kind == "value" else outcome.gradients) or ()
    return arrays[place] if place < len(arrays) else None


def _tolerance(actual: Array, truth: Array, kind: Kind) -> Values:
    """Subnormal numbers may be flushed. Where there is no real result, anything but a finite number will do."""
    least = FINFO[truth.dtype].smallest_normal * (UPSTREAM_SCALE if kind == "gradient" else 1)
    tolerance = math.sqrt(EPSILON[truth.dtype]) * magnitude(truth.values) + least
    is_open = np.isnan(truth.values) & ~np.isfinite(actual.values) if kind == "value" else ~np.isfinite(truth.values)
    return np.where(is_open, np.inf, tolerance)


def _neighbours(case: Case) -> list[Case]:
    """Each operand in turn moves by its last digit, to either side. A 0 is exact."""
    found = []
    for name, tensor in case.tensors:
        for towards in (-np.inf, np.inf):
            moved = np.nextafter(tensor.values, tensor.values.dtype.type(towards))
            stays = (tensor.values == 0) | ~np.isfinite(moved)
            found.append(case.with_tensor(name, tensor.holding(np.where(stays, tensor.values, moved))))
    return found


def settled(trial: Trial, exact: Outcome) -> Trial:
    """The blamed side is cleared where it has the exact result. The other is blamed if it is far from that."""

    def weighed(verdict: Verdict) -> Verdict | None:
        truth, tolerance = _result(exact, verdict.kind, verdict.position), verdict.tolerance
        wrong = Failure(trial, verdict).wrong_places
        if not (truth and tolerance and wrong.size) or not np.isfinite(truth.values.ravel()[wrong]).all():
            return verdict
        allowed = np.full(truth.size, np.inf)
        allowed[wrong] = tolerance.values.ravel()[wrong]
        allowed = allowed.reshape(truth.shape)
        exactly = replace(verdict, expected=truth, tolerance=Array.of(allowed, "float64"), basis=EXACTLY)
        if Failure(trial, exactly).wrong_places.size:
            return verdict
        blamed = replace(exactly, side=OTHER[verdict.side], tolerance=Array.of(allowed * GROSS_ERROR, "float64"))
        return blamed if Failure(trial, blamed).wrong_places.size else None

    return replace(trial, verdicts=tuple(filter(None, map(weighed, trial.verdicts))))
