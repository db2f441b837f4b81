"""Scans: cumulative operators and differences along one axis."""

from typing import Any

from strategies.answers.unspecified import any_index_among_ties, is_out_of_scale, product_can_overflow, sum_can_overflow
from strategies.catalogue.math.reductions import FLOAT_RESULT_DTYPES, RESULT_DTYPES, SUMS
from strategies.draw.shapes import axis, axis_or_none, chance, choice, resized, shape, size
from strategies.model.case import Tensor
from strategies.model.operator import Operator
from strategies.model.parameter_types import AXIS, INDEX_DTYPES, NUMBER_OR_TENSOR, TENSOR, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import source


def along(keyword: str) -> Arguments:
    @arguments("x", axis=AXIS, dim=AXIS)
    def scanned(draw: Draw) -> Drawn:
        x = shape(draw)
        return {"x": Operand(x), keyword: axis_or_none(draw, len(x))}

    return scanned


@arguments("x", axis=AXIS, prepend=TENSOR, append=TENSOR)
def with_edges(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along = axis(draw, len(x))
    edges = {
        name: Operand(resized(x, along, size(draw))) if chance(draw, 25) else None for name in ("prepend", "append")
    }
    return {"x": Operand(x), "axis": along, **edges}


@arguments("y", axis=AXIS, x=TENSOR, dx=NUMBER_OR_TENSOR)
def samples(draw: Draw) -> Drawn:
    y = shape(draw, min_rank=1)
    drawn = {"y": Operand(y), "axis": axis(draw, len(y))}
    spacings: tuple[Drawn, ...] = (
        {"x": None},
        {"x": None},
        {"x": Operand(y), "dx": None},
        {"x": None, "dx": Operand(())},
    )
    return drawn | choice(draw, spacings)


def scanned(args: Args, keyword: str = "axis") -> str:
    """Without an axis, Paddle scans the flattened tensor."""
    return "{x}.flatten(), 0" if getattr(args, keyword) is None else f"{{x}}, {{{keyword}}}"


def scan(name: str, keyword: str = "axis", **traits: Any) -> Operator:
    def spelling(args: Args) -> str:
        return f"torch.{name}({scanned(args, keyword)}{', dtype={dtype}' if args.dtype else ''})"

    options = {keyword: (None,), "dtype": RESULT_DTYPES}
    return Operator(
        name, "scan", along(keyword), spelling, options=options, inplace=True, integer_gradients=True, **traits
    )


def running_extreme(name: str) -> Operator:
    return Operator(
        name,
        "scan",
        along("axis"),
        lambda args: source(f"values, indices = torch.{name}({scanned(args)})", "values, indices.to({dtype})"),
        options={"axis": (None,), "dtype": INDEX_DTYPES},
        exact=True,
        selects=True,
        integer_gradients=True,
        equivalent=any_index_among_ties(1),
    )


def logcumsumexp(args: Args) -> str:
    return f"torch.logcumsumexp({scanned(args).replace('{x}', '{x}.to({dtype})' if args.dtype else '{x}')})"


def trapezoid(name: str) -> Operator:
    def spelling(args: Args) -> str:
        # Given `dx`, PyTorch sums all samples and takes the two ends back out, which makes NaN of an infinity.
        spacing = "" if args.dx is None else " * {dx}"
        places = "{x}" if args.x else "torch.arange(y.size({axis})).to(y)" + spacing
        return f"torch.{name}({{y}}, {places}, dim={{axis}})"

    def unspecified(args: Args) -> bool:
        return sum_can_overflow(args) or (isinstance(args.dx, Tensor) and is_out_of_scale(args))

    options = {"x": (None,), "dx": (None, 0.5, 2.0), "axis": (-1,)}
    return Operator(name, "scan", samples, spelling, options=options, accumulates=True, unspecified=unspecified)


OPERATORS = [
    scan("cumsum", inplace_function=True, out=True, **SUMS),
    scan("cumprod", "dim", accumulates=True, unspecified=product_can_overflow, inplace_function=True, out=True),
    running_extreme("cummax"),
    running_extreme("cummin"),
    Operator(
        "logcumsumexp",
        "scan",
        along("axis"),
        logcumsumexp,
        options={"axis": (None,), "dtype": FLOAT_RESULT_DTYPES},
        accumulates=True,
    ),
    Operator(
        "diff",
        "scan",
        with_edges,
        "torch.diff({x}, {n}, {axis}, {prepend}, {append})",
        options={"n": (1, 2, 3), "axis": (-1,), "prepend": (None,), "append": (None,)},
        out=True,
    ),
    trapezoid("trapezoid"),
    trapezoid("cumulative_trapezoid"),
]
