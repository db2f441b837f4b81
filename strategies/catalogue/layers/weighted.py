"""Layers that hold the weights of their function: linear ones, convolutions, embeddings and norms."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from strategies.catalogue.layers.building import (
    ONLY_ITS_DEFAULT,
    STARTING_VALUES,
    TARGETS_DEVICE,
    assigning,
    built,
    calling,
    function_of,
    keywords,
    layer,
)
from strategies.catalogue.nn.activations import slopes
from strategies.catalogue.nn.convolution import filters
from strategies.catalogue.nn.normalization import BATCH_NORM, affine
from strategies.catalogue.references import norms
from strategies.draw.shapes import chance, choice
from strategies.draw.spatial import (
    CHANNELS_LAST,
    FORMATS,
    batch_size,
    channel_count,
    extents,
    image_shape,
    is_last,
    spatial_sizes,
)
from strategies.model.operator import Operator
from strategies.model.parameter_types import DATA_FORMAT, FLAG, TENSOR, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Source, as_source, inlined, source

PADDING_MODES = ("zeros", "reflect", "replicate", "circular")


def left_out(args: Args, **attributes: str) -> dict[str, object]:
    """Each keyword is a weight, with the constructor's argument that switches it off."""
    return {attribute: False for name, attribute in attributes.items() if not getattr(args, name)}


def in_torch_style(args: Args, **flags: object) -> dict[str, object]:
    """Paddle takes some of PyTorch's keywords too."""
    return {"dtype": "x.dtype", **flags} if getattr(args, "torch_style", False) else {}


def channels(args: Args) -> int:
    return int(args.x.shape[-1 if is_last(args) else 1])


def linear_sizes(args: Args) -> Mapping[str, object]:
    inputs, outputs = args.weight.shape
    return {"in_features": inputs, "out_features": outputs} | left_out(args, bias="bias_attr")


def bilinear_sizes(args: Args) -> Mapping[str, object]:
    names = ("out_features", "in1_features", "in2_features")
    return dict(zip(names, args.weight.shape, strict=True)) | left_out(args, bias="bias_attr")


@arguments("x", "weight", data_format=DATA_FORMAT)
def listed_slopes(draw: Draw) -> Drawn:
    args = slopes.draw(draw)
    return args | {"weight": Operand(args["weight"].shape or (1,))}


def slope_sizes(args: Args) -> Mapping[str, object]:
    [count] = args.weight.shape
    return {"num_parameters": count}


def filter_sizes(args: Args, transposed: bool) -> Mapping[str, object]:
    whole, grouped, *kernel = args.weight.shape
    first, second = ("in_channels", "out_channels")[:: 1 if transposed else -1]
    bias = in_torch_style(args, bias=bool(args.bias)) or left_out(args, bias="bias_attr")
    return {first: whole, second: grouped * int(args.groups), "kernel_size": kernel} | bias


def filters_and_padding_mode(axes: int) -> Arguments:
    plain = filters(axes, transposed=False)

    def drawn(draw: Draw) -> Drawn:
        args = plain.draw(draw)
        sizes = args["x"].shape[1:-1] if CHANNELS_LAST[args["data_format"]] else args["x"].shape[2:]
        fits = isinstance(args["padding"], int) and args["padding"] < min(sizes)
        return args | {"padding_mode": choice(draw, PADDING_MODES) if fits else "zeros"}

    return replace(plain, draw=drawn)


def convolution(axes: int) -> Operator:
    def torch(args: Args) -> Source:
        plain = function_of(f"conv{axes}d").spellings["torch"]
        assert callable(plain)
        if args.padding_mode == "zeros":
            return as_source(plain(args))
        if args.padding_mode not in PADDING_MODES or not isinstance(args.padding, int):
            raise ValueError("the other modes are documented for one padding on all sides")
        first, back = (".movedim(-1, 1)", ".movedim(1, -1)") if is_last(args) else ("", "")
        padded = f"torch.nn.functional.pad(x{first}, [{{padding}}] * {2 * axes}, {{padding_mode}}){back}"
        return as_source(plain(Args(**vars(args) | {"padding": 0}))).passing("x", padded)

    return layer(
        f"Conv{axes}D",
        f"conv{axes}d",
        strategy=filters_and_padding_mode(axes),
        torch=torch,
        weights=("weight", "bias"),
        sizes=lambda args: filter_sizes(args, transposed=False),
        options={"padding_mode": PADDING_MODES, **TORCH_STYLE},
        excused=WEIGHT_ATTR | DEVICE,
        aliases=(f"nn.Conv{axes}d",),
    )


def transposed_convolution(axes: int) -> Operator:
    return layer(
        f"Conv{axes}DTranspose",
        f"conv{axes}d_transpose",
        weights=("weight", "bias"),
        with_the_input=("output_size",),
        sizes=lambda args: filter_sizes(args, transposed=True),
        excused=WEIGHT_ATTR,
    )


def embedding(args: Args) -> Source:
    """With `max_norm` the layer rescales its table, which is then no longer the case's."""
    if not args.weight.size:
        raise ValueError("both sizes are documented to be positive")
    sizes = dict(zip(("num_embeddings", "embedding_dim"), args.weight.shape, strict=True))
    typed = {"dtype": "weight.dtype"} if args.torch_style else {}
    constructor = calling(
        "{same}", assigning(sizes | typed), keywords(args, function_of("embedding").parameters.options)
    )
    *steps, naming = built(args, constructor, "weight")
    return source(*steps, *([] if args.max_norm else [naming]), "layer({x})")


def group_norm_sizes(args: Args) -> Mapping[str, object]:
    flags = in_torch_style(args, affine=bool(args.weight or args.bias))
    return {"num_channels": channels(args)} | (
        flags if flags and bool(args.weight) == bool(args.bias) else left_out(args, **AFFINE_ATTRIBUTES)
    )


def layer_norm_sizes(args: Args) -> Mapping[str, object]:
    flags = in_torch_style(args, elementwise_affine=bool(args.weight), bias=bool(args.bias))
    return flags if flags and (args.weight or not args.bias) else left_out(args, **AFFINE_ATTRIBUTES)


def instances(axes: int) -> Arguments:
    @arguments("x", weight=TENSOR, bias=TENSOR, rank=axes + 2)
    def drawn(draw: Draw) -> Drawn:
        count, has_weights = channel_count(draw), chance(draw, 60)
        weights = {name: Operand((count,)) if has_weights else None for name in ("weight", "bias")}
        return {"x": Operand((batch_size(draw), count, *extents(draw, (1,) * axes))), **weights}

    return drawn


def instance_norm(axes: int) -> Operator:
    def sizes(args: Args) -> Mapping[str, object]:
        spatial_sizes(args, axes)
        if bool(args.weight) != bool(args.bias):
            raise ValueError("the layer is documented to have both weights or neither")
        return {"num_features": channels(args)} | left_out(args, **AFFINE_ATTRIBUTES)

    return layer(
        f"InstanceNorm{axes}D",
        "instance_norm",
        strategy=instances(axes),
        fixed={"data_format": FORMATS[axes][0]},
        renamed={"eps": "epsilon"},
        weights=("weight", "bias"),
        sizes=sizes,
        excused={"momentum": "Paddle documents it as obsolete", "data_format": ONLY_ITS_DEFAULT},
    )


def batches(axes: int) -> Arguments:
    @arguments(
        "x",
        "running_mean",
        "running_var",
        weight=TENSOR,
        bias=TENSOR,
        next_batch=TENSOR,
        data_format=DATA_FORMAT,
        breaks=("mode",),
        rank=axes + 2,
    )
    def drawn(draw: Draw) -> Drawn:
        count, data_format = channel_count(draw), choice(draw, FORMATS[axes])
        x, later = (
            Operand(image_shape(batch_size(draw), count, extents(draw, (1,) * axes), data_format)) for _ in "12"
        )
        statistics = {name: Operand((count,)) for name in ("running_mean", "running_var")}
        args = {"x": x, **statistics, **affine(draw, count), "data_format": data_format}
        # The function has paths of its own for a single weight, and a failure is tried on it in the first mode alone.
        has_both_or_neither = bool(args["weight"]) == bool(args["bias"])
        return args | {"next_batch": later if has_both_or_neither and chance(draw, 70) else None}

    return drawn


def steps_of(args: Args) -> list[tuple[str, bool]]:
    """Each batch, and whether the layer is in training for it."""
    return [("x", bool(args.training)), *([("next_batch", bool(args.next_training))] if args.next_batch else [])]


def batch_norm_steps(args: Args) -> Source:
    batches = (
        f"({batch}, {training if args.use_global_stats is None else not args.use_global_stats})"
        for batch, training in steps_of(args)
    )
    return inlined(norms.batch_norm_steps, batches=f"[{', '.join(batches)}]", channels_last=is_last(args))


def stepping(args: Args, constructor: str) -> Source:
    lines = built(Args(**vars(args) | {"training": True}), constructor, *AFFINE_ATTRIBUTES, *STATISTICS)[:-1]
    if trained := [name for name in AFFINE_ATTRIBUTES if getattr(args, name)]:
        lines.append(f"[{', '.join(trained)}] = layer.parameters()[:-2]")
    for batch, training in steps_of(args):
        lines += ("layer.train()" if training else "layer.eval()", f"of_{batch} = layer({batch})")
    return source(*lines, f"{', '.join(f'of_{batch}' for batch, _ in steps_of(args))}, *layer.parameters()[-2:]")


def batch_norm(axes: int) -> Operator:
    options = {name: BATCH_NORM[name] for name in ("momentum", "epsilon", "use_global_stats")}
    options["data_format"] = FORMATS[axes]

    def paddle(args: Args) -> Source:
        spatial_sizes(args, axes)
        sizes = {"num_features": channels(args)} | left_out(args, **AFFINE_ATTRIBUTES)
        constructor = calling("{same}", assigning(sizes), keywords(args, options))
        return stepping(args, constructor)

    return layer(
        f"BatchNorm{axes}D",
        "batch_norm",
        strategy=batches(axes),
        paddle=paddle,
        torch=batch_norm_steps,
        weights=tuple(AFFINE_ATTRIBUTES),
        options=options | {"next_batch": (None,), "next_training": FLAG},
        required=("data_format",),
        **WITH_STATISTICS,
    )


def older_batch_norm(args: Args) -> Source:
    """It has other names for the same arguments."""
    sizes: dict[str, object] = {"num_channels": channels(args), "is_test": not args.training}
    sizes |= left_out(args, weight="param_attr", bias="bias_attr")
    options = {name: BATCH_NORM[name] for name in ("momentum", "epsilon")}
    given = ["dtype=x.dtype", "data_layout={data_format}", f"use_global_stats={bool(args.use_global_stats)}"]
    return stepping(args, calling("{same}", assigning(sizes), given, keywords(args, options)))


AFFINE_ATTRIBUTES = {"weight": "weight_attr", "bias": "bias_attr"}
STATISTICS = ("running_mean", "running_var")
WITH_STATISTICS: dict[str, Any] = {
    "batches": ("x", "next_batch"),
    "dtypes": ("float32", "float64"),  # for 16-bit input, a batch norm keeps its parameters in float32
    # Both libraries keep the running statistics for an evaluation's backward pass, and training overwrites them.
    "no_derivative": lambda args: bool(args.next_batch and args.next_training and not args.training),
}
WEIGHT_ATTR, DEVICE = {"weight_attr": STARTING_VALUES}, {"device": TARGETS_DEVICE}
TORCH_STYLE: dict[str, tuple[Any, ...]] = {"torch_style": (False, False, True)}

OPERATORS = [
    layer("Linear", "linear", weights=("weight", "bias"), sizes=linear_sizes, excused=WEIGHT_ATTR),
    layer("Bilinear", "bilinear", 2, weights=("weight", "bias"), sizes=bilinear_sizes, excused=WEIGHT_ATTR),
    layer(
        "PReLU",
        "prelu",
        strategy=listed_slopes,
        weights=("weight",),
        sizes=slope_sizes,
        excused=WEIGHT_ATTR | {"init": STARTING_VALUES},
    ),
    *(convolution(axes) for axes in (1, 2, 3)),
    *(transposed_convolution(axes) for axes in (1, 2, 3)),
    layer(
        "Embedding",
        "embedding",
        paddle=embedding,
        weights=("weight",),
        options=TORCH_STYLE,
        excused={
            **dict.fromkeys(("weight_attr", "_weight", "_freeze"), STARTING_VALUES),
            **DEVICE,
            **function_of("embedding").parameters.excused,
        },
        no_derivative=lambda args: bool(args.max_norm),
    ),
    layer(
        "GroupNorm",
        "group_norm",
        weights=("weight", "bias"),
        sizes=group_norm_sizes,
        options=TORCH_STYLE,
        excused=DEVICE,
    ),
    layer(
        "LayerNorm",
        "layer_norm",
        weights=("weight", "bias"),
        sizes=layer_norm_sizes,
        options=TORCH_STYLE,
        excused=DEVICE,
    ),
    *(instance_norm(axes) for axes in (1, 2, 3)),
    *(batch_norm(axes) for axes in (1, 2, 3)),
    layer(
        "BatchNorm",
        "batch_norm",
        strategy=batches(2),
        paddle=older_batch_norm,
        torch=batch_norm_steps,
        **WITH_STATISTICS,
        weights=tuple(AFFINE_ATTRIBUTES),
        options={"use_global_stats": (None, None, True), "next_batch": (None,), "next_training": FLAG},
        excused=dict.fromkeys(
            ("in_place", "moving_mean_name", "moving_variance_name"), "it only concerns a static graph"
        )
        | dict.fromkeys(
            ("act", "do_model_average_for_mean_and_var", "trainable_statistics"), "the newer layers lack it"
        ),
    ),
]
