"""Attention, and the transformer's layers. The reference is their formula, written out in PyTorch."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from strategies.answers.unspecified import ANY_VALUE, is_out_of_scale, operands_of
from strategies.catalogue.layers.building import STARTING_VALUES, assigning, built, calling, keywords
from strategies.catalogue.layers.recurrent import MANY_STEPS
from strategies.catalogue.references.sequences import affines, attend, transformer_stacks
from strategies.draw.shapes import chance, choice, number
from strategies.draw.spatial import batch_size
from strategies.model.case import Shape
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import FLAG, NUMBER, TENSOR, TENSORS, Args, Type
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Mask, Operand
from strategies.model.results import Bounds
from strategies.model.source import Source, inlined, source

MODERATE = 16  # past this, the last digit of a score decides which key wins
ANY_MASK = Type("tensor", ("data", "mask"))
MASKS = ("attn_mask", "src_mask", "tgt_mask", "memory_mask")
# What a transformer is made of: for each stack, the names of its input and of the masks of its attentions.
ENCODER, DECODER = ("src", "src_mask"), ("tgt", "tgt_mask", "memory_mask")


def linear_shapes(given: Args, *sizes: Shape) -> Iterator[Shape]:
    for inputs, outputs in sizes:
        yield from [(inputs, outputs), (outputs,)][: 1 + (given.bias_attr is None)]


def stack_shapes(given: Args, width: int, inner: int, stack: Sequence[str], has_norm: bool) -> Iterator[Shape]:
    """In the order of the parameters: each layer's attentions, its two linear layers and its norms."""
    for _ in range(getattr(given, "num_layers", 1)):
        yield from linear_shapes(given, *[(width, width)] * 4 * (len(stack) - 1), (width, inner), (inner, width))
        yield from [(width,)] * 2 * len(stack)
    yield from [(width,)] * 2 * has_norm


def small_weights(shapes: Iterable[Shape]) -> tuple[Operand, ...]:
    """As large as the inputs, they would leave each softmax with one 1 and nothing else."""
    return tuple(Operand(shape, structure=lambda values: values / 4) for shape in shapes)


def drawn_mask(draw: Draw, *scores: int) -> Mask | Operand | None:
    shape = tuple(1 if place < 2 and chance(draw, 40) else size for place, size in enumerate(scores))
    shape = shape[2:] if chance(draw, 30) else shape
    return choice(draw, (None, None, Mask(shape), Operand(shape)))


@arguments(
    "query",
    "weights",
    "num_heads",
    weights=TENSORS,
    num_heads=NUMBER,
    key=TENSOR,
    value=TENSOR,
    attn_mask=ANY_MASK,
    rank=3,
)
def queries_and_keys(draw: Draw) -> Drawn:
    batch, heads, queries = batch_size(draw), number(draw, 1, 2), number(draw, 1, 3)
    width, on_itself = heads * number(draw, 1, 2), chance(draw, 50)
    keys, *sizes = (queries, width, width) if on_itself else (number(draw, 1, 3) for _ in range(3))
    args: Drawn = {"bias_attr": False if chance(draw, 30) else None, "cached": on_itself and chance(draw, 40)}
    shapes = linear_shapes(Args(**args), *((size, width) for size in (width, *sizes, width)))
    return args | {
        "query": Operand((batch, queries, width)),
        **{
            name: None if on_itself else Operand((batch, keys, n))
            for name, n in zip(("key", "value"), sizes, strict=True)
        },
        "weights": small_weights(shapes),
        "num_heads": heads,
        "attn_mask": None if args["cached"] else drawn_mask(draw, batch, heads, queries, keys),
    }


def sequences(stacks: Sequence[Sequence[str]], repeats: bool) -> Arguments:
    inputs = [stack[0] for stack in stacks] + (["memory"] if stacks == [DECODER] else [])
    types: dict[str, Any] = dict.fromkeys(MASKS, ANY_MASK) | dict.fromkeys(("nhead", "dim_feedforward"), NUMBER)

    @arguments(*inputs, "weights", "nhead", "dim_feedforward", weights=TENSORS, rank=3, **types)
    def drawn(draw: Draw) -> Drawn:
        batch, heads, inner = batch_size(draw), number(draw, 1, 2), number(draw, 1, 3)
        width, lengths = choice(draw, (4, 3) if heads == 1 else (4,)), {name: number(draw, 1, 3) for name in inputs}
        args: Drawn = {"bias_attr": False if chance(draw, 30) else None, "nhead": heads, "dim_feedforward": inner}
        args |= {"num_layers": choice(draw, (1, 1, 2))} if repeats else {}
        args |= {"norm": chance(draw, 40)} if repeats and len(stacks) == 1 else {}
        args |= {"cached": chance(draw, 30)} if len(stacks) == 1 else {}
        args["normalize_before"] = chance(draw, 50)
        shapes = all_shapes(Args(**args), width, stacks)
        for name, own, *others in stacks:
            args[own] = None if args.get("cached") else drawn_mask(draw, batch, heads, lengths[name], lengths[name])
            keys = lengths.get("memory", lengths[inputs[0]])
            args |= {
                mask: None if args.get("cached") else drawn_mask(draw, batch, heads, lengths[name], keys)
                for mask in others
            }
        tensors = {name: Operand((batch, length, width)) for name, length in lengths.items()}
        return tensors | {"weights": small_weights(shapes)} | args

    return drawn


def has_last_norm(args: Args, stacks: Sequence[Sequence[str]]) -> bool:
    return len(stacks) > 1 or getattr(args, "norm", False)


def all_shapes(args: Args, width: int, stacks: Sequence[Sequence[str]]) -> list[Shape]:
    norm = has_last_norm(args, stacks)
    return [shape for stack in stacks for shape in stack_shapes(args, width, args.dim_feedforward, stack, norm)]


def refuse_unless_it_fits(args: Args, width: int, heads: int, shapes: Sequence[Shape]) -> None:
    if [each.shape for each in args.weights] != list(shapes) or heads < 1 or not width or width % heads:
        raise ValueError("the weights are not those of such a layer")
    if getattr(args, "cached", False) and any(getattr(args, name, None) for name in (*MASKS, "key", "value")):
        raise ValueError("a cache stands for the causal mask of a sequence on itself")


def own_mask(args: Args, sequence: str, mask: str) -> str:
    """Of a sequence's attention on itself."""
    if getattr(args, "cached", False):
        return f"torch.ones({sequence}.size(1), {sequence}.size(1), dtype=torch.bool).tril()"
    return f"{{{mask}}}"


def attention_sizes(args: Args) -> dict[str, int]:
    _, _, width = args.query.shape
    if bool(args.key) != bool(args.value):
        raise ValueError("keys and values come together")
    others = {"kdim": args.key.shape[2], "vdim": args.value.shape[2]} if args.key else {}
    sizes = (width, *(others.values() or (width, width)), width)
    refuse_unless_it_fits(args, width, args.num_heads, list(linear_shapes(args, *((n, width) for n in sizes))))
    return {"embed_dim": width, **others}


def attention_in_torch(args: Args) -> Source:
    attention_sizes(args)
    key, value = ("key", "value") if args.key else ("query", "query")
    projections = inlined(affines, weights="iter({weights})", count=4, has_bias=args.bias_attr is None)
    mask = own_mask(args, "query", "attn_mask")
    call = inlined(attend, key=key, value=value, mask=mask, heads="{num_heads}", projections=projections)
    return call if args.need_weights and not args.cached else call.giving(f"{call.result}[0]")


def one_by_one(sequence: str, cache: str, rest: str = "") -> Source:
    """With its cache, a layer gives for each place what it would give under a causal mask."""
    step = f"output, *_, cache = layer({sequence}[:, t : t + 1]{rest}, cache=cache)"
    loop = f"for t in range({sequence}.shape[1]):\n    {step}\n    outputs.append(output)"
    return source(f"outputs, cache = [], layer.gen_cache({cache})", loop, "paddle.concat(outputs, 1)")


def attention_in_paddle(args: Args) -> Source:
    sizes = assigning(attention_sizes(args) | {"num_heads": "{num_heads}"})
    steps = built(args, calling("{same}", sizes, keywords(args, ATTENTION)), "weights")
    call = source(calling("layer", ["query"], keywords(args, ATTENDED)))
    return (one_by_one("query", "query") if args.cached else call).after(*steps)


def width_of(args: Args, stacks: Sequence[Sequence[str]]) -> int:
    _, _, width = getattr(args, stacks[0][0]).shape
    refuse_unless_it_fits(args, width, args.nhead, all_shapes(args, width, stacks))
    return int(width)


def transformer_in_torch(args: Args, stacks: Sequence[Sequence[str]]) -> Source:
    width_of(args, stacks)
    inputs = (
        f"({name}, [{', '.join([own_mask(args, name, mask), *(f'{{{each}}}' for each in on_the_memory)])}])"
        for name, mask, *on_the_memory in stacks
    )
    return inlined(
        transformer_stacks,
        stacks=f"[{', '.join(inputs)}]",
        weights="iter({weights})",
        layers=getattr(args, "num_layers", 1),
        activation=ACTIVATIONS[args.activation],
        has_bias=args.bias_attr is None,
        has_last_norm=has_last_norm(args, stacks),
        epsilon="{layer_norm_eps}" if len(stacks) == 1 else 1e-5,
        memory="memory" if stacks[0] == DECODER else None,
    )


def transformer_in_paddle(args: Args, stacks: Sequence[Sequence[str]], part: str) -> Source:
    width, (name, *masks) = width_of(args, stacks), stacks[0]
    sizes = assigning({"d_model": width, "nhead": "{nhead}", "dim_feedforward": "{dim_feedforward}"})
    if len(stacks) > 1:
        sizes += ("num_encoder_layers={num_layers}", "num_decoder_layers={num_layers}")
    each_layer = f"paddle.nn.Transformer{part.title()}Layer" if part else "{same}"
    constructor = calling(each_layer, sizes, keywords(args, LAYERS | (EPSILON if len(stacks) == 1 else {})))
    if part:
        norm = [f"norm=paddle.nn.LayerNorm({width})"] if args.norm else []
        constructor = calling("{same}", [f"{part}_layer={constructor}", "num_layers={num_layers}"], norm)
    given = ["src", "tgt"] if len(stacks) > 1 else [name, "memory"][: len(masks)]
    call = source(calling("layer", given, keywords(args, {mask: (None,) for stack in stacks for mask in stack[1:]})))
    if getattr(args, "cached", False):
        call = one_by_one(name, given[-1], ", memory" if "memory" in given else "")
    return call.after(*built(args, constructor, "weights"))


def if_dropping(args: Args) -> Bounds | None:
    rates = (getattr(args, name, None) for name in ("dropout", "attn_dropout", "act_dropout"))
    return ANY_VALUE if args.training and any(rates) else None


def is_open(args: Args) -> bool:
    """Paddle masks by adding a large number, and does not say what a row gives in which all is masked."""
    masks = (mask for name in MASKS if (mask := getattr(args, name, None)) and mask.role == "mask" and mask.rank)
    is_saturated = any((abs(operand.values) > MODERATE).any() for operand in operands_of(args))
    return is_saturated or is_out_of_scale(args, power=4) or not all(mask.values.any(-1).all() for mask in masks)


def attention(name: str, strategy: Arguments, paddle: Spelling, torch: Spelling, **traits: Any) -> Operator:
    traits = {**MANY_STEPS, "unspecified": is_open, "random": if_dropping, "constants": MASKS, **traits}
    traits["options"] |= {"training": (True, False, False)}
    return Operator(f"nn.{name}", "attention", strategy, torch, paddle, builds=True, **traits)


def transformer(name: str, stacks: list[Sequence[str]], part: str = "", **traits: Any) -> Operator:
    """`part` is "encoder" or "decoder" for a stack of such layers."""
    repeats = bool(part) or len(stacks) > 1
    options = LAYERS | {mask: (None,) for stack in stacks for mask in stack[1:]}
    options |= {"num_layers": (1,)} if repeats else {}
    options |= {"cached": FLAG, **EPSILON} if len(stacks) == 1 else {}
    return attention(
        name,
        sequences(stacks, repeats),
        lambda args: transformer_in_paddle(args, stacks, part),
        lambda args: transformer_in_torch(args, stacks),
        options=options | ({"norm": FLAG} if part else {}),
        **traits,
    )


ACTIVATIONS = {name: f"torch.nn.functional.{name}" for name in ("relu", "gelu")}
ATTENTION: dict[str, tuple[Any, ...]] = {"dropout": (0.0, 0.0, 0.5), "need_weights": FLAG, "bias_attr": (None,)}
ATTENDED: dict[str, tuple[Any, ...]] = dict.fromkeys(("key", "value", "attn_mask"), (None,))
LAYERS: dict[str, tuple[Any, ...]] = {
    "dropout": (0.1, 0.0, 0.0),
    "activation": tuple(ACTIVATIONS),
    **dict.fromkeys(("attn_dropout", "act_dropout"), (None, None, None, 0.0, 0.5)),
    "normalize_before": FLAG,
    "bias_attr": (None,),
}
EPSILON: dict[str, tuple[Any, ...]] = {"layer_norm_eps": (1e-5, 2**-10)}
WEIGHT_ATTR = {"weight_attr": STARTING_VALUES}
OWN_STACKS = dict.fromkeys(("custom_encoder", "custom_decoder"), "it is a layer of the user's, and only gets called")

OPERATORS = [
    attention(
        "MultiHeadAttention",
        queries_and_keys,
        attention_in_paddle,
        attention_in_torch,
        options=ATTENTION | ATTENDED | {"cached": FLAG},
        excused=WEIGHT_ATTR,
    ),
    transformer("TransformerEncoderLayer", [ENCODER], excused=WEIGHT_ATTR),
    transformer("TransformerDecoderLayer", [DECODER], excused=WEIGHT_ATTR),
    transformer("TransformerEncoder", [ENCODER], "encoder"),
    transformer("TransformerDecoder", [DECODER], "decoder"),
    transformer("Transformer", [ENCODER, DECODER], excused=WEIGHT_ATTR | OWN_STACKS),
]
