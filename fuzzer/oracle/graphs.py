"""Whose fault it is where a graph differs from its own eager mode."""

from itertools import starmap

import numpy as np
from msgspec.structs import replace

from fuzzer.oracle.programs.alone import gradients_agree, is_close
from fuzzer.oracle.verdict import SECOND_OPINION, Failure, Trial, Verdict
from fuzzer.targets.outcome import Outcome
from strategies.model.case import Array
from strategies.model.dtypes import INEXACT, within_range
from strategies.model.operator import Operator
from strategies.programs.links import signature


def without_its_excuse(subject: Outcome, reference: Outcome) -> Outcome:
    """For a compiler that promises every dtype that eager mode has."""
    is_excused = subject.refuses_dtype and reference.status == "returned"
    return replace(subject, reading=replace(subject.reading, excuse=None)) if is_excused else subject


def with_its_lost_gradient(op: Operator, trial: Trial) -> Trial:
    """A library may lack a derivative. But a graph that silently drops one that its eager mode has is wrong."""
    case, subject = trial.case, trial.subject
    if trial.verdicts or not trial.compared or subject.error or subject.gradients is not None or case.steps:
        return trial
    for position, gradient in enumerate(() if op.has_integer_gradient(case) else trial.reference.gradients or ()):
        if gradient and np.isfinite(gradient.values).all() and gradient.values.any():
            exactly = Array.of(np.zeros(gradient.shape), "float64")
            return replace(trial, verdicts=(Verdict("gradient", "subject", position, gradient, exactly),))
    return trial


def fails_too(op: Operator, trial: Trial, base: Outcome) -> bool:
    """`base` is the outcome of what the back end starts from. It has the reference's kernels, so it should agree."""
    subject, reference = trial.subject, trial.reference
    if subject.died:
        return base.died or bool(base.error and not (base.reading.excuse or reference.error))
    if base.error or base.status != reference.status:
        is_refused = base.reading.excuse or base.status == reference.status
        return bool(subject.error) or not is_refused
    if base.changed or len(base.outputs) != len(reference.outputs):
        return True
    pairs = zip(base.outputs, reference.outputs, strict=True)
    if op.results.random:
        return any(signature(one) != signature(other) for one, other in pairs)
    has_gradients = base.gradients and reference.gradients
    return not all(starmap(is_close, pairs)) or bool(has_gradients and not gradients_agree(trial.case, base, reference))


def both_are_off(trial: Trial) -> bool:
    """Whether eager mode misses the float64 result wherever the graph does. They then share a formula that fails."""

    def is_shared(verdict: Verdict) -> bool:
        ours, eager = Failure(trial, verdict), Failure(replace(trial, subject=trial.reference), verdict)
        return bool(ours.wrong_places.size) and set(ours.wrong_places) <= set(eager.wrong_places)

    return all(verdict.basis == "float64" and is_shared(verdict) for verdict in trial.verdicts)


def overflows_in_promotion(trial: Trial) -> bool:
    """Eager mode casts each operand to the result's dtype, as is documented. A compiler may keep a wider one."""
    if not (trial.compared and all(verdict.side == "reference" for verdict in trial.verdicts)):
        return False
    dtype = trial.reference.outputs[0].dtype
    others = (each.values.real for each in trial.case.operands if each.dtype != dtype in INEXACT)
    return any((np.isfinite(values) & ~within_range(values, dtype)).any() for values in others)


def is_open_to_opinion(trial: Trial) -> bool:
    kinds = {verdict.fault for verdict in trial.verdicts if verdict.side == "subject" and not verdict.random}
    return trial.compared and not kinds.isdisjoint({"shape", "value", "gradient"})


def with_a_second_opinion(trial: Trial, opinion: Outcome) -> Trial:
    """Eager mode is its own truth in float64. So it is blamed where another library gives what the graph gives."""
    if opinion.status != "returned":
        return trial
    return replace(trial, verdicts=tuple(_weighed(trial, verdict, opinion) for verdict in trial.verdicts))


def _weighed(trial: Trial, verdict: Verdict, opinion: Outcome) -> Verdict:
    if verdict.side != "subject" or verdict.basis == "slope":
        return verdict
    if verdict.kind == "shape":
        agrees = [each.shape for each in opinion.outputs] == [each.shape for each in trial.subject.outputs]
        return replace(verdict, side="reference") if agrees else verdict
    ours, other = Failure(trial, verdict), Failure(replace(trial, subject=opinion), verdict)
    if not (ours.actual and other.actual and other.wrong_places.size and is_close(ours.actual, other.actual)):
        return verdict
    return replace(verdict, side="reference", expected=other.actual, basis=SECOND_OPINION)
