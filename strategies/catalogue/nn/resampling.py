"""Padding, interpolation, sampling on a grid, and moving pixels between channels."""

import math
from typing import Any

import numpy as np

from strategies.answers.unspecified import is_out_of_scale
from strategies.catalogue.references import images
from strategies.draw.shapes import chance, choice, number, shape
from strategies.draw.spatial import (
    FORMATS,
    batch_size,
    channel_count,
    channels_first,
    extents,
    image_shape,
    perhaps_a_batch,
    spatial_sizes,
)
from strategies.model.case import Shape
from strategies.model.dtypes import INEXACT
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import DATA_FORMAT, FLAG, NUMBER, SHAPE, WINDOW, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Reference, Source, inlined

PAD_MODES = ("constant", "reflect", "replicate", "circular")
LINEAR = {1: "linear", 2: "bilinear", 3: "trilinear"}
FARTHEST_GRID = 1000  # in image widths. Farther out, the digits that place a point within the image are lost.


def margins(draw: Draw, sizes: Shape, mode: str) -> Shape:
    """Before and after each axis, the last axis first. A reflection or a wrap cannot be longer than the axis."""
    most = [{"reflect": n - 1, "circular": n}.get(mode, 3) for n in reversed(sizes)]
    return tuple(number(draw, 0, max(min(each, 3), 0)) for each in most for _ in range(2))


@arguments("x", "pad", pad=NUMBER, data_format=DATA_FORMAT, breaks=("mode",))
def to_pad(draw: Draw) -> Drawn:
    if chance(draw, 35):
        x = shape(draw, min_rank=1, wide=False)
        count = len(x) if chance(draw, 60) else number(draw, 1, len(x))
        return {"x": Operand(x), "pad": margins(draw, x[:count], "constant"), "mode": "constant", "data_format": None}
    axes, mode = number(draw, 1, 3), choice(draw, PAD_MODES)
    sizes, data_format = extents(draw, (1,) * axes), choice(draw, (None, *FORMATS[axes]))
    x = image_shape(batch_size(draw), channel_count(draw), sizes, data_format)
    return {"x": Operand(x), "pad": margins(draw, sizes, mode), "mode": mode, "data_format": data_format}


@arguments("x", "pad", pad=NUMBER, breaks=("mode",))
def to_pad_as_in_torch(draw: Draw) -> Drawn:
    mode = choice(draw, PAD_MODES)
    if mode == "constant":
        x = shape(draw, min_rank=1, wide=False)
        return {"x": Operand(x), "pad": margins(draw, x[: number(draw, 1, len(x))], mode), "mode": mode}
    sizes = extents(draw, (1,) * number(draw, 1, 3))
    x = (*perhaps_a_batch(draw, 70), channel_count(draw), *sizes)
    return {"x": Operand(x), "pad": margins(draw, sizes, mode), "mode": mode, "value": 0.0}


def image(draw: Draw, channel_factor: int = 1, size_factor: int = 1, batch_factor: int = 1) -> Drawn:
    data_format, sizes = choice(draw, FORMATS[2]), tuple(n * size_factor for n in extents(draw, (1, 1)))
    x = image_shape(batch_size(draw) * batch_factor, channel_count(draw) * channel_factor, sizes, data_format)
    return {"x": Operand(x), "data_format": data_format}


def image_and_factor(name: str, channels: int = 0, sizes: int = 0, batch: int = 0) -> Arguments:
    """The channels, the sizes and the batch are multiples of these powers of the factor."""

    @arguments(
        "x",
        name,
        data_format=DATA_FORMAT,
        upscale_factor=NUMBER,
        downscale_factor=NUMBER,
        groups=NUMBER,
        seg_num=NUMBER,
        breaks=("mode",),
        rank=4,
    )
    def drawn(draw: Draw) -> Drawn:
        factor = number(draw, 1, 3)
        return image(draw, factor**channels, factor**sizes, factor**batch) | {name: factor}

    return drawn


@arguments("x", "padding", data_format=DATA_FORMAT, padding=WINDOW, rank=4)
def image_and_margins(draw: Draw) -> Drawn:
    return image(draw) | {"padding": margins(draw, (1, 1), "constant")}


def to_resize(every_option: bool) -> Arguments:
    @arguments("x", size=SHAPE, scale_factor=WINDOW, data_format=DATA_FORMAT, breaks=("mode",), rank=3)
    def drawn(draw: Draw) -> Drawn:
        axes = choice(draw, (2, 2, 2, 1, 3))
        mode = choice(draw, ("nearest", LINEAR[axes], LINEAR[axes], "area", *(["bicubic"] if axes == 2 else [])))
        data_format = choice(draw, (None, *(FORMATS[axes] if axes > 1 else ("NCW", "NWC"))))
        sizes, by_size = extents(draw, (1,) * axes), not chance(draw, 45)
        factors = tuple(choice(draw, [f for f in (2.0, 1.0, 1.5, 0.5, 3.0, 0.75) if f * max(n, 1) >= 1]) for n in sizes)
        corners = mode not in ("nearest", "area") and chance(draw, 40)
        shifted = mode == LINEAR[axes] and not corners and chance(draw, 30)
        args = {
            "x": Operand(image_shape(batch_size(draw), channel_count(draw), sizes, data_format)),
            "size": tuple(number(draw, 1, 7) for _ in sizes) if by_size else None,
            "scale_factor": None if by_size else factors if chance(draw, 50) else max(factors),
            **{"mode": mode, "align_corners": corners, "align_mode": int(shifted), "data_format": data_format},
        }
        if every_option:
            args["recompute_scale_factor"] = None if by_size else choice(draw, (None, False, True))
            args["antialias"] = mode in ("bilinear", "bicubic") and not shifted and chance(draw, 25)
        return args

    return drawn


@arguments("x", "grid", breaks=("mode",), rank=4)
def image_and_grid(draw: Draw) -> Drawn:
    axes, batch = choice(draw, (2, 2, 3)), batch_size(draw)
    x, grid = (batch, channel_count(draw), *extents(draw, (1,) * axes)), (batch, *extents(draw, (1,) * axes), axes)
    return {"x": Operand(x), "grid": Operand(grid)}


@arguments("theta", "out_shape", out_shape=SHAPE, rank=3)
def transforms(draw: Draw) -> Drawn:
    axes, batch = choice(draw, (2, 2, 3)), batch_size(draw)
    return {"theta": Operand((batch, axes, axes + 1)), "out_shape": (batch, 1, *extents(draw, (1,) * axes))}


def pad(args: Args) -> str | Source:
    """Margins for all axes start at the first by default. Fewer start at the last, as in PyTorch."""
    if len(args.pad) == 2 * (args.x.rank - 2):
        value = ", {value}" if args.mode == "constant" else ""
        return channels_first(args, f"{{same}}({{x}}, {{pad}}, {{mode}}{value})")
    if args.mode in PAD_MODES[1:]:
        raise ValueError("only the spatial axes can be padded in this mode")
    pairs = list(zip(args.pad[::2], args.pad[1::2], strict=True))
    pairs = pairs[::-1] if len(pairs) == args.x.rank and args.pad_from_left_axis else pairs
    return f"{{same}}({{x}}, {[n for pair in pairs for n in pair]}, {{mode}}, {{value}})"


def interpolate(args: Args) -> Source:
    sizes = spatial_sizes(args, args.x.rank - 2)
    recompute, antialias = (getattr(args, name, None) for name in ("recompute_scale_factor", "antialias"))
    if args.align_mode and args.mode == LINEAR[len(sizes)] and not args.align_corners:
        factors = args.scale_factor if isinstance(args.scale_factor, tuple) else [args.scale_factor] * len(sizes)
        wanted = args.size or [math.floor(n * factor) for n, factor in zip(sizes, factors, strict=True)]
        ratios = [n / m if args.size or recompute else 1 / f for n, m, f in zip(sizes, wanted, factors, strict=True)]
        resized = inlined(images.from_the_corner, sizes_and_ratios=list(zip(wanted, ratios, strict=True)))
        return channels_first(args, resized)
    rest = "" if args.mode in ("nearest", "area") else ", align_corners={align_corners}"
    rest += (", recompute_scale_factor=True" if recompute else "") + (", antialias=True" if antialias else "")
    return channels_first(args, f"torch.nn.functional.interpolate({{x}}, {{size}}, {{scale_factor}}, {{mode}}{rest})")


def blend_is_open(args: Args) -> bool:
    """Neither framework says how a weighted mean of integers is rounded."""
    return args.mode != "nearest" and (args.x.dtype not in INEXACT or is_out_of_scale(args))


def grid_is_far(args: Args) -> bool:
    return is_out_of_scale(args) or bool((np.abs(args.grid.values) > FARTHEST_GRID).any())


def resampling(name: str, strategy: Arguments, torch: Spelling = "", **traits: Any) -> Operator:
    return Operator(f"nn.functional.{name}", "resampling", strategy, torch, **traits)


def rearranging(name: str, strategy: Arguments, torch: str | Reference, **options: Any) -> Operator:
    def spelling(args: Args) -> Source:
        spatial_sizes(args, 2)
        return channels_first(args, torch if isinstance(torch, str) else inlined(torch))

    return resampling(name, strategy, spelling, options={**options, "data_format": FORMATS[2]}, **MOVES)


MOVES: dict[str, Any] = {"exact": True, "only_moves": True}
PADDING = {"mode": PAD_MODES, "value": (0.0, 0.0, 3.0, -1.0, 1.5)}
RESIZING = {
    **dict.fromkeys(("size", "scale_factor", "data_format"), (None,)),
    **{"mode": ("nearest", "area"), "align_corners": FLAG, "align_mode": (0,)},
}
# A kernel may or may not multiply an infinite neighbour by its weight of 0. The weights are rounded themselves.
WEIGHTED: dict[str, Any] = {"accumulates": True, "normwise": True, "unspecified": is_out_of_scale}

OPERATORS = [
    resampling(
        "pad", to_pad, pad, options={**PADDING, "data_format": (None,), "pad_from_left_axis": (True, False)}, **MOVES
    ),
    Operator(
        "compat.nn.functional.pad",
        "resampling",
        to_pad_as_in_torch,
        "torch.nn.functional.pad({x}, {pad}, {mode}, {value})",
        options=PADDING,
        **MOVES,
    ),
    rearranging("zeropad2d", image_and_margins, "torch.nn.functional.pad({x}, {padding})"),
    rearranging("pixel_shuffle", image_and_factor("upscale_factor", channels=2), "{same}({x}, {upscale_factor})"),
    rearranging("pixel_unshuffle", image_and_factor("downscale_factor", sizes=1), images.pixel_unshuffle),
    rearranging("channel_shuffle", image_and_factor("groups", channels=1), "{same}({x}, {groups})"),
    rearranging(
        "temporal_shift",
        image_and_factor("seg_num", channels=1, batch=1),
        images.temporal_shift,
        shift_ratio=(0.25, 0.375),
    ),
    resampling(
        "interpolate",
        to_resize(every_option=True),
        interpolate,
        options={**RESIZING, "recompute_scale_factor": (None,), "antialias": FLAG},
        **WEIGHTED | {"unspecified": blend_is_open},
    ),
    resampling(
        "upsample",
        to_resize(every_option=False),
        interpolate,
        options=RESIZING,
        **WEIGHTED | {"unspecified": blend_is_open},
    ),
    resampling(
        "grid_sample",
        image_and_grid,
        "{same}({x}, {grid}, {mode}, {padding_mode}, {align_corners})",
        options={
            "mode": ("bilinear", "nearest"),
            "padding_mode": ("zeros", "border", "reflection"),
            "align_corners": (True, False),
        },
        **WEIGHTED | {"unspecified": grid_is_far},
    ),
    resampling(
        "affine_grid",
        transforms,
        "{same}({theta}, {out_shape}, {align_corners})",
        options={"align_corners": (True, False)},
        **WEIGHTED,
    ),
]
