"""What a plugin needs to declare operators of its own. See docs/operators.md."""

from dataclasses import replace
from typing import Any

from strategies.catalogue.math.binary import broadcast_pair
from strategies.catalogue.math.elementwise import one_tensor
from strategies.catalogue.math.sorting import lanes
from strategies.draw.shapes import axis, broadcastable_to, chance, choice, number, shape
from strategies.errors import InputError
from strategies.model import operator
from strategies.model.operator import Spelling
from strategies.model.parameter_types import (
    AXES,
    AXIS,
    DATA_FORMAT,
    DEVICE,
    DTYPE,
    EQUATION,
    KEEPDIM,
    MODE,
    NUMBER,
    POSITION,
    SHAPE,
    SUBSCRIPT,
    WINDOW,
    Choices,
)
from strategies.model.parameters import Arguments, arguments
from strategies.model.placeholders import Index, Mask, Operand

__all__ = [
    "AXES",
    "AXIS",
    "DTYPE",
    "MODE",
    "NUMBER",
    "POSITION",
    "SHAPE",
    "WINDOW",
    "Index",
    "Mask",
    "Operand",
    "arguments",
    "axis",
    "broadcastable_to",
    "chance",
    "choice",
    "kernel",
    "lanes",
    "number",
    "one_tensor",
    "shape",
    "two_tensors",
]

two_tensors = broadcast_pair(mixes=False)

# A plugin need not give types. A parameter that has none, and one of Paddle's usual names, gets that name's type.
_USUAL_TYPES = {
    **dict.fromkeys(("axis", "axis0", "axis1", "axis2", "start_axis", "stop_axis", "dim", "dim1", "dim2"), AXIS),
    **dict.fromkeys(("kernel_size", "stride", "padding", "dilation", "output_padding", "scale_factor"), WINDOW),
    **dict.fromkeys(("shape", "size", "output_size"), SHAPE),
    **dict.fromkeys(("offset", "start", "starts", "ends"), POSITION),
    **{"source": AXIS, "destination": AXIS, "axes": AXES, "perm": AXES, "keepdim": KEEPDIM.type, "dtype": DTYPE},
    **{"data_format": DATA_FORMAT, "device": DEVICE, "item": SUBSCRIPT, "equation": EQUATION},
}


def kernel(
    name: str, arguments: Arguments, *, paddle: Spelling, torch: Spelling = "", numpy: Spelling = "", **traits: Any
) -> operator.Operator:
    """Your own Paddle code against one reference, each as source with `{name}` for an argument."""
    if bool(torch) == bool(numpy):
        raise InputError(f"{name} needs one reference: either torch= or numpy=.")
    options = traits.get("options", {})
    untyped = (*arguments.positional, *(each for each in options if not isinstance(options[each], Choices)))
    usual = {each: _USUAL_TYPES[each] for each in untyped if each in _USUAL_TYPES}
    # What the strategy draws beside its positional parameters needs no entry in `options`.
    drawn = {each: (None,) for each in arguments.types if each not in (*arguments.positional, *options)}
    traits |= {"options": {**drawn, **options}, "required": (*traits.get("required", ()), *drawn)}
    typed = replace(arguments, types={**usual, **arguments.types})
    return operator.Operator(name, "plugin", typed, torch, paddle, numpy=numpy, method=False, public=False, **traits)
