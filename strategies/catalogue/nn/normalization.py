"""Normalization over batches, layers, groups and neighbours."""

import math
from typing import Any

from strategies.answers.unspecified import is_out_of_scale
from strategies.catalogue.references.norms import learning_batch_norm
from strategies.draw.domains import positive
from strategies.draw.shapes import axis, chance, choice, number, shape
from strategies.draw.spatial import FORMATS, batch_size, channel_count, channels_first, extents, image_shape, is_last
from strategies.model.case import INFINITY, Shape
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXIS, DATA_FORMAT, FLAG, LENGTH, NUMBER, TENSOR, WINDOW, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Source, inlined, source


def affine(draw: Draw, size: int) -> Drawn:
    return {name: Operand((size,)) if chance(draw, 55) else None for name in ("weight", "bias")}


def images(draw: Draw, channels: int, least_axes: int = 1) -> tuple[Shape, str]:
    axes = number(draw, least_axes, 3)
    data_format = choice(draw, FORMATS.get(axes, ("NC",)))
    return image_shape(batch_size(draw), channels, extents(draw, (1,) * axes) if axes else (), data_format), data_format


@arguments(
    "x", "running_mean", "running_var", weight=TENSOR, bias=TENSOR, data_format=DATA_FORMAT, breaks=("mode",), rank=2
)
def batch_and_statistics(draw: Draw) -> Drawn:
    channels = channel_count(draw)
    x, data_format = images(draw, channels, 0)
    statistics = {name: Operand((channels,)) for name in ("running_mean", "running_var")}
    return {"x": Operand(x), **statistics, **affine(draw, channels), "data_format": data_format}


@arguments("x", weight=TENSOR, bias=TENSOR, data_format=DATA_FORMAT, rank=3)
def instances(draw: Draw) -> Drawn:
    channels, axes = channel_count(draw), number(draw, 1, 3)
    x = (batch_size(draw), channels, *extents(draw, (1,) * axes))
    return {"x": Operand(x), **affine(draw, channels), "data_format": FORMATS[axes][0]}


@arguments(
    "x", "num_groups", num_groups=NUMBER, weight=TENSOR, bias=TENSOR, data_format=DATA_FORMAT, breaks=("mode",), rank=3
)
def grouped_channels(draw: Draw) -> Drawn:
    groups = number(draw, 1, 3)
    channels = groups * channel_count(draw)
    x, data_format = images(draw, channels)
    return {"x": Operand(x), "num_groups": groups, **affine(draw, channels), "data_format": data_format}


@arguments("x", "size", size=WINDOW, data_format=DATA_FORMAT, breaks=("mode",), rank=3)
def neighbourhoods(draw: Draw) -> Drawn:
    x, data_format = images(draw, channel_count(draw))
    return {"x": Operand(x), "size": number(draw, 1, 5), "data_format": data_format}


@arguments("x", "normalized_shape", normalized_shape=LENGTH, weight=TENSOR, bias=TENSOR)
def trailing_axes(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    last = x[-number(draw, 1, len(x)) :]
    given = last[0] if len(last) == 1 and chance(draw, 40) else last
    return {"x": Operand(x), "normalized_shape": given, **affine(draw, math.prod(last))}


@arguments("x", axis=AXIS)
def vectors(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    return {"x": Operand(x), "axis": axis(draw, len(x))}


def each_instance(args: Args) -> str:
    """PyTorch refuses an instance of one element, which is its own mean."""
    if args.x.rank < 2 or any(size != 1 for size in args.x.shape[2:]):
        return "{same}({x}, weight={weight}, bias={bias}, eps={eps})"
    by_channel = f".reshape({[-1, *args.x.shape[2:]]})"
    scaled = f"({{x}} - {{x}}) * {{weight}}{by_channel}" if args.weight else "{x} - {x}"
    return f"{scaled} + {{bias}}{by_channel}" if args.bias else scaled


def normalizing(name: str, strategy: Arguments, torch: Spelling, **traits: Any) -> Operator:
    traits = {"accumulates": True, "normwise": True, "unspecified": is_out_of_scale, **traits}
    return Operator(f"nn.functional.{name}", "normalization", strategy, torch, **traits)


def batch_norm_on_copies(args: Args) -> Source:
    given = ", ".join(f"{name}={{{name}}}" for name in BATCH_NORM if getattr(args, name) != BATCH_NORM[name][0])
    return source(
        "mean, variance = {running_mean}.clone(), {running_var}.clone()",
        f"paddle.nn.functional.batch_norm({{x}}, mean, variance, {given}), mean, variance",
    )


def batch_norm(args: Args) -> Source:
    learns = bool(args.training) if args.use_global_stats is None else not args.use_global_stats
    running = "None, None" if learns else "{running_mean}, {running_var}"
    result = channels_first(args, f"{{same}}({{x}}, {running}, {{weight}}, {{bias}}, {learns}, eps={{epsilon}})").result
    if not learns or not args.x.size:  # an empty batch teaches nothing
        return source(f"{result}, {{running_mean}}, {{running_var}}")
    return inlined(learning_batch_norm, normalized=f"lambda: {result}", channel_axis=-1 if is_last(args) else 1)


def layer_norm(args: Args) -> str:
    """Paddle's weight and bias are flat."""
    sizes = "[{normalized_shape}]" if isinstance(args.normalized_shape, int) else "{normalized_shape}"
    weight, bias = (f"{name}.reshape({sizes})" if getattr(args, name) else "None" for name in ("weight", "bias"))
    return f"{{same}}({{x}}, {sizes}, {weight}, {bias}, {{epsilon}})"


AFFINE = {"weight": (None,), "bias": (None,)}
EPSILONS = (1e-5, 1e-5, 2**-10, 2**-20)
ANY_FORMAT = {"data_format": ("NCHW", "NHWC")}
BATCH_NORM: dict[str, tuple[Any, ...]] = {
    **AFFINE,
    "training": FLAG,
    "momentum": (0.9, 0.5, 0.0),
    "epsilon": EPSILONS,
    "use_global_stats": (None, None, False, True),
    **ANY_FORMAT,
}
OBSOLETE = "Paddle documents it as obsolete"

OPERATORS = [
    normalizing(
        "batch_norm",
        batch_and_statistics,
        batch_norm,
        paddle=batch_norm_on_copies,
        options=BATCH_NORM,
        constants=("running_mean", "running_var"),
        domains={"running_var": positive},
    ),
    normalizing(
        "instance_norm",
        instances,
        each_instance,
        options={**AFFINE, "eps": EPSILONS, "data_format": ("NCHW",)},
        excused=dict.fromkeys(("running_mean", "running_var", "use_input_stats", "momentum"), OBSOLETE),
        is_idle=lambda _: True,
    ),
    normalizing(
        "group_norm",
        grouped_channels,
        lambda args: channels_first(args, "{same}({x}, {num_groups}, {weight}, {bias}, {epsilon})"),
        options={"epsilon": EPSILONS, **AFFINE, **ANY_FORMAT},
        aliases=("group_norm",),
    ),
    normalizing(
        "layer_norm", trailing_axes, layer_norm, options={**AFFINE, "epsilon": EPSILONS}, aliases=("layer_norm",)
    ),
    normalizing(
        "local_response_norm",
        neighbourhoods,
        lambda args: channels_first(args, "{same}({x}, {size}, {alpha}, {beta}, {k})"),
        options={"alpha": (1e-4, 0.5), "beta": (0.75, 2.0), "k": (1.0, 0.25), **ANY_FORMAT},
        normwise=False,
    ),
    normalizing(
        "normalize",
        vectors,
        "{same}({x}, {p}, {axis}, {epsilon})",
        options={"p": (2, 1, 3.0, 0.5, INFINITY), "axis": (1,), "epsilon": (1e-12, 2.0)},
        normwise=False,
        out=True,
    ),
]
