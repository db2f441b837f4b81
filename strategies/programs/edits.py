"""Changes to a program's steps that keep it whole."""

from collections.abc import Iterable, Mapping
from itertools import count

from msgspec.structs import replace

from strategies.catalogue.programs.actions import RETAINS
from strategies.catalogue.programs.blocks import looks_at_a_tensor
from strategies.model.case import Array, Case, Program, Read, Step, Tensor
from strategies.model.program import CONDITION, PASSES, Action, receiver


def action_step(action: Action, operands: Mapping[str, Array], *results: str) -> Step:
    """`operands` has each variable with a stand-in. They are given in order, and the last as often as it takes."""
    given = list(operands.items())
    chosen = {name: given[min(place, len(given) - 1)] for place, name in enumerate(action.arguments.positional)}
    stand_ins = {name: Tensor(array.dtype, array.shape, array.data) for name, (_, array) in chosen.items()}
    call = Case(action.name, dict(stand_ins), "inplace" if action.role == "write" else "function")
    return Step(call, action.role, {name: variable for name, (variable, _) in chosen.items()}, results)


def with_steps(program: Program, steps: Iterable[Step], more_inputs: Mapping[str, Tensor] | None = None) -> Program:
    """It keeps the inputs that the steps use, and numbers all variables anew: x1, x2 for inputs, y1, y2 for results."""
    inputs = {**program.args, **(more_inputs or {})}
    kept = with_graphs_retained(_without_idle_tracking(list(steps), inputs))
    used = dict.fromkeys(each for step in kept for each in step.operands.values() if each in inputs)
    numbers = count(1)
    names = {name: f"x{number}" for number, name in enumerate(used, 1)}
    names |= {result: f"y{next(numbers)}" for step in kept for result in step.results}
    only = program.only and Read(names.get(program.only.variable, ""), program.only.gradient)
    return replace(
        program,
        args={names[name]: inputs[name] for name in used},
        steps=tuple(renamed(step, names) for step in kept),
        only=only,
    )


def replacing(program: Program, place: int, *steps: Step, inputs: Mapping[str, Tensor] | None = None) -> Program:
    """With these steps, or none, for the one at that place."""
    return with_steps(program, (*program.steps[:place], *steps, *program.steps[place + 1 :]), inputs)


def in_block(step: Step, block: str, condition: str) -> Step:
    """`condition` is the variable to look at, if the block needs one and the step has none."""
    operands = {name: variable for name, variable in step.operands.items() if name != CONDITION}
    if looks_at_a_tensor(block):
        operands[CONDITION] = step.operands.get(CONDITION, condition)
    return replace(step, within=block, operands=operands)


def renamed(step: Step, names: Mapping[str, str]) -> Step:
    operands = {name: names.get(variable, variable) for name, variable in step.operands.items()}
    return replace(step, operands=operands, results=tuple(names.get(each, each) for each in step.results))


def _without_idle_tracking(steps: list[Step], inputs: Mapping[str, object]) -> list[Step]:
    """Inputs ask for their gradients before all else, and only those that a later step uses."""
    used = {variable for step in steps if step.role != "track" for variable in step.operands.values()}
    first = {receiver(step): step for step in steps if step.role == "track" and receiver(step) in inputs}
    rest = (step for step in steps if step.role != "track" or receiver(step) not in inputs)
    return [*(step for name, step in first.items() if name in used), *rest]


def with_graphs_retained(steps: list[Step]) -> list[Step]:
    """Each backward pass but the last keeps its graph. Which freed graphs can be used again is up to each library."""
    last = max((place for place, step in enumerate(steps) if step.role in PASSES), default=0)
    return [
        replace(step, call=step.call.with_args({RETAINS: True}) if place < last else step.call.without(RETAINS))
        if step.role == "backward"
        else step
        for place, step in enumerate(steps)
    ]


def holding(step: Step, values: Mapping[str, Array]) -> Case:
    """The step's call alone, on these values of the variables. It keeps its stand-in for one that is missing."""

    def real(name: str, stand_in: Tensor) -> Tensor:
        array = values.get(step.operands.get(name, ""))
        return Tensor(array.dtype, array.shape, array.data, role=stand_in.role) if array else stand_in

    return step.call.map_tensors(real)


def data_of(step: Step) -> dict[str, Tensor]:
    """Its variables that hold data, each with its stand-in."""
    return {step.operands[name]: t for name, t in step.call.tensors if name in step.operands and t.role == "data"}
