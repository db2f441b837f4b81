"""A program's calls, run alone on the values that they met. What is wrong there is no finding of the program."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from fuzzer.oracle.arbitration import arbitrate
from fuzzer.oracle.gradients import is_differentiable
from fuzzer.oracle.judge import is_specified, judge, plainly_agree
from fuzzer.oracle.tolerance import coarsest, differing, rounding_tolerance
from fuzzer.oracle.verdict import Inquiry, Side
from fuzzer.targets.graphs.modes import modes_inside
from fuzzer.targets.outcome import Outcome
from strategies.catalogue import OPERATORS, callable_alone, step_operator
from strategies.catalogue.programs.actions import SECOND_ORDER
from strategies.model.case import VIEWS, Array, Case, Program
from strategies.model.edits import relaid
from strategies.model.program import NO_GRAD, SHARING, owners, tracked_variables, with_gradients
from strategies.programs.edits import holding

Values = Sequence[dict[str, Array]]  # before each step


class Explained(NamedTuple):
    """One call accounts for a program's difference. `call` fails alone. Without it, nothing is at fault."""

    call: Case | None = None


def calls_alone(program: Program, places: Sequence[int], values: Values, *, backward: bool) -> Iterator[list[Case]]:
    """For each step that calls an operator: that call, and then its likes with strides or modes it may have met."""
    owner, tracked = owners(program), list(with_gradients(program.steps))
    viewed = {each for step in program.steps if step.role in SHARING for each in step.operands.values()}
    leaves = tracked_variables(program)
    twice = any(program.steps[place].call.op in SECOND_ORDER for place in places)
    picks_inputs = any(program.steps[place].role == "derivative" for place in places)
    for place in places:
        step = program.steps[place]
        if (op := callable_alone(step.call.op)) is None:
            continue
        call = holding(step, values[place])
        if backward:
            frozen = tuple(name for name, variable in step.operands.items() if variable not in tracked[place])
            plain = call.in_form(op.forms[0]) if step.role == "write" else call
            call = replace(plain, grad=True, frozen=frozen, order=1 + twice)
            if step.within == NO_GRAD or not (op.can_spell(call) and op.differentiated(call)):
                continue
        likes = [replace(call, order=1)] if call.order > 1 else []
        if any(owner[variable] != variable for variable in step.operands.values()):
            likes += (relaid(call, layout) for layout in VIEWS)
        if backward and len(wanted := op.differentiated(call)) > 1:
            # An earlier step may have lost a gradient, and `grad` asks for some inputs alone.
            doubtful = (name for name in wanted if picks_inputs or step.operands.get(name) not in leaves)
            likes += (replace(call, frozen=(*frozen, name)) for name in doubtful)
        likes += (replace(call, modes=modes) for modes in modes_inside(program, step))
        if backward and not viewed.isdisjoint(step.results):
            likes += (replace(call, upstream=layout) for layout in VIEWS)
        yield [call, *(each for each in likes if each != call and op.can_spell(each))]


def first_failing(calls: Sequence[Case]) -> Inquiry[Case | None]:
    subjects = yield "subject", list(calls)
    references = yield "reference", list(calls)
    for call, subject, reference in zip(calls, subjects, references, strict=True):
        op = OPERATORS[call.op]
        if not plainly_agree(subject, reference) and (yield from judge(op, call, subject, reference, arbitrate)):
            return call
    return None


def first_fatal(calls: Sequence[Case], side: Side) -> Inquiry[Explained | None]:
    """One at a time, since each death costs a process."""
    for call in calls:
        [outcome] = yield side, [call]
        if outcome.died:
            return Explained(call)
    return None


def explain_gradient(
    program: Program, places: Sequence[int], sides: tuple[Values, Values]
) -> Inquiry[Explained | None]:
    """Each side takes each call's gradient at its own values, which may lie on the two sides of a kink."""
    if any(_differentiates_a_constant(program, place) for place in places):
        return Explained()
    ours, theirs = (list(calls_alone(program, places, values, backward=True)) for values in sides)
    if len(ours) != len(theirs):
        return Explained()
    subjects = yield "subject", [calls[0] for calls in ours]
    references = yield "reference", [calls[0] for calls in theirs]
    for (call, *likes), subject, reference in zip(ours, subjects, references, strict=True):
        if not gradients_agree(call, subject, reference):
            return Explained((yield from first_failing([call, *likes])))
        op = OPERATORS[call.op]
        # Whether an infinite slope times a later 0 gives 0 or NaN depends on how each backward pass is written.
        is_finite = all(np.isfinite(each.values).all() for each in reference.gradients or () if each)
        if not (is_finite and is_specified(op, call) and is_differentiable(op, call, subject, reference)):
            return Explained()
    failing = yield from first_failing([each for _, *likes in ours for each in likes])
    return Explained(failing) if failing else None


def _differentiates_a_constant(program: Program, place: int) -> bool:
    """A label, say, has a gradient in one library and none in the other."""
    step, tracked = program.steps[place], list(with_gradients(program.steps))[place]
    return any(step.operands.get(name) in tracked for name in step_operator(step.call.op).gradients.constants)


def gradients_agree(call: Case, subject: Outcome, reference: Outcome) -> bool:
    if subject.error or reference.error or (subject.gradients is None) != (reference.gradients is None):
        return False
    pairs = zip(subject.gradients or (), reference.gradients or (), strict=False)
    return all(
        is_close(one, other, call.dtype) if one and other else not np.any(each.values if (each := one or other) else 0)
        for one, other in pairs
    )


def is_close(actual: Array, expected: Array, *dtypes: str) -> bool:
    """To within the rounding of their dtype, or of the coarsest of the others."""
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return False
    if actual.data == expected.data:
        return True
    tolerance = rounding_tolerance(
        expected.values, coarsest(expected.dtype, *dtypes) if coarsest(actual.dtype) else None
    )
    return not differing(actual.values, expected.values, tolerance).any()
