"""The comparison bit for bit. It judges a case once all else about it is right."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from fuzzer.oracle.bits.ulps import as_tolerance, distances
from fuzzer.oracle.gradients import is_differentiable
from fuzzer.oracle.judge import is_specified
from fuzzer.oracle.kinds import Kind
from fuzzer.oracle.tolerance import differing, rounding_tolerance
from fuzzer.oracle.verdict import IN_ULPS, Failure, Trial, Verdict
from strategies.model.call_forms import WRITING_FORMS
from strategies.model.case import Array
from strategies.model.dtypes import INEXACT
from strategies.model.operator import Operator


class Result(NamedTuple):
    """One output or one gradient, of both sides."""

    kind: Kind  # "value" or "gradient"
    position: int
    actual: Array
    expected: Array


def comparable_results(op: Operator, trial: Trial) -> Iterator[Result]:
    """Those with one right answer, which both sides give as floats of one dtype and shape. The outputs come first."""
    case, subject, reference = trial.case, trial.subject, trial.reference
    # Of a form that writes, the reference runs only the plain call, and that may take another kernel.
    if not trial.compared or case.broken or case.form in WRITING_FORMS or not is_specified(op, case):
        return
    if (op.results.random and op.results.random(op.bind(case))) or _may_be_another_answer(op, trial):
        return
    results = [
        Result("value", i, *pair) for i, pair in enumerate(zip(subject.outputs, reference.outputs, strict=False))
    ]
    if subject.gradients and reference.gradients and is_differentiable(op, case, subject, reference):
        gradients = zip(op.differentiated(case), subject.gradients, reference.gradients, strict=False)
        results += [
            Result("gradient", position, actual, expected)
            for position, (name, actual, expected) in enumerate(gradients)
            if actual and expected and name not in op.gradients.tangents
        ]
    yield from (each for each in results if _are_alike(each.actual, each.expected) and each.actual.dtype in INEXACT)


def _are_alike(actual: Array, expected: Array) -> bool:
    return (actual.dtype, actual.shape) == (expected.dtype, expected.shape) and actual.size > 0


def _may_be_another_answer(op: Operator, trial: Trial) -> bool:
    """Such as an eigenvector with the other sign. Its distance would say nothing of rounding."""
    if not (op.results.invariant or op.results.equivalent):
        return False
    return any(
        actual.shape != expected.shape
        or differing(
            actual.values,
            expected.values,
            rounding_tolerance(expected.values, expected.dtype if expected.dtype in INEXACT else None),
        ).any()
        for actual, expected in zip(trial.subject.outputs, trial.reference.outputs, strict=False)
    )


@np.errstate(all="ignore")
def with_precision(op: Operator, trial: Trial, allowed: int) -> Trial:
    """With a verdict on the first result that is further from the reference's than so many ulps."""
    if trial.verdicts or trial.subject == trial.reference:
        return trial
    for kind, position, actual, expected in comparable_results(op, trial):
        if actual != expected and distances(actual, expected).max() > allowed:
            tolerance = Array.of(as_tolerance(actual, expected, allowed), "float64")
            verdict = Verdict(kind, "subject", position, expected, tolerance, basis=IN_ULPS, ulps=allowed)
            return replace(trial, verdicts=(verdict,))
    return trial


def distance_of(failure: Failure) -> float:
    """Of a verdict on precision, at its furthest element."""
    actual, expected = failure.actual, failure.verdict.expected
    return float(distances(actual, expected).max()) if actual and expected and _are_alike(actual, expected) else 0.0
