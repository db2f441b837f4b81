"""Makes one axis of a sketch thousands long. Only in a long sum does the order of its terms show."""

import math
from dataclasses import replace
from random import Random
from typing import Any

from strategies.draw.sketch import Sketch
from strategies.model.placeholders import Operand, members, placeholders

# One that fills whole blocks of a sum, and two that leave a remainder.
LONG_SIZES = (2048, 3001, 4099)
MOST_ELEMENTS = 1 << 15  # of one tensor


def lengthened(sketch: Sketch, size: int) -> Sketch | None:
    """Axes of one length are likely tied to each other, so they all get the new `size`. The call may become invalid.

    The sketch alone decides which length that is. None if it has no suitable one.
    """
    operands = [each for each in placeholders(sketch.args) if isinstance(each, Operand)]
    if sketch.broken or not all(all(each.shape) for each in operands):
        return None

    def can_grow(length: int) -> bool:
        having = (each.shape for each in operands if length in each.shape)
        return all(x.count(length) == 1 and math.prod(x) // length * LONG_SIZES[-1] <= MOST_ELEMENTS for x in having)

    lengths = sorted(filter(can_grow, {length for each in operands for length in each.shape}))
    if not lengths:
        return None
    chosen = Random(sketch.seed).choice(lengths)

    def grown(value: Any) -> Any:
        if isinstance(value, tuple) and any(isinstance(member, Operand) for member in members(value)):
            return tuple(map(grown, value))
        if isinstance(value, Operand):
            return replace(value, shape=tuple(size if length == chosen else length for length in value.shape))
        return value

    return replace(sketch, args={name: grown(value) for name, value in sketch.args.items()})
