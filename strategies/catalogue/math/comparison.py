"""Comparisons and logical operators."""

from typing import Any

from strategies.answers.unspecified import has_repeats
from strategies.catalogue.math.binary import binary, infix
from strategies.draw.shapes import chance, shape
from strategies.model.call_forms import IN_PLACE
from strategies.model.operator import Operator
from strategies.model.parameter_types import FLAG
from strategies.model.parameters import Draw, arguments
from strategies.model.placeholders import Drawn, Operand


@arguments("x", "y")
def mostly_same_shape(draw: Draw) -> Drawn:
    x = shape(draw)
    return {"x": Operand(x), "y": Operand(shape(draw) if chance(draw, 20) else x)}


@arguments("x", "test_x")
def elements_and_set(draw: Draw) -> Drawn:
    return {"x": Operand(shape(draw)), "test_x": Operand(shape(draw, max_rank=3))}


def comparison(name: str, symbol: str, dunder: str, **traits: Any) -> Operator:
    torch = f"torch.{dunder}({{x}}, {{y}})"
    return infix(name, symbol, dunder, torch, "comparison", exact=True, retypes=True, dunders=(dunder,), **traits)


CLOSENESS = {"rtol": (1e-5, 0.0, 0.5), "atol": (1e-8, 0.0, 1.0), "equal_nan": FLAG}
CLOSE = "({x}, {y}, {rtol}, {atol}, {equal_nan})"

OPERATORS = [
    comparison("equal", "==", "eq", inplace_function=True, out=True, aliases=("eq", "Tensor.eq")),
    comparison("not_equal", "!=", "ne", inplace_function=True, out=True, aliases=("ne", "Tensor.ne")),
    comparison(
        "less_than",
        "<",
        "lt",
        inplace_function=True,
        out=True,
        aliases=("less", "less_", "lt", "Tensor.less", "Tensor.less_", "Tensor.lt"),
    ),
    comparison("less_equal", "<=", "le", inplace_function=True, out=True, aliases=("le", "Tensor.le")),
    comparison(
        "greater_than",
        ">",
        "gt",
        inplace_function=True,
        out=True,
        aliases=("greater", "gt", "Tensor.greater", "Tensor.gt"),
    ),
    comparison("greater_equal", ">=", "ge", inplace_function=True, out=True, aliases=("ge", "Tensor.ge")),
    *(
        binary(f"logical_{name}", family="comparison", exact=True, **IN_PLACE, out=True, retypes=True)
        for name in ("and", "or", "xor")
    ),
    binary("isclose", f"torch.isclose{CLOSE}", "comparison", options=CLOSENESS),
    binary("allclose", f"torch.tensor(torch.allclose{CLOSE})", "comparison", options=CLOSENESS),
    Operator("equal_all", "comparison", mostly_same_shape, "torch.tensor(torch.equal({x}, {y}))", exact=True),
    Operator(
        "isin",
        "comparison",
        elements_and_set,
        "torch.isin({x}, {test_x}, invert={invert})",
        exact=True,
        options={"invert": FLAG, "assume_unique": (False, False, False, True)},
        unspecified=lambda args: args.assume_unique and (has_repeats(args.x.values) or has_repeats(args.test_x.values)),
    ),
]
