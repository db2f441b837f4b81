"""The fused functions of `paddle.incubate`, and those of `paddle.nn.quant`, that run on a CPU."""

from typing import Any

from strategies.answers.unspecified import ANY_VALUE, is_out_of_scale
from strategies.catalogue.layers.building import function_of
from strategies.catalogue.linalg import products
from strategies.catalogue.math.elementwise import one_tensor
from strategies.catalogue.nn.activations import gate_and_value, swiglu
from strategies.catalogue.nn.losses import alike, reduced
from strategies.catalogue.references.norms import added_and_normalized
from strategies.draw.shapes import chance, choice, number, shape, size
from strategies.model.operator import Inner, Operator, Spelling
from strategies.model.parameter_types import AXIS, FLAG, LENGTH, MODE, NUMBER, TENSOR, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Source, inlined, source


@arguments("x", "mask", rank=4)
def scores_and_mask(draw: Draw) -> Drawn:
    x = shape(draw, 4, 4)
    return {"x": Operand(x), "mask": Operand((x[0], 1, *x[2:]))}


@arguments(
    "x",
    "norm_weight",
    "norm_bias",
    "epsilon",
    epsilon=NUMBER,
    begin_norm_axis=AXIS,
    bias=TENSOR,
    residual=TENSOR,
    rank=2,
)
def rows_and_residual(draw: Draw) -> Drawn:
    x, adds = shape(draw, 2, 3), chance(draw, 50)
    row = Operand(x[-1:])
    return {
        **{"x": Operand(x), "norm_weight": row, "norm_bias": row if chance(draw, 70) else None},
        **{"epsilon": 10.0 ** -number(draw, 4, 6), "begin_norm_axis": -1 if chance(draw, 10) else len(x) - 1},
        **{"bias": row if adds and chance(draw, 50) else None, "residual": Operand(x) if adds else None},
    }


def normalized(args: Args, centres: bool) -> Source:
    if args.begin_norm_axis != args.x.rank - 1 or (args.bias and not args.residual):
        raise ValueError("the last axis is normalized, and a bias goes with a residual")
    residual = "{residual} * {residual_alpha}" if centres and args.residual else "{residual}"
    return inlined(added_and_normalized, residual=residual, centres=centres)


def fused(name: str, strategy: Arguments, torch: Spelling, **traits: Any) -> Operator:
    traits = {"accumulates": True, "unspecified": is_out_of_scale, "eager_only": True, **traits}
    return Operator(f"incubate.{name}", "incubate", strategy, torch, **traits)


def fused_norm(name: str, centres: bool, **options: tuple[Any, ...]) -> Operator:
    return fused(
        f"nn.functional.{name}",
        rows_and_residual,
        lambda args: normalized(args, centres),
        paddle=lambda args: f"paddle.utils.flatten({{call}})[: {1 + bool(args.residual and args.norm_weight)}]",
        options={"begin_norm_axis": (1,), "bias": (None,), "residual": (None,), **options},
        excused=dict.fromkeys(("quant_scale", "quant_round_type", "quant_max_bound", "quant_min_bound"), QUANTIZING),
        is_idle=lambda value: value in (None, 0, -1),
        normwise=True,
    )


def dropped_and_added(args: Args) -> str:
    scales = {"upscale_in_train": False, "downscale_in_infer": not args.training}[args.mode]
    return (
        "{x} * 0 + {y}"
        if args.training and args.p == 1
        else "({x} * (1 - {p})).to(x.dtype) + {y}"
        if scales
        else "{x} + {y}"
    )


@arguments("x", "y", bias=TENSOR, rank=2)
def matrices_and_bias(draw: Draw) -> Drawn:
    side = size(draw)
    return {
        "x": Operand((side, side)),
        "y": Operand((side, side)),
        "bias": Operand((side,)) if chance(draw, 25) else None,
    }


def product(name: str, *transposing: str) -> Operator:
    """With a bias it needs a GPU."""

    def torch(args: Args) -> str:
        flags = [False, *(getattr(args, each) for each in transposing)][-2:]
        x, y = (f"{{{each}}}.mT" if flag else f"{{{each}}}" for each, flag in zip("xy", flags, strict=True))
        return f"{x} @ {y} + {{bias}}" if args.bias else f"{x} @ {y}"

    return fused(
        f"nn.functional.{name}",
        matrices_and_bias,
        torch,
        options={"bias": (None,)} | dict.fromkeys(transposing, FLAG),
        inner=Inner(MATMUL),
    )


@arguments("x", group_size=LENGTH, rank=2)
def weights_in_tiles(draw: Draw) -> Drawn:
    rows = choice(draw, (64, 128))
    return {"x": Operand((rows, choice(draw, (32, 16)))), "group_size": choice(draw, (-1, 64, rows))}


def quantized(args: Args) -> Source:
    """The integers lie in an order that suits one GPU and is not documented. So only their shape is compared."""
    (rows, columns), packed = args.x.shape, 2 if args.algo == "weight_only_int4" else 1
    if rows % max(args.group_size, 64) or columns % (16 * packed) or not args.x.size:
        raise ValueError("the weights do not fill whole tiles")
    groups = "{x}" if args.group_size < 0 else "{x}.unflatten(0, (-1, {group_size}))"
    return source(f"torch.tensor({[columns // packed, rows]}), {groups}.abs().amax(-2) / {127 if packed == 1 else 7}")


MATMUL = next(op for op in products.OPERATORS if op.name == "matmul")
QUANTIZING = "its rounding to 8 bits is not documented"

OPERATORS = [
    fused("softmax_mask_fuse", scores_and_mask, "({x} + {mask}).softmax(-1)", constants=("mask",)),
    fused(
        "identity_loss",
        one_tensor,
        lambda args: reduced(args, source("{x}")),
        options={"reduction": ("none", "mean", "sum")},
    ),
    fused("nn.functional.swiglu", gate_and_value, swiglu, options={"y": (None,)}, inner=Inner(function_of("swiglu"))),
    fused(
        "nn.functional.fused_dropout_add",
        alike("x", "y"),
        dropped_and_added,
        options={"p": (0.5, 0.0, 1.0), "training": FLAG[::-1], "mode": ("upscale_in_train", "downscale_in_infer")},
        random=lambda args: ANY_VALUE if args.training and 0 < args.p < 1 else None,
    ),
    product("fused_matmul_bias", "transpose_x", "transpose_y"),
    product("fused_linear", "transpose_weight"),
    fused_norm("fused_layer_norm", centres=True, residual_alpha=(1.0, 0.5)),
    fused_norm("fused_rms_norm", centres=False),
    Operator(
        "nn.quant.weight_quantize",
        "incubate",
        weights_in_tiles,
        quantized,
        source("integers, scales = {call}", "paddle.to_tensor(list(integers.shape)), scales"),
        options={"algo": ("weight_only_int8", "weight_only_int4"), "arch": MODE.of(80, 70, 90), "group_size": (-1,)},
        required=("arch",),
        differentiable=False,
        eager_only=True,
        unspecified=is_out_of_scale,
    ),
]
