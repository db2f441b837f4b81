"""Losses that compare each element or row with a target of the same kind."""

from collections.abc import Callable
from functools import partial
from typing import Any

from strategies.answers.unspecified import has_no_direction, is_out_of_scale
from strategies.catalogue.references.losses import focal_losses
from strategies.draw.domains import non_negative, positive, probability, sign, when, zero_or_one
from strategies.draw.shapes import broadcastable_to, chance, shape
from strategies.model.case import INFINITY
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import FLAG, TENSOR, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Source, inlined

REDUCTIONS = ("mean", "sum", "none")


def alike(*names: str, ranks: tuple[int, int] = (0, 6), weights: tuple[str, ...] = ()) -> Arguments:
    """Operands of one shape, and optional weights that broadcast to it."""

    @arguments(*names, weight=TENSOR, pos_weight=TENSOR, breaks=("mode",), rank=ranks[0])
    def drawn(draw: Draw) -> Drawn:
        full = shape(draw, *ranks)
        optional = {name: Operand(broadcastable_to(draw, full)) if chance(draw, 40) else None for name in weights}
        return {name: Operand(full) for name in names} | optional

    return drawn


@arguments("input", "label", rank=2)
def columns(draw: Draw) -> Drawn:
    column = (*shape(draw, 1, 1), 1)
    return {"input": Operand(column), "label": Operand(column)}


@arguments("input", "label", "variance", breaks=("mode",))
def means_and_variances(draw: Draw) -> Drawn:
    full = shape(draw, min_rank=1)
    variance = full if chance(draw, 50) else (*full[:-1], 1) if chance(draw, 50) else full[:-1]
    return {"input": Operand(full), "label": Operand(full), "variance": Operand(variance)}


@arguments("input1", "input2", "label", breaks=("mode",), rank=2)
def row_pairs(draw: Draw) -> Drawn:
    rows = shape(draw, 2, 2)[chance(draw, 15) :]  # or a single row
    return {"input1": Operand(rows), "input2": Operand(rows), "label": Operand(rows[:-1] or (1,))}


@arguments("input", "label", normalizer=TENSOR, breaks=("mode",))
def logits_and_normalizer(draw: Draw) -> Drawn:
    return pair.draw(draw) | {"normalizer": Operand((1,)) if chance(draw, 40) else None}


def _or_has_other_labels(unspecified: Callable[[Args], bool] | None, args: Args) -> bool:
    """Labels that are data must have the input's shape. Some of PyTorch's losses broadcast others all the same."""
    return (args.label.role == "data" and args.label.shape != args.input.shape) or bool(
        unspecified and unspecified(args)
    )


def loss(name: str, strategy: Arguments, torch: Spelling = "", **traits: Any) -> Operator:
    """Equivalent formulas differ in whether they subtract two infinities, so only finite input is judged."""
    options = {"reduction": REDUCTIONS} | traits.pop("options", {})
    traits = {"constants": ("label", "weight"), "accumulates": True, "unspecified": is_out_of_scale, **traits}
    if strategy.positional == ("input", "label"):
        traits["unspecified"] = partial(_or_has_other_labels, traits["unspecified"])
    options = {option: choices for option, choices in options.items() if choices}
    return Operator(f"nn.functional.{name}", "loss", strategy, torch, options=options, **traits)


def reduced(args: Args, losses: Source) -> Source:
    each = losses.result
    return losses.giving({"none": each, "mean": f"({each}).mean()", "sum": f"({each}).sum()"}[args.reduction])


def smooth_l1(args: Args) -> str:
    """By default Paddle's is the Huber loss."""
    name, width = ("huber_loss", "delta") if args.is_huber else ("smooth_l1_loss", "beta")
    return f"torch.nn.functional.{name}({{input}}, {{label}}, reduction={{reduction}}, {width}={{delta}})"


def focal(args: Args) -> Source:
    return reduced(args, inlined(focal_losses))


pair = alike("input", "label")
triplets = alike("input", "positive", "negative", ranks=(2, 2))
UNREDUCED: dict[str, tuple[Any, ...]] = {"reduction": ()}
WEIGHT = {"weight": (None,)}
MARGIN = {"margin": (1.0, 0.5, 3.0)}

OPERATORS = [
    loss("l1_loss", pair, constants=()),
    loss("mse_loss", pair, constants=()),
    loss(
        "square_error_cost",
        pair,
        "torch.nn.functional.mse_loss({input}, {label}, reduction='none')",
        options=UNREDUCED,
        constants=(),
    ),
    loss(
        "smooth_l1_loss", pair, smooth_l1, options={"delta": (1.0, 0.5, 3.0), "is_huber": (True, False)}, constants=()
    ),
    loss(
        "binary_cross_entropy",
        alike("input", "label", weights=("weight",)),
        options=WEIGHT,
        domains={"input": probability, "label": probability},
    ),
    loss(
        "binary_cross_entropy_with_logits",
        alike("input", "label", weights=("weight", "pos_weight")),
        options={**WEIGHT, "pos_weight": (None,)},
        domains={"label": probability},
        constants=("label", "weight", "pos_weight"),
    ),
    loss(
        "log_loss",
        columns,
        "-{label} * torch.log({input} + {epsilon}) - (1 - {label}) * torch.log(1 - {input} + {epsilon})",
        options={**UNREDUCED, "epsilon": (1e-4, 0.25)},
        domains={"input": probability, "label": probability},
    ),
    loss(
        "kl_div",
        pair,
        options={"reduction": (*REDUCTIONS, "batchmean"), "log_target": FLAG},
        domains={"label": when(lambda args: not args.log_target, non_negative)},
    ),
    loss(
        "poisson_nll_loss",
        pair,
        "{same}({input}, {label}, {log_input}, {full}, eps={epsilon}, reduction={reduction})",
        options={"log_input": (True, False), "full": FLAG, "epsilon": (1e-8, 0.25)},
        domains={"label": non_negative, "input": when(lambda args: not args.log_input, non_negative)},
    ),
    loss(
        "gaussian_nll_loss",
        means_and_variances,
        "{same}({input}, {label}, {variance}, {full}, {epsilon}, {reduction})",
        options={"full": FLAG, "epsilon": (1e-6, 0.75)},
        domains={"variance": non_negative},
        surrogate_gradient=True,  # the gradient passes through the clamp at epsilon
        constants=(),
    ),
    loss("soft_margin_loss", pair, domains={"label": sign}),
    loss("hinge_embedding_loss", pair, options=MARGIN, domains={"label": sign}),
    loss(
        "margin_ranking_loss",
        alike("input", "other", "label"),
        "{same}(*torch.broadcast_tensors({input}, {other}, {label}), margin={margin}, reduction={reduction})",
        options={"margin": (0.0, 0.5, -1.0)},
        domains={"label": sign},
    ),
    loss(
        "cosine_embedding_loss",
        row_pairs,
        "{same}(*torch.atleast_2d({input1}, {input2}), {label}, margin={margin}, reduction={reduction})",
        options={"margin": (0, 0.5, -0.5)},
        domains={"label": sign},
        unspecified=has_no_direction,
    ),
    loss(
        "multi_label_soft_margin_loss",
        alike("input", "label", ranks=(2, 2), weights=("weight",)),
        "torch.nn.functional.multilabel_soft_margin_loss({input}, {label}, {weight}, reduction={reduction})",
        options=WEIGHT,
        domains={"label": zero_or_one},
    ),
    loss(
        "sigmoid_focal_loss",
        logits_and_normalizer,
        focal,
        options={
            "reduction": ("sum", "mean", "none"),
            "normalizer": (None,),
            "alpha": (0.25, 1.0),
            "gamma": (2.0, 1.0, 0.0),
        },
        domains={"label": zero_or_one, "normalizer": positive},
    ),
    loss(
        "triplet_margin_loss",
        triplets,
        "{same}({input}, {positive}, {negative}, {margin}, {p}, {epsilon}, {swap}, reduction={reduction})",
        options={**MARGIN, "p": (2, 1, 3, INFINITY), "epsilon": (1e-6, 0.25), "swap": FLAG},
    ),
    loss(
        "triplet_margin_with_distance_loss",
        triplets,
        options={**MARGIN, "swap": FLAG},
        excused={"distance_function": "it is a Python function, and a case is plain data"},
    ),
]
