"""A case as source for one framework. The sandbox runs these lines, and a reproducer prints the same ones.

Source is made of the catalogue's text and the `repr` of plain values. A case from outside passes `validate` first.
"""

from typing import Any

from fuzzer.codegen.calls import number
from fuzzer.codegen.rendering import Program
from fuzzer.frameworks import framework_named
from strategies.draw import tiling
from strategies.errors import InputError
from strategies.model.case import MAX_SEED, Array, Case, Tensor, suits
from strategies.model.dtypes import CARRIER, DTYPES, INEXACT, INTEGERS
from strategies.model.operator import Operator
from strategies.model.subscripts import SUBSCRIPT, is_subscript

MAX_RANK, MAX_ELEMENTS, MAX_REPEAT = 9, 1 << 24, 1000
# NumPy picks from a big result, since a framework's own indexing may be what fails at that size.
SAMPLES = 16
SAMPLERS = {"paddle": ("paddle.to_tensor", "numpy()"), "torch": ("torch.from_numpy", "numpy(force=True)")}
SAMPLING = """
results = [each.{fetch} for each in (out if isinstance(out, (tuple, list)) else [out])]
out = [{make}(each.flat[np.linspace(0, each.size - 1, min(each.size, {count}), dtype="int64")]) for each in results]"""


def render(op: Operator, case: Case, framework: str, device: str, *, as_subject: bool = True) -> Program:
    kind, data, setup = framework_named(framework), {}, []
    differentiate = list(differentiated(op, case, integers=kind.library == "paddle" and op.integer_gradients))
    for name, tensor in case.tensors:
        if tensor.layout == "scalar":
            continue
        data[name] = (tensor.dtype, tensor.shape, tensor.data)
        shape = () if tensor.layout == "contiguous" else tensor.shape
        setup.append(kind.construct(device, name, tensor.dtype, tensor.layout, shape, name in differentiate))
        if case.recipe and name in dict(case.recipe.axes):
            setup[-1] = setup[-1].replace(f"{name}_data", f"np.tile({name}_data, {case.repeats(name, tensor)})")
    if case.form in ("inplace", "out") and not (as_subject and kind.has_in_place_forms):
        case = case.in_form(op.forms[0])  # the plain call, whose result the subject should leave in that tensor
    lines, _, result = kind.call(op, case).rpartition("\n")
    call = f"{lines}\nout = {result}" if lines else f"out = {result}"
    if case.recipe:
        make, fetch = SAMPLERS[kind.library]
        call += SAMPLING.format(make=make, fetch=fetch, count=SAMPLES)
    inplace = case.receiver[0] if case.form == "inplace" and kind.has_in_place_forms else None
    watch = as_subject and not case.recipe
    return Program(data, setup, call, differentiate, (case.seed, case.order), inplace, watch, case.repeat)


def differentiated(op: Operator, case: Case, *, integers: bool = False) -> dict[str, Tensor]:
    """The inputs whose gradients a program returns, in order."""
    if not case.grad:
        return {}
    dtypes, without = INEXACT + INTEGERS if integers else INEXACT, op.constants + case.frozen
    operands = ((name, t) for name, t in case.tensors if t.role == "data" and t.layout != "scalar")
    return {name: tensor for name, tensor in operands if tensor.dtype in dtypes and name not in without}


def listing(program: Program) -> list[str]:
    """The program's lines with the data written in."""
    setup = (
        line.replace(f"{name}_data", array_literal(Array(*array)), 1)
        for line, (name, array) in zip(program.setup, program.data.items(), strict=True)
    )
    return "\n".join([*setup, program.call]).splitlines()


def shown(op: Operator, case: Case, framework: str, program: Program) -> list[str]:
    """The call for people to read."""
    return framework_named(framework).shown(op, case) or listing(program)


def values_literal(array: Array) -> str:
    """Nested lists that convert back to the same bits, with no more digits than that takes."""

    def short(value: Any) -> Any:
        if isinstance(value, complex):
            return complex(short(value.real), short(value.imag))
        if not isinstance(value, float) or carrier.itemsize == 8:
            return value
        rounded = float(str(carrier.type(value)))
        return rounded if carrier.type(rounded) == value else value

    def nested(values: Any) -> str:
        return f"[{', '.join(map(nested, values))}]" if isinstance(values, list) else number(short(values))

    carrier = array.values.real.dtype
    return nested(array.values.tolist())


def array_literal(array: Array) -> str:
    dtype = CARRIER[array.dtype].name
    if array.size == 0:
        return f'np.zeros({list(array.shape)}, "{dtype}")'
    return f'np.array({values_literal(array)}, "{dtype}")'


def validate(op: Operator, case: Case) -> None:
    """Refuses a case that would put anything but plain values under the catalogue's own names into source."""
    for name, tensor in case.tensors:
        validate_array(tensor, name)
        if not suits(tensor.layout, tensor.values):
            raise InputError(f"{name} cannot have the layout {tensor.layout!r}.")
    validate_arguments(op, case)
    if recipe := case.recipe:
        plain = not case.grad and all(tensor.layout in ("contiguous", "scalar") for _, tensor in case.tensors)
        in_range = (
            recipe.copies > 0 and case.elements <= tiling.MOST_ELEMENTS and 0 < recipe.memory <= tiling.MOST_BUDGET
        )
        if not (plain and in_range and recipe.axes):
            raise InputError("the case's recipe is past the limits of big tensors.")


def validate_arguments(op: Operator, case: Case) -> None:
    names = {*op.arguments.positional, *op.options}
    if strange := set(case.args) - names:
        raise InputError(f"{op.name} has no argument {min(strange)[:40]!r}.")
    if missing := {*op.arguments.positional, *op.required} - set(case.args):
        raise InputError(f"the case lacks the argument {min(missing)!r} of {op.name}.")
    if case.args.get("dtype") not in (None, *DTYPES):
        raise InputError(f"the case names an unknown dtype, {str(case.args['dtype'])[:40]!r}.")
    if SUBSCRIPT in case.args and not is_subscript(case.args[SUBSCRIPT]):
        raise InputError("the case's subscript is not made of integers, slices and tensors.")
    in_range = 1 <= case.repeat <= MAX_REPEAT and case.order in (1, 2) and 0 <= case.seed <= MAX_SEED
    if (op.arguments.has_operands and not case.operands) or not op.can_spell(case) or not in_range:
        raise InputError(f"{op.name} has no {case.form} call with these arguments.")


def validate_array(array: Array, name: str) -> None:
    if array.dtype not in DTYPES:
        raise InputError(f"{name} has an unknown dtype, {array.dtype[:40]!r}.")
    if array.rank > MAX_RANK or not all(0 <= size <= MAX_ELEMENTS for size in (*array.shape, array.size)):
        raise InputError(f"{name} is past the limits of {MAX_RANK} axes and {MAX_ELEMENTS:,} elements.")
    if len(array.data) != array.size * CARRIER[array.dtype].itemsize:
        raise InputError(f"the values of {name} do not fill its shape.")
