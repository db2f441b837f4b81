"""Operators that rearrange, join, split or repeat elements."""

import math
from typing import Any

from strategies.catalogue import cpp_calls
from strategies.catalogue.math.reductions import DIAGONAL, along_diagonal, over_axes
from strategies.draw.shapes import (
    MAX_RANK,
    axes,
    axis,
    axis_or_axes,
    axis_or_none,
    broadcastable_to,
    chance,
    choice,
    number,
    resized,
    sample,
    shape,
    size,
)
from strategies.model.call_forms import IN_PLACE
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXES, AXIS, COUNTS, LENGTH, NUMBER, POSITION, SHAPE, TENSORS, Args, Type
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand


def of_rank(low: int, high: int = MAX_RANK, wide: bool = True) -> Arguments:
    return arguments("x")(lambda draw: {"x": Operand(shape(draw, low, high, wide))})


def factors(draw: Draw, total: int, most: int) -> tuple[int, ...]:
    """Sizes whose product is `total`, one of them perhaps left as -1."""
    sizes = []
    for _ in range(number(draw, 1, most) - 1):
        sizes.append(choice(draw, [n for n in range(1, 8) if total % n == 0]))
        total //= sizes[-1]
    # To Paddle a 0 means "copy the input's size", so an empty axis is left to be inferred.
    sizes.append(-1 if total == 0 or chance(draw, 30) else total)
    return sample(draw, sizes, len(sizes))


@arguments("x", "shape", shape=SHAPE)
def new_shape(draw: Draw) -> Drawn:
    x = shape(draw)
    return {"x": Operand(x), "shape": () if math.prod(x) == 1 and chance(draw, 30) else factors(draw, math.prod(x), 4)}


@arguments("x", "axis", "shape", axis=AXIS, shape=SHAPE)
def axis_and_its_shape(draw: Draw) -> Drawn:
    x = shape(draw, 1, MAX_RANK - 2)
    along = axis(draw, len(x))
    return {"x": Operand(x), "axis": along, "shape": factors(draw, x[along], 3)}


@arguments("x", start_axis=AXIS, stop_axis=AXIS)
def axis_range(draw: Draw) -> Drawn:
    x = shape(draw)
    start, stop = sorted((axis(draw, len(x)), axis(draw, len(x))), key=lambda a: a % max(len(x), 1))
    return {"x": Operand(x), "start_axis": start, "stop_axis": stop}


@arguments("x", "axis", axis=AXIS, new_axes=1)
def new_axis(draw: Draw) -> Drawn:
    x = shape(draw, max_rank=MAX_RANK - 1)
    if len(x) + 2 <= MAX_RANK and chance(draw, 25):  # each counts in the result of the one before
        return {"x": Operand(x), "axis": tuple(axis(draw, len(x) + 1 + n) for n in range(number(draw, 1, 2)))}
    return {"x": Operand(x), "axis": axis(draw, len(x) + 1)}


def unsqueeze(args: Args) -> str:
    return "{x}" + "".join(f".unsqueeze({a:d})" for a in (args.axis if isinstance(args.axis, tuple) else [args.axis]))


@arguments("x", "perm", perm=AXES)
def permutation(draw: Draw) -> Drawn:
    x = shape(draw)
    return {"x": Operand(x), "perm": axes(draw, len(x), len(x))}


@arguments("x", "source", "destination", source=AXIS, destination=AXIS)
def moves(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    if not chance(draw, 50):
        return {"x": Operand(x), "source": axis(draw, len(x)), "destination": axis(draw, len(x))}
    moved = axes(draw, len(x))
    return {"x": Operand(x), "source": moved, "destination": axes(draw, len(x), len(moved))}


@arguments("x", "axis", axis=AXIS)
def some_axes(draw: Draw) -> Drawn:
    x = shape(draw)
    return {"x": Operand(x), "axis": axis_or_axes(draw, len(x))}


@arguments("x", "shifts", shifts=NUMBER, axis=AXIS)
def shifts(draw: Draw) -> Drawn:
    x = shape(draw)
    along = axis_or_axes(draw, len(x)) if x and chance(draw, 75) else None
    if isinstance(along, tuple):
        return {"x": Operand(x), "shifts": tuple(number(draw, -7, 7) for _ in along), "axis": along}
    return {"x": Operand(x), "shifts": number(draw, -7, 7), "axis": along}


@arguments("x", axes=AXES)
def plane(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=2)
    return {"x": Operand(x), "axes": axes(draw, len(x), 2)}


@arguments("x", "repeat_times", repeat_times=COUNTS)
def tiling(draw: Draw) -> Drawn:
    x = shape(draw, wide=False)
    return {"x": Operand(x), "repeat_times": tuple(min(size(draw), 3) for _ in range(number(draw, 0, 3)))}


@arguments("x", "shape", shape=SHAPE)
def expansion(draw: Draw) -> Drawn:
    full = shape(draw)
    x = broadcastable_to(draw, full)
    kept = [-i for i in range(1, len(x) + 1) if x[-i] == full[-i]]
    return {"x": Operand(x), "shape": resized(full, choice(draw, kept), -1) if kept and chance(draw, 25) else full}


@arguments("x", "repeats", repeats=Type("number", ("index",)), axis=AXIS, output_size=SHAPE)
def repetition(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along = axis_or_none(draw, len(x))
    each = Index((math.prod(x) if along is None else x[along],), high=4)
    if chance(draw, 40):
        return {"x": Operand(x), "repeats": each, "axis": along, "output_size": None}
    repeats = size(draw)
    total = repeats * each.shape[0] if chance(draw, 25) else None
    return {"x": Operand(x), "repeats": repeats, "axis": along, "output_size": total}


def parts(draw: Draw, shapes: Any) -> tuple[Operand, ...]:
    return tuple(Operand(shapes()) for _ in range(number(draw, 1, 3)))


@arguments("x", x=TENSORS, axis=AXIS)
def to_join(draw: Draw) -> Drawn:
    base = shape(draw, min_rank=1)
    along = axis(draw, len(base))
    return {"x": (Operand(base), *parts(draw, lambda: resized(base, along, size(draw)))[1:]), "axis": along}


@arguments("x", x=TENSORS, axis=AXIS, new_axes=1)
def to_stack(draw: Draw) -> Drawn:
    base = shape(draw, max_rank=MAX_RANK - 1)
    return {"x": parts(draw, lambda: base), "axis": axis(draw, len(base) + 1)}


@arguments("x", x=TENSORS)
def same_shapes(draw: Draw) -> Drawn:
    base = shape(draw)
    return {"x": parts(draw, lambda: base)}


def cuts(draw: Draw, length: int) -> list[int]:
    return sorted(number(draw, 0, length) for _ in range(number(draw, 1, 3)))


def divisor(draw: Draw, length: int) -> int:
    return choice(draw, [n for n in range(1, 6) if length % n == 0])


@arguments("x", "num_or_sections", num_or_sections=LENGTH, axis=AXIS)
def sections(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along = axis(draw, len(x))
    if not chance(draw, 50):
        return {"x": Operand(x), "num_or_sections": divisor(draw, x[along]), "axis": along}
    edges = cuts(draw, x[along])[: max(x[along] - 1, 0)]  # Paddle documents no more sections than elements
    sizes = tuple(b - a for a, b in zip([0, *edges], [*edges, x[along]], strict=True))
    return {"x": Operand(x), "num_or_sections": sizes, "axis": along}


@arguments("x", "chunks", chunks=NUMBER, axis=AXIS)
def equal_chunks(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along = axis(draw, len(x))
    return {"x": Operand(x), "chunks": divisor(draw, x[along]), "axis": along}


@arguments("x", "num_or_indices", num_or_indices=NUMBER, axis=AXIS)
def split_points(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along = axis(draw, len(x))
    points = tuple(cuts(draw, x[along] + 1)) if chance(draw, 50) else number(draw, 1, 4)
    return {"x": Operand(x), "num_or_indices": points, "axis": along}


@arguments("x", axis=AXIS)
def one_axis(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1, wide=False)
    return {"x": Operand(x), "axis": axis(draw, len(x))}


@arguments("x", axis=AXIS, num=LENGTH)
def one_axis_and_its_size(draw: Draw) -> Drawn:
    drawn = one_axis.draw(draw)
    return drawn | {"num": drawn["x"].shape[drawn["axis"]] if chance(draw, 30) else None}


@arguments("x", dim1=AXIS, dim2=AXIS, new_axes=1)
def embedding_plane(draw: Draw) -> Drawn:
    x = shape(draw, 1, MAX_RANK - 1, wide=False)
    dim1, dim2 = axes(draw, len(x) + 1, 2)
    return {"x": Operand(x), "dim1": dim1, "dim2": dim2}


def moving(name: str, strategy: Arguments, torch: Spelling = "", **traits: Any) -> Operator:
    return Operator(name, "shape", strategy, torch, exact=True, only_moves=True, **traits)


def viewing(name: str, strategy: Arguments, torch: Spelling = "", **traits: Any) -> Operator:
    return moving(name, strategy, torch, sharing="always", **traits)


def maybe_viewing(name: str, strategy: Arguments, torch: Spelling = "", **traits: Any) -> Operator:
    """Whether it copies depends on the strides, or is promised nowhere."""
    return moving(name, strategy, torch, sharing="either", **traits)


def miscounts(args: Args) -> bool:
    return args.num not in (None, args.x.shape[args.axis])


def squeeze(args: Args) -> str:
    return "torch.squeeze({x})" if args.axis in (None, ()) else "torch.squeeze({x}, {axis})"


def flip(args: Args) -> str:
    return "torch.flip({x}, [{axis}])" if isinstance(args.axis, int) else "torch.flip({x}, {axis})"


def roll(args: Args) -> str:
    return "torch.roll({x}, {shifts})" if args.axis is None else "torch.roll({x}, {shifts}, {axis})"


def diag(args: Args) -> str:
    if not args.padding_value or args.x.rank != 1:
        return "torch.diag({x}, {offset})"
    return "torch.diag({x}, {offset}).masked_fill(~torch.diag(torch.ones_like({x}).bool(), {offset}), {padding_value})"


def reshape(args: Args) -> str:
    """Unless the tensor is empty, a 0 stands for the old length of that axis."""
    if not (args.x.size and isinstance(args.shape, tuple) and 0 in args.shape[: args.x.rank]):
        return "torch.reshape({x}, {shape})"
    old = dict(enumerate(args.x.shape))
    return f"torch.reshape({{x}}, {[int(size) or old.get(axis, 0) for axis, size in enumerate(args.shape)]})"


def split(args: Args) -> str:
    # Paddle's integer counts the parts, where PyTorch's is their size.
    by_count = isinstance(args.num_or_sections, int)
    return f"torch.{'tensor_split' if by_count else 'split'}({{x}}, {{num_or_sections}}, {{axis}})"


RESHAPES: dict[str, Any] = {"inplace": True, "reshapes": True}
FIRST_AXIS = {"axis": (0,)}
OFFSETS = POSITION.of(0, 1, -1, 2, -3, 7)

OPERATORS = [
    maybe_viewing("reshape", new_shape, reshape, inplace_function=True, cpp=cpp_calls.RESHAPE, **RESHAPES),
    maybe_viewing("unflatten", axis_and_its_shape),
    maybe_viewing(
        "flatten",
        axis_range,
        "torch.flatten({x}, {start_axis}, {stop_axis})",
        options={"start_axis": (0,), "stop_axis": (-1,)},
        inplace_function=True,
        **RESHAPES,
    ),
    viewing(
        "squeeze",
        over_axes,
        squeeze,
        options={"axis": (None,)},
        inplace_function=True,
        cpp=cpp_calls.SQUEEZE,
        **RESHAPES,
    ),
    viewing("unsqueeze", new_axis, unsqueeze, inplace_function=True, cpp=cpp_calls.UNSQUEEZE, **RESHAPES),
    viewing("transpose", permutation, "torch.permute({x}, {perm})", inplace_function=True, **RESHAPES),
    maybe_viewing("t", of_rank(0, 2), inplace_function=True, **RESHAPES),
    maybe_viewing("moveaxis", moves),
    moving("flip", some_axes, flip, aliases=("reverse", "Tensor.reverse")),
    moving("roll", shifts, roll, options={"axis": (None,)}),
    moving("rot90", plane, "torch.rot90({x}, {k}, {axes})", options={"k": (1, 0, 2, 3, -1, 5), "axes": ((0, 1),)}),
    moving("tile", tiling),
    maybe_viewing("expand", expansion, "{x}.expand({shape})"),
    maybe_viewing("broadcast_to", expansion),
    moving(
        "repeat_interleave",
        repetition,
        "torch.repeat_interleave({x}, {repeats}, {axis}, output_size={output_size})",
        options={"axis": (None,), "output_size": (None,)},
    ),
    moving(
        "concat",
        to_join,
        "torch.cat({x}, {axis})",
        options=FIRST_AXIS,
        method=False,
        out=True,
        aliases=("cat", "concatenate"),
        cpp=cpp_calls.CONCAT,
    ),
    moving("stack", to_stack, "torch.stack({x}, {axis})", options=FIRST_AXIS, method=False, out=True),
    moving("hstack", same_shapes, method=False),
    moving("vstack", same_shapes, method=False, aliases=("row_stack",)),
    *(moving(name, same_shapes, method=False) for name in ("dstack", "column_stack")),
    maybe_viewing("split", sections, split, options=FIRST_AXIS),
    maybe_viewing("chunk", equal_chunks, "torch.chunk({x}, {chunks}, {axis})", options=FIRST_AXIS),
    maybe_viewing(
        "tensor_split", split_points, "torch.tensor_split({x}, {num_or_indices}, {axis})", options=FIRST_AXIS
    ),
    maybe_viewing("unbind", one_axis, "torch.unbind({x}, {axis})", options=FIRST_AXIS),
    maybe_viewing(
        "unstack",
        one_axis_and_its_size,
        "torch.unbind({x}, {axis})",
        options={**FIRST_AXIS, "num": (None,)},
        unspecified=miscounts,
    ),
    *(
        moving(name, of_rank(2), "{same}({x}, {diagonal})", options={"diagonal": OFFSETS}, **IN_PLACE, out=True)
        for name in ("tril", "triu")
    ),
    moving("diag", of_rank(1, 2, wide=False), diag, options={"offset": OFFSETS, "padding_value": (0, 0, 3, 1.5)}),
    moving("diagflat", of_rank(0, 2, wide=False), "torch.diagflat({x}, {offset})", options={"offset": OFFSETS}),
    viewing(
        "diagonal",
        along_diagonal,
        "torch.diagonal({x}, {offset}, {axis1}, {axis2})",
        options=DIAGONAL,
        aliases=("linalg.diagonal",),
    ),
    moving(
        "diag_embed",
        embedding_plane,
        "torch.diag_embed({x}, {offset}, {dim1}, {dim2})",
        options={"offset": OFFSETS, "dim1": (-2,), "dim2": (-1,)},
    ),
]
