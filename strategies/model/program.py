"""How the variables of a program depend on each other, and what it reads."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from strategies.model.case import Program, Read, Step, StepRole
from strategies.model.dtypes import INEXACT
from strategies.model.modes import Mode
from strategies.model.operator import Operator, Spelling
from strategies.model.parameters import arguments

FAMILY = "program"
ROLES: dict[StepRole, str] = {
    "call": "a call",
    "view": "a view",
    "alias": "a result that should be a copy",  # only the subject's shares memory with the operand
    "copy": "a result that should be a view",  # only the reference's does
    "write": "a write",
    "detach": "a detached tensor",
    "layer": "a custom layer",
    "track": "a gradient that is asked for",
    "freeze": "a gradient that is stopped",
    "hook": "a hook",
    "retain": "a retained gradient",
    "clear": "a cleared gradient",
    "backward": "the backward pass",
    "derivative": "a derivative as a value",
}
SHARING: tuple[StepRole, ...] = ("view", "alias", "copy", "detach")  # the result may lie in the first operand's memory
PASSES: tuple[StepRole, ...] = ("backward", "derivative")
CALLS: tuple[StepRole, ...] = ("call", "write", "layer", "derivative", *SHARING)  # the others only steer autograd

NO_GRAD = "no_grad"  # a block
CONDITION = "_on"  # among a step's operands, the tensor that its block looks at
# The reference copies what it saves for a backward pass. It then has the right gradient where it would refuse.
KEEPS_COPIES = Mode("keeps_copies")
# In place of its values, a case tells where its tensors lie in memory.
PLACES = Mode("places")


class ProgramKind(Operator):
    """Stands for all programs of one kind, so that they are selected, scheduled and counted as an operator is."""

    def __init__(self, name: str) -> None:
        # A hook or a detached tensor makes a gradient differ from the slope.
        nothing = arguments()(lambda _: {})
        super().__init__(f"{FAMILY}.{name}", FAMILY, nothing, public=False, method=False, surrogate_gradient=True)


class Action(Operator):
    """A step that is no operator of the catalogue, because it means nothing alone."""

    def __init__(
        self, name: str, role: StepRole, operands: str, paddle: Spelling, torch: Spelling = "", **traits: Any
    ) -> None:
        """`operands` has the names of its tensors. Without `torch`, both libraries spell it alike."""
        given = arguments(*operands.split())(lambda _: {})
        super().__init__(name, "autograd", given, torch or paddle, paddle, public=False, method=False, **traits)
        self.role = role


class Reading(NamedTuple):
    """One of a program's outputs."""

    after: int  # the place of the step that it follows
    read: Read


def receiver(step: Step) -> str:
    """The variable that a step writes to, takes a view of, or acts on."""
    return step.operands[step.call.receiver[0]]


def owners(program: Program) -> dict[str, str]:
    """For each variable, the one whose memory it lies in."""
    found = {name: name for name in program.args}
    for step in program.steps:
        for result in step.results:
            found[result] = found[receiver(step)] if step.role in SHARING else result
    return found


def readings(program: Program) -> list[Reading]:
    """After each step, whatever that may have changed. At the end, the inputs that no step should have."""
    if program.only:
        return [Reading(len(program.steps) - 1, program.only)]
    found: list[Reading] = []
    owner, known, accumulating, written = owners(program), list(program.args), [], set()
    for place, step in enumerate(program.steps):
        found += (Reading(place, Read(result)) for result in step.results)
        known += step.results
        if step.role == "write":
            target = receiver(step)
            aliases = (each for each in known if owner[each] == owner[target] and each != target)
            found += (Reading(place, Read(each)) for each in (target, *aliases))
            written.add(owner[target])
        elif step.role in ("track", "retain") and receiver(step) not in accumulating:
            accumulating.append(receiver(step))
        elif step.role in PASSES:
            found += (Reading(place, Read(each, True)) for each in accumulating)
    untouched = (name for name, tensor in program.tensors if tensor.role == "data" and name not in written)
    return found + [Reading(len(program.steps), Read(name)) for name in untouched]


def leading_to(program: Program, last: int, variables: Iterable[str], *, gradient: bool = False) -> list[int]:
    """The places of the steps, up to `last`, that can have a part in these variables, or in their gradients."""
    steps, owner, needed, kept = program.steps[: last + 1], owners(program), set(variables), set[int]()
    while True:
        memory = {owner[each] for each in needed}
        more = {
            place
            for place, step in enumerate(steps)
            if not needed.isdisjoint(step.results)
            or (gradient and step.role in PASSES)
            or (not step.results and step.role != "backward" and owner[receiver(step)] in memory)
        }
        if more <= kept:
            return sorted(kept)
        kept |= more
        needed.update(variable for place in more for variable in steps[place].operands.values())


def tracked_variables(program: Program) -> set[str]:
    """Those whose gradients it asks for."""
    return {receiver(step) for step in program.steps if step.role == "track"}


def with_gradients(steps: Sequence[Step]) -> Iterator[frozenset[str]]:
    """Before each step, the variables that can have a gradient."""
    found, owner = set[str](), dict[str, str]()
    for step in steps:
        yield frozenset(found)
        target = receiver(step)
        flows = step.within != NO_GRAD and any(
            step.operands.get(name) in found and tensor.dtype in INEXACT for name, tensor in step.call.tensors
        )
        if step.role in SHARING and step.role != "detach":
            owner |= dict.fromkeys(step.results, owner.get(target, target))
        if step.role == "track":
            found.add(target)
        elif step.role == "freeze":
            found.discard(target)
        elif step.role == "write" and flows:
            base = owner.get(target, target)
            found |= {base, *(each for each in owner if owner[each] == base)}
        elif flows and step.role != "detach":
            found.update(step.results)


def count_calls(program: Program) -> int:
    """As in a single call's case, asking for a gradient and the backward pass do not count."""
    return sum(step.role in CALLS for step in program.steps)


PROGRAMS = VIEWS, AUTOGRAD, CHAINS, CONTROL_FLOW = tuple(
    ProgramKind(name) for name in ("views", "autograd", "chains", "control_flow")
)


def kind_of(program: Program) -> ProgramKind:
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
