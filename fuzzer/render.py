"""A case as source for one framework. The sandbox runs these lines, and a reproducer prints the same ones.

Source is made of the catalogue's text and the `repr` of plain values. A case from outside passes `validate` first.
"""

import math
from functools import lru_cache
from typing import Any

from msgspec import Struct

from fuzzer.calls import call_source, number
from strategies import tiling
from strategies.case import MAX_SEED, Array, Case, Layout, Shape, Tensor, expanded_axis, suits
from strategies.dtypes import CARRIER, DTYPES, INEXACT, INTEGERS
from strategies.errors import InputError
from strategies.operator import Operator
from strategies.subscripts import SUBSCRIPT, is_subscript

MAX_RANK, MAX_ELEMENTS, MAX_REPEAT = 9, 1 << 24, 1000
# NumPy picks from a big result, since a framework's own indexing may be what fails at that size.
SAMPLES = 16
SAMPLERS = {"paddle": ("paddle.to_tensor", "numpy()"), "torch": ("torch.from_numpy", "numpy(force=True)")}
SAMPLING = """
results = [each.{fetch} for each in (out if isinstance(out, (tuple, list)) else [out])]
out = [{make}(each.flat[np.linspace(0, each.size - 1, min(each.size, {count}), dtype="int64")]) for each in results]"""


class Program(Struct, frozen=True, array_like=True):
    data: dict[str, tuple[str, Shape, bytes]]  # `setup` finds each as a NumPy array called `<name>_data`
    setup: list[str]
    call: str  # leaves the result in `out`
    differentiate: list[str]
    backward: tuple[int, int]  # the seed of the upstream gradient, and the order
    inplace: str | None  # the input that must equal the result afterwards
    watch: bool  # whether to look at the inputs afterwards
    repeat: int


def render(op: Operator, case: Case, framework: str, device: str, *, as_subject: bool = True) -> Program:
    """For the reference, a case that writes into a tensor becomes the plain call whose result it should leave there."""
    data, setup = {}, []
    differentiate = list(differentiated(op, case, integers=framework == "paddle" and op.integer_gradients))
    for name, tensor in case.tensors:
        if tensor.layout == "scalar":
            continue
        data[name] = (tensor.dtype, tensor.shape, tensor.data)
        shape = () if tensor.layout == "contiguous" else tensor.shape
        setup.append(_construct(framework, device, name, tensor.dtype, tensor.layout, shape, name in differentiate))
        if case.recipe and name in dict(case.recipe.axes):
            setup[-1] = setup[-1].replace(f"{name}_data", f"np.tile({name}_data, {case.repeats(name, tensor)})")
    if case.form in ("inplace", "out") and not (as_subject and framework == "paddle"):
        case = case.in_form(op.forms[0])
    lines, _, result = call_source(op, case, framework).rpartition("\n")
    call = f"{lines}\nout = {result}" if lines else f"out = {result}"
    if case.recipe:
        make, fetch = SAMPLERS[framework]
        call += SAMPLING.format(make=make, fetch=fetch, count=SAMPLES)
    inplace = case.receiver[0] if case.form == "inplace" and framework == "paddle" else None
    watch = as_subject and not case.recipe
    return Program(data, setup, call, differentiate, (case.seed, case.order), inplace, watch, case.repeat)


def differentiated(op: Operator, case: Case, *, integers: bool = False) -> dict[str, Tensor]:
    """The inputs whose gradients a program returns, in order."""
    if not case.grad:
        return {}
    dtypes, without = INEXACT + INTEGERS if integers else INEXACT, op.constants + case.frozen
    operands = ((name, t) for name, t in case.tensors if t.role == "data" and t.layout != "scalar")
    return {name: tensor for name, tensor in operands if tensor.dtype in dtypes and name not in without}


@lru_cache(maxsize=4096)
def _construct(framework: str, device: str, name: str, dtype: str, layout: Layout, shape: Shape, grad: bool) -> str:
    """Views are taken inside the framework, because making a tensor from an array can copy it."""
    values, view = f"{name}_data", ""
    if layout == "transposed":
        order = list(reversed(range(len(shape))))
        values, view = f"{values}.T.copy()", f".{'transpose' if framework == 'paddle' else 'permute'}({order})"
    elif layout == "sliced":
        values, view = f"{values}.repeat(3, -1)", "[..., 1::3]"
    elif layout == "expanded":
        axis = expanded_axis(shape)
        strides = [0 if i <= axis else math.prod(shape[i + 1 :]) for i in range(len(shape))]
        values, view = f"{values}.take([0], {axis})", f".as_strided({list(shape)}, {strides})"
    if framework == "paddle":
        tensor = f"paddle.to_tensor({values})" + '.astype("bfloat16")' * (dtype == "bfloat16")
        return f"{name} = {tensor}{view}" + f"\n{name}.stop_gradient = False" * grad
    tensor = f"torch.from_numpy({values})" + ".bfloat16()" * (dtype == "bfloat16") + ".cuda()" * (device != "cpu")
    return f"{name} = {tensor}{view}" + ".requires_grad_()" * grad


def listing(program: Program) -> list[str]:
    """The program's lines with the data written in."""
    setup = (
        line.replace(f"{name}_data", array_literal(Array(*array)), 1)
        for line, (name, array) in zip(program.setup, program.data.items(), strict=True)
    )
    return "\n".join([*setup, program.call]).splitlines()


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
