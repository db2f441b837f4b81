"""The operators of `vision.ops` that read an image at places which other tensors give."""

from typing import Any

import numpy as np

from strategies.answers.unspecified import is_out_of_scale
from strategies.catalogue.fields.geometric import adding_up_to
from strategies.catalogue.layers.building import STARTING_VALUES, layer
from strategies.draw.shapes import chance, choice, number, size
from strategies.draw.spatial import channel_count, extents, per_axis, spread
from strategies.model.dtypes import INEXACT, Values
from strategies.model.operator import Operator
from strategies.model.parameter_types import INDEX, NUMBER, SHAPE, TENSOR, WINDOW, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.source import Source, source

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


def for_each_box(args: Args, helper: str, pooled: str, channels: str = "x.size(1)") -> Source:
    """`pooled` is of the `image` and the `box`, and has `rows` and `columns` of bins."""
    rows, columns = spread(args.output_size, 2)
    if args.boxes.shape[1:] != (4,) or args.boxes_num.shape != args.x.shape[:1] or min(rows, columns) < 1:
        raise ValueError("these are no boxes of these images")
    return source(
        f"rows, columns = {rows}, {columns}",
        helper,
        "images = x.repeat_interleave(boxes_num, 0)",
        f"pooled = [({pooled})[None] for image, box in zip(images, boxes.tolist(), strict=True)]",
        f"torch.cat([x.new_zeros(0, {channels}, rows, columns), *pooled])",
    )


SHARES = """\
def shares(start, end, bins, size):
    start, length = start * {spatial_scale} - {aligned} / 2, (end - start) * {spatial_scale}
    length = length if {aligned} else max(length, 1)
    samples = {sampling_ratio} if {sampling_ratio} > 0 else int(np.ceil(length / bins))
    places = start + (np.arange(bins * samples) + 0.5) * length / bins / samples
    near = np.maximum(1 - abs(places.clip(0, size - 1)[:, None] - np.arange(size)), 0) * (places <= size)[:, None]
    return torch.from_numpy(near.reshape(bins, samples, size).mean(1)).to(x)"""
SPANS = """\
def spans(start, end, bins):
    start, end = %s
    edges = start + np.arange(bins + 1) * max(end - start, %s) / bins
    return [slice(int(np.floor(low)), int(np.ceil(high))) for low, high in zip(edges, edges[1:])]
def pool(reduce, window):
    return reduce(window.flatten(1), 1) if window.numel() else window.new_zeros(len(window))
def bins_of(box):
    return [(down, across) for down in spans(*box[1::2], rows) for across in spans(*box[::2], columns)]"""


def roi_align(args: Args) -> Source:
    pooled = "shares(*box[1::2], rows, x.size(2)) @ image @ shares(*box[::2], columns, x.size(3)).T"
    return for_each_box(args, SHARES, pooled)


def roi_pool(args: Args) -> Source:
    helper = SPANS % ("np.floor(np.array([start, end]) * {spatial_scale} + 0.5) + [0, 1]", 1)
    maxima = "[pool(torch.amax, image[:, down, across]) for down, across in bins_of(box)]"
    return for_each_box(args, helper, f"torch.stack({maxima}, 1).unflatten(1, (rows, columns))")


def psroi_pool(args: Args) -> Source:
    """Each bin has channels of its own."""
    helper = SPANS % ("(np.floor(np.array([start, end]) + 0.5) + [0, 1]) * {spatial_scale}", 0.1)
    means = (
        "[pool(torch.mean, image[n :: rows * columns, down, across]) for n, (down, across) in enumerate(bins_of(box))]"
    )
    if args.x.shape[1] % int(np.prod(spread(args.output_size, 2))):
        raise ValueError("the channels are a multiple of the bins")
    return for_each_box(
        args, helper, f"torch.stack({means}, 1).unflatten(1, (rows, columns))", "x.size(1) // rows // columns"
    )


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
    """Each point of the kernel takes a share of every pixel within one of where its offset puts it."""
    steps = list(zip(*(spread(getattr(args, name), 2) for name in ("stride", "padding", "dilation")), strict=True))
    kernel, sizes = args.weight.shape[2:], args.x.shape[2:]
    out = [
        (n + 2 * pad - (k - 1) * gap - 1) // step + 1
        for n, k, (step, pad, gap) in zip(sizes, kernel, steps, strict=True)
    ]
    if list(args.offset.shape[2:]) != out or args.offset.shape[0] != args.x.shape[0]:
        raise ValueError("there is an offset for each place of the result")
    lines = [f"moves = offset.unflatten(1, ({{deformable_groups}}, *{list(kernel)}, 2))"]
    for axis, (name, (step, pad, gap)) in enumerate(zip(("down", "across"), steps, strict=True)):
        start = f"torch.arange({kernel[axis]})[:, None] * {gap} + torch.arange({out[axis]}) * {step} - {pad}"
        place = f"moves[:, :, :, :, {axis}] + ({start}){('[:, None, :, None]', '[None, :, None, :]')[axis]}"
        lines.append(f"{name} = (1 - (({place})[..., None] - torch.arange({sizes[axis]})).abs()).clamp(min=0)")
    scaled = f" * mask.unflatten(1, ({{deformable_groups}}, 1, *{list(kernel)}))" if args.mask else ""
    lines += (
        "fields = x.unflatten(1, ({deformable_groups}, x.size(1) // {deformable_groups}))",
        f"points = torch.einsum('nfchw,nfijyxh,nfijyxw->nfcijyx', fields, down, across){scaled}",
        "points, filters = points.flatten(1, 2).unflatten(1, ({groups}, -1)), weight.unflatten(0, ({groups}, -1))",
    )
    result = "torch.einsum('ngcijyx,gocij->ngoyx', points, filters).flatten(1, 2)"
    return source(*lines, f"{result} + bias[:, None, None]" if args.bias else result)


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
ROI_ALIGN = pooling("roi_align", roi_align, images_and_boxes(), options=ALIGNING, normwise=True)
ROI_POOL = pooling("roi_pool", roi_pool, images_and_boxes(), selects=True)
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
