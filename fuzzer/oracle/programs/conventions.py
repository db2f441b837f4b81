"""Programs whose results are a matter of convention, so that no side can be wrong."""

from strategies.catalogue import step_operator
from strategies.catalogue.programs.actions import SECOND_ORDER
from strategies.model.case import Program, Step
from strategies.model.program import receiver, with_gradients


def is_left_to_convention(program: Program) -> bool:
    steps, roles = program.steps, {step.role for step in program.steps}
    # Switched off and on again, a variable has its history back in Paddle, and none in PyTorch.
    switched = [receiver(step) for step in steps if step.role in ("track", "freeze")]
    # Whether a second derivative passes the written tensor again depends on which tensor the write has saved.
    observes_a_write = "write" in roles and not roles.isdisjoint(("hook", "retain"))
    if len(set(switched)) < len(switched) or (observes_a_write and any(s.call.op in SECOND_ORDER for s in steps)):
        return True
    if {"retain", "derivative"} <= roles:  # PyTorch adds to a retained gradient even where it only returns one
        return True
    # After a write to a detached alias, PyTorch drops the hooks of a result that it has made as a view.
    if {"hook", "detach", "write"} <= roles:
        return True
    return any(_is_open(program, *each) for each in zip(steps, with_gradients(steps), strict=True))


def _is_open(program: Program, step: Step, tracked: frozenset[str]) -> bool:
    variables = list(step.operands.values())
    if step.role == "derivative":  # no graph lies between a tensor and itself, so it is open which hooks run
        return len(set(variables)) < len(variables)
    if step.role == "layer":  # Paddle's backward method must give None for an operand without a gradient
        return not tracked.issuperset(variables)
    # No library promises the strides of a result.
    return step_operator(step.call.op).results.reads_strides and receiver(step) not in program.args
