"""Reading elements by index or by mask."""

import math
from typing import Any

from strategies.catalogue import cpp_calls
from strategies.catalogue.references.axes import sliced_either_way, slices_of
from strategies.draw.shapes import axes, axis, broadcastable_to, chance, choice, number, resized, shape, size
from strategies.model.call_forms import IN_PLACE
from strategies.model.case import Shape
from strategies.model.index_bounds import below, coordinates_in, into
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXES, AXIS, LENGTH, MASK, NUMBER, POSITION, Args, index_within
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Mask, Operand
from strategies.model.source import Source, inlined

INTO_AXIS = index_within(lambda a: into(a.x, a.axis))
COORDINATES = index_within(lambda a: coordinates_in(a.x.shape, a.index))


def count(draw: Draw, bound: int) -> int:
    """How many indices to take. An empty axis has no valid one."""
    return size(draw) if bound else 0


def within(draw: Draw, x: Shape, along: int) -> Shape:
    """The shape of an index for PyTorch's `gather` and `scatter`: any length on the axis, at most x's elsewhere."""
    smaller = tuple(number(draw, 1, n) if n and chance(draw, 20) else n for n in x)
    return resized(smaller, along, count(draw, x[along]))


def coordinates(draw: Draw, x: Shape) -> Index:
    """Rows of coordinates into the leading axes of x."""
    bounds = x[: number(draw, 1, len(x))]
    rows = tuple(count(draw, math.prod(bounds)) for _ in range(number(draw, 0 if all(bounds) else 1, 2)))
    return Index((*rows, len(bounds)), bounds)


@arguments("x", "index", index=INTO_AXIS, axis=AXIS, breaks=("index",))
def slices_by_index(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along = axis(draw, len(x))
    return {"x": Operand(x), "index": Index((count(draw, x[along]),), x[along]), "axis": along}


@arguments("x", "index", index=INTO_AXIS, axis=AXIS, breaks=("index",))
def slices_by_any_index(draw: Draw) -> Drawn:
    """`gather` also takes a column of indices, and a 0-d one, which drops the axis."""
    drawn = slices_by_index.draw(draw)
    length, high = drawn["index"].shape, drawn["index"].high
    return drawn | {"index": Index(choice(draw, (length, length, (*length, 1), () if high else length)), high)}


@arguments("x", "index", index=COORDINATES, breaks=("index",))
def by_coordinates(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    return {"x": Operand(x), "index": coordinates(draw, x)}


@arguments("x", "index", index=index_within(lambda a: into(a.x, 1)), breaks=("index",))
def per_row(draw: Draw) -> Drawn:
    x = shape(draw, 2, 2)
    return {"x": Operand(x), "index": Index((x[0], count(draw, x[1])), x[1])}


@arguments("x", "index", index=index_within(lambda a: below(math.prod(a.x.shape))), breaks=("index", "mode"))
def flat_positions(draw: Draw) -> Drawn:
    x, mode = shape(draw), choice(draw, ("raise", "wrap", "clip"))
    reach = math.prod(x) * (1 if mode == "raise" else 3)
    return {"x": Operand(x), "index": Index(shape(draw, max_rank=3) if reach else (0,), reach, -reach), "mode": mode}


@arguments("x", "indices", "axis", indices=INTO_AXIS, axis=AXIS, breaks=("index",))
def along_axis(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along, broadcast = axis(draw, len(x)), not chance(draw, 50)
    if broadcast:
        index = resized(tuple(1 if chance(draw, 20) else n for n in x), along, count(draw, x[along]))
    else:
        index = within(draw, x, along)
    return {"x": Operand(x), "indices": Index(index, x[along]), "axis": along, "broadcast": broadcast}


@arguments("x", "mask", mask=MASK, broadcasts=True)
def masked(draw: Draw) -> Drawn:
    full = shape(draw)
    return {"x": Operand(broadcastable_to(draw, full)), "mask": Mask(broadcastable_to(draw, full))}


@arguments("condition", "x", "y", condition=MASK, broadcasts=True)
def branches(draw: Draw) -> Drawn:
    full = shape(draw)
    condition, x, y = (broadcastable_to(draw, full) for _ in range(3))
    return {"condition": Mask(condition), "x": Operand(x), "y": Operand(y, mixes=True, scalar=True)}


@arguments("x", "axes", "starts", "ends", "strides")
def windows(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along = axes(draw, len(x), number(draw, 1, len(x)))
    starts, ends = (tuple(number(draw, -x[a] - 1, x[a] + 1) for a in along) for _ in range(2))
    return {
        "x": Operand(x),
        "axes": along,
        "starts": starts,
        "ends": ends,
        "strides": tuple(number(draw, 1, 3) for _ in along),
    }


@arguments("x", "axes", "starts", "ends", "strides", axes=AXES, starts=POSITION, ends=POSITION, strides=NUMBER)
def windows_either_way(draw: Draw) -> Drawn:
    drawn = windows.draw(draw)
    return drawn | {"strides": tuple(-step if chance(draw, 25) else step for step in drawn["strides"])}


@arguments("x", "dim", "start", "length", dim=AXIS, start=POSITION, length=LENGTH)
def one_window(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along = axis(draw, len(x))
    start = number(draw, 0, x[along])
    return {"x": Operand(x), "dim": along, "start": start, "length": number(draw, 0, x[along] - start)}


def reading(name: str, strategy: Arguments, torch: Spelling = "", **traits: Any) -> Operator:
    return Operator(name, "indexing", strategy, torch, exact=True, only_moves=True, **traits)


def take(args: Args) -> str:
    positions = {"raise": "", "wrap": " % max(x.numel(), 1)", "clip": ".clamp(0, x.numel() - 1)"}
    if args.mode not in positions:
        return "np.take(np.zeros(1), 0, mode={mode})"  # PyTorch has no modes; NumPy has the same three
    return f"torch.take({{x}}, {{index}}.long(){positions[args.mode]})"


def take_along_axis(args: Args) -> str:
    if not args.broadcast or not -args.x.rank <= args.axis < args.x.rank:
        return "torch.gather({x}, {axis}, {indices}.long())"
    # Not torch.take_along_dim, which wraps an index that is out of bounds.
    return f"torch.gather({{x}}, {{axis}}, {{indices}}.long().expand({list(resized(args.x.shape, args.axis, -1))}))"


def refuse_repeated_axes(args: Args) -> None:
    if len({axis + args.x.rank * (axis < 0) for axis in args.axes}) < len(args.axes):
        raise ValueError("PyTorch cannot slice one axis twice at once")


def sliced(args: Args, **given: str) -> Source:
    refuse_repeated_axes(args)
    item = inlined(slices_of, **given)
    return item.giving(f"{{x}}[{item.result}]")


def strided_slice(args: Args) -> Source:
    plain = sliced(args)
    return plain if all(step >= 0 for step in args.strides) else inlined(sliced_either_way)


def gather(args: Args) -> str:
    if args.index.shape[1:] == (1,):
        return "torch.index_select({x}, {axis}, {index}[:, 0])"
    return SELECT if args.index.rank else SELECT + ".squeeze({axis})"


SELECT = "torch.index_select({x}, {axis}, {index})"

OPERATORS = [
    reading("gather", slices_by_any_index, gather, options={"axis": (0,)}, out=True),
    reading("index_select", slices_by_index, SELECT, options={"axis": (0,)}, out=True, cpp=cpp_calls.INDEX_SELECT),
    reading("gather_nd", by_coordinates, "{x}[{index}.long().unbind(-1)]"),
    reading("index_sample", per_row, "torch.gather({x}, 1, {index}.long())"),
    reading("take", flat_positions, take, options={"mode": ("raise", "wrap", "clip")}),
    reading(
        "take_along_axis",
        along_axis,
        take_along_axis,
        options={"broadcast": (True, False)},
        out=True,
        aliases=("take_along_dim", "Tensor.take_along_dim"),
    ),
    reading("masked_select", masked, out=True),
    reading("where", branches, **IN_PLACE, out=True),
    reading("strided_slice", windows_either_way, strided_slice, sharing="either", cpp=cpp_calls.STRIDED_SLICE),
    reading("narrow", one_window, sharing="always", cpp=cpp_calls.NARROW),
]
