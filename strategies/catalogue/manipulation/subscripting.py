"""Reading and writing through Python's brackets."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from strategies.answers.unspecified import has_repeats
from strategies.catalogue import cpp_calls
from strategies.catalogue.manipulation.indexing import count
from strategies.draw.shapes import broadcastable_to, chance, choice, number, shape
from strategies.model.case import Member, Shape, Tensor
from strategies.model.dtypes import INEXACT
from strategies.model.index_bounds import rows_of_value
from strategies.model.operator import Operator
from strategies.model.parameter_types import SUBSCRIPT, Args
from strategies.model.parameters import Draw, arguments
from strategies.model.placeholders import Drawn, Index, Mask, Operand
from strategies.model.source import Source, source
from strategies.model.subscripts import ELLIPSIS, first_axes, is_slice, parse_slice, slice_text, subscript_source

BASIC = ("slice", "slice", "all", "integer")
ADVANCED = (*BASIC, "tensor", "tensor", "list", "mask")


def a_slice(draw: Draw, size: int) -> str:
    start, stop = (number(draw, -size - 1, size + 1) if chance(draw, 55) else None for _ in range(2))
    return slice_text(start, stop, choice(draw, (None, None, None, 1, 2, 3, -1, -1, -2)))


def for_each_axis(draw: Draw, sizes: Shape, picks: Shape | None) -> list[Any]:
    """One for each axis, or one mask for two. Index tensors, lists and masks all broadcast to `picks`."""
    found: list[Any] = []
    while sizes:
        size, taken = sizes[0], 1
        kind = choice(draw, BASIC if picks is None else ADVANCED) if size else "slice"
        if picks is not None and kind == "tensor":
            found.append(Index(broadcastable_to(draw, picks), size, -size))
        elif picks and picks[-1] and kind == "list":
            found.append(tuple(number(draw, -size, size - 1) for _ in range(picks[-1])))
        elif picks and kind == "mask" and math.prod(sizes[: (taken := number(draw, 1, 2))]) >= picks[-1]:
            found.append(Mask(sizes[:taken], picks[-1]))
        else:
            taken = 1
            found.append(
                number(draw, -size, size - 1) if kind == "integer" else ":" if kind == "all" else a_slice(draw, size)
            )
        sizes = sizes[taken:]
    return found


def subscript(draw: Draw, x: Shape) -> tuple[Any, ...]:
    if chance(draw, 8):
        return (Mask(x, number(draw, 0, math.prod(x))),)
    picks = tuple(count(draw, 1) for _ in range(choice(draw, (1, 1, 1, 2)))) if chance(draw, 55) else None
    leading = number(draw, min(len(x), 1), len(x))
    item = for_each_axis(draw, x[:leading], picks)
    if chance(draw, 25):
        item = item[: number(draw, 0, len(item))] if picks is None else item
        item += [ELLIPSIS, *for_each_axis(draw, x[number(draw, leading, len(x)) :], picks)]
    for _ in range(choice(draw, (0, 0, 0, 1, 2))):
        item.insert(number(draw, 0, len(item)), None)
    return (*item, True) if picks is None and chance(draw, 4) else tuple(item) or (ELLIPSIS,)


@arguments("x", "item", item=SUBSCRIPT, breaks=("index",))
def to_read(draw: Draw) -> Drawn:
    x = shape(draw, max_rank=5)
    return {"x": Operand(x), "item": subscript(draw, x)}


@arguments("x", "item", "value", item=replace(SUBSCRIPT, true_count=rows_of_value), breaks=("index",))
def to_write(draw: Draw) -> Drawn:
    drawn = to_read.draw(draw)
    selected = selection(np.empty(drawn["x"].shape), drawn["item"]).shape
    return drawn | {"value": Operand(broadcastable_to(draw, selected), scalar=True)}


def selection(values: Any, item: tuple[Any, ...]) -> Any:
    """As both frameworks index: integers and 0-d tensors go first, where NumPy would group them with the tensors."""

    def stand_in(member: Any) -> Any:
        if isinstance(member, Index):
            return np.zeros(member.shape, int) if member.shape else 0
        if isinstance(member, Mask):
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
    return [slice(None)] * (member.ndim if is_mask else 0 if member is None or isinstance(member, bool) else 1)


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
    return f".flip({flipped})" if flipped else "", subscript_source("item", tuple(item))


def getitem(args: Args) -> str:
    return "{{x}}{}[{}]".format(*forwards(args))


def setitem(args: Args) -> Source:
    flip, item = forwards(args)
    return source(f"result = {{x}}{flip or '.clone()'}", f"result[{item}] = {{value}}", f"result{flip}")


def writes_are_open(args: Args) -> bool:
    """Which of two writes to one place wins, and what becomes of a float that is written among integers."""
    if args.value.dtype in INEXACT and args.x.dtype not in INEXACT:
        return True
    try:
        return has_repeats(selection(np.arange(args.x.size).reshape(args.x.shape), args.item))
    except IndexError:  # a write outside the tensor, which a side may have taken
        return True


OPERATORS = [
    Operator(
        "Tensor.__getitem__",
        "subscript",
        to_read,
        getitem,
        "{x}[{item}]",
        exact=True,
        only_moves=True,
        sharing="always",  # where the subscript has no tensor, list or boolean
        cpp=cpp_calls.GETITEM,
    ),
    Operator(
        "Tensor.__setitem__",
        "subscript",
        to_write,
        setitem,
        # A leaf that requires a gradient cannot be written.
        source("result = {x}.clone()", "result[{item}] = {value}", "result"),
        inplace_source=source("{x}[{item}] = {value}", "{x}"),
        exact=True,
        only_moves=True,
        unspecified=writes_are_open,
        cpp=cpp_calls.SETITEM,
    ),
]
