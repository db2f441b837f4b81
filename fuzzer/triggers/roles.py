"""The facts of a program: the roles of its steps, how those bear on each other, and which operators fill them."""

from collections import Counter
from collections.abc import Iterator

from fuzzer.triggers.fact import Fact, Facts, by_key
from strategies.catalogue import OPERATORS
from strategies.catalogue.programs.actions import HESSIAN, JACOBIAN
from strategies.catalogue.programs.blocks import BLOCKS
from strategies.model.case import Program, Step
from strategies.model.program import CALLS, CONDITION, NO_GRAD, PASSES, SHARING, owners, receiver


def program_facts(program: Program) -> Facts:
    steps = program.steps
    roles = [step.role for step in steps if step.role != "track" or receiver(step) not in program.args]
    roles += ["backward"] if "derivative" in roles else []
    found = [Fact("role", value=role) for role in roles if role != "call"]
    found += (Fact("relation", value=each) for each in (*_through_memory(program), *_through_the_graph(program)))
    found += (Fact("mode", mode.which, mode.key) for mode in program.modes)
    found += (Fact("calls", value=name) for step in steps for name in fillers(step))
    stand_ins = [tensor for step in steps if step.role in CALLS for tensor in step.call.operands]
    if any(not tensor.size for tensor in stand_ins):
        found.append(Fact("empty", "input"))
    if any(not tensor.rank and tensor.layout != "scalar" for tensor in stand_ins):
        found.append(Fact("0-d", "input"))
    return by_key(found)


def operator_name(step: Step) -> str:
    """As users write it, so with an underscore for the in-place form."""
    name = step.call.op
    return f"{name}_" if step.role == "write" and not name.endswith("_") and name in OPERATORS else name


def fillers(step: Step) -> Iterator[str]:
    yield operator_name(step)
    if step.within in BLOCKS:
        yield step.within


def _through_memory(program: Program) -> Iterator[str]:
    """Which tensors are used after a write to their memory, apart from the one that was written."""
    owner, parents = owners(program), dict[str, str]()
    written: list[tuple[str, set[str]]] = []  # each target, with the variables that were there before
    known = set(program.args)
    for step in program.steps:
        for variable in step.operands.values():
            for target, earlier in written:
                if variable != target and variable in earlier and owner[variable] == owner[target]:
                    yield _relation(target, variable, parents)
        if step.role == "write":
            target = receiver(step)
            written.append((target, set(known)))
            if target in parents:
                yield "written view"
        elif step.role in SHARING:
            parents |= dict.fromkeys(step.results, receiver(step))
        known.update(step.results)


def _relation(target: str, used: str, parents: dict[str, str]) -> str:
    def lies_in(view: str, base: str) -> bool:
        return view in parents and (parents[view] == base or lies_in(parents[view], base))

    return "view, then base" if lies_in(target, used) else "base, then view" if lies_in(used, target) else "two views"


def _through_the_graph(program: Program) -> Iterator[str]:
    owner, taken, users = owners(program), set[str](), Counter[str]()
    from_calls = set[str]()
    for step in program.steps:
        given = [variable for name, variable in step.operands.items() if name != CONDITION]
        if step.within:
            yield "no_grad" if step.within == NO_GRAD else "control flow"
        if step.role not in CALLS or step.role == "derivative":
            continue
        if step.role == "call" and not from_calls.isdisjoint(given):
            yield "chain"
        from_calls.update(step.results if step.role == "call" else ())
        if len({owner[each] for each in given}) < len(given):
            yield "given twice"
        if step.role == "write" and owner[receiver(step)] in taken:
            yield "overwritten operand"
        if step.role not in SHARING:
            others = [each for each in given if (step.role, each) != ("write", receiver(step))]
            taken.update(owner[each] for each in others)
            users.update(others)
    if any(count > 1 for count in users.values()):
        yield "used twice"
    if any(_leaves_a_result_out(program, place) for place, step in enumerate(program.steps) if step.role in PASSES):
        yield "unused result"
    by_rows = any(step.call.op in (JACOBIAN.name, HESSIAN.name) for step in program.steps)
    if by_rows or sum(step.role in PASSES for step in program.steps) > 1:
        yield "several passes"


def _leaves_a_result_out(program: Program, place: int) -> bool:
    """Whether the backward pass at this place reaches a call through only some of its results."""
    reached = {receiver(program.steps[place])}
    for step in reversed(program.steps[:place]):
        through = reached.intersection(step.results or ([receiver(step)] if step.role == "write" else ()))
        if 0 < len(through) < len(step.results):
            return True
        if through:
            reached.update(step.operands.values())
    return False
