"""Recurrent cells, and the layers that run them along a sequence."""

from collections.abc import Iterator
from typing import Any

from strategies.answers.unspecified import ANY_VALUE, is_out_of_scale
from strategies.catalogue.layers.building import (
    STARTING_VALUES,
    assigning,
    built,
    calling,
    keywords,
    loading,
    variables,
)
from strategies.catalogue.references.sequences import scan, step
from strategies.draw.shapes import chance, choice, number
from strategies.draw.spatial import batch_size
from strategies.model.case import Shape
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import FLAG, INDEX, LENGTH, MODE, NUMBER, TENSORS, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.results import Bounds
from strategies.model.source import Source, inlined, source

GATES = {"SimpleRNN": 1, "GRU": 3, "LSTM": 4}
CELLS = {kind: f"paddle.nn.{kind}Cell" for kind in GATES}
SIMPLE_CELLS = {"tanh": "rnn_tanh_cell", "relu": "rnn_relu_cell"}  # PyTorch's, by activation
TYPES: dict[str, Any] = {"weights": TENSORS, "states": TENSORS, "sequence_length": INDEX, "proj_size": LENGTH}


def cell_shapes(kind: str, inputs: int, hidden: int, given: Args) -> dict[str, Shape]:
    """In the order of a cell's parameters."""
    rows, projected = GATES[kind] * hidden, getattr(given, "proj_size", 0)
    shapes: dict[str, Shape] = {"weight_ih": (rows, inputs), "weight_hh": (rows, projected or hidden)}
    shapes |= {name: (rows,) for name in ("bias_ih", "bias_hh") if getattr(given, f"{name}_attr") is None}
    return shapes | ({"weight_ho": (hidden, projected)} if projected else {})


def stack_shapes(kind: str, inputs: int, hidden: int, given: Args, layers: int, directions: int) -> Iterator[Shape]:
    for level in range(layers):
        width = directions * (getattr(given, "proj_size", 0) or hidden) if level else inputs
        for _ in range(directions):
            yield from cell_shapes(kind, width, hidden, given).values()


def drawn_cells(draw: Draw, kind: str, inputs: int, before: Shape, layers: int = 1, directions: int = 1) -> Drawn:
    """`before` has the states' first axes."""
    hidden = number(draw, 1, 3)
    args: Drawn = {name: False if chance(draw, 20) else None for name in BIASES}
    if kind == "LSTM":
        args["proj_size"] = number(draw, 0, hidden - 1) if chance(draw, 35) else 0
    shapes = stack_shapes(kind, inputs, hidden, Args(**args), layers, directions)
    sizes = (args["proj_size"] or hidden, hidden) if kind == "LSTM" else (hidden,)
    states = tuple(Operand((*before, size)) for size in sizes) if chance(draw, 50) else None
    return args | {"weights": tuple(map(Operand, shapes)), "states": states}


def drawn_sequences(draw: Draw) -> tuple[Drawn, int, int]:
    """The arguments, the size of the batch and that of each input."""
    batch, steps, inputs, time_major = batch_size(draw), number(draw, 1, 4), number(draw, 1, 3), chance(draw, 40)
    x = Operand((steps, batch, inputs) if time_major else (batch, steps, inputs))
    lengths = Index((batch,), steps + 1, low=int(not chance(draw, 20)), bounded=False) if chance(draw, 45) else None
    return {"x": x, "time_major": time_major, "sequence_length": lengths}, batch, inputs


def one_step(kind: str) -> Arguments:
    @arguments("x", "weights", rank=2, **TYPES)
    def drawn(draw: Draw) -> Drawn:
        batch, inputs = batch_size(draw), number(draw, 1, 3)
        return {"x": Operand((batch, inputs))} | drawn_cells(draw, kind, inputs, (batch,))

    return drawn


def stacked(kind: str) -> Arguments:
    @arguments("x", "weights", num_layers=NUMBER, rank=3, breaks=("mode",), **TYPES)
    def drawn(draw: Draw) -> Drawn:
        args, batch, inputs = drawn_sequences(draw)
        layers, direction = choice(draw, (1, 1, 2)), choice(draw, STACK["direction"])
        directions = 1 if direction == "forward" else 2
        cells = drawn_cells(draw, kind, inputs, (layers * directions, batch), layers, directions)
        return args | cells | {"num_layers": layers, "direction": direction}

    return drawn


def around_cells(directions: int) -> Arguments:
    @arguments("x", "weights", cell=MODE, rank=3, **TYPES)
    def drawn(draw: Draw) -> Drawn:
        (args, batch, inputs), kind = drawn_sequences(draw), choice(draw, tuple(GATES))
        return args | drawn_cells(draw, kind, inputs, (directions, batch), 1, directions) | {"cell": kind}

    return drawn


def geometry(args: Args, kind: str, layers: int, directions: int) -> tuple[int, int]:
    """The sizes of an input and of the hidden state. It refuses tensors that do not fit each other."""
    inputs, hidden = args.x.shape[-1], args.weights[0].shape[0] // GATES[kind]
    shapes = list(stack_shapes(kind, inputs, hidden, args, layers, directions))
    if [each.shape for each in args.weights] != shapes or not 0 <= getattr(args, "proj_size", 0) < hidden:
        raise ValueError("the weights are not those of such a layer")
    if (args.states and len(args.states) != 1 + (kind == "LSTM")) or (kind != "LSTM" and getattr(args, "proj_size", 0)):
        raise ValueError("only an LSTM has two states, and a projection")
    return inputs, hidden


def constructing(name: str, args: Args, kind: str, options: dict[str, Any], layers: int = 1, ways: int = 1) -> str:
    sizes = dict(zip(("input_size", "hidden_size"), geometry(args, kind, layers, ways), strict=True))
    return calling(name, assigning(sizes), keywords(args, options))


def with_weights(args: Args, constructor: str) -> list[str]:
    """A bias that is switched off is still a parameter, of zeros."""
    naming = "trained = [each for each in layer.parameters() if not each.stop_gradient]"
    return [*built(args, constructor), naming, *loading(variables(args, "weights"), "trained")]


def in_sequence(args: Args, outputs: str) -> str:
    """What stands past the end of a sequence is not documented."""
    if not args.sequence_length:
        return outputs
    steps = f"paddle.arange(x.shape[{int(not args.time_major)}])"
    alive = f"{steps}[:, None] < lengths" if args.time_major else f"{steps} < lengths[:, None]"
    alive = alive.replace("lengths", "sequence_length.astype('int64')")
    return f"{outputs} * ({alive})[..., None].astype(x.dtype)"


def cell_in_torch(args: Args, kind: str) -> str:
    name = SIMPLE_CELLS[getattr(args, "activation", "tanh")] if kind == "SimpleRNN" else f"{kind.lower()}_cell"
    return repr(name)


def next_weights(args: Args, kind: str, weights: Iterator[str]) -> str:
    """Those of one cell, with None for each that it lacks."""
    own = cell_shapes(kind, 1, 1, args)
    every = ("weight_ih", "weight_hh", "bias_ih", "bias_hh", "weight_ho")
    return f"[{', '.join(next(weights) if name in own else 'None' for name in every)}]"


def first_states(args: Args, kind: str, hidden: int, place: str, batch: int) -> str:
    sizes = (args.proj_size or hidden, hidden) if kind == "LSTM" else (hidden,)
    zeros = [f"x.new_zeros({batch}, {size})" for size in sizes]
    return f"[{', '.join([each + place for each in variables(args, 'states')] or zeros)}]"


def scanning(args: Args, kind: str, layers: int, orders: tuple[int, ...]) -> Source:
    """The outputs, and then each kind of final state, with one for each layer and direction."""
    _, hidden = geometry(args, kind, layers, len(orders))
    steps, batch = args.x.shape[:2] if args.time_major else args.x.shape[1::-1]
    lengths = args.sequence_length
    if args.x.rank != 3 or (
        lengths and (lengths.shape != (batch,) or not set(lengths.values) <= set(range(steps + 1)))
    ):
        raise ValueError("these are no sequences")
    if any(each.shape[:-1] != (layers * len(orders), batch) for each in args.states or ()):
        raise ValueError("these are not the states of each cell")
    weights, stacked_cells = iter(variables(args, "weights")), []
    for level in range(layers):
        directions = (
            f"({first_states(args, kind, hidden, f'[{n}]', batch)}, {next_weights(args, kind, weights)}, {order})"
            for n, order in enumerate(orders, level * len(orders))
        )
        stacked_cells.append(f"[{', '.join(directions)}]")
    return inlined(scan, cell=cell_in_torch(args, kind), layers=f"[{', '.join(stacked_cells)}]")


def own_options(kind: str) -> dict[str, tuple[Any, ...]]:
    if kind == "LSTM":
        return BIASES | {"proj_size": (0,)}
    return BIASES | {"activation": tuple(SIMPLE_CELLS)} if kind == "SimpleRNN" else BIASES


def recurrent(name: str, strategy: Arguments, paddle: Spelling, torch: Spelling, **traits: Any) -> Operator:
    return Operator(f"nn.{name}", "recurrent", strategy, torch, paddle, builds=True, **MANY_STEPS, **traits)


def cell(kind: str) -> Operator:
    def paddle(args: Args) -> Source:
        states = f", ({', '.join(variables(args, 'states'))})" if args.states else ""
        steps = with_weights(args, constructing("{same}", args, kind, own_options(kind)))
        return source(*steps, f"output, after = layer({{x}}{states})", "output.clone(), *paddle.utils.flatten(after)")

    def torch(args: Args) -> Source:
        batch, _ = args.x.shape
        states = first_states(args, kind, geometry(args, kind, 1, 1)[1], "", batch)
        weights = next_weights(args, kind, iter(variables(args, "weights")))
        after = inlined(step, cell=cell_in_torch(args, kind), states=states, weights=weights)
        return source(*after.assigned_to("after"), "after[0], *after")

    options = own_options(kind) | {"states": (None,)}
    return recurrent(f"{kind}Cell", one_step(kind), paddle, torch, options=options, excused=WEIGHTS)


def orders_of(args: Args) -> tuple[int, ...]:
    return {"forward": (1,), "bidirect": (1, -1), "bidirectional": (1, -1)}[args.direction]


def if_dropping(args: Args) -> Bounds | None:
    return ANY_VALUE if args.dropout and args.training and args.num_layers > 1 else None


def stack(kind: str) -> Operator:
    def paddle(args: Args) -> Source:
        options, ways = own_options(kind) | STACK, 1 if args.direction == "forward" else 2
        steps = with_weights(args, constructing("{same}", args, kind, options, args.num_layers, ways))
        states = f"({', '.join(variables(args, 'states'))})" if args.states else None
        call = f"outputs, finals = layer({{x}}, {states}, {{sequence_length}})"
        return source(*steps, call, f"{in_sequence(args, 'outputs')}, *paddle.utils.flatten(finals)")

    return recurrent(
        kind,
        stacked(kind),
        paddle,
        lambda args: scanning(args, kind, args.num_layers, orders_of(args)),
        options=own_options(kind) | STACK | SEQUENCES | {"training": (True, False)},
        excused=WEIGHTS,
        random=if_dropping,
    )


def around(name: str, cells: tuple[str, ...], **options: tuple[Any, ...]) -> Operator:
    own = options | {"time_major": FLAG}

    def paddle(args: Args) -> Source:
        cell_options = BIASES | {"proj_size": (0,)}
        made = constructing(CELLS[args.cell], args, args.cell, cell_options, 1, len(cells))
        steps = with_weights(args, calling("{same}", [f"{each}={made}" for each in cells], keywords(args, own)))
        states = [f"({', '.join(f'{each}[{n}]' for each in variables(args, 'states'))})" for n in range(len(cells))]
        first = f"({', '.join(states)})" if args.states else None
        call = f"outputs, finals = layer({{x}}, {first}, {{sequence_length}})"
        by_kind = f"zip(*map(paddle.utils.flatten, {'finals' if len(cells) > 1 else '[finals]'}))"
        return source(*steps, call, f"{in_sequence(args, 'outputs')}, *map(paddle.stack, {by_kind})")

    def torch(args: Args) -> Source:
        return scanning(args, args.cell, 1, (1, -1) if len(cells) > 1 else (-1,) if args.is_reverse else (1,))

    given = {"cell": tuple(GATES), "proj_size": (0,), **BIASES, **SEQUENCES}
    return recurrent(name, around_cells(len(cells)), paddle, torch, options=own | given)


BIASES: dict[str, tuple[Any, ...]] = {"bias_ih_attr": (None,), "bias_hh_attr": (None,)}
SEQUENCES = {"states": (None,), "sequence_length": (None,)}
STACK: dict[str, tuple[Any, ...]] = {
    "num_layers": (1,),
    "direction": ("forward", "forward", "bidirect", "bidirectional"),
    "time_major": FLAG,
    "dropout": (0.0, 0.0, 0.5),
}
WEIGHTS = dict.fromkeys(("weight_ih_attr", "weight_hh_attr"), STARTING_VALUES)
MANY_STEPS: dict[str, Any] = {
    "dtypes": ("float32", "float64"),
    "accumulates": True,
    "normwise": True,
    "unspecified": is_out_of_scale,
}

OPERATORS = [
    *(cell(kind) for kind in GATES),
    *(stack(kind) for kind in GATES),
    around("RNN", ("cell",), is_reverse=FLAG),
    around("BiRNN", ("cell_fw", "cell_bw")),
]
