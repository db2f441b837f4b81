"""The functions of `paddle.sparse`. Its matrix products have no kernel for the CPU."""

import math
from typing import Any

import numpy as np

from strategies.answers.unspecified import is_not_finite, sum_can_overflow
from strategies.catalogue.conversions import ONLY_PLACES
from strategies.catalogue.layers.building import calling, keywords
from strategies.catalogue.manipulation.indexing import refuse_repeated_axes
from strategies.catalogue.sparse.storing import (
    LAYOUTS,
    SPARSE,
    TO_DENSE,
    converting,
    in_paddle,
    in_torch,
    layout_and_shape,
    one_sparse,
    sparse_operand,
    splits_badly,
    stored,
)
from strategies.draw.shapes import axes, axis, chance, choice, number
from strategies.model.dtypes import INEXACT
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import (
    AXES,
    AXIS,
    DTYPE,
    KEEPDIM,
    MODE,
    NUMBER,
    NUMBER_OR_TENSOR,
    POSITION,
    SHAPE,
    Args,
)
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Source, as_source, source

ALL_SPARSE = tuple(layout for layout in LAYOUTS if layout != "rows")


@arguments("x", "factor", factor=NUMBER, layout=MODE, rank=2)
def sparse_and_factor(draw: Draw) -> Drawn:
    return one_sparse.draw(draw) | {"factor": choice(draw, (2, 3.0, 0.5, -1.0, 0))}


def one_in(*layouts: str, as_csr: bool = False) -> Arguments:
    """`as_csr` gives a shape that CSR could have."""

    @arguments("x", layout=MODE, rank=2)
    def drawn(draw: Draw) -> Drawn:
        layout, x = layout_and_shape(draw, layouts)
        x = layout_and_shape(draw, ("csr",))[1] if as_csr else x
        return {"x": sparse_operand(draw, x), "layout": layout}

    return drawn


@arguments("x", "y", layout=MODE, rank=2)
def two_sparse(draw: Draw) -> Drawn:
    layout, x = layout_and_shape(draw)
    return {"x": sparse_operand(draw, x), "y": sparse_operand(draw, x), "layout": layout}


@arguments("x", "y", y=NUMBER_OR_TENSOR, layout=MODE, rank=2)
def sparse_and_number_or_sparse(draw: Draw) -> Drawn:
    args = two_sparse.draw(draw)
    return args | {"y": choice(draw, (2, -0.5))} if chance(draw, 25) else args


@arguments("x", "mask", layout=MODE, rank=2)
def dense_and_mask(draw: Draw) -> Drawn:
    layout, x = layout_and_shape(draw, LAYOUTS[:-1])
    return {"x": Operand(x), "mask": sparse_operand(draw, x), "layout": layout}


@arguments("x", axis=AXIS, layout=MODE, rank=2)
def sparse_lanes(draw: Draw) -> Drawn:
    layout, x = layout_and_shape(draw)
    along = -1 if layout == "csr" else axis(draw, len(x))
    return {"x": sparse_operand(draw, x), "layout": layout, "axis": along if chance(draw, 75) else None}


@arguments("x", "perm", perm=AXES, layout=MODE, rank=2)
def sparse_and_order(draw: Draw) -> Drawn:
    layout, x = layout_and_shape(draw, ALL_SPARSE)
    order = axes(draw, len(x), len(x))
    return {"x": sparse_operand(draw, x), "perm": order, "layout": layout}


@arguments("x", "shape", shape=SHAPE, layout=MODE, rank=2)
def sparse_and_shape(draw: Draw) -> Drawn:
    layout, x = layout_and_shape(draw, ALL_SPARSE)
    cut = number(draw, 0, len(x))
    sizes = [math.prod(x[cut:]), math.prod(x[:cut]), *([1] if chance(draw, 30) else [])]
    if all(sizes) and chance(draw, 30):
        sizes[0] = -1
    return {"x": sparse_operand(draw, x), "shape": tuple(sizes), "layout": layout}


@arguments("x", "axes", "starts", "ends", axes=AXES, starts=POSITION, ends=POSITION, layout=MODE, rank=2)
def sparse_and_spans(draw: Draw) -> Drawn:
    layout, x = layout_and_shape(draw, ALL_SPARSE)
    along = axes(draw, len(x), number(draw, 1, len(x)))
    starts, ends = (tuple(number(draw, -x[each], x[each] + 1) for each in along) for _ in range(2))
    return {"x": sparse_operand(draw, x), "axes": along, "starts": starts, "ends": ends, "layout": layout}


def sparse(
    name: str,
    torch: Spelling,
    strategy: Arguments = one_sparse,
    operands: tuple[str, ...] = ("x",),
    paddle: Spelling = "",
    dense: bool = False,
    **traits: Any,
) -> Operator:
    """Both spellings are given as for dense tensors. Those among the `operands` are made sparse."""
    options = traits.pop("options", {})

    def usual(args: Args) -> str:
        return calling("{same}", [f"{{{each}}}" for each in strategy.positional], keywords(args, options))

    def spelled(spelling: Spelling, args: Args) -> Source:
        return as_source(spelling(args) if callable(spelling) else spelling)

    return Operator(
        name if name.startswith("Tensor.") else f"sparse.{name}",
        "sparse",
        strategy,
        lambda args: in_torch(args, operands, spelled(torch, args)),
        lambda args: in_paddle(args, operands, spelled(paddle or usual, args), dense),
        inner=converting(*operands),
        options=options | {"layout": LAYOUTS},
        **SPARSE | traits,
    )


def on_each_stored(name: str, torch: str = "", strategy: Arguments = one_sparse, **traits: Any) -> Operator:
    def spelling(args: Args) -> Source:
        whole = f"whole = {torch or f'torch.{name}({{x}})'}"
        return source(whole, f"whole.where({stored('x', args.layout)}, torch.zeros_like(whole))")

    return sparse(name, spelling, strategy, **traits)


def rounds(args: Args) -> bool:
    """What a Python number does to integers is not documented."""
    return isinstance(args.y, int | float) and args.x.dtype not in INEXACT


def on_both(name: str, strategy: Arguments, **traits: Any) -> Operator:
    """An element that is not stored may count as an exact 0, which no infinity turns into NaN."""

    def torch(args: Args) -> str:
        if isinstance(args.y, int | float) and strategy is not two_sparse:
            return f"torch.{name}({{x}}, {{y}}).to(x.dtype)"
        if args.x.shape != args.y.shape:
            raise ValueError("sparse tensors do not broadcast")
        return f"torch.{name}({{x}}, {{y}})"

    traits = {"unspecified": lambda args: splits_badly(args) or is_not_finite(args) or rounds(args), **traits}
    return sparse(name, torch, strategy, ("x", "y"), **traits)


def total(args: Args) -> str:
    """A sparse result has at least one axis, and in CSR two."""
    if args.layout == "csr" and args.axis not in (None, -1):
        raise ValueError("CSR is summed along its rows alone")
    least = 2 if args.layout == "csr" else 1
    terms = "{x}.double()" if args.dtype == "float64" else "{x}"
    if args.axis is None:
        summed = f"{terms}.sum().reshape({[1] * (args.x.rank if args.keepdim else least)})"
    else:
        summed = f"{terms}.sum({{axis}}, {bool(args.keepdim) or args.x.rank == least})"
    return f"{summed}.to({{dtype}})" if args.dtype else summed


def total_is_open(args: Args) -> bool:
    """`dtype` is documented as the result's, so fractions may be cut off before the sum or after it."""
    cuts_fractions = args.dtype == "int64" and args.x.dtype in INEXACT and bool((args.x.values.real % 1).any())
    return cuts_fractions or splits_badly(args) or sum_can_overflow(args)


def reshaped(args: Args) -> str:
    """A 0 stands for the old length of that axis."""
    if 0 in args.shape[args.x.rank :] or (args.layout == "csr" and len(args.shape) not in (2, 3)):
        raise ValueError("there is no such old axis, or CSR would not have two or three")
    return f"{{x}}.reshape({[size or args.x.shape[axis] for axis, size in enumerate(args.shape)]})"


def sliced(args: Args) -> str:
    refuse_repeated_axes(args)
    spans = [":"] * args.x.rank
    for along, start, end in zip(args.axes, args.starts, args.ends, strict=True):
        spans[along] = f"{int(start)}:{int(end)}"
    return f"{{x}}[{', '.join(spans)}]"


def masked(args: Args) -> str:
    if args.x.shape != args.mask.shape:
        raise ValueError("a mask does not broadcast")
    return f"{{x}}.where({stored('mask', args.layout)}, torch.zeros_like(x))"


def coalesced(args: Args) -> str:
    if args.layout == "csr":
        raise ValueError("only COO can have duplicates")
    return "{x}"


def as_rows(args: Args) -> str:
    if args.x.rank not in (2, 3) or args.layout == "rows":
        raise ValueError("CSR has two or three sparse axes")
    return "{x}"


BETWEEN_LAYOUTS: dict[str, Any] = {"builds": True, "constants": ("x",), "exact": True}
ELEMENTWISE = "abs asin asinh atan atanh deg2rad expm1 isnan log1p neg rad2deg sin sinh sqrt square tan tanh"

FROM_ROWS = source(
    "parts = {x}",
    "{same}(crows=parts.crows(), cols=parts.cols(), values=parts.values(), shape=x.shape, dtype={dtype})",
)

ANY_COO = one_in("coo", "rows", "unsorted", "duplicates")

OPERATORS = [
    TO_DENSE,
    sparse(
        "Tensor.to_sparse_coo", "{x}", one_in("csr"), paddle="{x}.to_sparse_coo(sparse_dim=x.ndim)", **BETWEEN_LAYOUTS
    ),
    sparse(
        "Tensor.to_sparse_csr",
        as_rows,
        one_in("coo", "unsorted", as_csr=True),
        paddle="{x}.to_sparse_csr()",
        **BETWEEN_LAYOUTS,
    ),
    *(on_each_stored(name) for name in ELEMENTWISE.split()),
    on_each_stored("pow", "{x} ** {factor}", sparse_and_factor),
    on_each_stored(
        "cast",
        "{x}.to({value_dtype} or x.dtype)",
        options={
            "index_dtype": MODE.of(None, "int32", "int64"),
            "value_dtype": DTYPE.of(None, "float64", "int32", "bool"),
        },
        exact=True,
    ),
    *(on_both(name, two_sparse) for name in ("add", "subtract")),
    *(on_both(name, sparse_and_number_or_sparse) for name in ("multiply", "divide")),
    sparse(
        "sum",
        total,
        sparse_lanes,
        options={"axis": (None,), "dtype": (None, None, "float64", "int64"), "keepdim": KEEPDIM},
        accumulates=True,
        unspecified=total_is_open,
    ),
    sparse("transpose", "{x}.permute({perm})", sparse_and_order, exact=True),
    sparse("reshape", reshaped, sparse_and_shape, exact=True),
    sparse("slice", sliced, sparse_and_spans, exact=True),
    sparse("mask_as", masked, dense_and_mask, ("mask",), exact=True, constants=("mask",)),
    sparse(
        "sparse_csr_tensor",
        "{x}.to({dtype} or x.dtype)",
        one_in("csr"),
        paddle=FROM_ROWS,
        options={"dtype": (None, "float64")},
        excused=dict.fromkeys(("place", "stop_gradient"), ONLY_PLACES),
        constants=("x",),
        builds=True,
        exact=True,
    ),
    sparse(
        "is_same_shape",
        "torch.tensor(x.shape == y.shape)",
        two_sparse,
        ("x", "y"),
        dense=True,
        paddle="paddle.to_tensor({same}({x}, {y}))",
    ),
    sparse("coalesce", coalesced, ANY_COO, exact=True),
    sparse("Tensor.coalesce", coalesced, ANY_COO, paddle="{x}.coalesce()", exact=True),
    sparse(
        "Tensor.is_coalesced",
        lambda args: f"torch.tensor([False, True], device={coalesced(args)}.device)",
        ANY_COO,
        paddle="paddle.to_tensor([{x}.is_coalesced(), {x}.coalesce().is_coalesced()])",
        dense=True,
        exact=True,
        constants=("x",),
        # Only a tensor with duplicates is sure to say no. One without them may not know it.
        equivalent=lambda args, *_: np.array([args.layout != "duplicates" or not args.x.values.any(), False]),
    ),
]
