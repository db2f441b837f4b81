"""Activations, and the softmax family."""

from typing import Any

from strategies.catalogue.math.elementwise import one_tensor
from strategies.catalogue.math.reductions import FLOAT_RESULT_DTYPES
from strategies.catalogue.math.sorting import lanes
from strategies.draw.shapes import axis, chance, choice, number, resized, shape
from strategies.draw.spatial import channels_first
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXIS, DATA_FORMAT, FLAG, NUMBER, TENSOR, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Source, source


@arguments("x", axis=AXIS)
def two_halves(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along = axis(draw, len(x))
    return {"x": Operand(resized(x, along, 2 * x[along])), "axis": along}


@arguments("x", y=TENSOR)
def gate_and_value(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    return (
        {"x": Operand(x), "y": Operand(x)} if chance(draw, 50) else {"x": Operand(resized(x, -1, 2 * x[-1])), "y": None}
    )


@arguments("x", "groups", groups=NUMBER, axis=AXIS, rank=4)
def channel_groups(draw: Draw) -> Drawn:
    x, groups, along = shape(draw, 4, 4), number(draw, 2, 3), choice(draw, (1, -1, 3))
    return {"x": Operand(resized(x, along, groups * x[along])), "groups": groups, "axis": along}


@arguments("x", "weight", data_format=DATA_FORMAT)
def slopes(draw: Draw) -> Drawn:
    x, data_format = shape(draw), choice(draw, ("NCHW", "NHWC"))
    if len(x) < 2 or not chance(draw, 60):
        return {"x": Operand(x), "weight": Operand(choice(draw, ((1,), ()))), "data_format": "NCHW"}
    return {"x": Operand(x), "weight": Operand((x[1 if data_format == "NCHW" else -1],)), "data_format": data_format}


@arguments("x", dim=AXIS)
def lanes_by_dim(draw: Draw) -> Drawn:
    drawn = lanes.draw(draw)
    return {"x": drawn["x"], "dim": drawn["axis"] if chance(draw, 80) else None}


def activation(name: str, torch: Spelling = "", strategy: Arguments = one_tensor, **traits: Any) -> Operator:
    return Operator(f"nn.functional.{name}", "activation", strategy, torch, **traits)


def softmax(name: str, **traits: Any) -> Operator:
    options = {"axis": (-1,), "dtype": FLOAT_RESULT_DTYPES}
    return activation(name, "{same}({x}, {axis}, dtype={dtype})", lanes, options=options, accumulates=True, **traits)


def maxout(args: Args) -> str:
    along = {1: 1, -1: 3, 3: 3}[args.axis]
    return f"{{x}}.unflatten({along}, ({args.x.shape[along] // args.groups}, {{groups}})).amax({along + 1})"


def swiglu(args: Args) -> Source:
    halves = "{x}, {y}" if args.y else "{x}.unflatten(-1, (2, x.size(-1) // 2)).unbind(-2)"
    return source(f"gate, value = {halves}", "torch.nn.functional.silu(gate) * value")


def silu(args: Args) -> str:
    return "paddle.nn.functional.silu({x}.clone(), inplace=True)" if args.inplace else "{call}"


THRESHOLD = {"threshold": (0.5, 0.0, 2.0)}

OPERATORS = [
    *(activation(name) for name in ("hardswish", "mish")),
    activation("sigmoid", out=True, aliases=("sigmoid", "Tensor.sigmoid", "Tensor.sigmoid_")),
    *(activation(name) for name in ("softsign", "tanhshrink")),
    activation("relu", exact=True, inplace_function=True),
    activation("relu6", exact=True),
    activation("silu", "{same}({x})", paddle=silu, options={"inplace": (False, False, False, True)}),
    activation("swish", "torch.nn.functional.silu({x})"),
    activation("log_sigmoid", "torch.nn.functional.logsigmoid({x})", aliases=("nn.functional.logsigmoid",)),
    activation("elu", options={"alpha": (1.0, 0.5, 2.0)}, inplace_function=True),
    activation("celu", options={"alpha": (1.0, 0.5, 2.0, -1.0)}),
    activation(
        "selu",
        "{scale} * torch.nn.functional.elu({x}, {alpha})",
        options={"scale": (1.0507009873554805, 2.0), "alpha": (1.6732632423543772, 0.5)},
    ),
    activation(
        "gelu",
        lambda args: "{same}({x}, approximate='tanh')" if args.approximate in (True, "tanh") else "{same}({x})",
        options={"approximate": FLAG},
    ),
    activation("hardshrink", "{same}({x}, {threshold})", options=THRESHOLD, exact=True),
    activation("softshrink", "{same}({x}, {threshold})", options=THRESHOLD),
    activation(
        "hardsigmoid",
        "torch.nn.functional.hardtanh({x} * {slope} + {offset}, 0, 1)",
        options={"slope": (0.1666667, 0.25, -1.0), "offset": (0.5, 0.0)},
    ),
    activation(
        "hardtanh",
        "{same}({x}, {min}, {max})",
        options={"min": (-1.0, 0.0, -2.5), "max": (1.0, 0.5, 3.0)},
        exact=True,
        inplace_function=True,
    ),
    activation("leaky_relu", options={"negative_slope": (0.01, 0.0, 2.0, -0.5)}, inplace_function=True),
    activation("softplus", options={"beta": (1, 0.5, 4, -1), "threshold": (20, 1, 50)}),
    activation(
        "thresholded_relu",
        "torch.nn.functional.threshold({x}, {threshold}, {value})",
        options={"threshold": (1.0, -0.5, 0.0), "value": (0.0, -3.0, 1.5)},
        exact=True,
        inplace_function=True,
    ),
    activation(
        "prelu",
        lambda args: channels_first(args, "{same}({x}, {weight})"),
        slopes,
        options={"data_format": ("NCHW", "NHWC")},
    ),
    activation("glu", "{same}({x}, {axis})", two_halves, options={"axis": (-1,)}),
    activation("swiglu", swiglu, gate_and_value, options={"y": (None,)}),
    activation("maxout", maxout, channel_groups, options={"axis": (1,)}, exact=True, selects=True),
    softmax("softmax", inplace_function=True, out=True),
    softmax("log_softmax"),
    Operator(
        "softmax",
        "activation",
        lanes_by_dim,
        "torch.nn.functional.softmax({x}, {dim}, dtype={dtype})",
        options={"dim": (None,), "dtype": FLOAT_RESULT_DTYPES},
        accumulates=True,
        out=True,
        aliases=("compat.nn.functional.softmax", "special.softmax"),
    ),
]
