"""A plugin as the first release let one be written, with every name that it exported. Never update it."""

import dataclasses

from opfuzz.declare import (
    IndexSlot,
    MaskSlot,
    Operator,
    Slot,
    arguments,
    axis,
    broadcastable_to,
    chance,
    choice,
    kernel,
    lanes,
    number,
    one_tensor,
    shape,
    two_tensors,
)


@arguments("x", "index", "axis", rules=("axis", "index"))
def picked(draw):
    x = tuple(length + 1 for length in shape(draw, 1, 3))
    along = axis(draw, len(x))
    return {"x": Slot(x), "index": IndexSlot((number(draw, 1, 3),), x[along]), "axis": along}


@arguments("x", "mask", broadcasts=True)
def masked(draw):
    x = shape(draw)
    mask = broadcastable_to(draw, x) if chance(draw, 50) else x
    return {"x": Slot(x), "mask": MaskSlot(mask), "value": choice(draw, (0, 2))}


NEGATED = kernel("old.negated", one_tensor, paddle="-{x}", numpy="-{x}", exact=True)
OPERATORS = [
    NEGATED,
    dataclasses.replace(NEGATED, name="old.wrong", paddle="abs({x})"),
    kernel("old.added", two_tensors, paddle="{x} + {y}", torch=lambda args: "total = {x} + {y}\ntotal"),
    kernel("old.flipped", lanes, paddle="{x}.flip({axis})", torch="{x}.flip({axis})", options={"axis": (-1,)}),
    kernel("old.picked", picked, paddle="{x}.index_select({index}, {axis})", torch="{x}.index_select({axis}, {index})"),
    Operator(
        "old.filled",
        "plugin",
        masked,
        "{x}.masked_fill({mask}, {value})",
        "{x}.masked_fill({mask}, {value})",
        {"value": (0,)},
        method=False,
        public=False,
    ),
]
assert (NEGATED.exact, NEGATED.paddle, NEGATED.options) == (True, "-{x}", {})
