"""Comparisons and logical operators."""

from strategies.answers.unspecified import has_repeats
from strategies.catalogue.math.binary import binary, infix
from strategies.draw.shapes import Draw, chance, shape
from strategies.model.operator import FLAG, Drawn, Operator, Slot, arguments


@arguments("x", "y")
def mostly_same_shape(draw: Draw) -> Drawn:
    x = shape(draw)
    return {"x": Slot(x), "y": Slot(shape(draw) if chance(draw, 20) else x)}


@arguments("x", "test_x")
def elements_and_set(draw: Draw) -> Drawn:
    return {"x": Slot(shape(draw)), "test_x": Slot(shape(draw, max_rank=3))}


def comparison(name: str, symbol: str, dunder: str) -> Operator:
    torch = f"torch.{dunder}({{x}}, {{y}})"
    return infix(name, symbol, dunder, torch, "comparison", exact=True, retypes=True, dunders=(dunder,))


CLOSENESS = {"rtol": (1e-5, 0.0, 0.5), "atol": (1e-8, 0.0, 1.0), "equal_nan": FLAG}
CLOSE = "({x}, {y}, {rtol}, {atol}, {equal_nan})"

OPERATORS = [
    comparison("equal", "==", "eq"),
    comparison("not_equal", "!=", "ne"),
    comparison("less_than", "<", "lt"),
    comparison("less_equal", "<=", "le"),
    comparison("greater_than", ">", "gt"),
    comparison("greater_equal", ">=", "ge"),
    *(
        binary(f"logical_{name}", family="comparison", exact=True, inplace=True, retypes=True)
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
