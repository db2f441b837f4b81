"""Initializers. A random one fills a large parameter, whose values must follow the documented distribution."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from strategies.answers.unspecified import seeded
from strategies.catalogue.layers.building import calling, keywords
from strategies.catalogue.math.elementwise import one_tensor
from strategies.draw.shapes import choice, number, shape
from strategies.model.case import Shape
from strategies.model.dtypes import FLOATS
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import MODE, NUMBER, SHAPE, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn
from strategies.model.results import Bounds
from strategies.model.source import Source, source

LARGE_SHAPES = ((100, 200), (1000, 20), (20000,), (50, 45, 3, 3), (10, 400, 5))
# By Hoeffding's inequality, a share of 20,000 right values is so far off once in 30 billion times.
ENOUGH, SLACK = 20000, 0.025
CUTS = np.array([-2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2])  # in standard deviations
TENT_SIZES = (1, 4, 5, 8)  # the documented ones, to enlarge 1 to 4 times
GAINS = {"relu": 2**0.5, "linear": 1, "sigmoid": 1, "tanh": 5 / 3, "selu": 0.75, "conv2d": 1, "leaky_relu": None}
Law = Callable[[Any, Args], Any]  # given SciPy's `stats`: the distribution


def of_shapes(drawing: Callable[[Draw], Shape]) -> Arguments:
    return arguments("shape", shape=SHAPE, has_operands=False)(lambda draw: {"shape": drawing(draw)})


def filled(args: Args, options: dict[str, Any], result: str = "weight") -> Source:
    initializer = calling("{same}", keywords(args, options))
    return source(f"weight = paddle.create_parameter({{shape}}, {{dtype}}, default_initializer={initializer})", result)


def initializer(name: str, strategy: Arguments, torch: Spelling, own: dict[str, Any], **traits: Any) -> Operator:
    traits = {"paddle": lambda args: filled(args, own), "required": ("dtype",), **traits}
    options = own | {"dtype": FLOATS}
    return Operator(f"nn.initializer.{name}", "initializer", strategy, torch, builds=True, options=options, **traits)


def drawing(name: str, law: Law, **own: tuple[Any, ...]) -> Operator:
    """The result is the share of the values that lie below each of some points."""

    def cuts_and_shares(args: Args) -> tuple[list[float], Any]:
        from scipy import stats  # it takes half a second, which a query does not have

        if not ENOUGH <= math.prod(args.shape) <= 2 * ENOUGH or args.dtype == "bfloat16":
            raise ValueError("there is no judging so many values, or so few digits")
        wanted = law(stats, args)
        cuts = [float(f"{each:.3g}") for each in wanted.mean() + wanted.std() * CUTS]
        return cuts, wanted.cdf(cuts)

    def bounds(args: Args) -> Bounds:
        _, shares = cuts_and_shares(args)
        return shares - SLACK, shares + SLACK

    def paddle(args: Args) -> Source:
        below = f"weight.astype('float32').reshape([-1, 1]) < paddle.to_tensor({cuts_and_shares(args)[0]})"
        return filled(args, own, f"({below}).astype('float32').mean(0)")

    def torch(args: Args) -> str:
        return f"torch.tensor({cuts_and_shares(args)[1].round(3).tolist()})"

    large = of_shapes(lambda draw: choice(draw, LARGE_SHAPES))
    return initializer(name, large, torch, own, paddle=paddle, random=bounds)


def fans(sizes: Shape) -> tuple[int, int]:
    """A matrix has its inputs first, and a bank of filters its outputs."""
    field = math.prod(sizes[2:])
    return (sizes[1] * field, sizes[0] * field) if len(sizes) > 2 else (sizes[0], sizes[-1])


def xavier(args: Args) -> float:
    inputs, outputs = fans(args.shape)
    return float(args.gain * (2 / ((args.fan_in or inputs) + (args.fan_out or outputs))) ** 0.5)


def kaiming(args: Args) -> float:
    if args.fan_in and args.mode != "fan_in":
        raise ValueError("a fan that is given is the inputs'")
    gain = GAINS[args.nonlinearity] or (2 / (1 + args.negative_slope**2)) ** 0.5
    return float(gain / (args.fan_in or fans(args.shape)[("fan_in", "fan_out").index(args.mode)]) ** 0.5)


def even(stats: Any, deviation: float) -> Any:
    return stats.uniform(-(3**0.5) * deviation, 12**0.5 * deviation)


def truncated(stats: Any, args: Args) -> Any:
    return stats.truncnorm((args.a - args.mean) / args.std, (args.b - args.mean) / args.std, args.mean, args.std)


@arguments("nonlinearity", nonlinearity=MODE, param=NUMBER, has_operands=False)
def nonlinearities(draw: Draw) -> Drawn:
    return {"nonlinearity": choice(draw, tuple(GAINS))}


def filter_bank(draw: Draw) -> Shape:
    return (2 * number(draw, 1, 2), *(number(draw, 1, 4) for _ in range(number(draw, 2, 4))))


def square_filters(draw: Draw) -> Shape:
    return (number(draw, 1, 2), number(draw, 1, 2), *[choice(draw, TENT_SIZES)] * 2)


def orthogonal(args: Args) -> Source:
    """Whichever matrix it draws, the product with its transpose is known."""
    product = "paddle.matmul(rows, rows, transpose_x=tall, transpose_y=not tall)"
    steps = filled(args, {"gain": GAIN}).steps
    return source(*steps, "rows = weight.flatten(1)", "tall = rows.shape[0] > rows.shape[1]", product)


def tent(args: Args) -> Source:
    if (size := args.shape[3]) not in TENT_SIZES:
        raise ValueError("no factor has a filter of this size")
    heights = f"heights = 1 - (torch.arange({size}, dtype=torch.float64) - {(size - 1) / 2}).abs() / {(size + 1) // 2}"
    return source(heights, "torch.outer(heights, heights).expand({shape}).to({dtype})")


GAIN = (1.0, 2.0)
NORMAL: dict[str, Any] = {"mean": (0.0, 1.0), "std": (1.0, 0.5, 3.0)}
XAVIER: dict[str, Any] = {"fan_in": (None, 4), "fan_out": (None, 9), "gain": GAIN}
KAIMING: dict[str, Any] = {
    "fan_in": (None, None, None, 4),
    "negative_slope": (0.0, 2.0),
    "nonlinearity": tuple(GAINS),
    "mode": ("fan_in", "fan_in", "fan_out"),
}

OPERATORS = [
    drawing("Normal", lambda stats, a: stats.norm(a.mean, a.std), **NORMAL),
    drawing("TruncatedNormal", truncated, **NORMAL, a=(-2.0, 0.0), b=(2.0, 1.5)),
    drawing("Uniform", lambda stats, a: stats.uniform(a.low, a.high - a.low), low=(-1.0, 0.25), high=(1.0, 3.0)),
    drawing("XavierNormal", lambda stats, a: stats.norm(0, xavier(a)), **XAVIER),
    drawing("XavierUniform", lambda stats, a: even(stats, xavier(a)), **XAVIER),
    drawing("KaimingNormal", lambda stats, a: stats.norm(0, kaiming(a)), **KAIMING),
    drawing("KaimingUniform", lambda stats, a: even(stats, kaiming(a)), **KAIMING),
    initializer(
        "Constant", of_shapes(shape), "torch.full({shape}, {value}, dtype={dtype})", {"value": (0.0, 0.1, -3.0)}
    ),
    initializer(
        "Dirac",
        of_shapes(filter_bank),
        "torch.nn.init.dirac_(torch.empty({shape}, dtype={dtype}), {groups})",
        {"groups": (1, 2)},
    ),
    initializer("Bilinear", of_shapes(square_filters), tent, {}),
    initializer(
        "Orthogonal",
        of_shapes(lambda draw: filter_bank(draw)[: number(draw, 2, 3)]),
        "torch.eye(min({shape}[0], np.prod({shape}[1:])), dtype={dtype}) * {gain} ** 2",
        {"gain": GAIN},
        paddle=orthogonal,
        random=seeded,
        normwise=True,
    ),
    Operator(
        "nn.initializer.Assign",
        "initializer",
        one_tensor,
        "{x}.detach()",
        "paddle.create_parameter(x.shape, x.dtype, default_initializer={same}(value={x}))",
        builds=True,
        constants=("x",),
        exact=True,
    ),
    Operator(
        "nn.initializer.calculate_gain",
        "initializer",
        nonlinearities,
        "torch.tensor(torch.nn.init.calculate_gain({nonlinearity}, {param}), dtype=torch.float64)",
        "paddle.to_tensor({call}, 'float64')",
        options={"param": (None, 0.5, 2)},
        eager_only=True,
    ),
]
