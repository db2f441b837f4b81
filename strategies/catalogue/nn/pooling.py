"""Pooling over fixed and adaptive windows, and its inverse."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from strategies.answers.unspecified import has_repeats, is_out_of_scale
from strategies.catalogue.math.reductions import SUMS
from strategies.draw.shapes import chance, choice, number
from strategies.draw.spatial import (
    FORMATS,
    Sides,
    batch_size,
    channel_count,
    channels_first,
    extents,
    image_shape,
    is_last,
    is_no_channels_last,
    padded,
    padding,
    per_axis,
    sides,
    sliding,
    spatial_sizes,
    spread,
)
from strategies.model.case import INFINITY, Shape
from strategies.model.dtypes import INTEGERS, Values
from strategies.model.index_bounds import below
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import DATA_FORMAT, FLAG, NUMBER, SHAPE, WINDOW, Args, index_within
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.source import Source, source

KERNELS, STRIDES = (1, 2, 2, 3, 4), (1, 2, 2, 3)


POOLED_PLACES = index_within(
    lambda a: below(math.prod(a.x.shape[2:]), distinct_along=2, distinct_axes=len(a.x.shape) - 2)
)


def geometry(args: Args, axes: int) -> tuple[Shape, Shape, Shape, Sides]:
    """The input's spatial sizes, the window's, the strides and the padding."""
    sizes, kernel = spatial_sizes(args, axes), spread(args.kernel_size, axes)
    strides = spread(args.stride or kernel, axes)
    return sizes, kernel, strides, sides(args.padding, sizes, kernel, strides, is_last(args))


def window_features(axes: int, args: Args) -> Iterator[str]:
    return sliding(*geometry(args, axes), rounds_up=args.ceil_mode)


def pools_only_padding(axes: int, args: Args) -> bool:
    """Such a window has no maximum and no mean. Libraries give 0, NaN, or the lowest number."""
    try:
        sizes, kernel, _, amounts = geometry(args, axes)
    except ValueError:
        return False
    return any(max(pair) >= (k if size else 1) for size, k, pair in zip(sizes, kernel, amounts, strict=True))


def windows(axes: int, kind: str) -> Arguments:
    has_format = axes > 1 or kind == "lp"
    positional = ("x", "norm_type", "kernel_size") if kind == "lp" else ("x", "kernel_size")

    @arguments(
        *positional,
        kernel_size=WINDOW,
        stride=WINDOW,
        padding=WINDOW,
        data_format=DATA_FORMAT,
        norm_type=NUMBER,
        breaks=("mode", "window") if has_format else ("window",),
        rank=axes + 2,
        features=partial(window_features, axes),
    )
    def drawn(draw: Draw) -> Drawn:
        kernel, ceil_mode = per_axis(draw, axes, KERNELS), chance(draw, 40)
        mask = kind == "max" and chance(draw, 35)  # documented for channels first only
        data_format = choice(draw, FORMATS[axes][: 2 if has_format and not mask else 1])
        # PyTorch pads both sides alike. Padding x beforehand does not change the result unless these are asked for.
        free = not (ceil_mode or mask)
        most = tuple(k // 2 for k in spread(kernel, axes))
        pad = padding(draw, most, data_format, words=("SAME", "VALID") if free else (), uneven=free)
        amounts = sides(pad, (1,) * axes, spread(kernel, axes), (1,) * axes, data_format.endswith("C"))
        # PyTorch's average over a volume wants x itself to be as large as the window.
        spare = [0 if (kind, axes, free) == ("avg", 3, False) else sum(pair) for pair in amounts]
        sizes = extents(draw, tuple(k - n for k, n in zip(spread(kernel, axes), spare, strict=True)))
        return {
            "x": Operand(image_shape(batch_size(draw), channel_count(draw), sizes, data_format)),
            **({"norm_type": choice(draw, (2.0, 1.0, 4.0, INFINITY))} if kind == "lp" else {}),
            "kernel_size": kernel,
            "stride": per_axis(draw, axes, STRIDES) if chance(draw, 70) else None,
            "padding": pad,
            "ceil_mode": ceil_mode,
            **({"return_mask": mask} if kind == "max" else {}),
            **({"data_format": data_format} if has_format else {}),
        }

    return drawn


def adaptive_windows(axes: int, has_format: bool) -> Arguments:
    @arguments(
        "x",
        "output_size",
        output_size=SHAPE,
        data_format=DATA_FORMAT,
        breaks=("mode",) if has_format else (),
        rank=axes + 2,
    )
    def drawn(draw: Draw) -> Drawn:
        data_format = choice(draw, FORMATS[axes][: 2 if has_format else 1])
        x = image_shape(batch_size(draw), channel_count(draw), extents(draw, (1,) * axes), data_format)
        each = tuple(None if chance(draw, 15) else number(draw, 1, 5) for _ in range(axes))
        wanted = each if axes > 1 and chance(draw, 60) else number(draw, 1, 5)
        return {"x": Operand(x), "output_size": wanted, **({"data_format": data_format} if has_format else {})}

    return drawn


def pooled_and_places(axes: int) -> Arguments:
    @arguments(
        "x",
        "indices",
        "kernel_size",
        indices=POOLED_PLACES,
        kernel_size=WINDOW,
        stride=WINDOW,
        padding=WINDOW,
        output_size=SHAPE,
        breaks=("index",),
        rank=axes + 2,
    )
    def drawn(draw: Draw) -> Drawn:
        kernel, sizes = per_axis(draw, axes, (2, 2, 3)), extents(draw, (1,) * axes)
        stride = per_axis(draw, axes, STRIDES) if chance(draw, 50) else None
        pad = number(draw, 0, (min(spread(kernel, axes)) - 1) // 2)
        given, strides = chance(draw, 40), spread(stride or kernel, axes)
        spare = [number(draw, 0, s - 1) for s in strides]  # only a given size can leave room past the last window
        steps = zip(sizes, spread(kernel, axes), strides, spare if given else [0] * axes, strict=True)
        full = tuple(max((n - 1) * s + k - 2 * pad, 0) + more for n, k, s, more in steps)
        x = (batch_size(draw), channel_count(draw), *sizes)
        wanted = (*x[:2], *full) if chance(draw, 50) else full
        return {
            "x": Operand(x),
            "indices": Index(x, math.prod(full), distinct_along=2, distinct_axes=axes),
            **{"kernel_size": kernel, "stride": stride, "padding": pad, "output_size": wanted if given else None},
        }

    return drawn


def window_padding(args: Args, axes: int, as_image: bool = False) -> tuple[Sides, str]:
    """The padding that PyTorch cannot apply by itself, if any, and its arguments after the input."""
    sizes, kernel, strides, amounts = geometry(args, axes)
    even = all(before == after for before, after in amounts)
    mask = getattr(args, "return_mask", False)
    if (not even and (args.ceil_mode or mask)) or (mask and is_last(args)):
        raise ValueError("padding or transposing beforehand would change the windows or their indices")
    if axes == 3 and not (args.ceil_mode or mask):  # padding beforehand makes x as large as the window
        even = even and all(size >= k for size, k in zip(sizes, kernel, strict=True))
    if not even and (0 in sizes or pools_only_padding(axes, args)):
        raise ValueError("a window may hold nothing but padding, which PyTorch refuses unless x is padded beforehand")
    row = [1] if as_image and axes == 1 else []
    pads = [0] * len(row) + [before if even else 0 for before, _ in amounts]
    return [] if even else amounts, f"{[*row, *kernel]}, {[*row, *strides]}, {pads}, ceil_mode={{ceil_mode}}"


def with_mask(function: str, given: str) -> Source:
    return source(f"values, indices = {function}({given}, return_indices=True)", "values, indices.int()")


def maximum(args: Args, axes: int) -> Source:
    amounts, rest = window_padding(args, axes)
    function, x = f"torch.nn.functional.max_pool{axes}d", padded("{x}", amounts, "-np.inf") if amounts else "{x}"
    if getattr(args, "return_mask", False):
        return with_mask(function, f"{x}, {rest}")
    return channels_first(args, f"{function}({x}, {rest})")


def average(args: Args, axes: int) -> Source:
    amounts, rest = window_padding(args, axes)
    divisor = getattr(args, "divisor_override", None)
    rest += f", count_include_pad={not args.exclusive}" + (", divisor_override={divisor_override}" if divisor else "")
    if not amounts:
        return channels_first(args, f"{{same}}({{x}}, {rest})")
    values, ones = (f"{{same}}({padded(each, amounts)}, {rest})" for each in ("{x}", "torch.ones_like({x})"))
    return channels_first(args, f"{values} / {ones}" if args.exclusive and not divisor else values)


def power_sum(args: Args, axes: int) -> Source:
    """PyTorch's own has no padding, and scales up a window that hangs over the edge."""
    if args.norm_type == INFINITY:
        return maximum(args, axes)
    amounts, rest = window_padding(args, axes, as_image=True)
    powers = "{x} ** {norm_type}"
    powers = padded(powers, amounts) if amounts else powers
    powers = f"({powers})[:, :, None]" if axes == 1 else powers  # only in two dimensions can it sum
    total = f"torch.nn.functional.avg_pool2d({powers}, {rest}, divisor_override=1)" + ("[:, :, 0]" if axes == 1 else "")
    return channels_first(args, f"{total} ** (1 / {{norm_type}})")


def adaptive(args: Args, axes: int) -> Source:
    spatial_sizes(args, axes)
    if getattr(args, "return_mask", False):
        return with_mask("{same}", "{x}, {output_size}")
    return channels_first(args, "{same}({x}, {output_size})")


def any_place_of_the_maximum(args: Args, output: int, actual: Values, expected: Values) -> Values:
    if output != 1 or not actual.size:
        return np.zeros(actual.shape, bool)
    planes = args.x.values.reshape(*actual.shape[:2], -1)
    got, wanted = (
        np.take_along_axis(planes, index.reshape(*index.shape[:2], -1).clip(0, planes.shape[2] - 1), 2).reshape(
            index.shape
        )
        for index in (actual, expected)
    )
    return np.asarray(
        ((got == wanted) | (got != got) & (wanted != wanted)) & (actual >= 0) & (actual < planes.shape[2])
    )


def unpooled(args: Args, _: int) -> Source:
    """PyTorch has it for floats alone. For integers it moves their places, counted from 1."""
    rest = "{indices}.long(), {kernel_size}, {stride}, {padding}, {output_size}"
    if args.x.dtype not in INTEGERS:
        return source(f"{{same}}({{x}}, {rest})")
    return source(
        f"places = {{same}}(torch.arange(x.numel()).double().reshape(x.shape) + 1, {rest})",
        "torch.cat([x.new_zeros(1), {x}.flatten()])[places.long()]",
    )


def places_collide(args: Args) -> bool:
    return bool(args.x.size) and has_repeats(args.indices.values.reshape(*args.indices.shape[:2], -1), 2)


def pooling(name: str, axes: int, strategy: Arguments, spelling: Any, **traits: Any) -> Operator:
    torch: Spelling = spelling if isinstance(spelling, str) else lambda args: spelling(args, axes)
    return Operator(f"nn.functional.{name}{axes}d", "pooling", strategy, torch, **traits)


def sliding_pool(name: str, axes: int, spelling: Any, unspecified: Any = lambda _: False, **traits: Any) -> Operator:
    def is_open(args: Args) -> bool:
        return pools_only_padding(axes, args) or bool(unspecified(args))

    return pooling(f"{name}_pool", axes, windows(axes, name), spelling, unspecified=is_open, **traits)


def formats(axes: int) -> dict[str, tuple[str, ...]]:
    return {"data_format": FORMATS[axes]} if axes > 1 else {}


WINDOWS = {"stride": (None,), "padding": (0,), "ceil_mode": FLAG}
MAXIMA: dict[str, Any] = {"exact": True, "selects": True, "equivalent": any_place_of_the_maximum}
DIVISOR = {"divisor_override": (None, None, None, 1, 3)}

OPERATORS = [
    *(
        op
        for n in (1, 2, 3)
        for op in (
            sliding_pool(
                "max",
                n,
                maximum,
                options=WINDOWS | {"return_mask": FLAG} | formats(n),
                **MAXIMA,
            ),
            sliding_pool(
                "avg",
                n,
                average,
                options=WINDOWS | {"exclusive": (True, False)} | (DIVISOR if n > 1 else {}) | formats(n),
                **SUMS,
            ),
            pooling(
                "adaptive_max_pool", n, adaptive_windows(n, False), adaptive, options={"return_mask": FLAG}, **MAXIMA
            ),
            pooling(
                "adaptive_avg_pool",
                n,
                adaptive_windows(n, n > 1),
                adaptive,
                options=formats(n),
                aliases=("adaptive_avg_pool1d",) if n == 1 else (),
                **SUMS,
            ),
            pooling(
                "max_unpool",
                n,
                pooled_and_places(n),
                unpooled,
                options={"stride": (None,), "padding": (0,), "output_size": (None,)},
                excused={"data_format": "it takes only its default"},
                is_idle=is_no_channels_last,
                exact=True,
                only_moves=True,
                unspecified=places_collide,
            ),
        )
    ),
    *(
        sliding_pool(
            "lp",
            n,
            power_sum,
            options=WINDOWS | {"data_format": FORMATS[n]},
            accumulates=True,
            unspecified=is_out_of_scale,
        )
        for n in (1, 2)
    ),
]
