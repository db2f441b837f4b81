"""Breaks one precondition of a call on purpose. Each breaker gives the arguments to change, or none if it cannot."""

from dataclasses import replace

from strategies.draw.shapes import choice, resized, sample
from strategies.model.case import Precondition
from strategies.model.operator import Operator
from strategies.model.parameters import UNKNOWN_MODE, Draw
from strategies.model.placeholders import Drawn, Index, placeholders


def break_one(draw: Draw, op: Operator, args: Drawn) -> tuple[Drawn, Precondition | None]:
    """The arguments with one of the strategy's preconditions broken, and which. Not all arguments allow that."""
    for precondition in sample(draw, op.arguments.breaks, len(op.arguments.breaks)):
        if change := BREAKERS[precondition](draw, op, args):
            return args | change, precondition
    return args, None


def _axis_out_of_range(draw: Draw, op: Operator, args: Drawn) -> Drawn:
    names = [name for name in op.parameters.axes if args.get(name) not in (None, ())]
    if not names:
        return {}
    name = choice(draw, names)
    rank = max(len(placeholders(args)[0].shape) + op.arguments.new_axes, 1)
    if op.arguments.new_axes and isinstance(args[name], tuple):  # each of them adds an axis
        rank += len(args[name])
    # Cut to 32 bits, the last two are valid axes.
    axis = choice(draw, (rank, -rank - 1, rank + 7, 2**31, 2**32, -(2**32)))
    return {name: (*args[name][:-1], axis) if isinstance(args[name], tuple) else axis}


def _index_out_of_bounds(draw: Draw, op: Operator, args: Drawn) -> Drawn:
    for name, value in args.items():
        for given in placeholders({name: value}):
            if not (isinstance(given, Index) and given.bounded) or not all(
                all(other.shape) for other in placeholders(args)
            ):
                continue
            bound = max(given.high, default=0) if isinstance(given.high, tuple) else given.high
            index = choice(draw, (bound, -bound - 1, bound + 100, 2**31 - 1))
            beyond = Index(given.shape, high=index + 1, low=index, dtype=given.dtype)
            return {
                name: tuple(beyond if each is given else each for each in value) if isinstance(value, tuple) else beyond
            }
    return {}


def _mismatched_shapes(draw: Draw, op: Operator, args: Drawn) -> Drawn:
    """Lengthens an axis of the last tensor that it had in common with the first, where that cannot broadcast."""
    first, last = placeholders(args)[0], placeholders(args)[-1]
    shared = [-i for i, (a, b) in enumerate(zip(first.shape[::-1], last.shape[::-1], strict=False), 1) if a == b != 1]
    if not shared or len(placeholders(args)) < 2:
        return {}
    axis = choice(draw, shared)
    longer = replace(last, shape=resized(last.shape, axis, last.shape[axis] + 2))
    for name, value in reversed(args.items()):
        if value is last:
            return {name: longer}
        if isinstance(value, tuple) and value and value[-1] is last:
            return {name: (*value[:-1], longer)}
    return {}


def _unknown_mode(draw: Draw, op: Operator, args: Drawn) -> Drawn:
    modes, options = op.parameters.of_type("mode", "data_format"), op.parameters.options
    names = [name for name in modes if any(isinstance(each, str) for each in options.get(name, ()))]
    return {choice(draw, names): UNKNOWN_MODE} if names else {}


BREAKERS = {
    "axis": _axis_out_of_range,
    "index": _index_out_of_bounds,
    "shape": _mismatched_shapes,
    "mode": _unknown_mode,
}
