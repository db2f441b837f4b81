"""Sorting, selecting and searching."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from strategies.answers.unspecified import any_index_among_ties, has_nan, has_repeats
from strategies.catalogue.math.elementwise import one_tensor
from strategies.catalogue.math.reductions import over_one_axis
from strategies.catalogue.references.axes import first_places
from strategies.draw.shapes import axis, chance, number, shape, size
from strategies.model.dtypes import Values
from strategies.model.index_bounds import into
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXIS, FLAG, INDEX_DTYPES, KEEPDIM, LENGTH, Args, index_within
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.source import Source, inlined, source


@arguments("x", axis=AXIS)
def lanes(draw: Draw) -> Drawn:
    x = shape(draw)
    return {"x": Operand(x), "axis": axis(draw, len(x))}


def lanes_and_count(least: int) -> Arguments:
    @arguments("x", "k", k=LENGTH, axis=AXIS)
    def counted(draw: Draw) -> Drawn:
        x = shape(draw)
        along = axis(draw, len(x))
        return {"x": Operand(x), "k": number(draw, least, max(x[along] if x else 1, least)), "axis": along}

    return counted


@arguments(
    "sorted_sequence",
    "values",
    sorter=index_within(lambda a: into(a.sorted_sequence, -1, distinct_along=-1)),
)
def sequence_and_values(draw: Draw) -> Drawn:
    sequence = shape(draw, min_rank=1)
    values = shape(draw) if len(sequence) == 1 and chance(draw, 50) else (*sequence[:-1], size(draw))
    drawn = {"sorted_sequence": Operand(sequence, structure=np.sort), "values": Operand(values, mixes=True)}
    return drawn | {"sorter": Index(sequence, sequence[-1], distinct_along=-1) if chance(draw, 15) else None}


@arguments("x", "sorted_sequence")
def values_and_boundaries(draw: Draw) -> Drawn:
    return {"x": Operand(shape(draw)), "sorted_sequence": Operand(shape(draw, 1, 1), structure=np.sort)}


def sorting(name: str, strategy: Arguments, torch: Spelling = "", **traits: Any) -> Operator:
    return Operator(name, "sort", strategy, torch, exact=True, selects=True, **traits)


def unique(args: Args) -> Source:
    lines = ["values, inverse, counts = torch.unique({x}, return_inverse=True, return_counts=True, dim={axis})"]
    if args.return_index:
        lines += inlined(first_places, inverse="inverse", counts="counts").assigned_to("index")
    return source(*lines, unique_outputs(args))


def unique_consecutive(args: Args) -> Source:
    call = "torch.unique_consecutive({x}, return_inverse=True, return_counts=True, dim={axis})"
    return source(f"values, inverse, counts = {call}", unique_outputs(args))


def unique_outputs(args: Args) -> str:
    # Paddle's inverse is flat, and PyTorch's has the input's shape.
    optional = {"return_index": "index", "return_inverse": "inverse.flatten()", "return_counts": "counts"}
    wanted = [f"{output}.to({{dtype}})" for flag, output in optional.items() if getattr(args, flag, False)]
    return ", ".join(["values", *wanted])


def has_no_order(args: Args) -> bool:
    """Neither framework says where a slice with NaN sorts, nor which NaN an inverse points to."""
    return has_nan(args.x) and (args.axis is not None or args.return_index or args.return_inverse)


def any_place_of_the_value(args: Args, output: int, actual: Values, expected: Values) -> Values:
    """Paddle documents `index` as a place of each unique value, not as the first."""
    slices = args.x.values.reshape(-1, 1) if args.axis is None else np.moveaxis(args.x.values, args.axis, 0)
    if not args.return_index or output != 1 or not slices.size or not ((actual >= 0) & (actual < len(slices))).all():
        return np.zeros(actual.shape, bool)
    return np.asarray((slices[actual] == slices[expected]).reshape(len(actual), -1).all(1))


def is_unsorted(args: Args) -> bool:
    values = args.sorted_sequence.values
    if getattr(args, "sorter", None):
        values = np.take_along_axis(values, args.sorter.values, -1)
    return has_nan(args.sorted_sequence) or bool((values[..., 1:] < values[..., :-1]).any())


def in_the_sorters_order(values: Values, args: Args) -> Values:
    sorter = args.sorter
    if not sorter or sorter.shape != values.shape or not values.ndim:
        return values
    return np.take_along_axis(np.sort(values), sorter.values.argsort(), -1)


def searchsorted(args: Args) -> str:
    rest = (", side={side}" if args.side else "") + (", sorter={sorter}.long()" if args.sorter else "")
    return f"torch.searchsorted({{sorted_sequence}}, {{values}}, out_int32={{out_int32}}, right={{right}}{rest})"


def is_top_in_any_order(args: Args, outputs: Sequence[Values]) -> bool | None:
    if args.sorted or not args.x.rank:
        return None
    (values, indices), x = outputs, args.x.values
    if not ((indices >= 0) & (indices < x.shape[args.axis])).all() or has_repeats(indices, args.axis):
        return False
    top = np.sort(x, args.axis).take(range(-args.k, 0) if args.largest else range(args.k), args.axis)
    picked = np.take_along_axis(x, indices, args.axis)
    return np.array_equal(picked, values, equal_nan=True) and np.array_equal(
        np.sort(values, args.axis), top, equal_nan=True
    )


def has_several_modes(args: Args) -> bool:
    """Which of several equally frequent values is the mode is left open, and so is whether NaN equals NaN."""
    values = np.moveaxis(np.atleast_1d(args.x.values), args.axis, -1)
    if not values.size:
        return False
    counts = (np.unique(lane, return_counts=True)[1] for lane in values.reshape(-1, values.shape[-1]))
    return has_nan(args.x) or any((count == count.max()).sum() > 1 for count in counts)


ORDER = {"axis": (-1,), "descending": FLAG, "stable": FLAG}
ORDERED = "({x}, dim={axis}, descending={descending}, stable={stable})"
UNIQUE = {"return_inverse": FLAG, "return_counts": FLAG, "axis": (None,), "dtype": INDEX_DTYPES}
SEARCH = {"out_int32": FLAG, "right": FLAG}

OPERATORS = [
    sorting("sort", lanes, f"torch.sort{ORDERED}.values", options=ORDER),
    sorting(
        "argsort", lanes, f"torch.argsort{ORDERED}", options=ORDER, equivalent=any_index_among_ties(0, distinct=True)
    ),
    sorting("msort", one_tensor, out=True),
    sorting(
        "topk",
        lanes_and_count(least=0),
        "torch.topk({x}, {k}, {axis}, {largest})",
        options={"axis": (-1,), "largest": (True, False), "sorted": (True, True, True, False)},
        invariant=is_top_in_any_order,
        equivalent=any_index_among_ties(1, distinct=True),
        out=True,
    ),
    sorting(
        "kthvalue",
        lanes_and_count(least=1),
        "torch.kthvalue({x}, {k}, {axis}, {keepdim})",
        options={"axis": (-1,), "keepdim": KEEPDIM},
        equivalent=any_index_among_ties(1),
    ),
    sorting(
        "mode",
        lanes,
        "torch.mode({x}, {axis}, {keepdim})",
        options={"axis": (-1,), "keepdim": KEEPDIM},
        unspecified=has_several_modes,
        equivalent=any_index_among_ties(1),
    ),
    sorting(
        "unique",
        over_one_axis,
        unique,
        options={"return_index": FLAG, **UNIQUE, "sorted": (True, False)},  # documented to change nothing
        unspecified=has_no_order,
        equivalent=any_place_of_the_value,
    ),
    sorting("unique_consecutive", over_one_axis, unique_consecutive, options=UNIQUE),
    sorting(
        "searchsorted",
        sequence_and_values,
        searchsorted,
        options={**SEARCH, "side": (None, None, "left", "right"), "sorter": (None,)},
        method=False,
        domains={"sorted_sequence": in_the_sorters_order},
        unspecified=is_unsorted,
        out=True,
    ),
    sorting(
        "bucketize",
        values_and_boundaries,
        "torch.bucketize({x}, {sorted_sequence}, out_int32={out_int32}, right={right})",
        options=SEARCH,
        unspecified=is_unsorted,
        out=True,
    ),
    sorting(
        "nonzero",
        one_tensor,
        "torch.nonzero({x}, as_tuple={as_tuple})",
        options={"as_tuple": FLAG},
        no_out_with="as_tuple",
        out=True,
    ),
    sorting("argwhere", one_tensor),
]
