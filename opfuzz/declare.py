"""What a plugin needs to declare operators of its own. See docs/operators.md."""

from typing import Any

from strategies.catalogue.math.binary import broadcast_pair
from strategies.catalogue.math.elementwise import one_tensor
from strategies.catalogue.math.sorting import lanes
from strategies.draw.shapes import axis, broadcastable_to, chance, choice, number, shape
from strategies.errors import InputError
from strategies.model.operator import Arguments, IndexSlot, MaskSlot, Operator, Slot, Spelling, arguments

__all__ = [
    "IndexSlot",
    "MaskSlot",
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

two_tensors = broadcast_pair(mixes=False)


def kernel(
    name: str, arguments: Arguments, *, paddle: Spelling, torch: Spelling = "", numpy: Spelling = "", **traits: Any
) -> Operator:
    """Your own Paddle code against one reference, each as source with `{name}` for an argument."""
    if bool(torch) == bool(numpy):
        raise InputError(f"{name} needs one reference: either torch= or numpy=.")
    return Operator(name, "plugin", arguments, torch, paddle, numpy=numpy, method=False, public=False, **traits)
