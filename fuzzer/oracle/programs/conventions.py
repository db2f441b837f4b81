"""Programs whose gradients are a matter of convention, so that no side can be wrong."""

from strategies.catalogue.programs.actions import SECOND_ORDER
from strategies.model.case import Case
from strategies.model.program import receiver


def is_left_to_convention(program: Case) -> bool:
    steps, roles = program.steps, {step.role for step in program.steps}
    # Switched off and on again, a variable has its history back in Paddle, and none in PyTorch.
    switched = [receiver(step) for step in steps if step.role in ("track", "freeze")]
    # No graph lies between a tensor and itself, so it is open which hooks run.
    of_itself = any(
        step.role == "derivative" and len(set(step.operands.values())) < len(step.operands) for step in steps
    )
    # Whether a second derivative passes the written tensor again depends on which tensor the write has saved.
    observes_a_write = "write" in roles and not roles.isdisjoint(("hook", "retain"))
    is_second_order = any(step.call.op in SECOND_ORDER for step in steps)
    return len(set(switched)) < len(switched) or of_itself or (observes_a_write and is_second_order)
