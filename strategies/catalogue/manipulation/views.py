"""Other views of a tensor, windows into it, copies and casts of it, and facts about its shape."""

import math
from typing import Any

from strategies.answers.unspecified import has_nan, overflows_in
from strategies.catalogue import cpp_calls
from strategies.catalogue.manipulation.indexing import coordinates, refuse_repeated_axes, sliced, windows
from strategies.catalogue.manipulation.shape import (
    cuts,
    divisor,
    factors,
    maybe_viewing,
    moving,
    of_rank,
    permutation,
    viewing,
)
from strategies.catalogue.math.elementwise import one_tensor
from strategies.catalogue.math.reductions import SUMS
from strategies.catalogue.references.axes import slice_scatter
from strategies.draw.shapes import axis, broadcastable_to, chance, choice, number, resized, shape, size
from strategies.model.index_bounds import below, coordinates_in
from strategies.model.operator import Operator
from strategies.model.parameter_types import (
    AXES,
    AXIS,
    LENGTH,
    MODE,
    NUMBER,
    POSITION,
    SHAPE,
    TENSORS,
    WINDOW,
    Args,
    index_within,
)
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.source import Source, inlined


@arguments("x", "shape_or_dtype", shape_or_dtype=MODE)
def shape_or_dtype(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    if chance(draw, 35):
        return {"x": Operand(resized(x, -1, 4 * x[-1])), "shape_or_dtype": choice(draw, ("int32", "uint8", "int16"))}
    return {"x": Operand(x), "shape_or_dtype": factors(draw, math.prod(x), 4)}


@arguments("x", "other")
def same_count(draw: Draw) -> Drawn:
    x = shape(draw)
    return {"x": Operand(x), "other": Operand(choice(draw, (x[::-1], (math.prod(x),), (1, *x))))}


@arguments("x", "y", broadcasts=True)
def narrow_then_full(draw: Draw) -> Drawn:
    full = shape(draw)
    return {"x": Operand(broadcastable_to(draw, full)), "y": Operand(full)}


@arguments("x", "target", broadcasts=True)
def full_then_narrow(draw: Draw) -> Drawn:
    full = shape(draw)
    return {"x": Operand(full), "target": Operand(broadcastable_to(draw, full))}


@arguments("x", x=TENSORS)
def to_broadcast(draw: Draw) -> Drawn:
    full = shape(draw)
    return {"x": tuple(Operand(broadcastable_to(draw, full)) for _ in range(number(draw, 1, 3)))}


@arguments("x", "shape", "stride", shape=SHAPE, stride=WINDOW, offset=POSITION)
def strided(draw: Draw) -> Drawn:
    sizes = shape(draw, 1, 3, wide=False)
    strides, offset = tuple(number(draw, 0, 3) for _ in sizes), choice(draw, (0, 0, 0, 1, 2))
    extent = 1 + sum(max(n - 1, 0) * stride for n, stride in zip(sizes, strides, strict=True))
    return {"x": Operand((extent + offset,)), "shape": sizes, "stride": strides, "offset": offset}


@arguments("x", "axis", "size", "step", axis=AXIS, size=LENGTH, step=NUMBER)
def sliding(draw: Draw) -> Drawn:
    x = shape(draw, 1, 5, wide=False)
    along = axis(draw, len(x))
    return {
        "x": Operand(x),
        "axis": along,
        "size": number(draw, min(x[along], 1), x[along]),
        "step": number(draw, 1, 3),
    }


@arguments("x", "axis0", "axis1", axis0=AXIS, axis1=AXIS)
def two_axes(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    return {"x": Operand(x), "axis0": axis(draw, len(x)), "axis1": axis(draw, len(x))}


def parts_along(along: int, least_rank: int) -> Arguments:
    @arguments("x", "num_or_indices", num_or_indices=NUMBER, rank=least_rank)
    def drawn(draw: Draw) -> Drawn:
        x = shape(draw, min_rank=least_rank)
        length = x[min(along, len(x) - 1)]
        return {
            "x": Operand(x),
            "num_or_indices": tuple(cuts(draw, length + 1)) if chance(draw, 50) else divisor(draw, length),
        }

    return drawn


@arguments("x", "split_sizes", split_sizes=LENGTH, dim=AXIS)
def part_sizes(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along = axis(draw, len(x))
    edges = cuts(draw, x[along])
    return {
        "x": Operand(x),
        "split_sizes": tuple(b - a for a, b in zip([0, *edges], [*edges, x[along]], strict=True)),
        "dim": along,
    }


@arguments("x", "repeats", repeats=NUMBER)
def repeats(draw: Draw) -> Drawn:
    x = shape(draw, max_rank=4, wide=False)
    return {
        "x": Operand(x),
        "repeats": tuple(min(size(draw), 2) for _ in range(max(len(x), 1) + int(chance(draw, 25)))),
    }


@arguments("x", "axes", "starts", "ends", axes=AXES, starts=POSITION, ends=POSITION)
def plain_windows(draw: Draw) -> Drawn:
    return {name: value for name, value in windows.draw(draw).items() if name != "strides"}


@arguments("x", "value", "axes", "starts", "ends", "strides", axes=AXES, starts=POSITION, ends=POSITION, strides=NUMBER)
def windows_and_values(draw: Draw) -> Drawn:
    drawn = windows.draw(draw)
    value = drawn["x"].shape
    for along, *span in zip(*(drawn[name] for name in ("axes", "starts", "ends", "strides")), strict=True):
        value = resized(value, along, len(range(value[along])[slice(*span)]))
    return {"x": drawn["x"], "value": Operand(value)} | drawn


@arguments("x", shape=SHAPE, offsets=POSITION)
def box(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    offsets = tuple(number(draw, 0, max(n - 1, 0)) for n in x) if chance(draw, 70) else None
    left = [n - offset for n, offset in zip(x, offsets or [0] * len(x), strict=True)]
    return {
        "x": Operand(x),
        "shape": tuple(-1 if not n or chance(draw, 15) else number(draw, 1, n) for n in left),
        "offsets": offsets,
    }


@arguments(
    "inputs", "index", inputs=TENSORS, index=index_within(lambda a: below(len(a.inputs))), breaks=("index",), rank=2
)
def candidates(draw: Draw) -> Drawn:
    x, count = shape(draw, 2, 4), number(draw, 2, 3)
    return {"inputs": tuple(Operand(x) for _ in range(count)), "index": Index((x[0], 1), count)}


@arguments(
    "index",
    "updates",
    "shape",
    index=index_within(lambda a: coordinates_in(a.shape, a.index)),
    shape=SHAPE,
    breaks=("index",),
)
def updates_of_nothing(draw: Draw) -> Drawn:
    x = shape(draw, 1, 5)
    index = coordinates(draw, x)
    return {"index": index, "updates": Operand((*index.shape[:-1], *x[index.shape[-1] :])), "shape": x}


@arguments("x")
def pairs_of_reals(draw: Draw) -> Drawn:
    return {"x": Operand((*shape(draw, max_rank=4), 2))}


@arguments("x", "other")
def two_dtypes(draw: Draw) -> Drawn:
    return {"x": Operand(shape(draw)), "other": Operand((1,), mixes=True)}


def view(args: Args) -> str:
    return (
        "{x}.view(getattr(torch, {shape_or_dtype}))"
        if isinstance(args.shape_or_dtype, str)
        else "{x}.view({shape_or_dtype})"
    )


def offset_in_bytes(args: Args) -> str:
    return "paddle.as_strided({x}, {shape}, {stride}, {offset} * x.element_size())" if args.offset else "{call}"


def reduce_as(args: Args) -> str:
    """It widens integers as `sum` does, even where no axis is summed."""
    total = "{x}.sum_to_size({target}.shape)"
    if args.x.dtype in ("bool", "int32"):
        return f"{total}.long()"
    return f"{total}.to(x.dtype)" if args.x.dtype in ("int16", "int8", "uint8") else total


def crop(args: Args) -> str:
    spans = zip(args.offsets or [0] * args.x.rank, args.shape or args.x.shape, args.x.shape, strict=True)
    return "{x}" + "".join(
        f".narrow({i}, {at:d}, {full - at if n == -1 else n:d})" for i, (at, n, full) in enumerate(spans)
    )


def cast(name: str, dtype: str) -> Operator:
    return Operator(
        f"Tensor.{name}",
        "elementwise",
        one_tensor,
        f"{{x}}.to(torch.{dtype})",
        exact=True,
        unspecified=lambda args: overflows_in(args.x, dtype),
        aliases=(f"Tensor.{dtype}",),
    )


def asking(name: str, torch: str, **traits: Any) -> Operator:
    return moving(name, one_tensor, torch, constants=("x",), **traits)


CASTS = {"bool": "bool", "byte": "uint8", "char": "int8", "short": "int16", "int": "int32", "long": "int64"}
CASTS |= {"half": "float16", "bfloat16": "bfloat16", "float": "float32", "double": "float64"}
CASTS |= {"cfloat": "complex64", "cdouble": "complex128"}
ONLY_ITS_SHAPE: dict[str, Any] = {"constants": ("other", "y", "target")}


def scattered_slices(args: Args) -> Source:
    refuse_repeated_axes(args)
    return inlined(slice_scatter)


OPERATORS = [
    maybe_viewing("ravel", one_tensor),
    moving("clone", one_tensor, cpp=cpp_calls.CLONE),
    *(maybe_viewing(name, one_tensor) for name in ("atleast_1d", "atleast_2d", "atleast_3d")),
    moving(
        "assign",
        one_tensor,
        "{x}.clone()",
        method=False,
        excused={"output": "it is `out` under another name"},
        cpp=cpp_calls.ASSIGN,
    ),
    maybe_viewing("Tensor.contiguous", one_tensor, "{x}.contiguous()", cpp=cpp_calls.CONTIGUOUS),
    moving("Tensor.detach", one_tensor, "{x}.detach()"),
    viewing("Tensor.T", one_tensor, "{x}.permute(list(range(x.ndim))[::-1])", paddle="{x}.T"),
    maybe_viewing("Tensor.mT", of_rank(2), "{x}.movedim(-2, -1)", paddle="{x}.mT"),
    maybe_viewing("matrix_transpose", of_rank(2), "{x}.movedim(-2, -1)", aliases=("linalg.matrix_transpose",)),
    viewing("permute", permutation, cpp=cpp_calls.PERMUTE),
    maybe_viewing("swapaxes", two_axes, aliases=("swapdims", "Tensor.swapdims"), cpp=cpp_calls.SWAPAXES),
    viewing(
        "view",
        shape_or_dtype,
        view,
        unspecified=lambda args: isinstance(args.shape_or_dtype, str) and has_nan(args.x),
        reads_strides=True,
        cpp=cpp_calls.VIEW,
    ),
    viewing("view_as", same_count, "{x}.view_as({other})", reads_strides=True, **ONLY_ITS_SHAPE),
    maybe_viewing("expand_as", narrow_then_full, "{x}.expand_as({y})", cpp=cpp_calls.EXPAND_AS, **ONLY_ITS_SHAPE),
    moving("broadcast_tensors", to_broadcast, "{same}(*{x})", method=False),
    viewing(
        "as_strided",
        strided,
        "{x}.as_strided({shape}, {stride}, {offset})",
        paddle=offset_in_bytes,
        options={"offset": (0,)},
        reads_strides=True,
        unspecified=lambda args: args.x.layout != "contiguous",  # it reads the memory behind x
    ),
    viewing("unfold", sliding, "{x}.unfold({axis}, {size}, {step})"),
    viewing(
        "as_complex",
        pairs_of_reals,
        "torch.view_as_complex({x})",
        aliases=("view_as_complex", "Tensor.view_as_complex"),
        reads_strides=True,
    ),
    viewing("as_real", one_tensor, "torch.view_as_real({x})", aliases=("view_as_real", "Tensor.view_as_real")),
    maybe_viewing("vsplit", parts_along(0, 2)),
    maybe_viewing("hsplit", parts_along(1, 1)),
    maybe_viewing("dsplit", parts_along(2, 3)),
    maybe_viewing(
        "Tensor.split_with_sizes", part_sizes, "{x}.split_with_sizes({split_sizes}, {dim})", options={"dim": (0,)}
    ),
    moving("Tensor.repeat", repeats, "{x}.repeat({repeats})"),
    viewing("slice", plain_windows, lambda args: sliced(args, strides="[1] * len({axes})"), cpp=cpp_calls.SLICE),
    moving("slice_scatter", windows_and_values, scattered_slices),
    moving("crop", box, crop, options={"shape": (None,), "offsets": (None,)}, method=False),
    moving(
        "multiplex", candidates, "torch.stack({inputs})[{index}.long()[:, 0], torch.arange(len(inputs0))]", method=False
    ),
    Operator(
        "scatter_nd",
        "scatter",
        updates_of_nothing,
        "{updates}.new_zeros({shape}).index_put({index}.long().unbind(-1), {updates}, accumulate=True)",
        **SUMS,
    ),
    Operator(
        "reduce_as",
        "reduction",
        full_then_narrow,
        reduce_as,
        **ONLY_ITS_SHAPE,
        **SUMS,
    ),
    asking("numel", "torch.tensor({x}.numel())", cpp=cpp_calls.NUMEL),
    asking("shape", "torch.tensor({x}.shape, dtype=torch.int64)", method=False, cpp=cpp_calls.SHAPE),
    asking("rank", "torch.tensor({x}.ndim, dtype=torch.int32)", cpp=cpp_calls.RANK),
    asking("is_empty", "torch.tensor({x}.numel() == 0)"),
    *(
        asking(name, f"torch.tensor({{x}}.{name}())", answers_in_python=True)
        for name in ("is_complex", "is_floating_point")
    ),
    asking("is_integer", "torch.tensor('int' in str({x}.dtype))", answers_in_python=True),
    asking("Tensor.dim", "torch.tensor({x}.ndim)", answers_in_python=True, aliases=("Tensor.ndimension",)),
    *(cast(name, dtype) for name, dtype in CASTS.items()),
    Operator(
        "Tensor.type_as",
        "elementwise",
        two_dtypes,
        "{x}.type_as({other})",
        exact=True,
        unspecified=lambda args: overflows_in(args.x, args.other.dtype),
        **ONLY_ITS_SHAPE,
    ),
]
