"""`paddle.nn.utils`, and the layer that normalizes a weight: what is done to parameters and their gradients."""

from functools import partial
from typing import Any

import numpy as np

from strategies.answers.unspecified import is_immoderate, is_out_of_scale
from strategies.catalogue.layers.building import built, calling, keywords
from strategies.catalogue.references.optimizers import clip_grad_norm, spectrally_normalized
from strategies.draw.shapes import axis, choice, number, shape
from strategies.model.case import INFINITY
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXIS, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Source, inlined, source


@arguments("x", "y")
def two_shapes(draw: Draw) -> Drawn:
    return {name: Operand(shape(draw, max_rank=3, wide=False)) for name in ("x", "y")}


@arguments("weight", "x", dim=AXIS, rank=3)
def filters_and_signal(draw: Draw) -> Drawn:
    weight = tuple(number(draw, 1, 3) for _ in range(3))
    return {"weight": Operand(weight), "x": Operand((1, *weight[1:])), "dim": axis(draw, 3)}


@arguments("weight", "u", dim=AXIS, rank=3)
def filters_and_vector(draw: Draw) -> Drawn:
    weight, along = tuple(number(draw, 1, 3) for _ in range(3)), choice(draw, (0, 1, 0, 1, -2))
    return {"weight": Operand(weight), "u": Operand((weight[along],)), "dim": along}


def convolving(args: Args) -> list[str]:
    outputs, inputs, size = args.weight.shape
    return built(args, f"paddle.nn.Conv1D({inputs}, {outputs}, {size}, bias_attr=False)", "weight")


def weight_norm(args: Args, removes: bool) -> Source:
    """The lengths are doubled, so that the weight must be made anew from its two parts."""
    steps = (
        *convolving(args),
        "paddle.nn.utils.weight_norm(layer=layer, dim={dim})",
        "layer.weight_g.set_value(layer.weight_g * 2)",
    )
    if removes:
        return source(*steps, "{same}(layer=layer)", "layer({x}), layer.weight")
    return source(*steps, "layer({x}), layer.weight_g.flatten()")


def normed_weight(args: Args, removes: bool) -> Source:
    """Paddle's -1 stands for the whole weight."""
    lengths = "torch.norm_except_dim(weight, 2, {dim} if {dim} == -1 else {dim} % 3).flatten()"
    return source(f"torch.conv1d({{x}}, weight * 2), 2 * {'weight' if removes else lengths}")


def has_a_zero(args: Args) -> bool:
    return is_immoderate(args) or not all(each.values.all() for each in (args.weight, getattr(args, "u", args.weight)))


def has_no_direction(args: Args) -> bool:
    """The docs give only 0 and 1 as `dim`. Where `u` is orthogonal to the weight, the iteration divides by 0."""
    if args.dim < 0 or has_a_zero(args):
        return True
    return not np.tensordot(args.u.values.astype(float), args.weight.values.astype(float), (0, args.dim)).any()


def spectral_hook(args: Args) -> Source:
    applied = calling("{same}", ["layer=layer", "dim={dim}"], keywords(args, HOOK))
    call = "layer(paddle.ones([1, *weight.shape[1:]], weight.dtype))"
    return source(*convolving(args), applied, "layer.weight_u = u.detach().clone()", call, "layer.weight")


def spectral_layer(args: Args) -> Source:
    made = calling("{same}", ["weight_shape=weight.shape", "dim={dim}", "dtype=weight.dtype"], keywords(args, LAYER))
    return source(f"layer = {made}", "layer.weight_u.set_value(u.numpy())", "layer({weight})")


PARAMETERS = (
    "ps = [paddle.create_parameter(each.shape, each.dtype) for each in (x, y)]",
    "for p, given in zip(ps, (x, y)):\n    %s",
)
WITH_VALUES = (PARAMETERS[0], PARAMETERS[1] % "p.set_value(given.numpy())")
WITH_GRADIENTS = (PARAMETERS[0], PARAMETERS[1] % "p.clone().backward(given)")
JOINED = "torch.cat([x.flatten(), y.flatten()])"


def utility(name: str, strategy: Arguments, paddle: Spelling, torch: Spelling, **traits: Any) -> Operator:
    traits = {"dtypes": ("float32", "float64"), "differentiable": False, "unspecified": is_out_of_scale, **traits}
    return Operator(name if "." in name else f"nn.utils.{name}", "nn", strategy, torch, paddle, builds=True, **traits)


HOOK, LAYER = {"n_power_iterations": (1, 3)}, {"power_iters": (1, 3)}
NORMED: dict[str, Any] = {"accumulates": True, "normwise": True, "unspecified": has_a_zero, "required": ("dim",)}
SPECTRAL: dict[str, Any] = NORMED | {
    "differentiable": True,
    "unspecified": has_no_direction,
    "constants": ("u",),
    "surrogate_gradient": True,
    "excused": {"eps": "it only keeps a vector of zeros from being divided by 0"},
}

OPERATORS = [
    utility("parameters_to_vector", two_shapes, source(*WITH_VALUES, "{same}(parameters=ps), *ps"), f"{JOINED}, x, y"),
    utility(
        "vector_to_parameters",
        two_shapes,
        source(PARAMETERS[0], "{same}(vec=paddle.concat([x.flatten(), y.flatten()]), parameters=ps)", "ps"),
        "x, y",
    ),
    utility(
        "clip_grad_value_",
        two_shapes,
        source(*WITH_GRADIENTS, "{same}(parameters=ps, clip_value={clip_value})", "[p.grad for p in ps]"),
        "[each.clamp(-{clip_value}, {clip_value}) for each in (x, y)]",
        options={"clip_value": (1.0, 0.25, 3.0)},
    ),
    utility(
        "clip_grad_norm_",
        two_shapes,
        source(
            *WITH_GRADIENTS,
            "total = {same}(parameters=ps, max_norm={max_norm}, norm_type={norm_type})",
            "total, *(p.grad for p in ps)",
        ),
        lambda _: inlined(clip_grad_norm),
        options={"max_norm": (1.0, 8.0), "norm_type": (2.0, 1.0, INFINITY)},
        excused={"error_if_nonfinite": "it only refuses gradients that are not finite"},
        accumulates=True,
    ),
    *(
        utility(
            name,
            filters_and_signal,
            partial(weight_norm, removes=removes),
            partial(normed_weight, removes=removes),
            options={"dim": (0,)},
            **NORMED | {"differentiable": True, "constants": ("weight",)},
        )
        for name, removes in (("weight_norm", False), ("remove_weight_norm", True))
    ),
    utility(
        "spectral_norm",
        filters_and_vector,
        spectral_hook,
        lambda _: inlined(spectrally_normalized, rounds="{n_power_iterations}"),
        options=HOOK | {"dim": (0,)},
        **SPECTRAL,
    ),
    utility(
        "nn.SpectralNorm",
        filters_and_vector,
        spectral_layer,
        lambda _: inlined(spectrally_normalized, rounds="{power_iters}"),
        options=LAYER | {"dim": (0,)},
        **SPECTRAL,
    ),
]
