"""Breaks one precondition of a call on purpose. Each breaker gives the arguments to change, or none if it cannot."""

from dataclasses import replace
from itertools import permutations
from typing import Any

from strategies.draw.shapes import choice, resized, sample
from strategies.draw.spatial import CHANNELS_LAST
from strategies.model.case import Precondition
from strategies.model.operator import Operator
from strategies.model.parameter_types import INTEGER_TYPES
from strategies.model.parameters import UNKNOWN_MODE, Draw
from strategies.model.placeholders import Drawn, Index, Placeholder, is_list_of_integers, members, placeholders


def break_one(
    draw: Draw, op: Operator, args: Drawn, only: tuple[Precondition, ...] | None = None
) -> tuple[Drawn, Precondition | None]:
    """The arguments with one of the strategy's preconditions broken, and which. Not all arguments allow that."""
    breakable = list(dict.fromkeys((*op.arguments.breaks, *FOR_EVERY_OPERATOR)))
    for precondition in only or sample(draw, breakable, len(breakable)):
        if change := BREAKERS[precondition](draw, op, args):
            return args | change, precondition
    return args, None


def _axis_out_of_range(draw: Draw, op: Operator, args: Drawn) -> Drawn:
    names = [name for name in op.parameters.axes if args.get(name) not in (None, ())]
    if not (names and placeholders(args)):
        return {}
    name = choice(draw, names)
    rank = max(len(placeholders(args)[0].shape) + op.arguments.new_axes, 1)
    if op.arguments.new_axes and isinstance(args[name], tuple):  # each of them adds an axis
        rank += len(args[name])
    # Cut to 32 bits, the last two are valid axes.
    axis = choice(draw, (rank, -rank - 1, rank + 7, 2**31, 2**32, -(2**32)))
    return {name: _ending_in(args[name], axis)}


def _ending_in(axes: Any, axis: int) -> Any:
    return (*axes[:-1], _ending_in(axes[-1], axis) if axes else axis) if isinstance(axes, tuple) else axis


def _repeated_axis(draw: Draw, op: Operator, args: Drawn) -> Drawn:
    """Twice in one list, or in two arguments. The second may be counted from the other end."""
    given: Drawn = {name: args.get(name, op.parameters.defaults.get(name)) for name in op.parameters.axes}
    single = [name for name, value in given.items() if type(value) is int]
    lists = {name: value for name, value in given.items() if isinstance(value, tuple) and value}
    pairs = [(given[name], other) for name, other in permutations(single, 2)]
    pairs += [(last[0], name) for name, value in lists.items() if (last := _last_list(value))[1:]]
    if not pairs:
        return {}
    axis, name = choice(draw, pairs)
    rank = len(placeholders(args)[0].shape) + op.arguments.new_axes * len(members(given[name]))
    return {name: _ending_in(given[name], choice(draw, (axis, axis - rank if axis >= 0 else axis + rank)))}


def _last_list(axes: tuple[Any, ...]) -> tuple[Any, ...]:
    return axes[-1] if isinstance(axes[-1], tuple) else axes


def _index_out_of_bounds(draw: Draw, op: Operator, args: Drawn) -> Drawn:
    tensors = placeholders(args)
    given = next((each for each in tensors if isinstance(each, Index) and each.bounded), None)
    if given is None or not all(all(each.shape) for each in tensors):
        return {}
    bound = max(given.high, default=0) if isinstance(given.high, tuple) else given.high
    index = choice(draw, (bound, -bound - 1, bound + 100, 2**31 - 1))
    return _replacing(args, given, Index(given.shape, high=index + 1, low=index, dtype=given.dtype))


def _mismatched_shapes(draw: Draw, op: Operator, args: Drawn) -> Drawn:
    """Changes a length that a tensor has in common with another, to one that cannot broadcast."""

    def is_shared(tensor: Placeholder, axis: int, other: Placeholder) -> bool:
        if isinstance(tensor, Index) and isinstance(tensor.high, tuple) and axis == -1:  # it holds coordinates
            return False
        lengths = other.shape[::-1][-1 - axis : -axis] if op.arguments.broadcasts else other.shape
        return tensor.shape[axis] != 1 and tensor.shape[axis] in lengths

    pairs = permutations(placeholders(args)[::-1], 2)
    if not (places := [(a, axis) for a, b in pairs for axis in range(-len(a.shape), 0) if is_shared(a, axis, b)]):
        return {}
    tensor, axis = choice(draw, places)
    length = tensor.shape[axis]
    return _resizing(args, tensor, axis, choice(draw, (length + 2, length - 1)) if length > 2 else length + 2)


def _empty_in_one_operand(draw: Draw, op: Operator, args: Drawn) -> Drawn:
    tensors = placeholders(args)
    places = [(each, axis) for each in tensors for axis in range(len(each.shape)) if all(each.shape)]
    return _resizing(args, *choice(draw, places), 0) if places and len(tensors) > 1 else {}


def _window_too_large(draw: Draw, op: Operator, args: Drawn) -> Drawn:
    """Shortens a spatial axis of the input. A strategy draws those little longer than their windows."""
    x, formats = placeholders(args)[0], op.parameters.of_type("data_format")
    first = 1 if formats and CHANNELS_LAST.get(args.get(formats[0], "")) else 2
    axes = [axis for axis in range(first, first + len(x.shape) - 2) if x.shape[axis] > 1]
    return _resizing(args, x, choice(draw, axes), 1) if axes and all(x.shape) else {}


def _resizing(args: Drawn, tensor: Placeholder, axis: int, length: int) -> Drawn:
    return _replacing(args, tensor, replace(tensor, shape=resized(tensor.shape, axis, length)))


def _replacing(args: Drawn, old: Placeholder, new: Placeholder) -> Drawn:
    """Where one placeholder stands in several places, only the last is replaced."""
    name, value = next((name, value) for name, value in reversed(args.items()) if any(m is old for m in members(value)))
    if not isinstance(value, tuple):
        return {name: new}
    place = max(place for place, member in enumerate(value) if member is old)
    return {name: (*value[:place], new, *value[place + 1 :])}


def _wrong_length(draw: Draw, op: Operator, args: Drawn) -> Drawn:
    """Drops a member of a list of integers, or adds one. A list of axes that may also be one axis has any length."""
    names = [name for name in op.parameters.of_type(*INTEGER_TYPES) if op.parameters.types[name].name != "axis"]
    if not (names := [name for name in names if is_list_of_integers(args.get(name))]):
        return {}
    name = choice(draw, names)
    listed = args[name]
    if op.parameters.types[name].name == "axes":  # they stay distinct, so that only the length is wrong
        rank = len(placeholders(args)[0].shape)
        order = [axis % max(rank, 1) for axis in listed]
        unused = min(set(range(len(order) + 1)) - set(order))
        return {name: choice(draw, (tuple(axis for axis in order if axis < max(order)), (*order, unused)))}
    return {name: choice(draw, (listed[:-1], (*listed, listed[-1])))}


def _unknown_mode(draw: Draw, op: Operator, args: Drawn) -> Drawn:
    modes, options = op.parameters.of_type("mode", "data_format"), op.parameters.options
    names = [name for name in modes if any(isinstance(each, str) for each in options.get(name, ()))]
    return {choice(draw, names): UNKNOWN_MODE} if names else {}


BREAKERS = {
    "axis": _axis_out_of_range,
    "repetition": _repeated_axis,
    "index": _index_out_of_bounds,
    "shape": _mismatched_shapes,
    "mode": _unknown_mode,
    "length": _wrong_length,
    "window": _window_too_large,
    "emptiness": _empty_in_one_operand,
}
# The types of the parameters tell where these apply. A strategy declares the others.
FOR_EVERY_OPERATOR: tuple[Precondition, ...] = ("axis", "repetition", "shape", "length", "emptiness")
