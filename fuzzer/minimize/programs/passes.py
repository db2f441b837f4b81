"""The reducer's passes over a program's steps. Those over shapes and values then work on its inputs."""

from collections.abc import Iterator

from msgspec.structs import replace

from fuzzer.minimize.call_passes import fewer_modes, plainer_arguments
from fuzzer.minimize.programs.plain_steps import NEW_INPUT, is_plain, plainer_steps
from strategies.catalogue import callable_alone
from strategies.catalogue.programs.actions import TRACK
from strategies.catalogue.programs.blocks import BLOCKS
from strategies.model.case import Program
from strategies.model.operator import Operator
from strategies.model.program import CONDITION, receiver, with_gradients
from strategies.programs.edits import action_step, in_block, renamed, replacing, with_steps


def fewer_steps(op: Operator, program: Program) -> Iterator[Program]:
    """Drops a step. Where its result is used, one of its operands takes that place, or else a new input."""
    steps, tracked = program.steps, list(with_gradients(program.steps))
    for place in reversed(range(len(steps))):
        step, before, after = steps[place], steps[:place], steps[place + 1 :]
        used = {
            later.operands[name]: (tensor, later.operands[name] in tracked[at])
            for at, later in reversed(list(enumerate(after, place + 1)))
            for name, tensor in later.call.tensors
            if later.operands.get(name) in step.results
        }
        for operand in dict.fromkeys(step.operands.values()) if used else ():
            names = dict.fromkeys(step.results, operand)
            yield with_steps(program, (*before, *(renamed(each, names) for each in after)))
        inputs = {name: tensor for name, (tensor, _) in used.items()}
        tracking = [action_step(TRACK, {name: tensor}) for name, (tensor, is_tracked) in used.items() if is_tracked]
        yield replacing(program, place, inputs=inputs)
        if tracking:
            yield replacing(program, place, *tracking, inputs=inputs)


def fewer_ties(op: Operator, program: Program) -> Iterator[Program]:
    """Gives a step a new input in place of a value that another operand has too."""
    seen = set()
    for place, step in enumerate(program.steps):
        for name, tensor in step.call.tensors if step.results or step.role == "write" else ():
            if (variable := step.operands.get(name)) in seen and (step.role, variable) != ("write", receiver(step)):
                untied, inputs = replace(step, operands=step.operands | {name: NEW_INPUT}), {NEW_INPUT: tensor}
                yield replacing(program, place, untied, inputs=inputs)
                yield replacing(program, place, action_step(TRACK, inputs), untied, inputs=inputs)
            seen |= {variable} - {None}


def plainer_blocks(op: Operator, program: Program) -> Iterator[Program]:
    yield from fewer_modes(program)
    blocks = ["", *BLOCKS]
    for place, step in enumerate(program.steps):
        plainer = blocks[: blocks.index(step.within)] if step.within in blocks else [""]
        yield from (replacing(program, place, in_block(step, block, receiver(step))) for block in plainer)


def plainer_operators(op: Operator, program: Program) -> Iterator[Program]:
    """The later steps go first. Once those take any shape, an earlier one is free to give another."""
    for place, step in reversed(list(enumerate(program.steps))):
        yield from (replacing(program, place, plain, inputs=inputs) for plain, inputs in plainer_steps(step))


def plainer_calls(op: Operator, program: Program) -> Iterator[Program]:
    for place, step in enumerate(program.steps):
        if (own := callable_alone(step.call.op)) is None or is_plain(step):
            continue
        usual = [step.call.in_form(own.forms[0])] if step.call.form == "method" else []
        for call in (*usual, *plainer_arguments(own, step.call)):
            names = {CONDITION, *dict(call.tensors)}
            operands = {name: variable for name, variable in step.operands.items() if name in names}
            yield replacing(program, place, plainer := replace(step, call=call, operands=operands))
            if len(step.results) > 1:  # a shorter list of tensors gives fewer
                yield replacing(program, place, replace(plainer, results=step.results[:-1]))


STEP_PASSES = (fewer_steps, plainer_blocks, plainer_operators, fewer_ties, plainer_calls)
