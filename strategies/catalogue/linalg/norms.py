"""Vector and matrix norms."""

import math
from typing import Any

from strategies.answers.factorizations import ill_conditioned
from strategies.answers.unspecified import is_out_of_scale, powers_leave_range
from strategies.catalogue.linalg.solvers import linalg, rectangular, square
from strategies.catalogue.math.reductions import FLOAT_RESULT_DTYPES
from strategies.catalogue.references.norms import renorm
from strategies.draw.shapes import axes, axis, axis_or_none, chance, choice, number, shape
from strategies.model.call_forms import IN_PLACE
from strategies.model.case import INFINITY, MINUS_INFINITY
from strategies.model.parameter_types import AXIS, KEEPDIM, MODE, NUMBER, Args
from strategies.model.parameters import Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import inlined

VECTOR_ORDERS = (2.0, 1.0, INFINITY, MINUS_INFINITY, 0.0, 3.0, 0.5, -1.0)
MATRIX_ORDERS = ("fro", 1, INFINITY, MINUS_INFINITY, -1, 2, -2, "nuc")
SPECTRAL = (2, -2, "nuc")


@arguments("x", axis=AXIS)
def vectors(draw: Draw) -> Drawn:
    x = shape(draw)
    several = x and chance(draw, 30)
    return {
        "x": Operand(x),
        "axis": axes(draw, len(x), number(draw, 1, len(x))) if several else axis_or_none(draw, len(x)),
    }


@arguments("x", axis=AXIS, rank=2)
def planes(draw: Draw) -> Drawn:
    x = shape(draw, 2, 4, wide=False)
    return {"x": Operand(x), "axis": axes(draw, len(x), 2) if chance(draw, 60) else (-2, -1)}


@arguments("x", axis=AXIS, p=MODE)
def vectors_or_planes(draw: Draw) -> Drawn:
    if chance(draw, 40):
        return planes.draw(draw) | {"p": choice(draw, (None, *MATRIX_ORDERS))}
    x = shape(draw)
    return {"x": Operand(x), "axis": axis_or_none(draw, len(x)), "p": choice(draw, (None, "fro", *VECTOR_ORDERS))}


@arguments("x", p=MODE, rank=2)
def to_condition(draw: Draw) -> Drawn:
    order = choice(draw, (None, *MATRIX_ORDERS))
    return (rectangular if order in (None, 2, -2) else square).draw(draw) | {"p": order}


@arguments("x", "p", "axis", "max_norm", p=NUMBER, axis=AXIS, max_norm=NUMBER, rank=2)
def slices_and_limit(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=2)
    order, limit = choice(draw, (2.0, 1.0, 3.0)), choice(draw, (1.0, 2.5, 20.0))
    return {"x": Operand(x), "p": order, "axis": axis(draw, len(x)), "max_norm": limit}


def is_of_planes(args: Args) -> bool:
    return isinstance(args.axis, tuple) and len(args.axis) == 2


def converted(args: Args) -> str:
    return "{x}.to({dtype})" if args.dtype else "{x}"


def norm(args: Args) -> str:
    """Without two axes it is a vector norm, by default of all elements. `p=None` is documented as Frobenius."""
    if is_of_planes(args):
        return (
            f"torch.linalg.matrix_norm({converted(args)}, {(args.p and '{p}') or repr('fro')}, {{axis}}, {{keepdim}})"
        )
    order = "2" if args.p in (None, "fro") else "{p}"
    return f"torch.linalg.vector_norm({converted(args)}, {order}, {{axis}}, {{keepdim}})"


def powers_overflow(args: Args) -> bool:
    """A kernel may or may not scale its input, so that a power that leaves the dtype's range does no harm."""
    return powers_leave_range(args, abs(args.p) if isinstance(args.p, float | int) else 2)


def vector_norm_is_open(args: Args) -> bool:
    """Nothing has no largest or smallest element, and no negative power of its sum."""
    return (not args.x.size and not 0 <= float(args.p or 0) < math.inf) or powers_overflow(args)


def spectrum_is_open(args: Args) -> bool:
    return is_out_of_scale(args) if args.p in SPECTRAL and is_of_planes(args) else powers_overflow(args)


NORMS: dict[str, Any] = {"normwise": False, "unspecified": powers_overflow}

OPERATORS = [
    linalg(
        "vector_norm",
        vectors,
        lambda args: f"{{same}}({converted(args)}, {{p}}, {{axis}}, {{keepdim}})",
        options={"p": VECTOR_ORDERS, "axis": (None,), "keepdim": KEEPDIM, "dtype": FLOAT_RESULT_DTYPES},
        out=True,
        normwise=False,
        unspecified=vector_norm_is_open,
    ),
    linalg(
        "matrix_norm",
        planes,
        "{same}({x}, {p}, {axis}, {keepdim})",
        options={"p": MATRIX_ORDERS, "axis": ((-2, -1),), "keepdim": KEEPDIM},
        unspecified=spectrum_is_open,
    ),
    linalg(
        "norm",
        vectors_or_planes,
        norm,
        options={"p": (None,), "axis": (None,), "keepdim": KEEPDIM, "dtype": FLOAT_RESULT_DTYPES},
        unspecified=spectrum_is_open,
        out=True,
        aliases=("norm", "Tensor.norm"),
    ),
    linalg("cond", to_condition, options={"p": (None,)}, unspecified=ill_conditioned(), method=True),
    linalg(
        "renorm",
        slices_and_limit,
        lambda _: inlined(renorm),
        **IN_PLACE,
        prefix="",
        normwise=False,
        unspecified=lambda args: is_out_of_scale(args, args.p + 1),
    ),
]
