"""Stacks of matrices: their shapes, and structures such as a singular one."""

import numpy as np

from strategies.draw.shapes import chance, choice, number, size
from strategies.model.case import Shape
from strategies.model.dtypes import Values
from strategies.model.parameters import Draw
from strategies.model.placeholders import Operand


def side(draw: Draw) -> int:
    """17 is past the size at which libraries leave their closed formulas and unblocked loops."""
    return 0 if chance(draw, 7) else 17 if chance(draw, 3) else choice(draw, (1, 2, 2, 3, 3, 4, 5))


def batch(draw: Draw) -> Shape:
    return tuple(min(size(draw), 3) for _ in range(choice(draw, (0, 0, 0, 1, 1, 1, 2))))


def well_conditioned(values: Values) -> Values:
    """Each diagonal element outweighs its row and its column."""
    weight = np.abs(values).sum((-2, -1), keepdims=True) / min(values.shape[-2:]) * 2 + 1
    return np.where(np.eye(values.shape[-2], values.shape[-1]) > 0, np.where(values.real < 0, -1, 1) * weight, values)


def singular(values: Values) -> Values:
    """The last row repeats the first, and the last column too."""
    values = values.copy()
    values[..., -1, :] = values[..., 0, :] * (1 if values.shape[-2] > 1 else 0)
    values[..., -1] = values[..., 0]
    return values


def symmetric(values: Values) -> Values:
    square = values.shape[-1] == values.shape[-2]
    return np.where(np.tri(values.shape[-1]) > 0, values, values.mT) if square else values


def matrix(draw: Draw, shape: Shape) -> Operand:
    return Operand(
        shape, structure=(None, None, well_conditioned, well_conditioned, symmetric, singular)[number(draw, 0, 5)]
    )
