"""Writing and accumulating elements by index or by mask."""

import math
from typing import Any

import numpy as np

from strategies.answers.unspecified import has_repeats, product_can_overflow, sum_can_overflow
from strategies.catalogue import cpp_calls
from strategies.catalogue.manipulation.indexing import COORDINATES, coordinates, count, within
from strategies.catalogue.math.binary import ALPHA
from strategies.catalogue.math.reductions import DIAGONAL, SUMS, along_diagonal
from strategies.draw.shapes import axis, broadcastable_to, chance, choice, number, resized, shape
from strategies.model.case import Shape
from strategies.model.index_bounds import into, rows_of_value
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXIS, FLAG, MASK, NUMBER, POSITION, Args, Type, index_within
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Mask, Operand
from strategies.model.source import Source, source

REDUCTIONS = ("sum", "prod", "mean", "amax", "amin")
PUT_REDUCTIONS = ("assign", "add", "mul", "multiply", "mean", "amax", "amin")
TORCH_REDUCTION = {"add": "sum", "mul": "prod", "multiply": "prod"}


@arguments(
    "x",
    "dim",
    "index",
    "src",
    dim=AXIS,
    index=index_within(lambda a: into(a.x, a.dim)),
    breaks=("index", "mode"),
)
def elementwise_targets(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along = axis(draw, len(x))
    index = within(draw, x, along)
    src = tuple(n + 1 if chance(draw, 10) else n for n in index)
    return {"x": Operand(x), "dim": along, "index": Index(index, x[along]), "src": Operand(src)}


@arguments(
    "x",
    "indices",
    "values",
    "axis",
    indices=index_within(lambda a: into(a.x, a.axis, distinct_along=a.axis)),
    axis=AXIS,
    breaks=("index", "mode"),
)
def put_targets(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along, reduce, broadcast = axis(draw, len(x)), choice(draw, PUT_REDUCTIONS), not chance(draw, 50)
    index = values = within(draw, x, along)
    if broadcast:
        full = resized(x, along, index[along])
        index = resized(tuple(1 if n and chance(draw, 20) else n for n in x), along, index[along])
        values = broadcastable_to(draw, full)
    if not (broadcast and all(index)) and chance(draw, 30):  # the index picks a part of them
        values = tuple(n + number(draw, 0, 2) for n in index)
    return {
        "x": Operand(x),
        "indices": Index(index, x[along], distinct_along=along if reduce == "assign" else None),
        "values": Operand(values, scalar=True),
        "axis": along,
        "reduce": reduce,
        "broadcast": broadcast,
    }


@arguments("x", "index", "updates", index=index_within(lambda a: into(a.x, 0, distinct_along=0)), breaks=("index",))
def rows(draw: Draw) -> Drawn:
    x, overwrite = shape(draw, min_rank=1), not chance(draw, 50)
    index = Index((count(draw, x[0]),), x[0], distinct_along=0 if overwrite else None)
    return {"x": Operand(x), "index": index, "updates": Operand((*index.shape, *x[1:])), "overwrite": overwrite}


@arguments("x", "index", "updates", index=COORDINATES, breaks=("index",))
def at_coordinates(draw: Draw) -> Drawn:
    x = shape(draw, 1, 5)
    index = coordinates(draw, x)
    return {"x": Operand(x), "index": index, "updates": Operand((*index.shape[:-1], *x[index.shape[-1] :]))}


def slices_and_value(filled: bool) -> Arguments:
    bound = index_within(lambda a: into(a.x, a.axis, distinct_along=0 if filled else None))

    @arguments("x", "index", "axis", "value", index=bound, axis=AXIS, breaks=("index",))
    def slices(draw: Draw) -> Drawn:
        x = shape(draw, min_rank=1)
        along = axis(draw, len(x))
        index = Index((count(draw, x[along]),), x[along])
        value = Operand((), scalar=True) if filled else Operand(resized(x, along, index.shape[0]))
        return {"x": Operand(x), "index": index, "axis": along, "value": value}

    return slices


@arguments(
    "x",
    "indices",
    "value",
    indices=Type("tensor", ("index",), listed=True, true_count=rows_of_value),
    breaks=("index",),
)
def by_index_tensors(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    bounds = x[: number(draw, 1, len(x))]
    length = count(draw, math.prod(bounds))
    indices = tuple(Index((length,), bound, -bound) for bound in bounds)
    return {"x": Operand(x), "indices": indices, "value": Operand(broadcastable_to(draw, (length, *x[len(bounds) :])))}


def at_most_the_values(args: Args, mask: Shape) -> int:
    """A mask may pick no more places than there are values to put there."""
    size = math.prod(mask)
    copies = max(math.prod(args.x.shape) // max(size, 1), 1)
    return min(math.prod(args.value.shape) // copies, (size + 1) // 2)


def mask_and_value(filled: bool) -> Arguments:
    mask = MASK if filled else Type("tensor", ("mask",), true_count=at_most_the_values)

    @arguments("x", "mask", "value", mask=mask, broadcasts=filled)
    def masked(draw: Draw) -> Drawn:
        x = shape(draw)
        value = (
            Operand(choice(draw, ((), (), (1,))) if x else (), scalar=True)
            if filled
            else Operand((math.prod(x) + number(draw, 0, 2),))
        )
        return {"x": Operand(x), "mask": Mask(broadcastable_to(draw, x)), "value": value}

    return masked


def masked_fill(args: Args) -> str:
    return "torch.masked_fill({x}, {mask}, " + ("{value}[0])" if args.value.shape == (1,) else "{value})")


@arguments("x", "values", "axis", "index", axis=AXIS, index=NUMBER)
def one_slice(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along = axis(draw, len(x))
    x = resized(x, along, max(x[along], 1))
    values = tuple(n for i, n in enumerate(x) if i != along % len(x))
    return {"x": Operand(x), "values": Operand(values), "axis": along, "index": number(draw, -x[along], x[along] - 1)}


@arguments("x", "y", offset=POSITION, axis1=AXIS, axis2=AXIS)
def one_diagonal(draw: Draw) -> Drawn:
    drawn = along_diagonal.draw(draw)
    x = drawn.pop("x")
    return {"x": x, "y": Operand(np.empty(x.shape).diagonal(**drawn).shape), **drawn}


def writing(name: str, strategy: Arguments, torch: Spelling = "", **traits: Any) -> Operator:
    traits.setdefault("inplace", True)
    return Operator(name, "scatter", strategy, torch, **traits)


def put_along_axis(args: Args) -> Source:
    index = "{indices}.long()"
    if args.broadcast and -args.x.rank <= args.axis < args.x.rank:
        index += f".expand({list(resized(args.x.shape, args.axis, -1))})"
    values = "x.new_full((), {values})" if args.values.layout == "scalar" else "{values}"
    if (args.broadcast and args.indices.size) or args.values.layout == "scalar":
        values += ".expand(index.shape)"
    if args.reduce == "assign":
        return source(f"index = {index}", f"torch.scatter({{x}}, {{axis}}, index, {values})")
    reduce = repr(TORCH_REDUCTION[args.reduce]) if args.reduce in TORCH_REDUCTION else "{reduce}"
    call = f"torch.scatter_reduce({{x}}, {{axis}}, index, {values}, {reduce}, include_self={{include_self}})"
    return source(f"index = {index}", call)


def index_add(args: Args) -> str:
    alpha = "" if args.alpha == 1 else ", alpha={alpha}"
    return f"torch.index_add({{x}}, {{axis}}, {{index}}, {{value}}{alpha})"


def scatter(args: Args) -> str:
    if args.overwrite:
        return "torch.index_copy({x}, 0, {index}.long(), {updates})"
    return "torch.index_fill({x}, 0, {index}.long(), 0).index_add(0, {index}, {updates})"


def order_matters(args: Args) -> bool:
    """Which of two writes to one place wins is left open, and so is whether an accumulation overflows on the way."""
    if args.reduce == "assign":
        return has_repeats(args.indices.values, args.axis)
    return product_can_overflow(args) if args.reduce in ("prod", "mul", "multiply") else sum_can_overflow(args)


def rows_collide(args: Args) -> bool:
    return has_repeats(args.index.values) if args.overwrite else sum_can_overflow(args)


def places_collide(args: Args) -> bool:
    if args.accumulate:
        return sum_can_overflow(args)
    indices = np.broadcast_arrays(*(index.values for index in args.indices))
    bounds = args.x.shape[: len(indices)]
    return all(bounds) and has_repeats(np.ravel_multi_index(indices, bounds, mode="wrap"))


INCLUDE_SELF = {"include_self": (True, False)}

OPERATORS = [
    writing(
        "scatter_reduce",
        elementwise_targets,
        "torch.scatter_reduce({x}, {dim}, {index}.long(), {src}, {reduce}, include_self={include_self})",
        options={"reduce": REDUCTIONS, **INCLUDE_SELF},
        required=("reduce",),
        inplace=False,  # Paddle's in-place form of it is put_along_axis_
        accumulates=True,
        unspecified=order_matters,
        cpp=cpp_calls.SCATTER_REDUCE,
    ),
    writing(
        "put_along_axis",
        put_targets,
        put_along_axis,
        options={"reduce": PUT_REDUCTIONS, **INCLUDE_SELF, "broadcast": (True, False)},
        accumulates=True,
        unspecified=order_matters,
    ),
    writing(
        "scatter_add",
        elementwise_targets,
        "torch.scatter_add({x}, {dim}, {index}.long(), {src})",
        inplace_function=True,
        **SUMS,
    ),
    writing(
        "scatter",
        rows,
        scatter,
        options={"overwrite": (True, False)},
        accumulates=True,
        unspecified=rows_collide,
        inplace_function=True,
        out=True,
    ),
    writing(
        "scatter_nd_add",
        at_coordinates,
        "torch.index_put({x}, {index}.long().unbind(-1), {updates}, accumulate=True)",
        inplace=False,
        **SUMS,
    ),
    writing(
        "index_add",
        slices_and_value(filled=False),
        index_add,
        options=ALPHA,
        inplace_function=True,
        out=True,
        **SUMS,
    ),
    writing(
        "index_fill",
        slices_and_value(filled=True),
        "torch.index_fill({x}, {axis}, {index}.long(), {value})",
        exact=True,
        inplace_function=True,
    ),
    writing(
        "index_put",
        by_index_tensors,
        "torch.index_put({x}, {indices}, {value}, {accumulate})",
        options={"accumulate": FLAG},
        accumulates=True,
        unspecified=places_collide,
        inplace_function=True,
    ),
    writing("masked_fill", mask_and_value(filled=True), masked_fill, exact=True, inplace_function=True),
    writing("masked_scatter", mask_and_value(filled=False), exact=True, inplace_function=True),
    writing("select_scatter", one_slice, exact=True, inplace=False),
    writing(
        "diagonal_scatter",
        one_diagonal,
        "torch.diagonal_scatter({x}, {y}, {offset}, {axis1}, {axis2})",
        options=DIAGONAL,
        exact=True,
        inplace=False,
    ),
]
