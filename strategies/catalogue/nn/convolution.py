"""Convolutions, and the sliding windows that they are made of."""

import math
from collections.abc import Iterator
from typing import Any

from strategies.answers.unspecified import is_out_of_scale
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
    padded,
    padding,
    per_axis,
    sides,
    sliding,
    spatial_sizes,
    spread,
)
from strategies.model.case import Shape
from strategies.model.operator import Operator
from strategies.model.parameter_types import DATA_FORMAT, SHAPE, TENSOR, WINDOW, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Source

KERNELS, STRIDES, DILATIONS = (1, 2, 2, 3), (1, 1, 2, 3), (1, 1, 1, 2)


def dilated(kernel: Shape, dilation: Any) -> Shape:
    return tuple((k - 1) * d + 1 for k, d in zip(kernel, spread(dilation, len(kernel)), strict=True))


def full_sizes(sizes: Shape, window: Shape, strides: Shape, amounts: Sides) -> Shape:
    """Of a transposed convolution's result, before any output padding."""
    return tuple((n - 1) * s + k - sum(pair) for n, k, s, pair in zip(sizes, window, strides, amounts, strict=True))


def geometry(args: Args, axes: int) -> tuple[Shape, Shape, Shape, Sides]:
    """The input's spatial sizes, the window's, the strides and the padding."""
    sizes, strides = spatial_sizes(args, axes), spread(args.stride, axes)
    window = dilated(args.weight.shape[2:], args.dilation)
    return sizes, window, strides, sides(args.padding, sizes, window, strides, is_last(args))


def patch_features(x: Shape, kernel: Any, strides: Any, paddings: Any, dilations: Any) -> Iterator[str]:
    return sliding(x[2:], dilated(spread(kernel, 2), dilations), spread(strides, 2), around(paddings))


def filters(axes: int, transposed: bool) -> Arguments:
    @arguments(
        "x",
        "weight",
        bias=TENSOR,
        stride=WINDOW,
        padding=WINDOW,
        dilation=WINDOW,
        data_format=DATA_FORMAT,
        output_padding=WINDOW,
        output_size=SHAPE,
        breaks=("mode",) if transposed else ("mode", "window"),
        rank=axes + 2,
        features=None if transposed else lambda args: sliding(*geometry(args, axes)),
    )
    def drawn(draw: Draw) -> Drawn:
        data_format, groups = choice(draw, FORMATS[axes]), choice(draw, (1, 1, 1, 2, 3))
        inputs, outputs = channel_count(draw), choice(draw, (1, 1, 2, 3))
        kernel = tuple(choice(draw, KERNELS) for _ in range(axes))
        stride, dilation = per_axis(draw, axes, STRIDES), per_axis(draw, axes, DILATIONS)
        window, strides = dilated(kernel, dilation), spread(stride, axes)
        if transposed:  # Paddle does not say what "SAME" means here
            pad = padding(draw, tuple((k - 1) // 2 for k in window), data_format, words=("VALID",))
        else:
            pad = padding(draw, (2,) * axes, data_format, words=("SAME", "VALID"))
        amounts = sides(pad, (1,) * axes, window, strides, data_format.endswith("C"))
        sizes = extents(
            draw, tuple(1 if transposed else k - sum(pair) for k, pair in zip(window, amounts, strict=True))
        )
        args = {
            "x": Operand(image_shape(batch_size(draw), groups * inputs, sizes, data_format)),
            "weight": Operand(
                (groups * inputs, outputs, *kernel) if transposed else (groups * outputs, inputs, *kernel)
            ),
            "bias": Operand((groups * outputs,)) if chance(draw, 40) else None,
            **{"stride": stride, "padding": pad, "dilation": dilation, "groups": groups, "data_format": data_format},
        }
        if transposed:
            extra, kind = tuple(number(draw, 0, s - 1) for s in strides), choice(draw, ("none", "padding", "size"))
            wanted = tuple(map(sum, zip(full_sizes(sizes, window, strides, amounts), extra, strict=True)))
            args["output_padding"] = extra if kind == "padding" else 0
            args["output_size"] = wanted if kind == "size" else None
        return args

    return drawn


def convolution(axes: int, transposed: bool, **traits: Any) -> Operator:
    def spelling(args: Args) -> Source:
        sizes, window, strides, amounts = geometry(args, axes)
        even = all(before == after for before, after in amounts)
        rest = f"{{weight}}, {{bias}}, {{stride}}, {[before if even else 0 for before, _ in amounts]}"
        if not transposed:
            x = "{x}" if even else padded("{x}", amounts)
            return channels_first(args, f"torch.conv{axes}d({x}, {rest}, {{dilation}}, {{groups}})")
        extra = spread(args.output_padding, axes)
        if args.output_size:
            full = full_sizes(sizes, window, strides, amounts)
            extra = tuple(wanted - n for wanted, n in zip(spread(args.output_size, axes), full, strict=True))
        call = f"torch.conv_transpose{axes}d({{x}}, {rest}, {list(extra)}, {{groups}}, {{dilation}})"
        return channels_first(args, call if even else padded(call, [(-before, -after) for before, after in amounts]))

    options = {"bias": (None,), "stride": (1,), "padding": (0,), "dilation": (1,), "groups": (1,)}
    return Operator(
        f"nn.functional.conv{axes}d_transpose" if transposed else f"nn.functional.conv{axes}d",
        "convolution",
        filters(axes, transposed),
        spelling,
        options={**options, "data_format": FORMATS[axes]}
        | ({"output_padding": (0,), "output_size": (None,)} if transposed else {}),
        accumulates=True,
        unspecified=is_out_of_scale,  # a kernel may or may not multiply its padding by an infinite weight
        **traits,
    )


def around(paddings: Any) -> Sides:
    """Four paddings go top, left, bottom, right."""
    top, left, bottom, right = (
        paddings if isinstance(paddings, tuple) and len(paddings) == 4 else spread(paddings, 2) * 2
    )
    return [(top, bottom), (left, right)]


def unfold(args: Args) -> str:
    if not isinstance(args.paddings, tuple) or len(args.paddings) != 4:
        return "{same}({x}, {kernel_sizes}, {dilations}, {paddings}, {strides})"
    return f"{{same}}({padded('{x}', around(args.paddings))}, {{kernel_sizes}}, {{dilations}}, 0, {{strides}})"


def fold(args: Args) -> str:
    if not isinstance(args.paddings, tuple) or len(args.paddings) != 4:
        return "{same}({x}, {output_sizes}, {kernel_sizes}, {dilations}, {paddings}, {strides})"
    amounts = around(args.paddings)
    sizes = [size + sum(pair) for size, pair in zip(spread(args.output_sizes, 2), amounts, strict=True)]
    whole = f"{{same}}({{x}}, {sizes}, {{kernel_sizes}}, {{dilations}}, 0, {{strides}})"
    return padded(whole, [(-before, -after) for before, after in amounts])


def patches(draw: Draw, uneven: bool = True) -> tuple[Drawn, Shape, int]:
    """The arguments that cut an image into patches, the image's size, and how many patches there are."""
    kernel, stride, dilation = (per_axis(draw, 2, choices) for choices in (KERNELS, STRIDES, DILATIONS))
    pad, window = per_axis(draw, 2, (0, 0, 1, 2)), dilated(spread(kernel, 2), dilation)
    if uneven and chance(draw, 25):
        pad = tuple(number(draw, 0, 2) for _ in range(4))
    least = tuple(k - sum(pair) for k, pair in zip(window, around(pad), strict=True))
    sizes = extents(draw, least)
    count = math.prod(max((n - low) // s + 1, 0) for n, low, s in zip(sizes, least, spread(stride, 2), strict=True))
    return {"kernel_sizes": kernel, "strides": stride, "paddings": pad, "dilations": dilation}, sizes, count


@arguments(
    "x",
    "kernel_sizes",
    kernel_sizes=WINDOW,
    strides=WINDOW,
    paddings=WINDOW,
    dilations=WINDOW,
    breaks=("window",),
    rank=4,
    features=lambda a: patch_features(a.x.shape, a.kernel_sizes, a.strides, a.paddings, a.dilations),
)
def image_to_cut(draw: Draw) -> Drawn:
    return _image_to_cut(draw, uneven=True)


def _image_to_cut(draw: Draw, uneven: bool) -> Drawn:
    args, sizes, _ = patches(draw, uneven)
    return {"x": Operand((batch_size(draw), channel_count(draw), *sizes)), **args}


@arguments(
    "x",
    "kernel_size",
    kernel_size=WINDOW,
    stride=WINDOW,
    padding=WINDOW,
    dilation=WINDOW,
    breaks=("window",),
    rank=4,
    features=lambda a: patch_features(a.x.shape, a.kernel_size, a.stride, a.padding, a.dilation),
)
def image_to_cut_as_in_torch(draw: Draw) -> Drawn:
    return {name.removesuffix("s"): value for name, value in _image_to_cut(draw, uneven=False).items()}


@arguments(
    "x",
    "output_sizes",
    "kernel_sizes",
    output_sizes=SHAPE,
    kernel_sizes=WINDOW,
    strides=WINDOW,
    paddings=WINDOW,
    dilations=WINDOW,
    rank=3,
)
def patches_to_join(draw: Draw) -> Drawn:
    args, sizes, count = patches(draw)
    values = channel_count(draw) * math.prod(spread(args["kernel_sizes"], 2))
    return {"x": Operand((batch_size(draw), values, count)), "output_sizes": sizes, **args}


PATCHES = {"strides": (1,), "paddings": (0,), "dilations": (1,)}

OPERATORS = [
    *(convolution(axes, transposed=False, aliases=(f"conv{axes}d",)) for axes in (1, 2, 3)),
    *(convolution(axes, transposed=True) for axes in (1, 2, 3)),
    Operator(
        "nn.functional.unfold",
        "convolution",
        image_to_cut,
        unfold,
        options=PATCHES,
        exact=True,
        only_moves=True,
    ),
    Operator(
        "compat.nn.functional.unfold",
        "convolution",
        image_to_cut_as_in_torch,
        "torch.nn.functional.unfold({x}, {kernel_size}, {dilation}, {padding}, {stride})",
        options={"dilation": (1,), "padding": (0,), "stride": (1,)},
        exact=True,
        only_moves=True,
    ),
    Operator(
        "nn.functional.fold",
        "convolution",
        patches_to_join,
        fold,
        options=PATCHES,
        accumulates=True,
        unspecified=is_out_of_scale,
    ),
]
