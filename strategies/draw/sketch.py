"""A sketch is what Hypothesis draws: shapes, plain arguments, sets of dtypes and value classes, and a seed."""

from dataclasses import dataclass, replace
from itertools import combinations

from hypothesis.strategies import DrawFn, composite

from strategies.draw.shapes import chance, choice, number, resized, sample
from strategies.draw.values import VALUE_CLASSES
from strategies.model.case import Rule
from strategies.model.dtypes import DTYPES
from strategies.model.operator import AXIS_NAMES, LEFT_OUT, UNKNOWN_MODE, Drawn, IndexSlot, Operator, slots

BROKEN_PERCENT = 10

# Each set is one draw from these, since a draw costs as much as a case. They are small, because most bugs need a shape
# or an argument, and more cases of one sketch do not bring those.
DTYPE_SETS = [chosen for count in (2, 3) for chosen in combinations(DTYPES, count)]
VALUE_CLASS_SETS = [chosen for count in (2, 3) for chosen in combinations(VALUE_CLASSES, count)]


@dataclass(frozen=True)
class Sketch:
    args: Drawn
    broken: Rule | None
    dtypes: tuple[str, ...] = ()
    value_classes: tuple[str, ...] = ()
    seed: int = 0


@composite
def sketches(draw: DrawFn, op: Operator, arguments_only: bool = False) -> Sketch:
    """The arguments are drawn first, so the same draws give the same arguments with or without `arguments_only`."""
    args = op.arguments.draw(draw)
    for name, choices in op.options.items():
        if name not in args:
            args[name] = choice(draw, choices)
        if args[name] is LEFT_OUT or (name not in op.required and args[name] == choices[0] and not chance(draw, 25)):
            del args[name]
    broken = None
    if op.arguments.rules and chance(draw, BROKEN_PERCENT):
        for rule in sample(draw, op.arguments.rules, len(op.arguments.rules)):
            if change := BREAKERS[rule](draw, op, args):  # not every rule can be broken in these arguments
                args, broken = args | change, rule
                break
    if arguments_only:
        return Sketch(args, broken)
    return Sketch(args, broken, choice(draw, DTYPE_SETS), choice(draw, VALUE_CLASS_SETS), number(draw, 0, 2**32 - 1))


def _axis_out_of_range(draw: DrawFn, op: Operator, args: Drawn) -> Drawn:
    names = [name for name in AXIS_NAMES if args.get(name) not in (None, ())]
    if not names:
        return {}
    name = choice(draw, names)
    rank = max(len(slots(args)[0].shape) + op.arguments.new_axes, 1)
    if name == "axis" and op.arguments.new_axes and isinstance(args[name], tuple):
        rank += len(args[name])
    # Cut to 32 bits, the last two are valid axes.
    axis = choice(draw, (rank, -rank - 1, rank + 7, 2**31, 2**32, -(2**32)))
    return {name: (*args[name][:-1], axis) if isinstance(args[name], tuple) else axis}


def _index_out_of_bounds(draw: DrawFn, op: Operator, args: Drawn) -> Drawn:
    for name, value in args.items():
        for slot in slots({name: value}):
            if not (isinstance(slot, IndexSlot) and slot.bounded) or not all(all(other.shape) for other in slots(args)):
                continue
            bound = max(slot.high, default=0) if isinstance(slot.high, tuple) else slot.high
            index = choice(draw, (bound, -bound - 1, bound + 100, 2**31 - 1))
            beyond = IndexSlot(slot.shape, high=index + 1, low=index, dtype=slot.dtype)
            return {
                name: tuple(beyond if each is slot else each for each in value) if isinstance(value, tuple) else beyond
            }
    return {}


def _mismatched_shapes(draw: DrawFn, op: Operator, args: Drawn) -> Drawn:
    """Lengthens an axis of the last tensor that it had in common with the first, where that cannot broadcast."""
    first, last = slots(args)[0], slots(args)[-1]
    shared = [-i for i, (a, b) in enumerate(zip(first.shape[::-1], last.shape[::-1], strict=False), 1) if a == b != 1]
    if not shared or len(slots(args)) < 2:
        return {}
    axis = choice(draw, shared)
    longer = replace(last, shape=resized(last.shape, axis, last.shape[axis] + 2))
    for name, value in reversed(args.items()):
        if value is last:
            return {name: longer}
        if isinstance(value, tuple) and value and value[-1] is last:
            return {name: (*value[:-1], longer)}
    return {}


def _unknown_mode(draw: DrawFn, op: Operator, args: Drawn) -> Drawn:
    modes = [name for name, choices in op.options.items() if isinstance(choices[-1], str)]
    names = [name for name in modes if name not in ("dtype", "device")]
    return {choice(draw, names): UNKNOWN_MODE} if names else {}


BREAKERS = {
    "axis": _axis_out_of_range,
    "index": _index_out_of_bounds,
    "shape": _mismatched_shapes,
    "mode": _unknown_mode,
}
