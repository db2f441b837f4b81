"""Sorting, selecting and searching."""

from typing import Any

import numpy as np

from strategies.case import Tensor
from strategies.catalogue.elementwise import one_tensor
from strategies.catalogue.reductions import over_one_axis
from strategies.dtypes import Values
from strategies.operator import FLAG, INDEX_DTYPES, Args, Arguments, Drawn, Operator, Slot, Spelling, arguments
from strategies.shapes import Draw, axis, chance, number, shape, size
from strategies.unspecified import any_index_among_ties, has_nan


@arguments("x", rules=("axis",))
def lanes(draw: Draw) -> Drawn:
    x = shape(draw)
    return {"x": Slot(x), "axis": axis(draw, len(x))}


def lanes_and_count(least: int) -> Arguments:
    @arguments("x", "k", rules=("axis",))
    def counted(draw: Draw) -> Drawn:
        x = shape(draw)
        along = axis(draw, len(x))
        return {"x": Slot(x), "k": number(draw, least, max(x[along] if x else 1, least)), "axis": along}

    return counted


@arguments("sorted_sequence", "values", rules=("shape",))
def sequence_and_values(draw: Draw) -> Drawn:
    sequence = shape(draw, min_rank=1)
    values = shape(draw) if len(sequence) == 1 and chance(draw, 50) else (*sequence[:-1], size(draw))
    return {"sorted_sequence": Slot(sequence, ascending=True), "values": Slot(values, mixes=True)}


@arguments("x", "sorted_sequence")
def values_and_boundaries(draw: Draw) -> Drawn:
    return {"x": Slot(shape(draw)), "sorted_sequence": Slot(shape(draw, 1, 1), ascending=True)}


def sorting(name: str, strategy: Arguments, torch: Spelling = "", **traits: Any) -> Operator:
    return Operator(name, "sort", strategy, torch, exact=True, selects=True, **traits)


def unique(args: Args) -> str:
    """PyTorch has no `return_index`: a value's first place is the least position that the inverse maps to it."""
    lines = ["values, inverse, counts = torch.unique({x}, return_inverse=True, return_counts=True, dim={axis})"]
    if args.return_index:
        lines += [
            "places = torch.arange(inverse.numel(), device=x.device)",
            "index = torch.zeros_like(counts).scatter_reduce(0, inverse.flatten(), places, 'amin', include_self=False)",
        ]
    return "\n".join([*lines, unique_outputs(args)])


def unique_consecutive(args: Args) -> str:
    call = "torch.unique_consecutive({x}, return_inverse=True, return_counts=True, dim={axis})"
    return f"values, inverse, counts = {call}\n{unique_outputs(args)}"


def unique_outputs(args: Args) -> str:
    # Paddle's inverse is flat, and PyTorch's has the input's shape.
    optional = {"return_index": "index", "return_inverse": "inverse.flatten()", "return_counts": "counts"}
    wanted = [f"{source}.to({{dtype}})" for flag, source in optional.items() if getattr(args, flag, False)]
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
    sequence: Tensor = args.sorted_sequence
    return has_nan(sequence) or bool((sequence.values[..., 1:] < sequence.values[..., :-1]).any())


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
    sorting("msort", one_tensor),
    sorting(
        "topk",
        lanes_and_count(least=0),
        "torch.topk({x}, {k}, {axis}, {largest})",
        options={"axis": (-1,), "largest": (True, False)},
        equivalent=any_index_among_ties(1, distinct=True),
    ),
    sorting(
        "kthvalue",
        lanes_and_count(least=1),
        "torch.kthvalue({x}, {k}, {axis}, {keepdim})",
        options={"axis": (-1,), "keepdim": FLAG},
        equivalent=any_index_among_ties(1),
    ),
    sorting(
        "mode",
        lanes,
        "torch.mode({x}, {axis}, {keepdim})",
        options={"axis": (-1,), "keepdim": FLAG},
        unspecified=has_several_modes,
        equivalent=any_index_among_ties(1),
    ),
    sorting(
        "unique",
        over_one_axis,
        unique,
        options={"return_index": FLAG, **UNIQUE},
        unspecified=has_no_order,
        equivalent=any_place_of_the_value,
    ),
    sorting("unique_consecutive", over_one_axis, unique_consecutive, options=UNIQUE),
    sorting(
        "searchsorted",
        sequence_and_values,
        "torch.searchsorted({sorted_sequence}, {values}, out_int32={out_int32}, right={right})",
        options=SEARCH,
        method=False,
        unspecified=is_unsorted,
    ),
    sorting(
        "bucketize",
        values_and_boundaries,
        "torch.bucketize({x}, {sorted_sequence}, out_int32={out_int32}, right={right})",
        options=SEARCH,
        unspecified=is_unsorted,
    ),
    sorting("nonzero", one_tensor, "torch.nonzero({x}, as_tuple={as_tuple})", options={"as_tuple": FLAG}),
    sorting("argwhere", one_tensor),
]
