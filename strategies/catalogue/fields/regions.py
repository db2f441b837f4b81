"""The operators of `vision.ops` that read an image at places which other tensors give."""

from typing import Any

import numpy as np

from strategies.answers.unspecified import is_out_of_scale
from strategies.catalogue.fields.geometric import adding_up_to
from strategies.catalogue.layers.building import STARTING_VALUES, layer
from strategies.catalogue.references import images
from strategies.draw.shapes import chance, choice, number, size
from strategies.draw.spatial import channel_count, extents, per_axis, spread
from strategies.model.dtypes import INEXACT, Values
from strategies.model.operator import Operator
from strategies.model.parameter_types import INDEX, NUMBER, SHAPE, TENSOR, WINDOW, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.source import Reference, Source, inlined

FARTHEST = 8  # of a box's corners, which is a little outside most images
# Where a bin's edge is a third of the way, rounding decides which pixel it takes.
BINS = (1, 2, 2, 4)


def corners(values: Values, _: Args) -> Values:
    """Boxes with an area, whose corners lie on quarters of a pixel. Every float dtype holds those."""
    if values.shape[-1:] != (4,):
        return values
    points = np.abs(np.nan_to_num(values.real.astype(float), posinf=1, neginf=1))
    low, high = np.split(np.floor(points % (2 * FARTHEST) * 4) / 4, 2, -1)
    low, high = np.minimum(low, high), np.maximum(low, high)
    return np.concatenate([np.minimum(low, FARTHEST), np.where(high > low, high, low + 1) % (2 * FARTHEST + 1)], -1)


def images_and_boxes(by_position: bool = False) -> Arguments:
    @arguments("x", "boxes", "boxes_num", "output_size", boxes_num=INDEX, output_size=SHAPE, rank=4)
    def drawn(draw: Draw) -> Drawn:
        bins, batch = per_axis(draw, 2, BINS), number(draw, 1, 2)
        channels = channel_count(draw) * (int(np.prod(spread(bins, 2))) if by_position else 1)
        return {
            "x": Operand((batch, channels, *extents(draw, (1, 1)))),
            "boxes": Operand((size(draw), 4)),
            "boxes_num": Index((batch,), 3, dtype="int32", bounded=False),
            "output_size": bins,
        }

    return drawn


def in_bins(args: Args, pooling: Reference) -> Source:
    rows, columns = spread(args.output_size, 2)
    if args.boxes.shape[1:] != (4,) or args.boxes_num.shape != args.x.shape[:1] or min(rows, columns) < 1:
        raise ValueError("these are no boxes of these images")
    return inlined(pooling, rows=rows, columns=columns)


def psroi_pool(args: Args) -> Source:
    if args.x.shape[1] % int(np.prod(spread(args.output_size, 2))):
        raise ValueError("the channels are a multiple of the bins")
    return in_bins(args, images.psroi_pool)


@arguments(
    "x",
    "offset",
    "weight",
    bias=TENSOR,
    mask=TENSOR,
    stride=WINDOW,
    padding=WINDOW,
    dilation=WINDOW,
    groups=NUMBER,
    deformable_groups=NUMBER,
    rank=4,
)
def filters_and_offsets(draw: Draw) -> Drawn:
    kernel, batch = (number(draw, 1, 2), number(draw, 1, 3)), number(draw, 1, 2)
    groups, fields = choice(draw, (1, 1, 2)), choice(draw, (1, 1, 2))
    given = {
        name: per_axis(draw, 2, each) for name, each in (("stride", (1, 2)), ("padding", (0, 1)), ("dilation", (1, 2)))
    }
    strides, pads, gaps = (spread(each, 2) for each in given.values())
    least = tuple((k - 1) * gap + 1 - 2 * pad for k, gap, pad in zip(kernel, gaps, pads, strict=True))
    sizes, channels = extents(draw, least), groups * fields * number(draw, 1, 2)
    out = [max((n - low) // step + 1, 0) for n, low, step in zip(sizes, least, strides, strict=True)]
    points, outputs = fields * kernel[0] * kernel[1], groups * number(draw, 1, 2)
    return given | {
        "x": Operand((batch, channels, *sizes)),
        "offset": Operand((batch, 2 * points, *out)),
        "weight": Operand((outputs, channels // groups, *kernel)),
        "bias": Operand((outputs,)) if chance(draw, 40) else None,
        "mask": Operand((batch, points, *out)) if chance(draw, 50) else None,
        **{"groups": groups, "deformable_groups": fields},
    }


def deform_conv2d(args: Args) -> Source:
    steps = list(zip(*(spread(getattr(args, name), 2) for name in ("stride", "padding", "dilation")), strict=True))
    kernel, sizes = args.weight.shape[2:], args.x.shape[2:]
    out = [
        (n + 2 * pad - (k - 1) * gap - 1) // step + 1
        for n, k, (step, pad, gap) in zip(sizes, kernel, steps, strict=True)
    ]
    if list(args.offset.shape[2:]) != out or args.offset.shape[0] != args.x.shape[0]:
        raise ValueError("there is an offset for each place of the result")
    return inlined(images.deform_conv2d, windows=steps)


def vision(name: str, strategy: Arguments, torch: Any = "", **traits: Any) -> Operator:
    traits = {"accumulates": True, "unspecified": is_out_of_scale, "eager_only": True, **traits}
    return Operator(f"vision.ops.{name}", "vision", strategy, torch, **traits)


def is_rounded(args: Args) -> bool:
    """How integers are interpolated is not documented."""
    return args.x.dtype not in INEXACT or is_out_of_scale(args)


def pooling(name: str, torch: Any, strategy: Arguments, **traits: Any) -> Operator:
    options = {"spatial_scale": (1.0, 0.5, 2.0)} | traits.pop("options", {})
    domains = {"boxes": corners, "boxes_num": adding_up_to(lambda args: args.boxes.shape[0])}
    traits |= {"options": options, "domains": domains, "constants": ("boxes",), "unspecified": is_rounded}
    return vision(name, strategy, torch, **traits)


def deformable_sizes(args: Args) -> dict[str, object]:
    outputs, grouped, *kernel = args.weight.shape
    sizes = {"in_channels": grouped * int(args.groups), "out_channels": outputs, "kernel_size": kernel}
    return sizes | ({} if args.bias else {"bias_attr": False})


ALIGNING = {"sampling_ratio": (-1, 1, 2), "aligned": (True, False)}
ROI_ALIGN = pooling(
    "roi_align", lambda args: in_bins(args, images.roi_align), images_and_boxes(), options=ALIGNING, normwise=True
)
ROI_POOL = pooling("roi_pool", lambda args: in_bins(args, images.roi_pool), images_and_boxes(), selects=True)
PSROI_POOL = pooling("psroi_pool", psroi_pool, images_and_boxes(by_position=True))
DEFORM_CONV2D = vision(
    "deform_conv2d",
    filters_and_offsets,
    deform_conv2d,
    options={
        "bias": (None,),
        "stride": (1,),
        "padding": (0,),
        "dilation": (1,),
        "deformable_groups": (1,),
        "groups": (1,),
        "mask": (None,),
    },
    normwise=True,
    no_derivative=lambda args: bool((args.offset.values.real % 1 == 0).any()),
)

OPERATORS = [
    ROI_ALIGN,
    ROI_POOL,
    PSROI_POOL,
    DEFORM_CONV2D,
    layer("vision.ops.RoIAlign", ROI_ALIGN, 3, lacks=("sampling_ratio",), with_the_input=("aligned",)),
    layer("vision.ops.RoIPool", ROI_POOL, 3),
    layer("vision.ops.PSRoIPool", PSROI_POOL, 3),
    layer(
        "vision.ops.DeformConv2D",
        DEFORM_CONV2D,
        2,
        weights=("weight", "bias"),
        with_the_input=("mask",),
        sizes=deformable_sizes,
        excused={"weight_attr": STARTING_VALUES},
    ),
]
