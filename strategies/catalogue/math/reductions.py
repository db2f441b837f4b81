"""Reductions over some or all axes."""

from typing import Any

from strategies.answers.unspecified import (
    any_index_among_ties,
    is_complex,
    product_can_overflow,
    squares_can_overflow,
    sum_can_overflow,
)
from strategies.catalogue import cpp_calls
from strategies.catalogue.references.axes import along_lanes, mean_of_the_middles
from strategies.draw.shapes import axes, axis_or_axes, axis_or_none, chance, choice, number, shape
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXIS, INDEX_DTYPES, KEEPDIM, POSITION, Args
from strategies.model.parameters import Draw, arguments
from strategies.model.placeholders import LEFT_OUT, Drawn, Operand
from strategies.model.source import Source, inlined, source

# The dtypes that Paddle documents for a `dtype` argument. Half of the cases leave it out.
RESULT_DTYPES = (None, None, None, None, "float32", "float64", "int64", "int32")
FLOAT_RESULT_DTYPES = (None, None, None, "float32", "float64")


@arguments("x", axis=AXIS)
def over_axes(draw: Draw) -> Drawn:
    x = shape(draw)
    return {"x": Operand(x), "axis": axis_or_axes(draw, len(x)) if chance(draw, 80) else None}


@arguments("x", axis=AXIS)
def with_correction(draw: Draw) -> Drawn:
    """Paddle takes either `unbiased` or `correction`."""
    given = {"unbiased": LEFT_OUT, "correction": choice(draw, (0, 2, 0.5))} if chance(draw, 30) else {}
    return over_axes.draw(draw) | given


@arguments("x", axis=AXIS, breaks=("mode",))
def over_one_axis(draw: Draw) -> Drawn:
    x = shape(draw)
    return {"x": Operand(x), "axis": axis_or_none(draw, len(x))}


@arguments("x", axis=AXIS, breaks=("mode",))
def over_at_least_one_axis(draw: Draw) -> Drawn:
    drawn = over_axes.draw(draw)
    return drawn | {"axis": None} if drawn["axis"] == () else drawn


@arguments("x", offset=POSITION, axis1=AXIS, axis2=AXIS)
def along_diagonal(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=2)
    axis1, axis2 = axes(draw, len(x), 2)
    return {"x": Operand(x), "offset": number(draw, -3, 3), "axis1": axis1, "axis2": axis2}


DIAGONAL = {"offset": (0,), "axis1": (0,), "axis2": (1,)}


def reduction(name: str, torch: Spelling = "", options: dict[str, Any] | None = None, **traits: Any) -> Operator:
    options = {"axis": (None,), "keepdim": KEEPDIM} | (options or {})
    strategy = traits.pop("arguments", over_axes)
    return Operator(name, "reduction", strategy, torch or reduced(name), options=options, **traits)


def dims(args: Args) -> str:
    """In Paddle `None` and `[]` both mean every axis. PyTorch's reductions differ on that, so the axes are listed."""
    return str(list(range(args.x.rank)) or 0) if args.axis in (None, ()) else "{axis}"


def reduced(name: str, extra: str = "") -> Spelling:
    def spelling(args: Args) -> str:
        dtype = ", dtype={dtype}" if getattr(args, "dtype", None) else ""
        return f"torch.{name}({{x}}, {dims(args)}, keepdim={{keepdim}}{extra}{dtype})"

    return spelling


def in_one_axis(args: Args, over_lanes: Source) -> Source:
    """For a PyTorch reduction that takes one axis: `over_lanes` reduces the last axis of `lanes`."""
    reducing = over_lanes.giving(f"lambda lanes: {over_lanes.result}")
    return inlined(along_lanes, over_lanes=reducing, axes=dims(args))


def prod(args: Args) -> str | Source:
    dtype = ", dtype={dtype}" if args.dtype else ""
    if isinstance(args.axis, int):
        return f"torch.prod({{x}}, {{axis}}, keepdim={{keepdim}}{dtype})"
    if args.axis is None and not args.keepdim:
        return f"torch.prod({{x}}{dtype})"
    return in_one_axis(args, source(f"torch.prod(lanes, -1{dtype})"))


def variance(args: Args) -> str:
    given = "unbiased={unbiased}" if args.correction == 1 else "correction={correction}"
    return f"torch.var({{x}}, {dims(args)}, keepdim={{keepdim}}, {given})"


def nansum(args: Args) -> str:
    # PyTorch converts before it drops NaN, and Paddle after.
    return f"torch.sum(x.masked_fill(x.isnan(), 0), {dims(args)}, keepdim={{keepdim}}, dtype={{dtype}})"


def count_nonzero(args: Args) -> str:
    return f"torch.sum({{x}} != 0, {dims(args)}, keepdim={{keepdim}})"


def truth(name: str) -> Spelling:
    def spelling(args: Args) -> str:
        call = f"torch.{name}({{x}}, {dims(args)}, keepdim={{keepdim}})"
        # For uint8 PyTorch returns uint8, a leftover from before it had bool.
        return f"{call}.bool()" if args.x.dtype == "uint8" else call

    return spelling


def arg_extreme(name: str) -> Operator:
    return reduction(
        name,
        f"torch.{name}({{x}}, {{axis}}, keepdim={{keepdim}}).to({{dtype}})",
        {"dtype": INDEX_DTYPES},
        arguments=over_one_axis,
        exact=True,
        equivalent=any_index_among_ties(0),
    )


def median(name: str, **traits: Any) -> Operator:
    """PyTorch gives the lower of the two middle values, as `mode="min"` does."""

    def spelling(args: Args) -> str | Source:
        if args.mode not in ("avg", "min"):
            return "torch.quantile({x}.double(), 0.5, interpolation={mode})"
        # On an expanded axis PyTorch 2.13 reads past the tensor's memory, and garbage cannot serve as a reference.
        x = "x.contiguous()" if args.x.layout == "expanded" else "x"
        if isinstance(args.axis, tuple):
            return in_one_axis(args, middle_of(args, "lanes.contiguous()", f"torch.{name}(%s, -1).values"))
        if args.axis is None:
            middle = f"torch.{name}(%s)" + (f".reshape({[1] * args.x.rank})" if args.keepdim else "")
        else:
            middle = f"torch.{name}(%s, {{axis}}, {{keepdim}})" + (".values" if args.mode == "avg" else "")
        return middle_of(args, x, middle)

    def middle_of(args: Args, x: str, middle: str) -> Source:
        if args.mode == "min":
            return source(middle % x)
        dtype = "torch.float64" if args.x.dtype == "float64" else "torch.float32"
        return inlined(mean_of_the_middles, lower_middle=f"lambda each: {middle % 'each'}", x=x, dtype=dtype)

    return reduction(
        name,
        spelling,
        {"mode": ("avg", "min")},
        arguments=over_one_axis if name == "median" else over_at_least_one_axis,
        selects=True,
        unspecified=is_complex,
        equivalent=any_index_among_ties(1, skips_nan=name == "nanmedian"),
        **traits,
    )


SUMS: dict[str, Any] = {"accumulates": True, "unspecified": sum_can_overflow}
SPREADS: dict[str, Any] = {"accumulates": True, "unspecified": squares_can_overflow}

OPERATORS = [
    reduction("sum", options={"dtype": RESULT_DTYPES}, integer_gradients=True, out=True, cpp=cpp_calls.SUM, **SUMS),
    reduction("nansum", nansum, {"dtype": RESULT_DTYPES}, **SUMS),
    reduction("mean", options={"dtype": FLOAT_RESULT_DTYPES}, out=True, **SUMS),
    reduction("nanmean", **SUMS),
    reduction(
        "prod",
        prod,
        {"dtype": RESULT_DTYPES},
        accumulates=True,
        integer_gradients=True,
        unspecified=product_can_overflow,
        out=True,
    ),
    reduction("logsumexp", accumulates=True, out=True, aliases=("special.logsumexp",)),
    reduction(
        "var", variance, {"unbiased": (True, False), "correction": (1,)}, arguments=with_correction, out=True, **SPREADS
    ),
    reduction("std", reduced("std", ", unbiased={unbiased}"), {"unbiased": (True, False)}, **SPREADS),
    reduction("max", reduced("amax"), exact=True, selects=True),
    reduction("min", reduced("amin"), exact=True, selects=True),
    reduction("amax", exact=True, out=True),  # both frameworks document an even split of the gradient among ties
    reduction("amin", exact=True, out=True),
    reduction("all", truth("all"), exact=True, out=True),
    reduction("any", truth("any"), exact=True, out=True),
    reduction("count_nonzero", count_nonzero, exact=True),
    arg_extreme("argmax"),
    arg_extreme("argmin"),
    median("median", out=True),
    median("nanmedian"),
    Operator(
        "trace",
        "reduction",
        along_diagonal,
        "torch.diagonal({x}, {offset}, {axis1}, {axis2}).sum(-1)",
        options=DIAGONAL,
        integer_gradients=True,
        **SUMS,
    ),
]
