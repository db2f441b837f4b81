"""The functions and layers of `paddle.sparse.nn`. A point cloud is a batch of volumes whose empty sites are zeros."""

from functools import partial
from typing import Any

import numpy as np

from strategies.answers.unspecified import is_out_of_scale
from strategies.catalogue.layers.building import (
    ONLY_ITS_DEFAULT,
    STARTING_VALUES,
    assigning,
    built,
    calling,
    keywords,
    layer,
    loading,
)
from strategies.catalogue.references.clouds import sparse_batch_norm, sparse_convolution, sparse_max_pool3d
from strategies.catalogue.sparse.storing import SPARSE, in_paddle, layout_and_shape, sparse_operand, stored
from strategies.catalogue.sparse.tensors import on_each_stored, sparse
from strategies.draw.shapes import axis, chance, choice, number
from strategies.draw.spatial import extents, per_axis, spread
from strategies.model.dtypes import Values
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXIS, MODE, TENSOR, WINDOW, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Source, inlined, source


@arguments("x", axis=AXIS, layout=MODE, rank=2)
def lanes_to_normalize(draw: Draw) -> Drawn:
    layout, x = layout_and_shape(draw)
    return {"x": sparse_operand(draw, x), "layout": layout, "axis": -1 if layout == "csr" else axis(draw, len(x))}


def with_empty_sites(seed: int, values: Values) -> Values:
    return values * (np.random.default_rng(seed).random((*values.shape[:-1], 1)) < (1, 0.5, 0.5, 0.25, 0)[seed % 5])


def cloud(draw: Draw, window: tuple[int, ...], channels: int) -> Operand:
    sizes = (number(draw, 1, 2), *extents(draw, window), channels)
    return Operand(sizes, structure=partial(with_empty_sites, number(draw, 0, 99)))


def cloud_and_filters(axes: int, keeps_sites: bool) -> Arguments:
    @arguments("x", "weight", bias=TENSOR, stride=WINDOW, padding=WINDOW, dilation=WINDOW, rank=axes + 2)
    def drawn(draw: Draw) -> Drawn:
        kernel = tuple(choice(draw, (1, 3) if keeps_sites else (1, 2, 2, 3)) for _ in range(axes))
        inputs, outputs, dilation = number(draw, 1, 2), number(draw, 1, 2), choice(draw, (1, 1, 1, 2))
        window = tuple((size - 1) * dilation + 1 for size in kernel)
        return {
            "x": cloud(draw, (1,) * axes if keeps_sites else window, inputs),
            "weight": Operand((*kernel, inputs, outputs)),
            "bias": Operand((outputs,)) if chance(draw, 40) else None,
            **({} if keeps_sites else {"stride": per_axis(draw, axes, (1, 1, 2))}),
            "padding": tuple(size // 2 for size in window) if keeps_sites else per_axis(draw, axes, (0, 0, 1)),
            "dilation": dilation,
        }

    return drawn


@arguments("x", "kernel_size", kernel_size=WINDOW, stride=WINDOW, padding=WINDOW, rank=5)
def cloud_and_window(draw: Draw) -> Drawn:
    kernel = per_axis(draw, 3, (1, 2, 2, 3))
    return {
        "x": cloud(draw, spread(kernel, 3), number(draw, 1, 2)),
        "kernel_size": kernel,
        "stride": per_axis(draw, 3, (1, 2)) if chance(draw, 60) else None,
        "padding": number(draw, 0, min(spread(kernel, 3)) // 2),
    }


def softmax(args: Args) -> Source:
    """Over the stored elements alone."""
    if args.layout == "csr" and args.axis != -1:
        raise ValueError("CSR is normalized along its rows alone")
    lowest = "{x}.where(kept, torch.finfo(x.dtype).min)"
    return source(f"kept = {stored('x', args.layout)}", f"{lowest}.softmax({{axis}}) * kept")


def changes_nothing(value: Any) -> bool:
    """One group, a stride of 1, no `ceil_mode`, the channels last, and any name of a cache."""
    return not value.startswith("NC") if isinstance(value, str) else value in (None, 0, 1) and value is not True


def on_clouds(name: str, strategy: Arguments, torch: Spelling, **traits: Any) -> Operator:
    options = traits.pop("options")

    def paddle(args: Args) -> Source:
        call = calling("{same}", [f"{{{each}}}" for each in strategy.positional], keywords(args, options))
        return in_paddle(Args(**vars(args) | {"layout": "rows"}), ("x",), source(call))

    excused = {"data_format": ONLY_ITS_DEFAULT} | traits.pop("excused", {})
    return Operator(
        f"sparse.nn.functional.{name}",
        "sparse",
        strategy,
        torch,
        paddle,
        options=options,
        excused=excused,
        is_idle=changes_nothing,
        **{**SPARSE, "unspecified": is_out_of_scale, **traits},
    )


def convolution(axes: int, keeps_sites: bool) -> Operator:
    def torch(_: Args) -> Source:
        stride = 1 if keeps_sites else "{stride}"
        return inlined(sparse_convolution, convolve=f"torch.conv{axes}d", stride=stride, keeps_sites=keeps_sites)

    return on_clouds(
        f"subm_conv{axes}d" if keeps_sites else f"conv{axes}d",
        cloud_and_filters(axes, keeps_sites),
        torch,
        options={"bias": (None,), "padding": (0,), "dilation": (1,)} | ({} if keeps_sites else {"stride": (1,)}),
        excused={"groups": ONLY_ITS_DEFAULT} | (KEEPING_SITES if keeps_sites else {}),
        accumulates=True,
    )


def activating_layer(name: str, function: Operator) -> Operator:
    options = {key: each for key, each in function.parameters.options.items() if key != "layout"}

    def paddle(args: Args) -> Source:
        return in_paddle(args, ("x",), source(f"{calling('{same}', keywords(args, options))}({{x}})"))

    return layer(f"sparse.nn.{name}", function, paddle=paddle)


def on_a_cloud(args: Args, steps: list[str]) -> Source:
    return in_paddle(Args(**vars(args) | {"layout": "rows"}), ("x",), source(*steps, "layer({x})"))


def convolving_layer(name: str, function: Operator) -> Operator:
    def paddle(args: Args) -> Source:
        *kernel, inputs, outputs = args.weight.shape
        sizes = {"in_channels": inputs, "out_channels": outputs, "kernel_size": kernel}
        options = {key: each for key, each in function.parameters.options.items() if key != "bias"}
        given = assigning(sizes | ({} if args.bias else {"bias_attr": False}))
        return on_a_cloud(args, built(args, calling("{same}", given, keywords(args, options)), "weight", "bias"))

    excused = {**function.parameters.excused, "weight_attr": STARTING_VALUES, "padding_mode": ONLY_ITS_DEFAULT}
    excused |= {"backend": "its other choice is for a GPU"} if "key" in excused else {}
    return layer(f"sparse.nn.{name}", function, paddle=paddle, weights=("weight", "bias"), excused=excused)


def pooling_layer(args: Args) -> Source:
    given = ["kernel_size={kernel_size}", *keywords(args, MAX_POOL.parameters.options)]
    return on_a_cloud(args, [f"layer = {calling('{same}', given)}"])


@arguments("x", "weight", "bias", rank=5)
def cloud_and_scales(draw: Draw) -> Drawn:
    channels = number(draw, 1, 2)
    return {"x": cloud(draw, (1, 1, 2), channels), "weight": Operand((channels,)), "bias": Operand((channels,))}


def normalizing_layer(args: Args) -> Source:
    given = [f"num_features={args.x.shape[-1]}", *keywords(args, NORMALIZING)]
    made = built(args, calling("{same}", given))
    return on_a_cloud(args, [*made, *loading(["weight", "bias"], "layer.parameters()[:2]")])


NORMALIZING: dict[str, tuple[Any, ...]] = {
    "momentum": (0.9, 0.5),
    "epsilon": (1e-5, 2**-10),
    "use_global_stats": (None, True, False),
}
KEEPING_SITES = {"stride": "the sites stay where they are", "key": "it only names a cache of the sites"}
ACTIVATIONS = {
    "ReLU": on_each_stored("nn.functional.relu", "{x}.relu()", exact=True),
    "ReLU6": on_each_stored("nn.functional.relu6", "torch.nn.functional.relu6({x})", exact=True),
    "LeakyReLU": on_each_stored(
        "nn.functional.leaky_relu",
        "torch.nn.functional.leaky_relu({x}, {negative_slope})",
        options={"negative_slope": (0.01, 0.0, 2.0)},
    ),
    "Softmax": sparse(
        "nn.functional.softmax",
        softmax,
        lanes_to_normalize,
        options={"axis": (-1,)},
        accumulates=True,
        unspecified=is_out_of_scale,
    ),
}

CONVOLUTIONS = {
    f"{prefix}Conv{axes}D": convolution(axes, keeps_sites=bool(prefix)) for axes in (2, 3) for prefix in ("", "Subm")
}
MAX_POOL = on_clouds(
    "max_pool3d",
    cloud_and_window,
    lambda _: inlined(sparse_max_pool3d),
    options={"stride": (None,), "padding": (0,)},
    excused={"ceil_mode": "the sparse kernel has no such option"},
    exact=True,
    selects=True,
)

OPERATORS = [
    *ACTIVATIONS.values(),
    *CONVOLUTIONS.values(),
    MAX_POOL,
    *(activating_layer(name, function) for name, function in ACTIVATIONS.items()),
    *(convolving_layer(name, function) for name, function in CONVOLUTIONS.items()),
    layer(
        "sparse.nn.MaxPool3D",
        MAX_POOL,
        paddle=pooling_layer,
        excused={**MAX_POOL.parameters.excused, "return_mask": "the sparse kernel has no such option"},
    ),
    Operator(
        "sparse.nn.BatchNorm",
        "sparse",
        cloud_and_scales,
        lambda _: inlined(sparse_batch_norm),
        normalizing_layer,
        builds=True,
        options=NORMALIZING | {"training": (True, False)},
        excused=dict.fromkeys(("weight_attr", "bias_attr"), STARTING_VALUES) | {"data_format": ONLY_ITS_DEFAULT},
        dtypes=("float32", "float64"),
        accumulates=True,
        normwise=True,
        surrogate_gradient=True,
        unspecified=is_out_of_scale,
    ),
]
