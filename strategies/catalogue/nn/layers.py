"""Linear layers, embeddings, attention, and similarities."""

from typing import Any

from strategies.answers.unspecified import ANY_VALUE, has_no_direction, is_out_of_scale
from strategies.catalogue.math.reductions import SPREADS
from strategies.draw.shapes import axis, broadcastable_to, chance, choice, number, shape, size
from strategies.draw.spatial import batch_size
from strategies.model.case import INFINITY
from strategies.model.index_bounds import below, into
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXIS, FLAG, INDEX, KEEPDIM, LENGTH, TENSOR, Args, Type, index_within
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Mask, Operand
from strategies.model.results import Bounds


def features(transposed: bool) -> Arguments:
    @arguments("x", "weight", bias=TENSOR, rank=2)
    def drawn(draw: Draw) -> Drawn:
        x, outputs = shape(draw, 1, 4), size(draw)
        weight = (outputs, x[-1]) if transposed else (x[-1], outputs)
        return {"x": Operand(x), "weight": Operand(weight), "bias": Operand((outputs,)) if chance(draw, 50) else None}

    return drawn


@arguments("x1", "x2", "weight", bias=TENSOR, rank=3)
def two_feature_sets(draw: Draw) -> Drawn:
    batch, first, second, outputs = (size(draw) for _ in range(4))
    return {
        "x1": Operand((batch, first)),
        "x2": Operand((batch, second)),
        "weight": Operand((outputs, first, second)),
        "bias": Operand((1, outputs)) if chance(draw, 50) else None,
    }


@arguments("x", "weight", x=index_within(lambda a: into(a.weight, 0)), breaks=("index",), rank=2)
def table_and_rows(draw: Draw) -> Drawn:
    rows, width = number(draw, 1, 5), shape(draw, 1, 1)[0]
    return {
        "x": Index(shape(draw, max_rank=3, wide=False), rows),
        "weight": Operand((rows, width)),
        "padding_idx": number(draw, -rows, rows - 1) if chance(draw, 40) else None,
    }


@arguments(
    "x",
    x=index_within(lambda a: below(a.num_classes if a.num_classes > 0 else 5)),
    num_classes=LENGTH,
    breaks=("index",),
    has_operands=False,
)
def classes(draw: Draw) -> Drawn:
    count = number(draw, 1, 5)
    given = chance(draw, 80)
    return {"x": Index(shape(draw, max_rank=4), count, bounded=given), "num_classes": count if given else -1}


@arguments("x", x=INDEX, has_operands=False)
def lengths(draw: Draw) -> Drawn:
    return {"x": Index(shape(draw, 1, 3), 6), "maxlen": number(draw, 1, 7) if chance(draw, 70) else None}


def attention_inputs(heads_first: bool) -> Arguments:
    @arguments("query", "key", "value", attn_mask=Type("tensor", ("data", "mask")), rank=4)
    def drawn(draw: Draw) -> Drawn:
        batch, heads, shared = batch_size(draw), number(draw, 1, 2), choice(draw, (1, 1, 1, 2))
        queries, keys, width = (size(draw) if chance(draw, 40) else number(draw, 1, 4) for _ in range(3))
        query, key = (
            (batch, h, n, width) if heads_first else (batch, n, h, width)
            for h, n in ((heads * shared, queries), (heads, keys))
        )
        masking = choice(draw, ("none", "causal", "bool", "float"))
        scores = (*(1 if chance(draw, 40) else n for n in (batch, heads * shared)), queries, keys)
        first = int(chance(draw, 15))  # without the axis of the batch
        scores = scores[2:] if first or chance(draw, 25) else scores
        return {
            **{"query": Operand(query[first:]), "key": Operand(key[first:]), "value": Operand(key[first:])},
            "attn_mask": {"bool": Mask(scores), "float": Operand(scores)}.get(masking),
            "is_causal": masking == "causal",
            "enable_gqa": shared > 1 or chance(draw, 50),
        }

    return drawn


@arguments("x1", "x2", axis=AXIS, broadcasts=True)
def vectors_along_axis(draw: Draw) -> Drawn:
    full = shape(draw, min_rank=1)
    other = tuple(1 if chance(draw, 15) else n for n in full)
    return {"x1": Operand(full), "x2": Operand(other), "axis": axis(draw, len(full))}


@arguments("x", "y", broadcasts=True)
def rows(draw: Draw) -> Drawn:
    full = shape(draw, 1, 2)
    return {"x": Operand(full), "y": Operand((*broadcastable_to(draw, full[:-1]), full[-1]))}


def layer(name: str, strategy: Arguments, torch: Spelling = "", prefix: str = "", **traits: Any) -> Operator:
    return Operator(f"{prefix}nn.functional.{name}", "layer", strategy, torch, **traits)


def embedding_on_a_copy(args: Args) -> str:
    """With `max_norm`, both frameworks rescale the table in place."""
    names = ("padding_idx", "max_norm", "norm_type", "scale_grad_by_freq")
    given = ", ".join(f"{name}={{{name}}}" for name in names)
    return f"paddle.nn.functional.embedding({{x}}, {{weight}}.clone(), {given})" if args.max_norm else "{call}"


def embedding(args: Args) -> str:
    """Paddle gives zeros for the padding row, where PyTorch only leaves out its gradient."""
    table = "{weight}.clone()" if args.max_norm else "{weight}"
    call = f"{{same}}({{x}}, {table}, {{padding_idx}}, {{max_norm}}, {{norm_type}}, {{scale_grad_by_freq}})"
    if args.padding_idx is None:
        return call
    return call + ".masked_fill({x}[..., None] == {padding_idx} % len({weight}), 0)"


def attention(args: Args, swap: str = "") -> str:
    if args.query.rank not in (3, 4):
        raise ValueError("attention has an axis for the heads, and perhaps one for the batch")
    inputs = ", ".join(f"{{{name}}}{swap}" for name in ("query", "key", "value"))
    rest = "{attn_mask}, is_causal={is_causal}, scale={scale}, enable_gqa={enable_gqa}"
    return f"torch.nn.functional.scaled_dot_product_attention({inputs}, {rest}){swap}"


def if_dropping(args: Args) -> Bounds | None:
    return ANY_VALUE if args.dropout_p and getattr(args, "training", True) else None


PRODUCTS: dict[str, Any] = {"accumulates": True, "unspecified": is_out_of_scale}
BIAS = {"bias": (None,)}
ATTENTION = {"attn_mask": (None,), "dropout_p": (0.0, 0.0, 0.0, 0.5), "is_causal": FLAG, "scale": (None, None, 0.5)}

OPERATORS = [
    layer("linear", features(transposed=False), "{same}({x}, {weight}.mT, {bias})", options=BIAS, **PRODUCTS),
    layer(
        "linear",
        features(transposed=True),
        "torch.nn.functional.linear({x}, {weight}, {bias})",
        "compat.",
        options=BIAS,
        **PRODUCTS,
    ),
    layer(
        "bilinear",
        two_feature_sets,
        lambda args: f"{{same}}({{x1}}, {{x2}}, {{weight}}, {'{bias}.squeeze(0)' if args.bias else None})",
        options=BIAS,
        **PRODUCTS,
    ),
    layer(
        "embedding",
        table_and_rows,
        embedding,
        paddle=embedding_on_a_copy,
        options={
            "padding_idx": (None,),
            "max_norm": (None, None, None, 1.5),
            "norm_type": (2.0, 1.0),
            "scale_grad_by_freq": (False, False, True),
        },
        excused={"sparse": "it makes the gradient a set of rows, which has no dense values to compare"},
        surrogate_gradient=True,
        unspecified=lambda args: bool(args.max_norm) and is_out_of_scale(args),
    ),
    layer("one_hot", classes, "{same}({x}.long(), {num_classes}).float()", options={"num_classes": (-1,)}, exact=True),
    layer(
        "sequence_mask",
        lengths,
        lambda args: f"(torch.arange({'{maxlen}' if args.maxlen else '{x}.max()'}) < {{x}}[..., None]).to({{dtype}})",
        options={"maxlen": (None,), "dtype": ("int64", "float32", "float64", "int32", "bool")},
        exact=True,
    ),
    layer(
        "scaled_dot_product_attention",
        attention_inputs(heads_first=False),
        lambda args: attention(args, ".transpose(-3, -2)"),
        options={**ATTENTION, "training": (True, False), "enable_gqa": (True, False)},
        excused={"backend": "it only applies to distributed tensors"},
        random=if_dropping,
        normwise=True,
        **PRODUCTS,
    ),
    layer(
        "scaled_dot_product_attention",
        attention_inputs(heads_first=True),
        attention,
        "compat.",
        options={**ATTENTION, "enable_gqa": FLAG},
        random=if_dropping,
        normwise=True,
        **PRODUCTS,
    ),
    layer(
        "cosine_similarity",
        vectors_along_axis,
        "{same}({x1}, {x2}, {axis}, {eps})",
        options={"axis": (1,), "eps": (1e-8, 1e-12)},
        accumulates=True,
        unspecified=has_no_direction,
    ),
    layer(
        "pairwise_distance",
        rows,
        "{same}({x}, {y}, {p}, {epsilon}, {keepdim})",
        options={"p": (2.0, 1.0, 3.0, 0.0, INFINITY), "epsilon": (1e-6, 0.0, 0.5), "keepdim": KEEPDIM},
        **SPREADS,
    ),
]
