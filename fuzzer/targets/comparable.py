"""Which operators and kinds of program two targets have in common."""

from fuzzer.targets.target import Target
from strategies.model.operator import Operator
from strategies.model.program import CONTROL_FLOW, VIEWS, ProgramKind


def can_compare(op: Operator, subject: Target, reference: Target) -> bool:
    """Whether a campaign on the two has anything to run of the operator, or of the kind of program."""
    sides = (subject, reference)
    if not isinstance(op, ProgramKind):
        return all(each.backend.has(op) for each in sides)
    if op is CONTROL_FLOW and not subject.backend.eager:  # only a tracer sees it
        return False
    # Under autocast each library picks the dtype of each result, so the values of two programs soon part.
    return all(
        op in each.backend.limits.programs and not each.autocast and (each.has_views or op is not VIEWS)
        for each in sides
    )
