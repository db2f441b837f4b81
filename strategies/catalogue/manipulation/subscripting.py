"""Reading and writing through Python's brackets."""

import math
from typing import Any

import numpy as np

from strategies.answers.unspecified import has_repeats
from strategies.catalogue.manipulation.indexing import count
from strategies.draw.shapes import Draw, broadcastable_to, chance, choice, number, shape
from strategies.model.case import Member, Shape, Tensor
from strategies.model.dtypes import INEXACT
from strategies.model.operator import Args, Drawn, IndexSlot, MaskSlot, Operator, Slot, arguments
from strategies.model.subscripts import ELLIPSIS, first_axes, is_slice, parse_slice, slice_text, subscript_source

BASIC = ("slice", "slice", "all", "integer")
ADVANCED = (*BASIC, "tensor", "tensor", "list", "mask")


def a_slice(draw: Draw, size: int) -> str:
    start, stop = (number(draw, -size - 1, size + 1) if chance(draw, 55) else None for _ in range(2))
    return slice_text(start, stop, choice(draw, (None, None, None, 1, 2, 3, -1, -1, -2)))


def members(draw: Draw, sizes: Shape, picks: Shape | None) -> list[Any]:
    """One for each axis, or one mask for two. Index tensors, lists and masks all broadcast to `picks`."""
    found: list[Any] = []
    while sizes:
        size, taken = sizes[0], 1
        kind = choice(draw, BASIC if picks is None else ADVANCED) if size else "slice"
        if picks is not None and kind == "tensor":
            found.append(IndexSlot(broadcastable_to(draw, picks), size, -size))
        elif picks and picks[-1] and kind == "list":
            found.append(tuple(number(draw, -size, size - 1) for _ in range(picks[-1])))
        elif picks and kind == "mask" and math.prod(sizes[: (taken := number(draw, 1, 2))]) >= picks[-1]:
            found.append(MaskSlot(sizes[:taken], picks[-1]))
        else:
            taken = 1
            found.append(
                number(draw, -size, size - 1) if kind == "integer" else ":" if kind == "all" else a_slice(draw, size)
            )
        sizes = sizes[taken:]
    return found


def subscript(draw: Draw, x: Shape) -> tuple[Any, ...]:
    if chance(draw, 8):
        return (MaskSlot(x, number(draw, 0, math.prod(x))),)
    picks = tuple(count(draw, 1) for _ in range(choice(draw, (1, 1, 1, 2)))) if chance(draw, 55) else None
    leading = number(draw, min(len(x), 1), len(x))
    item = members(draw, x[:leading], picks)
    if chance(draw, 25):
        item = item[: number(draw, 0, len(item))] if picks is None else item
        item += [ELLIPSIS, *members(draw, x[number(draw, leading, len(x)) :], picks)]
    for _ in range(choice(draw, (0, 0, 0, 1, 2))):
        item.insert(number(draw, 0, len(item)), None)
    return (*item, True) if picks is None and chance(draw, 4) else tuple(item) or (ELLIPSIS,)


@arguments("x", "item", rules=("index",))
def to_read(draw: Draw) -> Drawn:
    x = shape(draw, max_rank=5)
    return {"x": Slot(x), "item": subscript(draw, x)}


@arguments("x", "item", "value", rules=("index",))
def to_write(draw: Draw) -> Drawn:
    drawn = to_read.draw(draw)
    selected = selection(np.empty(drawn["x"].shape), drawn["item"]).shape
    return drawn | {"value": Slot(broadcastable_to(draw, selected), scalar=True)}


def selection(values: Any, item: tuple[Any, ...]) -> Any:
    """As both frameworks index: integers and 0-d tensors go first, where NumPy would group them with the tensors."""

    def stand_in(member: Any) -> Any:
        if isinstance(member, IndexSlot):
            return np.zeros(member.shape, int) if member.shape else 0
        if isinstance(member, MaskSlot):
            return np.arange(math.prod(member.shape)).reshape(member.shape) < (member.true_count or 0)
        if isinstance(member, Tensor):
            return member.values if member.rank or member.role == "mask" else int(member.values)
        return parse_slice(member) if is_slice(member) else ... if member == ELLIPSIS else member

    plain = [stand_in(member) for member in item]
    integers = [each for member in plain for each in _only_if_integer(member)]
    rest = [member for member in plain if type(member) is not int]
    return np.asarray(np.asarray(values[*integers])[*rest])


def _only_if_integer(member: Any) -> list[Any]:
    if type(member) is int or member is ...:
        return [member]
    is_mask = isinstance(member, np.ndarray | np.bool_) and member.dtype == bool
    return [slice(None)] * (member.ndim if is_mask else not (member is None or isinstance(member, bool)))


def forwards(args: Args) -> tuple[str, str]:
    """PyTorch has no negative steps. Gives the flip of the axes that have one, and the subscript that then applies."""
    item: list[Member] = list(args.item)
    flipped = []
    for place, (member, axis) in enumerate(zip(args.item, first_axes(args.item, args.x.rank), strict=True)):
        if is_slice(member) and (parse_slice(member).step or 1) < 0:
            size = args.x.shape[axis]
            steps = range(*parse_slice(member).indices(size))
            start = size - 1 - steps.start
            item[place] = slice_text(start, start - len(steps) * steps.step, -steps.step)
            flipped.append(axis)
    return f".flip({flipped})" * bool(flipped), subscript_source(tuple(item))


def getitem(args: Args) -> str:
    return "{{x}}{}[{}]".format(*forwards(args))


def setitem(args: Args) -> str:
    flip, item = forwards(args)
    return f"result = {{x}}{flip or '.clone()'}\nresult[{item}] = {{value}}\nresult{flip}"


def writes_are_open(args: Args) -> bool:
    """Which of two writes to one place wins, and what becomes of a float that is written among integers."""
    if args.value.dtype in INEXACT and args.x.dtype not in INEXACT:
        return True
    return has_repeats(selection(np.arange(args.x.size).reshape(args.x.shape), args.item))


OPERATORS = [
    Operator("Tensor.__getitem__", "subscript", to_read, getitem, "{x}[{item}]", exact=True, only_moves=True),
    Operator(
        "Tensor.__setitem__",
        "subscript",
        to_write,
        setitem,
        "result = {x}.clone()\nresult[{item}] = {value}\nresult",  # a leaf that requires a gradient cannot be written
        inplace_source="{x}[{item}] = {value}\n{x}",
        exact=True,
        only_moves=True,
        unspecified=writes_are_open,
    ),
]
