"""Functions for one kind of model each: trees of classes, transducers, beams, and fractional pooling."""

import math

import numpy as np

from strategies.answers.unspecified import ANY_VALUE, is_immoderate, is_out_of_scale
from strategies.catalogue.nn.losses import UNREDUCED, loss, reduced
from strategies.catalogue.nn.pooling import MAXIMA, with_mask
from strategies.catalogue.references.losses import hsigmoid_loss, npair_loss, rnnt_losses
from strategies.catalogue.references.sequences import gather_tree
from strategies.draw.shapes import chance, choice, number, shape
from strategies.draw.spatial import batch_size, channel_count
from strategies.model.case import Tensor
from strategies.model.dtypes import Values
from strategies.model.index_bounds import below
from strategies.model.operator import Operator
from strategies.model.parameter_types import FLAG, INDEX, LENGTH, NUMBER, SHAPE, TENSOR, WINDOW, Args, index_within
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.results import Bounds
from strategies.model.source import Source, inlined, source


@arguments(
    "input", "label", "num_classes", "weight",
    label=index_within(lambda a: below(a.num_classes)), num_classes=LENGTH, bias=TENSOR, rank=2, breaks=("index",),
    path_table=index_within(lambda a: below(a.weight.shape[0])), path_code=index_within(lambda _: below(2)),
)  # fmt: skip
def rows_and_tree(draw: Draw) -> Drawn:
    rows, width, classes = batch_size(draw), number(draw, 1, 3), choice(draw, (4, 4, 8, 3, 5))
    path, is_custom = (rows, number(draw, 1, 3)), chance(draw, 30)
    return {
        "input": Operand((rows, width)),
        "label": Index((rows, 1), classes, dtype="int64"),
        "num_classes": classes,
        "weight": Operand((classes - 1, width)),
        "bias": Operand((classes - 1, 1)) if chance(draw, 50) else None,
        "path_table": Index(path, classes - 1, dtype="int64") if is_custom else None,
        "path_code": Index(path, 2, dtype="int64", bounded=False) if is_custom else None,
    }


def along_the_tree(args: Args) -> Source:
    if args.path_table and args.path_code:
        if args.path_table.values.min(initial=0) < 0 or not np.isin(args.path_code.values, (0, 1)).all():
            raise ValueError("a path is documented to hold nodes, and its code bits")
        return inlined(hsigmoid_loss)
    labels, has_a_part = args.label.values, args.path_table or args.path_code
    if (
        has_a_part
        or len(args.weight.values) != args.num_classes - 1
        or not np.isin(labels, range(args.num_classes)).all()
    ):
        raise ValueError("there is no such tree")
    return inlined(hsigmoid_loss)


@arguments("anchor", "positive", "labels", labels=index_within(lambda _: below(3)), rank=2)
def pairs_and_labels(draw: Draw) -> Drawn:
    rows = shape(draw, 2, 2, wide=False)
    return {
        "anchor": Operand(rows),
        "positive": Operand(rows),
        "labels": Index(rows[:1], 3, dtype="int64", bounded=False),
    }


@arguments(
    "input", "label", "input_lengths", "label_lengths",
    label=index_within(lambda a: below(a.input.shape[3], low=1)), input_lengths=INDEX, label_lengths=INDEX,
    rank=4, breaks=("mode",),
)  # fmt: skip
def lattices(draw: Draw) -> Drawn:
    batch, steps, longest, classes = (number(draw, low, 3) for low in (1, 1, 1, 2))
    blank = choice(draw, (0, classes - 1))
    return {
        "input": Operand((batch, steps, longest + 1, classes)),
        "label": Index((batch, longest), classes - bool(blank), low=int(not blank), dtype="int32"),
        "input_lengths": Index((batch,), steps + 1, low=1, dtype="int32"),
        "label_lengths": Index((batch,), longest + 1, low=1, dtype="int32"),
        "blank": blank,
    }


def up_to(values: Values, sequences: Tensor) -> Values:
    """The longest fills its axis."""
    longest = sequences.shape[1] if sequences.rank > 1 else 1
    return np.where(values == values.max(), longest, values.clip(1, longest))


def is_no_lattice(args: Args) -> bool:
    labels = args.label.values
    return is_immoderate(args) or bool(((labels == args.blank) | (labels < 0) | (labels >= args.input.shape[-1])).any())


def fractions(axes: int) -> Arguments:
    @arguments("x", "output_size", output_size=SHAPE, kernel_size=WINDOW, rank=axes + 2)
    def drawn(draw: Draw) -> Drawn:
        kernel, wanted = choice(draw, (None, 1, 2, 2)), tuple(number(draw, 2, 3) for _ in range(axes))
        sizes = tuple(each + (kernel or 1) + number(draw, 0, 6 - 2 * axes + 1) for each in wanted)
        return {
            "x": Operand((batch_size(draw), channel_count(draw), *sizes)),
            "output_size": wanted,
            "kernel_size": kernel,
        }

    return drawn


def fractional_pooling(axes: int) -> Operator:
    def torch(args: Args) -> Source:
        if not args.kernel_size:
            wanted = f"torch.nn.functional.adaptive_max_pool{axes}d", "{x}, {output_size}"
        else:
            draws = f"_random_samples=x.new_full([*x.shape[:2], {axes}], {{random_u}} or 0.5)"
            wanted = "{same}", f"{{x}}, {{kernel_size}}, {{output_size}}, {draws}"
        return with_mask(*wanted) if args.return_mask else source("{}({})".format(*wanted))

    def bounds(args: Args) -> Bounds | None:
        """Only with a kernel does `random_u` say where each window lies."""
        if args.kernel_size and args.random_u:
            return None
        return (args.x.values.real.min(), args.x.values.real.max()) if args.x.size else ANY_VALUE

    return Operator(
        f"nn.functional.fractional_max_pool{axes}d",
        "pooling",
        fractions(axes),
        torch,
        options={"kernel_size": (None,), "random_u": (None, 0.25, 0.25, 0.75), "return_mask": FLAG},
        random=bounds,
        unspecified=is_out_of_scale,
        eager_only=True,
        **MAXIMA,
    )


@arguments(
    "ids",
    "parents",
    ids=INDEX,
    parents=index_within(lambda a: below(a.ids.shape[2])),
    has_operands=False,
    rank=3,
    breaks=("index",),
)
def beams(draw: Draw) -> Drawn:
    sizes = shape(draw, 3, 3, wide=False)
    return {"ids": Index(sizes, 9, bounded=False), "parents": Index(sizes, sizes[2])}


@arguments(
    "x", "index_num", "nshards", "shard_id",
    x=index_within(lambda a: below(a.index_num)), index_num=NUMBER, nshards=NUMBER, shard_id=NUMBER,
    has_operands=False, rank=2, breaks=("index",),
)  # fmt: skip
def indices_and_shard(draw: Draw) -> Drawn:
    count, shards = number(draw, 1, 9), number(draw, 1, 3)
    x = Index((*shape(draw, 1, 2), 1), count)
    return {"x": x, "index_num": count, "nshards": shards, "shard_id": number(draw, 0, shards - 1)}


def sharded(args: Args) -> str:
    if not ((args.x.values >= 0) & (args.x.values < args.index_num)).all() or args.x.shape[-1] != 1:
        raise ValueError("these are no indices below that number")
    size = math.ceil(args.index_num / args.nshards)
    return f"torch.where(x // {size} == {{shard_id}}, x % {size}, {{ignore_value}})"


@arguments(
    "label", "num_classes", "num_samples",
    label=index_within(lambda a: below(a.num_classes)), num_classes=NUMBER, num_samples=NUMBER, has_operands=False,
)  # fmt: skip
def labels_and_counts(draw: Draw) -> Drawn:
    classes = number(draw, 1, 6)
    return {
        "label": Index((number(draw, 1, 5),), classes),
        "num_classes": classes,
        "num_samples": number(draw, 1, classes),
    }


CENTRES_IN_PADDLE = source(
    "places, centres = {same}({label}, {num_classes}, {num_samples}, group=False)",
    "centres[places], paddle.unique(centres).numel()",
)
CENTRES = "label, torch.tensor(max({num_samples}, len(label.unique())))"

OPERATORS = [
    loss(
        "hsigmoid_loss",
        rows_and_tree,
        along_the_tree,
        options={**UNREDUCED, **dict.fromkeys(("bias", "path_table", "path_code"), (None,))},
        excused={"is_sparse": "it makes the gradient a set of rows, which has no dense values to compare"},
        constants=(),
        eager_only=True,
    ),
    loss(
        "npair_loss",
        pairs_and_labels,
        lambda _: inlined(npair_loss),
        options={**UNREDUCED, "l2_reg": (0.002, 0.5)},
        eager_only=True,
    ),
    loss(
        "rnnt_loss",
        lattices,
        lambda args: reduced(args, inlined(rnnt_losses)),
        paddle=source(
            "input_ = paddle.nn.functional.log_softmax(input)",
            "{same}(input_, label, input_lengths, label_lengths, {blank}, {fastemit_lambda}, {reduction})",
        ),
        options={"blank": (0,), "fastemit_lambda": (0.001, 0.0, 0.0, 0.0)},
        domains={
            "input_lengths": lambda values, args: up_to(values, args.input),
            "label_lengths": lambda values, args: up_to(values, args.label),
        },
        no_derivative=lambda args: bool(args.fastemit_lambda),  # it bends the gradient on purpose
        unspecified=is_no_lattice,
        eager_only=True,
    ),
    *(fractional_pooling(axes) for axes in (2, 3)),
    Operator(
        "nn.functional.gather_tree", "indexing", beams, lambda _: inlined(gather_tree), exact=True, eager_only=True
    ),
    Operator(
        "shard_index",
        "indexing",
        indices_and_shard,
        sharded,
        options={"ignore_value": (-1, 7)},
        exact=True,
        eager_only=True,
    ),
    Operator(
        "nn.functional.class_center_sample",
        "random",
        labels_and_counts,
        CENTRES,
        CENTRES_IN_PADDLE,
        excused={"group": "it only applies to distributed training"},
        eager_only=True,
    ),
]
