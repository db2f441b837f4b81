"""Losses over class labels and label sequences."""

import numpy as np

from strategies.answers.unspecified import is_out_of_scale
from strategies.catalogue.nn.losses import UNREDUCED, WEIGHT, loss, reduced
from strategies.catalogue.references.losses import dice_loss, soft_cross_entropy
from strategies.draw.domains import distribution, positive, probability, when
from strategies.draw.shapes import axis, chance, choice, number, resized, shape
from strategies.draw.spatial import batch_size
from strategies.model.case import Shape
from strategies.model.index_bounds import below, into
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXIS, FLAG, SKIPPED, TENSOR, Args, index_within
from strategies.model.parameters import Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.source import Source, inlined, source

CLASS_ON_LAST_AXIS = index_within(lambda a: into(a.input, -1))
HARD_OR_SOFT = index_within(lambda a: into(a.input, a.axis), or_data=True)
# A label that repeats needs a blank between, so twice its length always fits.
LABEL_LENGTHS = index_within(lambda a: below(min(a.labels.shape[-1], a.input.shape[0] // 2) + 1, low=1))


def scores(draw: Draw, along: int, low: int = 2, high: int = 4) -> Shape:
    """With at least one class along the axis."""
    x = shape(draw, low, high)
    return resized(x, along, max(x[along], 1))


def without(x: Shape, along: int) -> Shape:
    return tuple(n for place, n in enumerate(x) if place != along % len(x))


def class_weights(draw: Draw, classes: int) -> Operand | None:
    return Operand((classes,)) if chance(draw, 35) else None


def ignored(draw: Draw, classes: int) -> int:
    return number(draw, 0, classes - 1) if chance(draw, 30) else -100


@arguments(
    "input",
    "label",
    label=index_within(lambda a: into(a.input, 1 if len(a.input.shape) > 1 else 0)),
    weight=TENSOR,
    breaks=("index", "mode"),
    rank=2,
)
def classes_on_axis_1(draw: Draw) -> Drawn:
    x = scores(draw, 1)
    label = Index(without(x, 1), x[1], dtype="int64")
    return {
        "input": Operand(x),
        "label": label,
        "weight": class_weights(draw, x[1]),
        "ignore_index": ignored(draw, x[1]),
    }


@arguments("input", "label", label=HARD_OR_SOFT, weight=TENSOR, axis=AXIS, breaks=("index", "mode"), rank=2)
def hard_or_soft_labels(draw: Draw) -> Drawn:
    rank, soft, smoothing = choice(draw, (2, 2, 2, 3, 4)), chance(draw, 35), choice(draw, (0.0, 0.0, 0.0, 0.25))
    weighted = chance(draw, 30)
    # Smoothing, and weights on soft labels, are documented for classes on the last axis.
    along = -1 if smoothing or (soft and weighted) or not chance(draw, 50) else axis(draw, rank)
    x = scores(draw, along, rank, rank)
    hard = Index(resized(x, along, 1) if not smoothing and chance(draw, 30) else without(x, along), x[along])
    return {
        "input": Operand(x),
        "label": Operand(x) if soft else hard,
        "weight": Operand((x[along],)) if weighted else None,
        "ignore_index": -100 if soft or smoothing else ignored(draw, x[along]),
        **{"soft_label": soft, "axis": along, "label_smoothing": smoothing},
    }


@arguments("input", "label", label=HARD_OR_SOFT, axis=AXIS, breaks=("index",), rank=2)
def labels_of_the_same_rank(draw: Draw) -> Drawn:
    rank, soft, stable = choice(draw, (2, 2, 3, 4)), chance(draw, 35), not chance(draw, 30)
    along = axis(draw, rank) if stable else -1
    x = scores(draw, along, rank, rank)
    return {
        "input": Operand(x),
        "label": Operand(x) if soft else Index(resized(x, along, 1), x[along]),
        "ignore_index": -100 if soft else ignored(draw, x[along]),
        **{"soft_label": soft, "axis": along, "numeric_stable_mode": stable},
    }


@arguments("input", "label", label=CLASS_ON_LAST_AXIS, weight=TENSOR, breaks=("index", "mode"), rank=2)
def one_class_per_row(draw: Draw) -> Drawn:
    x = scores(draw, 1, 2, 2)
    return {"input": Operand(x), "label": Index(x[:1], x[1]), "weight": class_weights(draw, x[1])}


@arguments("input", "label", label=CLASS_ON_LAST_AXIS, breaks=("index", "mode"), rank=2)
def class_lists(draw: Draw) -> Drawn:
    """Each row's list ends at its first -1."""
    x = shape(draw, 2, 2, wide=False)
    return {"input": Operand(x), "label": Index(x, x[1], low=-1)}


@arguments("input", "label", label=CLASS_ON_LAST_AXIS, breaks=("index",), rank=2)
def classes_on_last_axis(draw: Draw) -> Drawn:
    x = scores(draw, -1)
    return {"input": Operand(x), "label": Index(resized(x, -1, 1), x[-1])}


@arguments("label", prior_dist=TENSOR, rank=2)
def labels_and_prior(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=2)
    return {"label": Operand(x), "prior_dist": Operand((1, x[-1])) if chance(draw, 40) else None}


@arguments(
    "input",
    "labels",
    "input_lengths",
    "label_lengths",
    labels=index_within(lambda a: below(a.input.shape[2], low=1)),
    input_lengths=index_within(lambda a: below(0, low=a.input.shape[0])),
    label_lengths=LABEL_LENGTHS,
    breaks=("mode",),
    rank=3,
)
def sequences(draw: Draw) -> Drawn:
    steps, batch, classes, longest = number(draw, 1, 6), batch_size(draw), number(draw, 2, 4), number(draw, 1, 3)
    blank = choice(draw, (0, classes - 1))
    return {
        "input": Operand((steps, batch, classes)),
        "labels": Index((batch, longest), classes - 1 if blank else classes, low=0 if blank else 1, dtype="int32"),
        "input_lengths": Index((batch,), steps + 1, low=max(steps - 2, 1), dtype="int64"),
        "label_lengths": Index((batch,), longest + 1, low=1, dtype="int64"),
        "blank": blank,
    }


def hard_losses(rest: str) -> str:
    return f"torch.nn.functional.nll_loss(logs.flatten(0, -2), {{label}}.long().flatten(), {rest})"


def cross_entropy(args: Args) -> Source:
    logs = f"{{input}}.movedim({{axis}}, -1).{'log_softmax(-1)' if args.use_softmax else 'log()'}"
    if args.soft_label != (args.label.role == "data"):
        raise ValueError("soft labels are floats, and hard ones integers")
    if not (args.soft_label or args.label_smoothing):
        losses = hard_losses("{weight}, ignore_index={ignore_index}, reduction={reduction}")
        return source(f"logs = {logs}", losses + ".reshape({label}.shape)" if args.reduction == "none" else losses)
    if args.reduction not in ("none", "sum", "mean"):
        raise ValueError("there is no such reduction")
    return inlined(soft_cross_entropy, logs=logs)


def softmax_with_cross_entropy(args: Args) -> Source:
    if args.soft_label != (args.label.role == "data"):
        raise ValueError("soft labels are floats, and hard ones integers")
    hard = hard_losses("ignore_index={ignore_index}, reduction='none'") + ".reshape({label}.shape)"
    losses = "-({label} * logs.movedim(-1, {axis})).sum({axis}, keepdim=True)" if args.soft_label else hard
    softmax = ", {input}.detach().softmax({axis})" if args.return_softmax else ""
    return source("logs = {input}.movedim({axis}, -1).log_softmax(-1)", losses + softmax)


def loss_and_constant_softmax(args: Args) -> str | Source:
    """The softmax is a by-product, through which Paddle passes no gradient."""
    return source("loss, softmax = {call}", "loss, softmax.detach()") if args.return_softmax else "{call}"


def by_row(losses: str) -> Spelling:
    """Reducing an empty batch, PyTorch's margin losses return memory that they never wrote."""
    return lambda args: reduced(args, source(losses))


def ctc(args: Args) -> str:
    """Paddle takes logits. `norm_by_times` divides only the gradient by the sequence's length."""
    scaled = "({input}.detach() + ({input} - {input}.detach()) / {input_lengths}[:, None])"
    logs = f"{scaled if args.norm_by_times else '{input}'}.log_softmax(-1)"
    rest = "{input_lengths}, {label_lengths}, {blank}, {reduction}, {zero_infinity}"
    return f"{{same}}({logs}, {{labels}}.long(), {rest})"


def is_no_transcript(args: Args) -> bool:
    labels, classes = args.labels.values, args.input.shape[-1]
    lengths = np.concatenate([args.input_lengths.values.ravel(), args.label_lengths.values.ravel()])
    invalid = ((labels == args.blank) | (labels < 0) | (labels >= classes)).any() or (lengths < 1).any()
    return bool(invalid) or is_out_of_scale(args)


IGNORE = {"ignore_index": SKIPPED.of(-100)}
SOFT_LABELS = {"label": when(lambda args: args.soft_label, distribution)}

OPERATORS = [
    loss("nll_loss", classes_on_axis_1, options=WEIGHT | IGNORE, domains={"weight": positive}),
    loss(
        "cross_entropy",
        hard_or_soft_labels,
        cross_entropy,
        options={
            **WEIGHT,
            **IGNORE,
            **{"soft_label": FLAG, "axis": (-1,), "use_softmax": (True, True, True, False), "label_smoothing": (0.0,)},
        },
        domains={**SOFT_LABELS, "weight": positive, "input": when(lambda args: not args.use_softmax, positive)},
    ),
    loss(
        "softmax_with_cross_entropy",
        labels_of_the_same_rank,
        softmax_with_cross_entropy,
        paddle=loss_and_constant_softmax,
        options={
            **UNREDUCED,
            **IGNORE,
            **{"soft_label": FLAG, "numeric_stable_mode": (True, False), "return_softmax": FLAG, "axis": (-1,)},
        },
        domains=SOFT_LABELS,
    ),
    loss(
        "multi_margin_loss",
        one_class_per_row,
        by_row("{same}({input}, {label}.long(), {p}, {margin}, {weight}, reduction='none')"),
        options={"p": (1, 2), "margin": (1.0, 0.5), **WEIGHT},
    ),
    loss(
        "multi_label_margin_loss",
        class_lists,
        by_row("torch.nn.functional.multilabel_margin_loss({input}, {label}.long(), reduction='none')"),
    ),
    loss(
        "dice_loss",
        classes_on_last_axis,
        lambda _: inlined(dice_loss),
        options={**UNREDUCED, "epsilon": (1e-5, 0.5)},
        domains={"input": probability},
    ),
    loss(
        "ctc_loss",
        sequences,
        ctc,
        options={"blank": (0,), "norm_by_times": FLAG, "zero_infinity": FLAG},
        surrogate_gradient=True,
        unspecified=is_no_transcript,
    ),
    Operator(
        "nn.functional.label_smooth",
        "loss",
        labels_and_prior,
        lambda args: (
            "(1 - {epsilon}) * {label} + {epsilon} "
            + ("* {prior_dist}[0]" if args.prior_dist else "/ max(label.size(-1), 1)")
        ),
        options={"prior_dist": (None,), "epsilon": (0.1, 0.5, 0.0)},
        domains={"label": probability, "prior_dist": probability},
        constants=("prior_dist",),
    ),
]
