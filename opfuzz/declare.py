"""What a plugin needs to declare operators of its own. See docs/operators.md."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from strategies.catalogue.math.binary import broadcast_pair
from strategies.catalogue.math.elementwise import one_tensor
from strategies.catalogue.math.sorting import lanes
from strategies.draw.shapes import axis, broadcastable_to, chance, choice, number, shape
from strategies.errors import InputError
from strategies.model import operator, parameters
from strategies.model.case import Precondition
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
from strategies.model.parameters import Arguments, Draw
from strategies.model.placeholders import Drawn, Index, Mask, Operand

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
    "IndexSlot",
    "Mask",
    "MaskSlot",
    "Operand",
    "Operator",
    "Slot",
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

Slot, IndexSlot, MaskSlot = Operand, Index, Mask  # other names of the same placeholders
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


def arguments(
    *positional: str, rules: tuple[Precondition, ...] = (), **traits: Any
) -> Callable[[Callable[[Draw], Drawn]], Arguments]:
    """Declares a strategy, as the catalogue does. `rules` is another name for `breaks`."""
    return parameters.arguments(*positional, **{"breaks": rules, **traits})


@dataclass(init=False, eq=False, repr=False)
class Operator(operator.Operator):
    """As in the catalogue, except that types can be left out, and that only a top-level function has a method.

    It remembers how it was declared, so `dataclasses.replace` can change any trait, and each reads as an attribute.
    """

    name: str
    family: str
    declared: dict[str, Any]

    def __init__(
        self, name: str, family: str, *given: Any, declared: Mapping[str, Any] | None = None, **traits: Any
    ) -> None:
        in_order = dict(zip(("arguments", "torch", "paddle", "options"), given, strict=False))
        self.declared = {**(declared or {}), **in_order, **traits}
        strategy, options = self.declared["arguments"], self.declared.get("options", {})
        untyped = (*strategy.positional, *(each for each in options if not isinstance(options[each], Choices)))
        usual = {each: _USUAL_TYPES[each] for each in untyped if each in _USUAL_TYPES}
        # What the strategy draws beside its positional parameters needs no entry in `options`.
        drawn = {each: (None,) for each in strategy.types if each not in (*strategy.positional, *options)}
        completed = {
            "options": {**drawn, **options},
            "required": (*self.declared.get("required", ()), *drawn),
            "arguments": replace(strategy, types={**usual, **strategy.types}),
            "method": None if self.declared.get("method", True) else False,
        }
        super().__init__(name, family, **self.declared | completed)

    def __getattr__(self, trait: str) -> Any:
        for holder in ("parameters", "calls", "results", "gradients"):
            if hasattr(part := vars(self).get(holder), trait):
                return getattr(part, trait)
        if trait in vars(self).get("spellings", ()):
            return self.spellings[trait]
        raise AttributeError(f"an operator has no trait {trait!r}")


def kernel(
    name: str, arguments: Arguments, *, paddle: Spelling, torch: Spelling = "", numpy: Spelling = "", **traits: Any
) -> Operator:
    """Your own Paddle code against one reference, each as source with `{name}` for an argument."""
    if bool(torch) == bool(numpy):
        raise InputError(f"{name} needs one reference: either torch= or numpy=.")
    return Operator(name, "plugin", arguments, torch, paddle, numpy=numpy, method=False, public=False, **traits)
