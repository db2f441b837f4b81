"""A sketch is what Hypothesis draws: shapes, plain arguments, sets of dtypes and value classes, and a seed."""

from dataclasses import dataclass
from itertools import combinations

from hypothesis.strategies import DrawFn, composite

from strategies.draw.breaking import break_one
from strategies.draw.shapes import Favouring, chance, choice, number
from strategies.draw.values import VALUE_CLASSES
from strategies.model.case import Precondition
from strategies.model.dtypes import DTYPES
from strategies.model.operator import Operator
from strategies.model.parameters import Draw
from strategies.model.placeholders import LEFT_OUT, Drawn

BROKEN_PERCENT = 10
Breaking = tuple[Precondition, ...] | None  # what every sketch breaks, if it can. None leaves that to chance.

# Each set is one draw from these, since a draw costs as much as a case. They are small, because most bugs need a shape
# or an argument, and more cases of one sketch do not bring those.
DTYPE_SETS = [chosen for count in (2, 3) for chosen in combinations(DTYPES, count)]
VALUE_CLASS_SETS = [chosen for count in (2, 3) for chosen in combinations(VALUE_CLASSES, count)]


@dataclass(frozen=True)
class Sketch:
    args: Drawn
    broken: Precondition | None
    dtypes: tuple[str, ...] = ()
    value_classes: tuple[str, ...] = ()
    seed: int = 0


def valid_arguments(draw: Draw, op: Operator) -> Drawn:
    args = op.arguments.draw(draw)
    for name, choices in op.parameters.options.items():
        if name not in args:
            args[name] = choice(draw, choices)
        if args[name] is LEFT_OUT or (
            name not in op.parameters.required and args[name] == choices[0] and not chance(draw, 25)
        ):
            del args[name]
    return args


@composite
def sketches(
    draw: DrawFn, op: Operator, arguments_only: bool = False, breaking: Breaking = None, favoured: tuple[str, ...] = ()
) -> Sketch:
    """The arguments are drawn first, so the same draws give the same arguments with or without `arguments_only`.

    `favoured` has the words of a focus.
    """
    args, broken = valid_arguments(Favouring(draw, favoured) if favoured else draw, op), None
    if breaking or (breaking is None and chance(draw, 100 if "invalid" in favoured else BROKEN_PERCENT)):
        args, broken = break_one(draw, op, args, breaking)
    if arguments_only:
        return Sketch(args, broken)
    return Sketch(args, broken, choice(draw, DTYPE_SETS), choice(draw, VALUE_CLASS_SETS), number(draw, 0, 2**32 - 1))
