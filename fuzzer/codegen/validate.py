"""A case from outside passes these checks before it is rendered.

Source is made only of the catalogue's text and the `repr` of plain values, so no stored text is ever run.
"""

import re
from collections.abc import Callable
from typing import Any

from strategies.catalogue import step_operator
from strategies.catalogue.programs.blocks import BLOCKS, looks_at_a_tensor
from strategies.draw import tiling
from strategies.errors import InputError
from strategies.model.case import MAX_SEED, Array, BigCall, Case, Program, Tensor, suits
from strategies.model.dtypes import ALL_DTYPES, CARRIER
from strategies.model.operator import Operator
from strategies.model.program import CONDITION, NO_GRAD, PLACES, ProgramKind
from strategies.model.subscripts import is_subscript
from strategies.traced.as_written import read_written

MAX_RANK, MAX_ELEMENTS, MAX_REPEAT, MAX_STEPS = 9, 1 << 24, 1000, 100
VARIABLE = re.compile("[xy][0-9]{1,3}")


def validate(op: Operator, case: Case) -> None:
    """Refuses a case that would put anything but plain values under the catalogue's own names into source."""
    for name, tensor in case.tensors:
        validate_array(tensor, name)
        if not suits(tensor.layout, tensor.values):
            raise InputError(f"{name} cannot have the layout {tensor.layout!r}.")
    if isinstance(case, Program) != isinstance(op, ProgramKind):
        raise InputError(f"{op.name} has no such case. A program has 1 to {MAX_STEPS} steps, and a call has none.")
    _OF_SORT[type(case)](op, case)


def _validate_call(op: Operator, case: Case) -> None:
    validate_arguments(op, case)
    if written := case.as_written:
        read_written(op, written)


def _validate_big_call(op: Operator, case: BigCall) -> None:
    _validate_call(op, case)
    recipe = case.recipe
    plain = not case.grad and all(tensor.layout in ("contiguous", "scalar") for _, tensor in case.tensors)
    in_range = recipe.copies > 0 and case.elements <= tiling.MOST_ELEMENTS and 0 < recipe.memory <= tiling.MOST_BUDGET
    if not (plain and in_range and recipe.axes):
        raise InputError("the case's recipe is past the limits of big tensors.")


def _validate_program(op: Operator, program: Program) -> None:
    has_plain_fields = program == Program(
        program.op, program.args, repeat=program.repeat, modes=program.modes, steps=program.steps, only=program.only
    )
    if not (0 < len(program.steps) <= MAX_STEPS and has_plain_fields):
        raise InputError(f"{op.name} has no such case. A program has 1 to {MAX_STEPS} steps, and a call has none.")
    inputs = all(isinstance(each, Tensor) and each.layout == "contiguous" for each in program.args.values())
    variables = [*program.args, *(result for step in program.steps for result in step.results)]
    has_plain_names = all(map(VARIABLE.fullmatch, variables)) and len(set(variables)) == len(variables)
    if not (inputs and has_plain_names and 1 <= program.repeat <= MAX_REPEAT and PLACES not in program.modes):
        raise InputError("a program's inputs are contiguous tensors, and its variables have names such as x1 and y2.")
    known = set(program.args)
    for number, step in enumerate(program.steps, 1):
        validate(step_operator(step.call.op), step.call)
        tensors = [name for name, _ in step.call.inputs]
        has_operands = list(step.operands) == tensors + ([CONDITION] if looks_at_a_tensor(step.within) else [])
        fits_its_block = len(step.results) == 1 if step.within in BLOCKS else step.within in ("", NO_GRAD)
        writes = step.call.form == "inplace"
        if not (
            tensors and step.call.operands and has_operands and fits_its_block and writes == (step.role == "write")
        ):
            raise InputError(f"step {number} of the program is no call of {step.call.op}.")
        if not known.issuperset(step.operands.values()) or step.call.receiver[0] not in step.operands:
            raise InputError(f"step {number} of the program uses a variable that has no value yet.")
        known.update(step.results)
    if program.only and program.only.variable not in known:
        raise InputError("the program reads a variable that it does not have.")


_OF_SORT: dict[type[Case], Callable[[Operator, Any], None]] = {
    Case: _validate_call,
    Program: _validate_program,
    BigCall: _validate_big_call,
}


def is_valid(op: Operator, case: Case) -> bool:
    try:
        validate(op, case)
    except InputError:
        return False
    return True


def validate_arguments(op: Operator, case: Case) -> None:
    names = {*op.arguments.positional, *op.parameters.options}
    if strange := set(case.args) - names:
        raise InputError(f"{op.name} has no argument {min(strange)[:40]!r}.")
    if missing := {*op.arguments.positional, *op.parameters.required} - set(case.args):
        raise InputError(f"the case lacks the argument {min(missing)!r} of {op.name}.")
    if (dtype := case.args.get(op.parameters.dtype)) not in (None, *ALL_DTYPES):
        raise InputError(f"the case names an unknown dtype, {str(dtype)[:40]!r}.")
    if not all(is_subscript(case.args[name]) for name in op.parameters.of_type("subscript") if name in case.args):
        raise InputError("the case's subscript is not made of integers, slices and tensors.")
    in_range = (
        1 <= case.repeat <= MAX_REPEAT
        and case.order in (1, 2, 3)
        and 0 <= case.seed <= MAX_SEED
        and case.upstream != "scalar"
    )
    if (op.arguments.has_operands and not case.operands) or not op.can_spell(case) or not in_range:
        raise InputError(f"{op.name} has no {case.form} call with these arguments.")


def validate_array(array: Array, name: str) -> None:
    if array.dtype not in ALL_DTYPES:
        raise InputError(f"{name} has an unknown dtype, {array.dtype[:40]!r}.")
    if array.rank > MAX_RANK or not all(0 <= size <= MAX_ELEMENTS for size in (*array.shape, array.size)):
        raise InputError(f"{name} is past the limits of {MAX_RANK} axes and {MAX_ELEMENTS:,} elements.")
    if len(array.data) != array.size * CARRIER[array.dtype].itemsize:
        raise InputError(f"the values of {name} do not fill its shape.")
