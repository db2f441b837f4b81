"""`paddle.compat.nn`: layers with PyTorch's signatures."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from strategies.answers.unspecified import is_out_of_scale, operands_of
from strategies.catalogue.layers.attention import ANY_MASK, MODERATE, if_dropping, small_weights
from strategies.catalogue.layers.building import TARGETS_DEVICE, assigning, built, calling, keywords, layer
from strategies.catalogue.layers.recurrent import MANY_STEPS
from strategies.catalogue.layers.weighted import left_out
from strategies.catalogue.nn import activations, convolution, layers
from strategies.catalogue.references.sequences import multihead_attention
from strategies.draw.shapes import chance, choice, number
from strategies.draw.spatial import FORMATS, batch_size, channel_count, extents
from strategies.model.case import Shape
from strategies.model.operator import Operator
from strategies.model.parameter_types import FLAG, NUMBER, TENSORS, WINDOW, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Mask, Operand
from strategies.model.source import Source, inlined, source

FUNCTIONS = {op.name: op for module in (activations, convolution, layers) for op in module.OPERATORS}
OF_A_PARAMETER = {"device": TARGETS_DEVICE}


def linear_sizes(args: Args) -> Mapping[str, object]:
    outputs, inputs = args.weight.shape
    return {"in_features": inputs, "out_features": outputs, "dtype": "x.dtype"} | left_out(args, bias="bias")


def windows(axes: int) -> Arguments:
    @arguments("x", "kernel_size", kernel_size=WINDOW, stride=WINDOW, padding=WINDOW, rank=axes + 2)
    def drawn(draw: Draw) -> Drawn:
        kernel = tuple(number(draw, 1, 3) for _ in range(axes))
        stride = tuple(number(draw, 1, 3) for _ in range(axes)) if chance(draw, 60) else None
        return {
            "x": Operand((batch_size(draw), channel_count(draw), *extents(draw, kernel))),
            "kernel_size": kernel[0] if len(set(kernel)) == 1 else kernel,
            "stride": stride,
            "padding": tuple(number(draw, 0, each // 2) for each in kernel) if chance(draw, 60) else 0,
        }

    return drawn


def average_pool(axes: int) -> Operator:
    def spelling(args: Args) -> Source:
        given = keywords(args, {key: each for key, each in op.parameters.options.items() if key != "exclusive"})
        counts = ["count_include_pad=False"] * args.exclusive
        return source(f"layer = {calling('{same}', ['{kernel_size}'], given, counts)}", "layer({x})")

    op = layer(
        f"compat.nn.AvgPool{axes}D",
        f"avg_pool{axes}d",
        strategy=windows(axes),
        fixed={"data_format": FORMATS[axes][0]} if axes > 1 else {},
        paddle=spelling,
        aliases=(f"compat.nn.AvgPool{axes}d",),
    )
    return op


def attention_shapes(args: Args, width: int, key: int, value: int) -> Iterator[Shape]:
    """In the order of Paddle's parameters."""
    is_packed = key == value == width
    yield from [(3 * width, width)] if is_packed else [(width, each) for each in (width, key, value)]
    yield from ([(3 * width,)] if is_packed else [(width,)] * 3) * args.bias
    yield from [(1, 1, width)] * 2 * args.add_bias_kv
    yield from [(width, width), (width,)][: 1 + args.bias]


@arguments(
    *("query", "key", "value", "weights", "num_heads"),
    weights=TENSORS,
    num_heads=NUMBER,
    key_padding_mask=ANY_MASK,
    attn_mask=ANY_MASK,
    rank=3,
)
def attended(draw: Draw) -> Drawn:
    batch, heads, queries, keys = number(draw, 1, 2), number(draw, 1, 2), number(draw, 1, 3), number(draw, 1, 3)
    width = heads * number(draw, 1, 2)
    sizes = (width, width) if chance(draw, 60) else (number(draw, 1, 3), number(draw, 1, 3))
    args: Drawn = {"bias": chance(draw, 70), "add_bias_kv": chance(draw, 25), "batch_first": chance(draw, 50)}

    def sequence(length: int, size: int) -> Operand:
        return Operand((batch, length, size) if args["batch_first"] else (length, batch, size))

    scores = choice(draw, ((queries, keys), (batch * heads, queries, keys)))
    return args | {
        **{"query": sequence(queries, width), "key": sequence(keys, sizes[0]), "value": sequence(keys, sizes[1])},
        "weights": small_weights(attention_shapes(Args(**args), width, *sizes)),
        "num_heads": heads,
        "key_padding_mask": choice(draw, (None, None, Mask((batch, keys)), Operand((batch, keys)))),
        "attn_mask": choice(draw, (None, None, Mask(scores), Operand(scores))),
    }


def attention_sizes(args: Args) -> dict[str, int]:
    (_, _, width), (_, _, key), (_, _, value) = args.query.shape, args.key.shape, args.value.shape
    fits = [each.shape for each in args.weights] == list(attention_shapes(args, width, key, value))
    if not (fits and width and args.num_heads > 0) or width % args.num_heads:
        raise ValueError("the weights are not those of such a layer")
    return {"embed_dim": width} | ({} if key == value == width else {"kdim": key, "vdim": value})


def attention_in_torch(args: Args) -> Source:
    return inlined(multihead_attention, is_packed="kdim" not in attention_sizes(args))


def attention_in_paddle(args: Args) -> Source:
    sizes = assigning(attention_sizes(args) | {"num_heads": "{num_heads}", "dtype": "query.dtype"})
    call = calling("layer", ["query", "key", "value"], keywords(args, ATTENDING))
    steps = built(args, calling("{same}", sizes, keywords(args, ATTENTION)), "weights")
    return source(*steps, call if args.need_weights else f"{call}[0]")


def is_open(args: Args) -> bool:
    """True hides a key here, and nothing says what a query gives that may see none."""
    masks = [mask.values for mask in (args.key_padding_mask, args.attn_mask) if mask and mask.role == "mask"]
    may_hide_all = any(each.all(-1).any() for each in masks) or (len(masks) > 1 and all(map(np.any, masks)))
    is_saturated = any((abs(operand.values) > MODERATE).any() for operand in operands_of(args))
    return may_hide_all or is_saturated or is_out_of_scale(args, power=4)


ATTENTION: dict[str, tuple[Any, ...]] = {
    "dropout": (0.0, 0.0, 0.0, 0.5),
    "bias": (True,),
    **dict.fromkeys(("add_bias_kv", "batch_first"), (False,)),
    "add_zero_attn": FLAG,
}
ATTENDING: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("key_padding_mask", "attn_mask"), (None,)),
    **dict.fromkeys(("need_weights", "average_attn_weights"), (True, False)),
}
JUDGED: dict[str, Any] = MANY_STEPS | {
    "unspecified": is_open,
    "random": if_dropping,
    "constants": ("key_padding_mask", "attn_mask"),
}

OPERATORS = [
    *map(average_pool, (1, 2, 3)),
    layer("compat.nn.Unfold", FUNCTIONS["compat.nn.functional.unfold"]),
    layer("compat.nn.Softmax", FUNCTIONS["softmax"], lacks=("dtype",)),
    layer(
        "compat.nn.Linear",
        FUNCTIONS["compat.nn.functional.linear"],
        weights=("weight", "bias"),
        sizes=linear_sizes,
        excused=OF_A_PARAMETER,
    ),
    Operator(
        "compat.nn.MultiheadAttention",
        "attention",
        attended,
        attention_in_torch,
        attention_in_paddle,
        builds=True,
        options=ATTENTION | ATTENDING | {"training": (True, False, False)},
        excused=OF_A_PARAMETER,
        **JUDGED,
    ),
]
