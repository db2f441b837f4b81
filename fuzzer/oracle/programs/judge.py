"""Judges two outcomes of one program, by the first value in which they differ. It is pure, as the judge of calls is."""

import numpy as np
from msgspec.structs import replace

from fuzzer.oracle.arbitration import Dispute, Presumption, arbitrate
from fuzzer.oracle.big import BIG_ERROR
from fuzzer.oracle.judge import first_death, is_excused, is_specified, judge
from fuzzer.oracle.kinds import Kind
from fuzzer.oracle.programs.alone import Explained, calls_alone, explain_gradient, first_failing, first_fatal, is_close
from fuzzer.oracle.programs.conventions import is_left_to_convention
from fuzzer.oracle.programs.memory import gradients_lie_apart, writes_are_defined
from fuzzer.oracle.programs.values import (
    fits,
    part,
    places_behind,
    places_behind_a_refusal,
    values_before_each_step,
    values_until_a_death,
)
from fuzzer.oracle.tolerance import coarsest, differing, magnitude, rounding_tolerance
from fuzzer.oracle.verdict import OTHER, SIDES, Inquiry, Side, Trial, Verdict
from fuzzer.targets.graphs.modes import HIDDEN
from fuzzer.targets.outcome import Outcome
from strategies.catalogue import OPERATORS, callable_alone
from strategies.catalogue.programs.blocks import BLOCKS
from strategies.model.case import Array, Program
from strategies.model.operator import Operator
from strategies.model.program import KEEPS_COPIES, PASSES, Reading, readings, receiver
from strategies.programs.edits import holding

Conclusion = Verdict | Explained
# No gradient between two calls can be read. So the rounding that each call is allowed alone cannot be told from what
# the other calls make of it, and a program's gradient is wrong only if it is off by this share of its largest element.
GROSS_SHARE = {
    **dict.fromkeys(("float64", "complex128"), 1e-4),
    **dict.fromkeys(("float32", "complex64"), BIG_ERROR),
    **dict.fromkeys(("float16", "bfloat16"), 0.25),
}


def judge_program(op: Operator, trial: Trial, is_known: Presumption) -> Inquiry[Trial]:
    """The trial with its verdict, or with the call that fails alone."""
    if any(each.status == "unprepared" for each in (trial.subject, trial.reference)):
        return trial
    if trial.program.only:
        return (yield from _judge_one_reading(op, trial, is_known))
    concluded = yield from Inquest(op, trial, is_known).conclusion()
    if isinstance(concluded, Explained):
        return replace(trial, alone=concluded.call, cut_short=trial.compared)
    return replace(trial, verdicts=(concluded,)) if concluded else trial


def _judge_one_reading(op: Operator, trial: Trial, is_known: Presumption) -> Inquiry[Trial]:
    """One value says too little, so the same steps are judged with all their values."""
    program, subject, reference = trial.program, trial.subject, trial.reference
    if death := first_death(subject, reference):
        return replace(trial, verdicts=(death,))
    if trial.compared and is_close(subject.outputs[0], reference.outputs[0]):
        return trial
    whole = replace(program, only=None)
    [of_subject], [of_reference] = (yield "subject", [whole]), (yield "reference", [whole])
    judged = yield from judge_program(op, Trial(whole, of_subject, of_reference), is_known)
    if not judged.verdicts:
        return replace(trial, alone=judged.alone, cut_short=trial.compared)
    [verdict] = judged.verdicts
    if not trial.compared or verdict.kind in ("crash", "hang", "rejects"):
        is_alike = verdict.kind == "rejects" and subject.status == "raised"
        return replace(trial, verdicts=(verdict,) if is_alike else ())
    expected = verdict.expected
    if readings(whole)[verdict.position].read != program.only or not expected:
        verdict = _plain_verdict(readings(program)[0], subject.outputs[0], reference.outputs[0], verdict.kind)
    elif expected.shape != reference.outputs[0].shape:
        return trial
    return replace(trial, verdicts=(replace(verdict, position=0),))


def _plain_verdict(reading: Reading, actual: Array, expected: Array, kind: Kind, position: int = 0) -> Verdict:
    if actual.shape != expected.shape or actual.dtype != expected.dtype:
        return Verdict("shape" if actual.shape != expected.shape else "dtype", position=position)
    tolerance = Array.of(rounding_tolerance(expected.values, coarsest(expected.dtype)), "float64")
    is_gradient = reading.read.gradient or kind == "gradient"
    return Verdict("gradient" if is_gradient else "value", "subject", position, expected, tolerance)


def _precision(program: Program, result: Array) -> str | None:
    """The coarsest dtype on the way to the result."""
    met = (each.dtype for step in program.steps for each in step.call.operands if each.layout != "scalar")
    return coarsest(result.dtype, *met)


class Inquest:
    """Into a program that has read all its values. Everything before the first difference agrees."""

    def __init__(self, op: Operator, trial: Trial, is_known: Presumption) -> None:
        self._op, self._trial, self._program, self._is_known = op, trial, trial.program, is_known
        self._readings = readings(trial.program)

    def conclusion(self) -> Inquiry[Conclusion | None]:
        subject, reference = self._trial.subject, self._trial.reference
        if death := first_death(subject, reference):
            return (yield from self._stops_alone(death.side, list(range(len(self._program.steps))))) or death
        for position, (actual, expected) in enumerate(zip(subject.outputs, reference.outputs, strict=False)):
            if actual != expected and (verdict := self._difference(position, actual, expected)):
                return (yield from self._of_a_difference(verdict))
        if subject.status == "raised" and reference.status == "returned":
            return (yield from self._of_a_refusal())
        return None

    def _difference(self, position: int, actual: Array, expected: Array) -> Verdict | None:
        reading = self._readings[position]
        if reading.after == len(self._program.steps):  # an input, which no step should change
            expected = dict(self._program.tensors)[reading.read.variable]
        if is_close(actual, expected):
            return None
        is_gradient = reading.read.gradient or any(
            step.role == "derivative" and reading.read.variable in step.results for step in self._program.steps
        )
        verdict = _plain_verdict(reading, actual, expected, "gradient" if is_gradient else "value", position)
        if not (is_gradient and verdict.tolerance):
            return verdict
        tolerance = verdict.tolerance.values + self._magnified_rounding(expected)
        is_wrong = differing(actual.values, expected.values, tolerance).any()
        return replace(verdict, tolerance=Array.of(tolerance, "float64")) if is_wrong else None

    def _magnified_rounding(self, expected: Array) -> float:
        precision = _precision(self._program, expected)
        return GROSS_SHARE[precision] * float(magnitude(expected.values).max(initial=1)) if precision else 0

    def _values(self, side: Side) -> list[dict[str, Array]]:
        """Past the point where it stopped, the other side's stand in."""
        own = self._trial.outcome(side)
        other = self._trial.outcome(OTHER[side])
        outputs = (*own.outputs, *other.outputs[len(own.outputs) :])
        return values_before_each_step(self._program, Outcome("returned", outputs))

    def _is_defined(self, places: list[int]) -> Inquiry[bool]:
        values = self._values("reference")
        if not all(fits(self._program.steps[place], values[place]) for place in places):
            return False
        steps = part(self._program, places)
        return not is_left_to_convention(steps) and (yield from writes_are_defined(steps))

    def _of_a_refusal(self) -> Inquiry[Conclusion | None]:
        """After a write to a tensor that it needs, a backward pass must raise or be right."""
        program, subject = self._program, self._trial.subject
        if is_excused(program, subject) or (subject.reading.overwritten and "write" in [s.role for s in program.steps]):
            return None
        places = places_behind_a_refusal(program, subject)
        if self._is_known("rejects", part(program, places)):
            return Verdict("rejects")
        if explained := (yield from self._stops_alone("subject", places)):
            return explained
        if explained := (yield from explain_gradient(program, places, (self._values("subject"),) * 2)):
            return explained  # a call has left its result without a gradient, say
        if KEEPS_COPIES in program.modes:
            [without_copies] = yield "reference", [replace(part(program, places), modes=())]
            if without_copies.reading.overwritten:
                return None
        return Verdict("rejects") if (yield from self._is_defined(places)) else None

    def _stops_alone(self, side: Side, places: list[int]) -> Inquiry[Explained | None]:
        """Whether one call also dies or raises by itself, as the program did."""
        both_died = self._trial.subject.died and self._trial.reference.died
        values = (yield from values_until_a_death(self._program, side)) if both_died else self._values(side)
        passes = (False, True) if any(self._program.steps[place].role in PASSES for place in places) else (False,)
        calls = [
            call
            for backward in passes
            for likes in calls_alone(self._program, places, values, backward=backward)
            for call in likes
        ]
        if self._trial.outcome(side).died:
            return (yield from first_fatal(calls, side))
        outcomes = yield side, calls
        stopped = [call for call, each in zip(calls, outcomes, strict=True) if each.error]
        return Explained((yield from first_failing(stopped))) if stopped else None

    def _of_a_difference(self, verdict: Verdict) -> Inquiry[Conclusion]:
        program, position, reading = self._program, verdict.position, self._readings[verdict.position]
        step = program.steps[min(reading.after, len(program.steps) - 1)]
        places = places_behind(program, reading)
        has_pass = reading.read.gradient or (step.role == "derivative" and reading.read.variable in step.results)
        if self._is_known(verdict.kind, part(program, places)):
            return verdict
        if not (yield from self._is_defined(places)):
            return Explained()
        if has_pass:
            return (yield from self._of_a_gradient(places, verdict))
        if HIDDEN in program.modes:
            return (yield from self._of_a_chain(places, verdict))
        is_its_result = reading.read.variable in (step.results or [receiver(step)]) and reading.after < len(
            program.steps
        )
        if is_its_result and callable_alone(step.call.op) and step.within not in BLOCKS:
            return (yield from self._of_a_call(reading, position))
        if step.role == "write" and self._reads_rounded_bits(reading):
            return Explained()
        suspects = places if reading.after == len(program.steps) else [reading.after]
        alone = calls_alone(program, suspects, self._values("subject"), backward=False)
        if failing := (yield from first_failing([call for likes in alone for call in likes])):
            return Explained(failing)
        return (yield from self._arbitrated(places, verdict))

    def _of_a_chain(self, places: list[int], verdict: Verdict) -> Inquiry[Conclusion]:
        """Where the subject's values between its calls are not known, any of those calls may be the one that is off."""
        program, values = self._program, self._values("reference")
        alone = list(calls_alone(program, places, values, backward=False))
        met = (values[place][each] for place in places for each in program.steps[place].operands.values())
        is_finite = all(np.isfinite(array.values).all() for array in met)
        if not (is_finite and all(is_specified(OPERATORS[call.op], call) for call, *_ in alone)):
            return Explained()
        if any(OPERATORS[call.op].results.invariant or OPERATORS[call.op].results.equivalent for call, *_ in alone):
            return Explained()  # it has several right answers
        concluded = yield from self._arbitrated(places, verdict)
        if isinstance(concluded, Explained):
            return concluded
        failing = yield from first_failing([call for likes in alone for call in likes])
        return Explained(failing) if failing else concluded

    def _reads_rounded_bits(self, reading: Reading) -> bool:
        """A view in another dtype shows the last bits of what was written as large differences."""
        if reading.after == len(self._program.steps):
            return False
        ours, theirs = (self._values(side)[reading.after + 1] for side in SIDES)
        target = receiver(self._program.steps[reading.after])
        return ours[target] != theirs[target] and ours[target].dtype != ours[reading.read.variable].dtype

    def _of_a_call(self, reading: Reading, position: int) -> Inquiry[Conclusion]:
        """What the subject gave inside the program is judged as that call's result on the subject's own values.

        So a difference that earlier rounding has led to is none, however much this call magnifies it.
        """
        step, values = self._program.steps[reading.after], self._values("subject")
        op, call = OPERATORS[step.call.op], holding(step, values[reading.after])
        results = step.results or (receiver(step),)
        inside = Outcome("returned", tuple(values[reading.after + 1][each] for each in results))
        [reference] = yield "reference", [call]
        verdicts = yield from judge(op, call, inside, reference, arbitrate)
        if not verdicts:
            return Explained()
        [likes] = calls_alone(self._program, [reading.after], values, backward=False)
        if (failing := (yield from first_failing(likes))) or verdicts[0].side == "reference":
            return Explained(failing)
        first = position - results.index(reading.read.variable)
        return replace(verdicts[0], position=first + verdicts[0].position)

    def _of_a_gradient(self, places: list[int], verdict: Verdict) -> Inquiry[Conclusion]:
        sides = self._values("subject"), self._values("reference")
        steps = [(self._program.steps[place], sides[1][place], sides[1][place + 1]) for place in places]
        met = (known[each] for step, *states in steps for known in states for each in step.operands.values())
        gradients = (self._trial.reference.outputs[verdict.position],)
        if not all(np.isfinite(array.values).all() for array in (*met, *gradients)):
            return Explained()
        if explained := (yield from explain_gradient(self._program, places, sides)):
            return explained
        if not (yield from gradients_lie_apart(part(self._program, places))):
            return Explained()
        return (yield from self._arbitrated(places, verdict))

    def _arbitrated(self, places: list[int], verdict: Verdict) -> Inquiry[Conclusion]:
        """The steps that lead to the value are weighed as one call of their inputs."""
        position, reading = verdict.position, self._readings[verdict.position]
        if not (verdict.expected and verdict.tolerance) or reading.after == len(self._program.steps):
            return verdict
        actual, calls = self._trial.subject.outputs[position], part(replace(self._program, only=reading.read), places)
        dispute = Dispute(
            verdict.kind,
            position,
            actual,
            verdict.expected,
            verdict.tolerance.values,
            _precision(calls, actual),
            lambda outcome, _: outcome.outputs[0] if outcome.status == "returned" else None,
        )
        weighed = yield from arbitrate(self._op, calls, dispute)
        if not (weighed and weighed.tolerance and weighed.side == "subject"):
            return Explained()
        truth = (weighed.expected or verdict.expected).values
        if verdict.kind == "gradient" and differing(verdict.expected.values, truth, verdict.tolerance.values).any():
            return Explained()  # rounding has grown until the reference is as grossly off
        wider = Array.of(np.maximum(weighed.tolerance.values, verdict.tolerance.values), "float64")
        return replace(weighed, tolerance=wider)
