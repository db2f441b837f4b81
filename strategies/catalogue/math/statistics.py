"""Quantiles, histograms and covariances."""

from typing import Any

import numpy as np

from strategies.answers.unspecified import is_out_of_scale, sum_can_overflow
from strategies.catalogue.references.axes import quantiles
from strategies.draw.domains import positive
from strategies.draw.shapes import axes, axis_or_none, chance, choice, number, shape, size
from strategies.model.index_bounds import below
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXIS, FLAG, INDEX, KEEPDIM, NUMBER, TENSOR, Args, index_within
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.source import Source, inlined, source

QUANTILES = (0.5, 0.0, 1.0, 0.25, 0.875)  # exact in binary, so that rounding cannot move one to another element
EDGE_MARGIN = 1e-5  # of a bin's width


@arguments("x", "q", q=NUMBER, axis=AXIS, breaks=("mode",))
def to_rank(draw: Draw) -> Drawn:
    x = shape(draw, max_rank=4)
    x = x if chance(draw, 30) else tuple(n or 1 for n in x)  # PyTorch refuses an empty one, which can then only crash
    q = (
        tuple(choice(draw, QUANTILES) for _ in range(number(draw, 2, 3)))
        if chance(draw, 30)
        else choice(draw, QUANTILES)
    )
    several = x and chance(draw, 25)
    along = axes(draw, len(x), number(draw, 1, len(x))) if several else axis_or_none(draw, len(x)) if x else None
    return {"x": Operand(x), "q": q, "axis": along}


def to_bin(weighted: bool) -> Arguments:
    @arguments("x", weight=TENSOR)
    def drawn(draw: Draw) -> Drawn:
        x = shape(draw, max_rank=3)
        low, high = choice(draw, ((0.0, 0.0), (0.0, 0.0), (-1.0, 2.0), (0.0, 7.5)))
        weight = {"weight": Operand(x) if chance(draw, 30) else None} if weighted else {}
        return {"x": Operand(x), "min": low, "max": high, **weight}

    return drawn


@arguments("x", weights=TENSOR, rank=2)
def points(draw: Draw) -> Drawn:
    count, width = size(draw), number(draw, 1, 3)
    return {
        "x": Operand((count, width)),
        "bins": tuple(number(draw, 1, 4) for _ in range(width)) if chance(draw, 50) else number(draw, 1, 4),
        "ranges": (-1.0, 2.5) * width if chance(draw, 40) else None,
        "weights": Operand((count,)) if chance(draw, 30) else None,
    }


@arguments("x", x=index_within(lambda _: below(8)), weights=TENSOR, has_operands=False)
def weighted_numbers(draw: Draw) -> Drawn:
    x = shape(draw, 1, 1)
    return {"x": Index(x, choice(draw, (3, 9, 300))), "weights": Operand(x) if chance(draw, 60) else None}


def observations(weighted: bool) -> Arguments:
    @arguments("x", fweights=INDEX, aweights=TENSOR)
    def drawn(draw: Draw) -> Drawn:
        count, rowvar = number(draw, 2, 6) if chance(draw, 80) else size(draw), not chance(draw, 40)
        variables = number(draw, 2, 4)
        x = (count,) if chance(draw, 20) else (variables, count) if rowvar else (count, variables)
        weights = {
            "fweights": Index((count,), 4, low=1) if chance(draw, 30) else None,
            "aweights": Operand((count,)) if chance(draw, 30) else None,
        }
        return {"x": Operand(x), "rowvar": rowvar, **(weights if weighted else {})}

    return drawn


def statistic(name: str, strategy: Arguments, torch: Spelling = "", **traits: Any) -> Operator:
    return Operator(name, "statistics", strategy, torch, **{"unspecified": is_out_of_scale, **traits})


def quantile(name: str, **traits: Any) -> Operator:
    """PyTorch takes one axis. Between two infinities its interpolation gives NaN, so only finite values are judged."""

    def spelling(args: Args) -> str | Source:
        q = "x.new_tensor({q})"
        if not isinstance(args.axis, tuple):
            return f"{{same}}({{x}}, {q}, {{axis}}, {{keepdim}}, interpolation={{interpolation}})"
        return inlined(quantiles, quantile="{same}")

    return statistic(
        name,
        to_rank,
        spelling,
        options={
            "axis": (None,),
            "keepdim": KEEPDIM,
            "interpolation": ("linear", "lower", "higher", "nearest", "midpoint"),
        },
        selects=True,
        unspecified=lambda args: bool(np.isinf(args.x.values).any()) or sum_can_overflow(args),
        **traits,
    )


def limits(args: Args) -> str:
    """Limits of 0 stand for the data's own."""
    return "None" if args.min == args.max == 0 else "({min}, {max})"


def histogram(args: Args) -> str:
    """Paddle documents int64 counts, and float32 for weights or a density."""
    weight = "{weight}.astype(float)" if args.weight else None
    counts = f"np.histogram({{x}}.astype(float), {{bins}}, {limits(args)}, {{density}}, {weight})[0]"
    return f"{counts}.astype('float32')" if args.weight or args.density else counts


def histogramdd(args: Args) -> Source:
    bins = "{bins}" if isinstance(args.bins, tuple) else "[{bins}] * x.size(1)"
    call = f"torch.histogramdd({{x}}, {bins}, range={{ranges}}, weight={{weights}}, density={{density}})"
    return source(f"counts, edges = {call}", "counts.detach(), *edges")


def on_an_edge(values: Any, bins: int, low: float, high: float) -> bool:
    """Rounding decides the bin of a value on an inner edge. Libraries widen a range of one value in different ways."""
    if low == high:
        low, high = values.min(initial=np.inf), values.max(initial=-np.inf)
    places = (values - low) / (high - low) * bins
    return not low < high or bool(
        ((abs(places - places.round()) < EDGE_MARGIN) & (places > 0.5) & (places < bins - 0.5)).any()
    )


def bins_are_open(args: Args) -> bool:
    return is_out_of_scale(args) or on_an_edge(args.x.values.real.astype(float), args.bins, args.min, args.max)


def cells_are_open(args: Args) -> bool:
    columns = args.x.values.real.astype(float).T
    bins, ranges = np.broadcast_to(args.bins, len(columns)), np.reshape(args.ranges or [0, 0] * len(columns), (-1, 2))
    return is_out_of_scale(args) or any(
        on_an_edge(*each, *ends) for *each, ends in zip(columns, bins, ranges, strict=True)
    )


def variables(args: Args) -> str:
    return "{x}" if args.rowvar or args.x.rank < 2 else "{x}.T"


BINS = {"bins": (100, 1, 2, 3, 7), "min": (0.0,), "max": (0.0,)}
ROWVAR = {"rowvar": (True, False)}

OPERATORS = [
    quantile("quantile", out=True),
    quantile("nanquantile"),
    statistic(
        "histogram",
        to_bin(weighted=True),
        numpy=histogram,
        options={**BINS, "weight": (None,), "density": FLAG},
        accumulates=True,
        unspecified=bins_are_open,
    ),
    statistic(
        "histogram_bin_edges",
        to_bin(weighted=False),
        numpy=lambda args: f"np.histogram_bin_edges({{x}}.astype(float), {{bins}}, {limits(args)}).astype('float32')",
        options=BINS,
        normwise=True,
    ),
    statistic(
        "histogramdd",
        points,
        histogramdd,
        paddle=source("counts, edges = {call}", "counts.detach(), *(each.detach() for each in edges)"),
        options={"bins": (10,), "ranges": (None,), "density": FLAG, "weights": (None,)},
        constants=("x", "weights"),
        normwise=True,
        unspecified=cells_are_open,
    ),
    statistic(
        "bincount",
        weighted_numbers,
        "torch.bincount({x}, {weights}, {minlength})",
        options={"weights": (None,), "minlength": (0, 2, 12)},
        constants=("weights",),
        accumulates=True,
    ),
    statistic(
        "linalg.cov",
        observations(weighted=True),
        lambda args: (
            f"torch.cov({variables(args)}, correction=int({{ddof}}), fweights={{fweights}}, aweights={{aweights}})"
        ),
        options={**ROWVAR, "ddof": (True, False), "fweights": (None,), "aweights": (None,)},
        domains={"aweights": positive},
        accumulates=True,
        normwise=True,
        method=True,
    ),
    statistic(
        "linalg.corrcoef",
        observations(weighted=False),
        lambda args: f"torch.corrcoef({variables(args)})",
        options=ROWVAR,
        accumulates=True,
        normwise=True,
        method=True,
    ),
]
