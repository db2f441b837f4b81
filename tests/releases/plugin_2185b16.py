"""A plugin as the first release let one be written, with every name that it exported.

Change it only by an upgrade step of the changelog, for a promise in withdrawn.txt.
"""

from opfuzz.declare import (
    Index,
    Mask,
    Operand,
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


@arguments("x", "index", "axis", breaks=("axis", "index"))
def picked(draw):
    x = tuple(length + 1 for length in shape(draw, 1, 3))
    along = axis(draw, len(x))
    return {"x": Operand(x), "index": Index((number(draw, 1, 3),), x[along]), "axis": along}


@arguments("x", "mask", broadcasts=True)
def masked(draw):
    x = shape(draw)
    mask = broadcastable_to(draw, x) if chance(draw, 50) else x
    return {"x": Operand(x), "mask": Mask(mask), "value": choice(draw, (0, 2))}


OPERATORS = [
    kernel("old.negated", one_tensor, paddle="-{x}", numpy="-{x}", exact=True),
    kernel("old.wrong", one_tensor, paddle="abs({x})", numpy="-{x}", exact=True),
    kernel("old.added", two_tensors, paddle="{x} + {y}", torch=lambda args: "total = {x} + {y}\ntotal"),
    kernel("old.flipped", lanes, paddle="{x}.flip({axis})", torch="{x}.flip({axis})", options={"axis": (-1,)}),
    kernel("old.picked", picked, paddle="{x}.index_select({index}, {axis})", torch="{x}.index_select({axis}, {index})"),
    kernel(
        "old.filled",
        masked,
        paddle="{x}.masked_fill({mask}, {value})",
        torch="{x}.masked_fill({mask}, {value})",
        options={"value": (0,)},
    ),
]
