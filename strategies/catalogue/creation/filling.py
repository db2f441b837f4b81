"""Making tensors: constants, ranges, grids, and fills."""

from typing import Any

import numpy as np

from strategies.answers.unspecified import ANY_VALUE, product_can_overflow
from strategies.catalogue import cpp_calls
from strategies.catalogue.manipulation.shape import OFFSETS, of_rank
from strategies.catalogue.math.elementwise import one_tensor
from strategies.draw.shapes import axes, chance, choice, number, shape, size
from strategies.model.case import INFINITY
from strategies.model.dtypes import DTYPES, FLOATS, INEXACT, within_range
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import (
    AXIS,
    DEVICE,
    FLAG,
    INDEX_DTYPES,
    NUMBER,
    POSITION,
    SHAPE,
    STARRED_TENSORS,
    TENSORS,
    Args,
    Type,
)
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Source, source

FILL_VALUES = (1, 0, True, -2, 2.5, 0.1, 100, 2**24 + 1, 2**53 + 1, INFINITY)
ENDS = (0, 1, 5, -3, 2.5, 0.1, 17, 40)


def with_fill(draw: Draw, drawn: Drawn, filled: bool) -> Drawn:
    return drawn | ({"fill_value": choice(draw, FILL_VALUES)} if filled else {})


def then_a_fill(filled: bool, *positional: str) -> tuple[str, ...]:
    return (*positional, "fill_value") if filled else positional


def of_shape(filled: bool = False) -> Arguments:
    make = arguments(*then_a_fill(filled, "shape"), shape=SHAPE, fill_value=NUMBER, has_operands=False)
    return make(lambda draw: with_fill(draw, {"shape": shape(draw)}, filled))


def like_x(filled: bool = False) -> Arguments:
    make = arguments(*then_a_fill(filled, "x"), fill_value=NUMBER)
    return make(lambda draw: with_fill(draw, one_tensor.draw(draw), filled))


def beside_x(filled: bool = False) -> Arguments:
    make = arguments(*then_a_fill(filled, "x", "size"), size=SHAPE, fill_value=NUMBER)
    return make(lambda draw: with_fill(draw, {"x": Operand(shape(draw, max_rank=2)), "size": shape(draw)}, filled))


@arguments("start", start=POSITION, has_operands=False)
def steps(draw: Draw) -> Drawn:
    start, end = choice(draw, ENDS), choice(draw, ENDS)
    if chance(draw, 20):
        return {"start": abs(start), "end": None, "step": 1}
    return {"start": start, "end": end, "step": choice(draw, (1, 2, 3, 0.5, 0.75)) * (1 if end >= start else -1)}


@arguments("start", "stop", "num", start=POSITION, stop=NUMBER, num=NUMBER, has_operands=False)
def points(draw: Draw) -> Drawn:
    return {
        "start": choice(draw, ENDS[:6]),
        "stop": choice(draw, ENDS[:6]),
        "num": choice(draw, (2, 1, 0, 3, 4, 5, 33)),
    }


@arguments("num_rows", num_rows=NUMBER, has_operands=False)
def rows_and_perhaps_columns(draw: Draw) -> Drawn:
    return {"num_rows": size(draw), "num_columns": size(draw) if chance(draw, 60) else None}


@arguments("row", "col", row=NUMBER, col=NUMBER, has_operands=False)
def rows_and_columns(draw: Draw) -> Drawn:
    return {"row": size(draw), "col": size(draw) if chance(draw, 80) else None}


def triangle(args: Args) -> str:
    return "{same}({row}, " + ("{row}" if args.col is None else "{col}") + ", {offset}, dtype={dtype})"


def some_tensors(high: int, low: int = 1, given_as: Type = TENSORS) -> Arguments:
    make = arguments("x", x=given_as)
    return make(lambda draw: {"x": tuple(Operand(shape(draw, low, high, False)) for _ in range(number(draw, 1, 3)))})


@arguments("x", "value", value=NUMBER, offset=POSITION, rank=2)
def matrix_or_cube(draw: Draw) -> Drawn:
    """Only a matrix takes an offset or wraps."""
    if chance(draw, 20):
        return {"x": Operand((size(draw),) * 3), "value": choice(draw, FILL_VALUES), "offset": 0, "wrap": False}
    wrap = chance(draw, 30)
    x = (size(draw) + (3 if wrap else 0), size(draw))
    return {
        "x": Operand(x),
        "value": choice(draw, FILL_VALUES),
        "offset": 0 if wrap else number(draw, -2, 2),
        "wrap": wrap,
    }


@arguments("x", "y", offset=POSITION, dim1=AXIS, dim2=AXIS, rank=2)
def diagonal_values(draw: Draw) -> Drawn:
    x = shape(draw, 2, 4)
    (dim1, dim2), offset = axes(draw, len(x), 2), number(draw, -2, 2)
    y = np.empty(x).diagonal(offset, dim1, dim2).shape
    return {"x": Operand(x), "y": Operand(y), "offset": offset, "dim1": dim1, "dim2": dim2}


PLACEMENT = {"device": DEVICE.of(None, None, "cpu"), "requires_grad": (False, False, True)}
PINNED = {"pin_memory": "it needs a CUDA build, and changes no value"}
ANY_DTYPE = (None, None, *DTYPES)


def creating(name: str, strategy: Arguments, torch: Spelling = "", family: str = "creation", **traits: Any) -> Operator:
    return Operator(name, family, strategy, torch, **{"method": False, **traits})


def fill_does_not_fit(args: Args) -> bool:
    """A number outside the dtype's range wraps, saturates or is refused."""
    value = float(getattr(args, "fill_value", getattr(args, "value", 0)))
    dtype = getattr(args, "dtype", None) or (args.x.dtype if hasattr(args, "x") else "float32")
    return not (dtype == "bool" or within_range(np.array(value), dtype) or (np.isinf(value) and dtype in INEXACT))


def constant(name: str, strategy: Arguments, **traits: Any) -> Operator:
    parts = [f"{{{each}}}" for each in strategy.positional]
    call = f"{parts.pop(0)}.{name.removeprefix('Tensor.')}" if name.startswith("Tensor.") else "{same}"
    return creating(
        name,
        strategy,
        f"{call}({', '.join(parts)}, dtype={{dtype}})",
        options={"dtype": ANY_DTYPE, **PLACEMENT},
        excused=PINNED,
        constants=("x",),
        exact=True,
        only_moves=True,
        converts_input=False,
        unspecified=fill_does_not_fit,
        random=(lambda _: ANY_VALUE) if "empty" in name else None,
        **traits,
    )


def stepping(args: Args) -> str:
    return (
        "{same}(0, {start}, {step}, dtype={dtype})"
        if args.end is None
        else "{same}({start}, {end}, {step}, dtype={dtype})"
    )


def fractions_as_integers(args: Args) -> bool:
    """Whether the ends or the points are rounded to an integer dtype is left open."""
    numbers = [getattr(args, name, None) or 0 for name in ("start", "end", "stop", "step")]
    if hasattr(args, "num"):
        numbers.append((args.stop - args.start) / max(args.num - 1, 1))
    return args.dtype not in (None, *FLOATS) and (hasattr(args, "base") or any(number % 1 for number in numbers))


def eye(args: Args) -> str:
    columns = "" if args.num_columns is None else ", {num_columns}"
    return f"torch.eye({{num_rows}}{columns}, dtype={{dtype}})"


def fill_diagonal(args: Args) -> str | Source:
    if args.offset:
        return source("result = {x}.clone()", "result.diagonal({offset}).fill_({value})", "result")
    return "{x}.contiguous().clone().fill_diagonal_({value}, {wrap})"


NUMBERS = (None, None, "float32", "float64", "int64", "int32")
RANGES: dict[str, Any] = {"normwise": True, "unspecified": fractions_as_integers}
MOVES: dict[str, Any] = {"exact": True, "only_moves": True}
STEPS = {"end": (None,), "step": (1,), "dtype": NUMBERS, **PLACEMENT}

OPERATORS = [
    constant("zeros", of_shape(), out=True, cpp=cpp_calls.ZEROS),
    constant("ones", of_shape(), out=True, cpp=cpp_calls.ONES),
    constant("full", of_shape(filled=True), out=True, cpp=cpp_calls.FULL),
    constant("empty", of_shape(), out=True, cpp=cpp_calls.EMPTY),
    constant("zeros_like", like_x(), cpp=cpp_calls.ZEROS_LIKE),
    constant("ones_like", like_x()),
    constant("full_like", like_x(filled=True)),
    constant("empty_like", like_x(), cpp=cpp_calls.EMPTY_LIKE),
    *(constant(f"Tensor.new_{name}", beside_x(filled=name == "full")) for name in ("zeros", "ones", "full", "empty")),
    creating("arange", steps, stepping, options=STEPS, excused=PINNED, out=True, cpp=cpp_calls.ARANGE, **RANGES),
    creating("range", steps, stepping, options=STEPS, out=True, **RANGES),
    creating(
        "linspace",
        points,
        "{same}({start}, {stop}, {num}, dtype={dtype})",
        options={"dtype": NUMBERS, **PLACEMENT},
        out=True,
        **RANGES,
    ),
    creating(
        "logspace",
        points,
        "{same}({start}, {stop}, {num}, {base}, dtype={dtype})",
        options={"base": (10.0, 2.0, 0.5), "dtype": NUMBERS},
        **RANGES,
    ),
    creating(
        "eye",
        rows_and_perhaps_columns,
        eye,
        options={"num_columns": (None,), "dtype": ANY_DTYPE, **PLACEMENT},
        excused=PINNED,
        exact=True,
        out=True,
    ),
    *(
        creating(name, rows_and_columns, triangle, options={"offset": OFFSETS, "dtype": INDEX_DTYPES}, exact=True)
        for name in ("tril_indices", "triu_indices")
    ),
    creating(
        "vander",
        of_rank(1, 1, wide=False),
        "{same}({x}, {n}, {increasing})",
        options={"n": (None, 0, 1, 2, 4), "increasing": FLAG},
        method=True,
        unspecified=product_can_overflow,
    ),
    creating(
        "meshgrid",
        some_tensors(1, given_as=STARRED_TENSORS),
        "{same}(*{x}, indexing={indexing})",
        paddle=lambda args: (
            "paddle.meshgrid(*{x})" if args.indexing == "ij" else "paddle.meshgrid(*{x}, indexing={indexing})"
        ),
        options={"indexing": ("ij", "xy")},
        **MOVES,
    ),
    creating("cartesian_prod", some_tensors(1), "{same}(*{x})", **MOVES),
    creating("block_diag", some_tensors(2, 0), "{same}(*{x})", **MOVES),
    creating(
        "combinations",
        of_rank(1, 1, wide=False),
        options={"r": (2, 1, 3, 0), "with_replacement": FLAG},
        method=True,
        **MOVES,
    ),
    creating("Tensor.zero_", one_tensor, "torch.zeros_like({x})", cpp=cpp_calls.ZERO, **MOVES),
    creating(
        "Tensor.fill_",
        like_x(filled=True),
        "{x}.clone().fill_({fill_value})",
        unspecified=fill_does_not_fit,
        cpp=cpp_calls.FILL,
        **MOVES,
    ),
    creating(
        "Tensor.fill_diagonal_",
        matrix_or_cube,
        fill_diagonal,
        options={"offset": (0,), "wrap": FLAG},
        unspecified=fill_does_not_fit,
        **MOVES,
    ),
    creating(
        "Tensor.fill_diagonal_tensor",
        diagonal_values,
        "torch.diagonal_scatter({x}, {y}, {offset}, {dim1}, {dim2})",
        options={"offset": (0,), "dim1": (0,), "dim2": (1,)},
        inplace=True,
        constants=("y",),
        **MOVES,
    ),
]
