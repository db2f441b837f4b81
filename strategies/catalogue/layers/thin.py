"""Layers without weights. Each is one line on top of its function."""

from typing import Any

from strategies.catalogue.layers.building import ONLY_ITS_DEFAULT, layer
from strategies.catalogue.math.elementwise import one_tensor
from strategies.catalogue.nn.resampling import PAD_MODES, PADDING, margins
from strategies.draw.shapes import chance, choice, number, shape
from strategies.draw.spatial import FORMATS, batch_size, channel_count, extents, image_shape
from strategies.model.operator import Operator
from strategies.model.parameter_types import DATA_FORMAT, NUMBER, SHAPE, WINDOW
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand


def to_pad(axes: int, mode: str | None) -> Arguments:
    @arguments("x", "pad", pad=NUMBER, data_format=DATA_FORMAT, rank=axes + 2, breaks=("mode",))
    def drawn(draw: Draw) -> Drawn:
        chosen, data_format = mode or choice(draw, PAD_MODES), choice(draw, FORMATS[axes])
        sizes = extents(draw, (1,) * axes)
        x = Operand(image_shape(batch_size(draw), channel_count(draw), sizes, data_format))
        return {"x": x, "pad": margins(draw, sizes, chosen), "data_format": data_format} | (
            {} if mode else {"mode": chosen}
        )

    return drawn


@arguments("x", size=SHAPE, scale_factor=WINDOW, data_format=DATA_FORMAT, rank=4, breaks=("mode",))
def image_to_enlarge(draw: Draw) -> Drawn:
    data_format, by_size = choice(draw, FORMATS[2]), chance(draw, 50)
    return {
        "x": Operand(image_shape(batch_size(draw), channel_count(draw), extents(draw, (1, 1)), data_format)),
        "size": (number(draw, 1, 7), number(draw, 1, 7)) if by_size else None,
        "scale_factor": None if by_size else choice(draw, (2.0, 1.0, 1.5, (2.0, 3.0))),
        "data_format": data_format,
    }


@arguments("x", rank=3)
def image_or_batch(draw: Draw) -> Drawn:
    return {"x": Operand(shape(draw, 3, 4))}


def padding(name: str, axes: int, mode: str | None, has_value: bool = False) -> Operator:
    return layer(
        f"{name}{axes}D",
        "pad",
        strategy=to_pad(axes, mode),
        fixed={"mode": mode} if mode else {},
        lacks=("pad_from_left_axis", *(() if has_value else ("value",))),
        renamed={"pad": "padding"},
        options={"data_format": FORMATS[axes]} | ({"value": PADDING["value"]} if has_value else {}),
        required=("value", "data_format") if mode and has_value else ("data_format",),
        aliases=(f"nn.{name}{axes}d",) if mode and name != "ZeroPad" else (),
    )


def upsampling(name: str, **fixed: Any) -> Operator:
    lacks = ("align_mode", "recompute_scale_factor", "antialias")
    options = {"data_format": FORMATS[2]}
    return layer(name, "interpolate", strategy=image_to_enlarge, fixed=fixed, lacks=lacks, options=options)


def in_lower_case_too(name: str, function: str) -> Operator:
    return layer(name, function, aliases=(f"nn.{name[:-1]}d",))


# Each is named as its function is, apart from letter case and underscores.
ALIKE = """
    CELU ELU GELU GLU Hardshrink Hardswish Hardtanh LeakyReLU LogSigmoid Maxout Mish ReLU ReLU6 RReLU SELU Sigmoid
    Softplus Softshrink Softsign Swish Tanh Tanhshrink ThresholdedReLU
    AlphaDropout Dropout Dropout2D Dropout3D FeatureAlphaDropout
    AvgPool1D AvgPool2D AvgPool3D MaxPool1D MaxPool2D MaxPool3D AdaptiveAvgPool1D AdaptiveAvgPool2D AdaptiveAvgPool3D
    FractionalMaxPool2D FractionalMaxPool3D
    ChannelShuffle PixelShuffle PixelUnshuffle Fold Unfold Unflatten LocalResponseNorm
""".split()  # noqa: SIM905
ALIKE_ON_TWO = """
    CosineSimilarity PairwiseDistance HingeEmbeddingLoss L1Loss MSELoss MultiLabelMarginLoss MultiLabelSoftMarginLoss
    MultiMarginLoss NLLLoss PoissonNLLLoss SmoothL1Loss SoftMarginLoss
""".split()  # noqa: SIM905
ALIKE_ON_THREE = ("CosineEmbeddingLoss", "GaussianNLLLoss", "MarginRankingLoss", "TripletMarginLoss")

OPERATORS = [
    *(layer(name, name) for name in ALIKE),
    *(layer(name, name, 2) for name in ALIKE_ON_TWO),
    *(layer(name, name, 3) for name in ALIKE_ON_THREE),
    layer("Identity", "assign", strategy=one_tensor),
    layer("Flatten", "flatten", options={"start_axis": (1,)}),
    layer("Silu", "silu", aliases=("nn.SiLU",)),
    layer("Hardsigmoid", "hardsigmoid", lacks=("slope", "offset")),
    layer("Softmax", "softmax", lacks=("dtype",)),
    layer("LogSoftmax", "log_softmax", lacks=("dtype",)),
    layer("Softmax2D", "softmax", strategy=image_or_batch, fixed={"axis": -3}, lacks=("dtype",)),
    *(in_lower_case_too(f"AdaptiveMaxPool{n}D", f"adaptive_max_pool{n}d") for n in (1, 2, 3)),
    *(in_lower_case_too(f"LPPool{n}D", f"lp_pool{n}d") for n in (1, 2)),
    *(layer(f"MaxUnPool{n}D", f"max_unpool{n}d", 2, excused={"data_format": ONLY_ITS_DEFAULT}) for n in (1, 2, 3)),
    *(padding("Pad", n, None, has_value=True) for n in (1, 2, 3)),
    *(padding("ConstantPad", n, "constant", has_value=True) for n in (1, 2, 3)),
    *(padding("ZeroPad", n, "constant") for n in (1, 2, 3)),
    *(padding("ReflectionPad", n, "reflect") for n in (1, 2, 3)),
    *(padding("ReplicationPad", n, "replicate") for n in (1, 2, 3)),
    *(padding("CircularPad", n, "circular") for n in (1, 2, 3)),
    layer("Upsample", "interpolate", lacks=("antialias",)),
    upsampling("UpsamplingNearest2D", mode="nearest", align_corners=False),
    upsampling("UpsamplingBilinear2D", mode="bilinear", align_corners=True),
    layer("BCELoss", "binary_cross_entropy", 2),
    layer("BCEWithLogitsLoss", "binary_cross_entropy_with_logits", 2),
    layer("CrossEntropyLoss", "cross_entropy", 2),
    layer("CTCLoss", "ctc_loss", 4, with_the_input=("norm_by_times",)),
    layer("KLDivLoss", "kl_div", 2),
    layer(
        "TripletMarginWithDistanceLoss",
        "triplet_margin_with_distance_loss",
        3,
        excused={"distance_function": "it is a Python function, and a case is plain data"},
    ),
]
