"""Making tensors: constants, ranges, grids, and fills."""

from typing import Any

import numpy as np

from strategies.answers.unspecified import ANY_VALUE, product_can_overflow
from strategies.catalogue.manipulation.shape import OFFSETS, of_rank
from strategies.catalogue.math.elementwise import one_tensor
from strategies.draw.shapes import Draw, axes, chance, choice, number, shape, size
from strategies.model.case import INFINITY
from strategies.model.dtypes import DTYPES, FLOATS, INEXACT, within_range
from strategies.model.operator import FLAG, INDEX_DTYPES, Args, Arguments, Drawn, Operator, Slot, Spelling, arguments

FILL_VALUES = (1, 0, True, -2, 2.5, 0.1, 100, 2**24 + 1, 2**53 + 1, INFINITY)
ENDS = (0, 1, 5, -3, 2.5, 0.1, 17, 40)


def with_fill(draw: Draw, drawn: Drawn, filled: bool) -> Drawn:
    return drawn | ({"fill_value": choice(draw, FILL_VALUES)} if filled else {})


def of_shape(filled: bool = False) -> Arguments:
    make = arguments("shape", *["fill_value"] * filled, has_operands=False)
    return make(lambda draw: with_fill(draw, {"shape": shape(draw)}, filled))


def like_x(filled: bool = False) -> Arguments:
    return arguments("x", *["fill_value"] * filled)(lambda draw: with_fill(draw, one_tensor.draw(draw), filled))


def beside_x(filled: bool = False) -> Arguments:
    make = arguments("x", "size", *["fill_value"] * filled)
    return make(lambda draw: with_fill(draw, {"x": Slot(shape(draw, max_rank=2)), "size": shape(draw)}, filled))


@arguments("start", has_operands=False)
def steps(draw: Draw) -> Drawn:
    start, end = choice(draw, ENDS), choice(draw, ENDS)
    if chance(draw, 20):
        return {"start": abs(start), "end": None, "step": 1}
    return {"start": start, "end": end, "step": choice(draw, (1, 2, 3, 0.5, 0.75)) * (1 if end >= start else -1)}


@arguments("start", "stop", "num", has_operands=False)
def points(draw: Draw) -> Drawn:
    return {
        "start": choice(draw, ENDS[:6]),
        "stop": choice(draw, ENDS[:6]),
        "num": choice(draw, (2, 1, 0, 3, 4, 5, 33)),
    }


@arguments("num_rows", has_operands=False)
def rows_and_perhaps_columns(draw: Draw) -> Drawn:
    return {"num_rows": size(draw), "num_columns": size(draw) if chance(draw, 60) else None}


@arguments("row", "col", has_operands=False)
def rows_and_columns(draw: Draw) -> Drawn:
    return {"row": size(draw), "col": size(draw) if chance(draw, 80) else None}


def triangle(args: Args) -> str:
    return "{same}({row}, " + ("{row}" if args.col is None else "{col}") + ", {offset}, dtype={dtype})"


def some_tensors(high: int, low: int = 1) -> Arguments:
    make = arguments("x")
    return make(lambda draw: {"x": tuple(Slot(shape(draw, low, high, False)) for _ in range(number(draw, 1, 3)))})


@arguments("x", "value", rank=2)
def matrix_or_cube(draw: Draw) -> Drawn:
    """Only a matrix takes an offset or wraps."""
    if chance(draw, 20):
        return {"x": Slot((size(draw),) * 3), "value": choice(draw, FILL_VALUES), "offset": 0, "wrap": False}
    wrap = chance(draw, 30)
    x = (size(draw) + 3 * wrap, size(draw))
    return {
        "x": Slot(x),
        "value": choice(draw, FILL_VALUES),
        "offset": 0 if wrap else number(draw, -2, 2),
        "wrap": wrap,
    }


@arguments("x", "y", rules=("axis",), rank=2)
def diagonal_values(draw: Draw) -> Drawn:
    x = shape(draw, 2, 4)
    (dim1, dim2), offset = axes(draw, len(x), 2), number(draw, -2, 2)
    y = np.empty(x).diagonal(offset, dim1, dim2).shape
    return {"x": Slot(x), "y": Slot(y), "offset": offset, "dim1": dim1, "dim2": dim2}


PLACEMENT = {"device": (None, None, "cpu"), "requires_grad": (False, False, True)}
PINNED = {"pin_memory": "it needs a CUDA build, and changes no value"}
ANY_DTYPE = (None, None, *DTYPES)


def creating(name: str, strategy: Arguments, torch: Spelling = "", family: str = "creation", **traits: Any) -> Operator:
    return Operator(name, family, strategy, torch, **{"method": False, **traits})


def fill_does_not_fit(args: Args) -> bool:
    """A number outside the dtype's range wraps, saturates or is refused."""
    value = float(getattr(args, "fill_value", getattr(args, "value", 0)))
    dtype = getattr(args, "dtype", None) or (args.x.dtype if hasattr(args, "x") else "float32")
    return not (dtype == "bool" or within_range(np.array(value), dtype) or (np.isinf(value) and dtype in INEXACT))


def constant(name: str, strategy: Arguments) -> Operator:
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


def fill_diagonal(args: Args) -> str:
    if args.offset:
        return "result = {x}.clone()\nresult.diagonal({offset}).fill_({value})\nresult"
    return "{x}.contiguous().clone().fill_diagonal_({value}, {wrap})"


NUMBERS = (None, None, "float32", "float64", "int64", "int32")
RANGES: dict[str, Any] = {"normwise": True, "unspecified": fractions_as_integers}
MOVES: dict[str, Any] = {"exact": True, "only_moves": True}
STEPS = {"end": (None,), "step": (1,), "dtype": NUMBERS, **PLACEMENT}

OPERATORS = [
    *(
        constant(form % name, strategy(filled=name == "full"))
        for form, strategy in (("%s", of_shape), ("%s_like", like_x), ("Tensor.new_%s", beside_x))
        for name in ("zeros", "ones", "full", "empty")
    ),
    creating("arange", steps, stepping, options=STEPS, excused=PINNED, **RANGES),
    creating("range", steps, stepping, options=STEPS, **RANGES),
    creating(
        "linspace",
        points,
        "{same}({start}, {stop}, {num}, dtype={dtype})",
        options={"dtype": NUMBERS, **PLACEMENT},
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
        lambda args: "torch.eye({num_rows}" + ", {num_columns}" * (args.num_columns is not None) + ", dtype={dtype})",
        options={"num_columns": (None,), "dtype": ANY_DTYPE, **PLACEMENT},
        excused=PINNED,
        exact=True,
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
        some_tensors(1),
        "{same}(*{x}, indexing={indexing})",
        paddle=lambda args: "paddle.meshgrid(*{x}" + ", indexing={indexing}" * (args.indexing != "ij") + ")",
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
    creating("Tensor.zero_", one_tensor, "torch.zeros_like({x})", **MOVES),
    creating(
        "Tensor.fill_", like_x(filled=True), "{x}.clone().fill_({fill_value})", unspecified=fill_does_not_fit, **MOVES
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
