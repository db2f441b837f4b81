"""Which indices are valid in a traced call. A line gives only their shapes."""

import math
from collections.abc import Callable
from typing import Any

from strategies.model.operator import Args, IndexSlot, MaskSlot
from strategies.model.subscripts import ELLIPSIS
from strategies.traced.syntax import TensorSpec

Bounds = dict[str, Any]  # the fields of an `IndexSlot` after its shape
F = "nn.functional."


def below(high: int, **more: Any) -> Bounds:
    return {"high": max(high, more.get("low", 0) + 1), **more}


def along(tensor: TensorSpec, axis: int | None, *, distinct: int | None = None) -> Bounds:
    return below(tensor.shape[axis or 0] if tensor.shape else 1, distinct_along=distinct)


def coordinates(sizes: tuple[int, ...], index: TensorSpec) -> Bounds:
    bounds = tuple(max(size, 1) for size in sizes[: index.shape[-1]])
    return {"high": bounds if len(bounds) == index.shape[-1] else 1}


def pooled_places(args: Args) -> Bounds:
    return below(math.prod(args.x.shape[2:]), distinct_along=2, distinct_axes=len(args.x.shape) - 2)


def pivots(factors: TensorSpec) -> Bounds:
    return below(factors.shape[-2] + 1, low=1)


# By operator, or by operator and argument where it has several. Any other index counts from 1 to 3.
BOUNDS: dict[str, Callable[[Args], Bounds]] = {
    **dict.fromkeys(("gather", "index_select", "index_add", "take_along_axis"), lambda a: along(a.x, a.axis)),
    **dict.fromkeys(("scatter_reduce", "scatter_add"), lambda a: along(a.x, a.dim)),
    **dict.fromkeys(("gather_nd", "scatter_nd_add"), lambda a: coordinates(a.x.shape, a.index)),
    "scatter_nd": lambda a: coordinates(a.shape, a.index),
    "index_fill": lambda a: along(a.x, a.axis, distinct=0),
    "put_along_axis": lambda a: along(a.x, a.axis, distinct=a.axis),
    "scatter": lambda a: along(a.x, 0, distinct=0),
    "index_sample": lambda a: along(a.x, 1),
    "take": lambda a: below(math.prod(a.x.shape)),
    "multiplex": lambda a: below(len(a.inputs)),
    "searchsorted": lambda a: along(a.sorted_sequence, -1, distinct=-1),
    "bincount": lambda a: below(8),
    "linalg.lu_solve": lambda a: pivots(a.lu),
    "linalg.lu_unpack": lambda a: pivots(a.x),
    f"{F}embedding": lambda a: along(a.weight, 0),
    f"{F}one_hot": lambda a: below(a.num_classes if a.num_classes > 0 else 5),
    **{f"{F}max_unpool{axes}d": pooled_places for axes in (1, 2, 3)},
    f"{F}nll_loss": lambda a: along(a.input, int(len(a.input.shape) > 1)),
    **{f"{F}{name}cross_entropy": lambda a: along(a.input, a.axis) for name in ("", "softmax_with_")},
    **{f"{F}{name}_loss": lambda a: along(a.input, -1) for name in ("multi_margin", "multi_label_margin", "dice")},
    f"{F}ctc_loss labels": lambda a: below(a.input.shape[2], low=1),
    f"{F}ctc_loss input_lengths": lambda a: below(0, low=a.input.shape[0]),
    # A label that repeats needs a blank between, so twice its length always fits.
    f"{F}ctc_loss label_lengths": lambda a: below(min(a.labels.shape[-1], a.input.shape[0] // 2) + 1, low=1),
}


def index_slot(op: str, name: str, args: Args, spec: TensorSpec, place: int | None) -> IndexSlot:
    """`place` is that of a member of a subscript or a list of indices."""
    try:
        if place is not None:
            bounds = along(args.x, _axis_of(getattr(args, name), place, len(args.x.shape)), distinct=0)
        else:
            bounds = BOUNDS.get(f"{op} {name}", BOUNDS.get(op, lambda _: below(4, low=1)))(args)
    except (AttributeError, LookupError, TypeError):  # the call is invalid, whatever its indices
        bounds = below(1)
    distinct = bounds.get("distinct_along")
    if distinct is not None and not -len(spec.shape) <= distinct < len(spec.shape):
        bounds["distinct_along"] = None
    return IndexSlot(spec.shape, dtype=spec.dtype, **bounds)


def mask_slot(op: str, args: Args, spec: TensorSpec) -> MaskSlot:
    """Where a tensor of values goes to the places that a mask picks, their numbers must agree."""
    value, size = getattr(args, "value", None), math.prod(spec.shape)
    if op == "masked_scatter" and isinstance(value, TensorSpec) and isinstance(args.x, TensorSpec):
        copies = max(math.prod(args.x.shape) // max(size, 1), 1)
        return MaskSlot(spec.shape, min(math.prod(value.shape) // copies, (size + 1) // 2))
    if op in ("index_put", "Tensor.__setitem__") and isinstance(value, TensorSpec) and isinstance(args.x, TensorSpec):
        has_a_row_for_each = len(value.shape) == len(args.x.shape) - len(spec.shape) + 1 and value.shape[:1] > (1,)
        return MaskSlot(spec.shape, value.shape[0] if has_a_row_for_each else None)
    return MaskSlot(spec.shape)


def _axis_of(item: tuple[Any, ...], place: int, rank: int) -> int:
    def taken(member: Any) -> int:
        if isinstance(member, TensorSpec):
            return len(member.shape) if member.dtype == "bool" else 1
        return int(not (member is None or member == ELLIPSIS or isinstance(member, bool)))

    return rank - sum(map(taken, item[place:])) if ELLIPSIS in item[:place] else sum(map(taken, item[:place]))
