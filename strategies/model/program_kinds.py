"""The kinds of program."""

from strategies.model.case import Case
from strategies.model.program import NO_GRAD, SHARING, ProgramKind

PROGRAMS = VIEWS, AUTOGRAD, CHAINS, CONTROL_FLOW = tuple(
    ProgramKind(name) for name in ("views", "autograd", "chains", "control_flow")
)


def kind_of(program: Case) -> ProgramKind:
    """By what it holds. Minimizing can leave a program of another kind than the one that was drawn."""
    roles, blocks = [step.role for step in program.steps], {step.within for step in program.steps} - {""}
    if blocks - {NO_GRAD}:
        return CONTROL_FLOW
    if "write" in roles and any(role in SHARING and role != "detach" for role in roles):
        return VIEWS
    is_plain = set(roles) <= {"call", "view", "alias", "copy", "track", "backward"} and roles.count("backward") < 2
    if is_plain and not blocks:
        return CHAINS
    return AUTOGRAD if "track" in roles else VIEWS
