"""Messages along the edges of a graph, segments of rows, and the sampling of neighbours."""

from collections.abc import Callable
from typing import Any

import numpy as np

from strategies.answers.unspecified import ANY_VALUE, is_out_of_scale
from strategies.catalogue.references import graphs
from strategies.draw.shapes import broadcastable_to, chance, choice, number, shape, size
from strategies.model.dtypes import Values
from strategies.model.index_bounds import below, into
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import FLAG, INDEX, LENGTH, NUMBER, Args, index_within
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.results import Bounds
from strategies.model.source import Source, inlined, source

REDUCTIONS = {"sum": "sum", "mean": "mean", "max": "amax", "min": "amin"}
MESSAGES = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
NODE = index_within(lambda a: into(a.x, 0))
DESTINATION = index_within(lambda a: below(min(getattr(a, "out_size", None) or a.x.shape[0], a.x.shape[0])))


def edges(second: str = "") -> Arguments:
    """`second` says whether `y` has a row for each "edge" or each "node"."""
    operands = ("x", "y") if second else ("x",)

    @arguments(
        *operands,
        "src_index",
        "dst_index",
        src_index=NODE,
        dst_index=DESTINATION,
        out_size=LENGTH,
        rank=2,
        breaks=("index", "mode"),
    )
    def drawn(draw: Draw) -> Drawn:
        nodes, count, features = number(draw, 1, 4), size(draw), shape(draw, 1, 2, wide=False)
        out_size = number(draw, 1, 5) if second != "node" and chance(draw, 35) else None
        args = {"x": Operand((nodes, *features))}
        if second:
            args["y"] = Operand((count if second == "edge" else nodes, *(broadcastable_to(draw, features) or (1,))))
        indices = {"src_index": Index((count,), nodes), "dst_index": Index((count,), out_size or nodes)}
        return args | indices | ({} if second == "node" else {"out_size": out_size})

    return drawn


@arguments("data", "segment_ids", segment_ids=index_within(lambda a: into(a.data, 0)))
def segments(draw: Draw) -> Drawn:
    data = shape(draw, 1, 3)
    return {"data": Operand(data), "segment_ids": Index(data[:1], number(draw, 1, 4), bounded=False)}


def gathered(messages: str, index: str, rows: str, reduction: str) -> Source:
    return inlined(graphs.gathered, messages=messages, index=index, rows=rows, reduction=repr(REDUCTIONS[reduction]))


def rows_of(name: str, index: str) -> str:
    return f"{{{name}}}.index_select(0, {{{index}}})"


def message(args: Args, first: str, second: str) -> str:
    """The features broadcast, and the rows do not."""
    if len(args.src_index.values) != len(args.dst_index.values) or args.x.rank < 2 or args.y.rank < 2:
        raise ValueError("these are no edges with features")
    left, right = (f"[:{', None' * max(more, 0)}]" for more in (args.y.rank - args.x.rank, args.x.rank - args.y.rank))
    rounding = ", rounding_mode='trunc'" if "int" in args.x.dtype else ""
    if args.message_op == "div":
        return f"torch.div({first}{left}, {second}{right}{rounding})"
    return f"{first}{left} {MESSAGES[args.message_op]} {second}{right}"


def received(args: Args, messages: str, reduction: str) -> Source:
    return gathered(messages, "{dst_index}", "{out_size}" if args.out_size else "len(x)", reduction)


def with_edge_features(args: Args) -> Source:
    if args.y.shape[0] != args.src_index.size:
        raise ValueError("each edge has one row")
    return received(args, message(args, rows_of("x", "src_index"), "{y}"), args.reduce_op)


def rounds_or_overflows(args: Args) -> bool:
    """How the mean or the quotient of integers is rounded is not documented."""
    first = next(iter(vars(args).keys() & {"x", "data"}))
    divides = {"mean", "div"} & {getattr(args, name, "") for name in ("reduce_op", "pool_type", "message_op")}
    return is_out_of_scale(args) or (bool(divides) and "int" in getattr(args, first).dtype)


def ascending(values: Values, _: Args) -> Values:
    return np.asarray(np.sort(np.abs(values), axis=None).reshape(values.shape))


def geometric(name: str, strategy: Arguments, torch: Spelling = "", **traits: Any) -> Operator:
    traits = {"accumulates": True, "unspecified": rounds_or_overflows, "eager_only": True, **traits}
    return Operator(name if "." in name else f"geometric.{name}", "geometric", strategy, torch, **traits)


def picks_among_ties(args: Args) -> bool:
    return bool({"max", "min"} & {getattr(args, name, "") for name in ("reduce_op", "pool_type")}) and (
        len(set(edges := args.src_index.values.tolist())) < len(edges)
        or len(np.unique(args.x.values)) < args.x.size
        or hasattr(args, "y")
        or not args.x.values.all()
    )


def segment(name: str) -> Operator:
    def is_open(args: Args) -> bool:
        return is_out_of_scale(args) or (name == "mean" and "int" in args.data.dtype)

    return geometric(
        f"segment_{name}",
        segments,
        gathered("{data}", "{segment_ids}", "int(segment_ids.max()) + 1", name),
        aliases=(f"incubate.segment_{name}",),
        domains={"segment_ids": ascending},
        unspecified=is_open,
        selects=name in ("max", "min"),
        no_derivative=lambda args: name in ("max", "min") and not args.data.values.all(),  # PyTorch ties with its zeros
    )


def adding_up_to(total: Callable[[Args], int]) -> Callable[[Values, Args], Values]:
    def domain(values: Values, args: Args) -> Values:
        ends = np.minimum(np.cumsum(np.abs(values)), total(args))
        ends[-1] = total(args)
        return np.asarray(np.diff(ends, prepend=0).reshape(values.shape))

    return domain


def distinct(values: Values, _: Args) -> Values:
    return values if len(np.unique(values)) == values.size else np.arange(values.size).reshape(values.shape)


@arguments("x", "neighbors", "count", x=INDEX, neighbors=INDEX, count=INDEX, has_operands=False)
def nodes_and_neighbours(draw: Draw) -> Drawn:
    nodes = number(draw, 1, 4)
    count = Index((nodes,), 4, dtype="int32")
    return {"x": Index((nodes,), 9, distinct_along=0), "neighbors": Index((size(draw),), 9), "count": count}


@arguments(
    "row",
    "colptr",
    "input_nodes",
    row=INDEX,
    colptr=INDEX,
    input_nodes=index_within(lambda a: below(a.colptr.shape[0] - 1)),
    sample_size=NUMBER,
    eids=INDEX,
    has_operands=False,
    breaks=("index",),
)
def columns_and_nodes(draw: Draw) -> Drawn:
    nodes, count = number(draw, 1, 4), number(draw, 1, 8)
    row, colptr = Index((count,), nodes, bounded=False), Index((nodes + 1,), count + 1, bounded=False)
    return {
        "row": row,
        "colptr": colptr,
        "input_nodes": Index((size(draw),), nodes),
        "sample_size": choice(draw, (-1, 1, 2, 9)),
        "return_eids": (with_ids := chance(draw, 50)),
        "eids": Index((count,), 99, bounded=False) if with_ids else None,
    }


def column_starts(values: Values, args: Args) -> Values:
    starts = np.minimum(ascending(values, args), args.row.size).ravel()
    starts[0], starts[-1] = 0, args.row.size
    return np.asarray(starts.reshape(values.shape))


def if_too_many(args: Args) -> Bounds | None:
    if not 0 <= args.sample_size < np.diff(args.colptr.values).max(initial=0):
        return None
    return (args.row.values.min(), args.row.values.max()) if args.row.size else ANY_VALUE


FOR_A_GPU = "it is a buffer that only the GPU's kernel uses"
BUFFERS = dict.fromkeys(("value_buffer", "index_buffer"), FOR_A_GPU)
REINDEXING: dict[str, Any] = {
    "numpy": lambda _: inlined(graphs.reindexed),
    "domains": {"x": distinct, "count": adding_up_to(lambda args: args.neighbors.size)},
    "unspecified": None,
}
SAMPLING: dict[str, Any] = {
    "numpy": lambda _: inlined(graphs.first_neighbours),
    "options": {"sample_size": (-1,), "eids": (None,), "return_eids": FLAG},
    "domains": {"colptr": column_starts},
    "random": if_too_many,
    "unspecified": None,
}
RECEIVING = {"reduce_op": tuple(REDUCTIONS), "out_size": (None,)}

OPERATORS = [
    geometric(
        "send_u_recv",
        edges(),
        lambda args: received(args, rows_of("x", "src_index"), args.reduce_op),
        options=RECEIVING,
        no_derivative=picks_among_ties,
    ),
    geometric(
        "incubate.graph_send_recv",
        edges(),
        lambda args: received(args, rows_of("x", "src_index"), args.pool_type),
        options={"pool_type": tuple(REDUCTIONS), "out_size": (None,)},
        no_derivative=picks_among_ties,
    ),
    geometric(
        "send_ue_recv",
        edges("edge"),
        with_edge_features,
        options={"message_op": tuple(MESSAGES), **RECEIVING},
        no_derivative=picks_among_ties,
    ),
    geometric(
        "send_uv",
        edges("node"),
        lambda args: message(args, rows_of("x", "src_index"), rows_of("y", "dst_index")),
        options={"message_op": tuple(MESSAGES)},
    ),
    *(segment(name) for name in REDUCTIONS),
    geometric("reindex_graph", nodes_and_neighbours, excused=BUFFERS, **REINDEXING),
    geometric(
        "reindex_heter_graph",
        nodes_and_neighbours,
        paddle="{same}({x}, [{neighbors}], [{count}])",
        excused=BUFFERS,
        **REINDEXING,
    ),
    geometric(
        "incubate.graph_reindex",
        nodes_and_neighbours,
        excused=BUFFERS | {"flag_buffer_hashtable": FOR_A_GPU},
        **REINDEXING,
    ),
    geometric(
        "sample_neighbors", columns_and_nodes, excused={"perm_buffer": FOR_A_GPU}, is_idle=lambda _: True, **SAMPLING
    ),
    geometric(
        "weighted_sample_neighbors",
        columns_and_nodes,
        paddle=source(
            "weights = row.astype('float32') + 1",
            "{same}(row, colptr, edge_weight=weights, input_nodes=input_nodes, sample_size={sample_size},"
            " eids={eids}, return_eids={return_eids})",
        ),
        builds=True,
        **SAMPLING,
    ),
    geometric(
        "incubate.graph_sample_neighbors",
        columns_and_nodes,
        excused=dict.fromkeys(("perm_buffer", "flag_perm_buffer"), FOR_A_GPU),
        **SAMPLING,
    ),
]
