"""Optimizers that do more than follow one gradient: those around another optimizer, and L-BFGS."""

from typing import Any

from strategies.answers.unspecified import is_immoderate
from strategies.catalogue.layers.building import calling, keywords
from strategies.catalogue.references.optimizers import look_ahead, model_average
from strategies.draw.shapes import number, shape
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Source, inlined, source

PARAMETER = ("p = paddle.create_parameter(x.shape, x.dtype)", "p.set_value(x.numpy())")
DESCENT = "inner = paddle.optimizer.SGD(0.5, parameters=[p])"
STEPS = "for gradient in gradients:\n    p.clone().backward(gradient)\n    %s\n    inner.clear_grad()"


@arguments("x", "gradients", rank=2)
def parameter_and_gradients(draw: Draw) -> Drawn:
    x = shape(draw, 1, 2, wide=False)
    return {"x": Operand(x), "gradients": Operand((number(draw, 1, 6), *x))}


@arguments("x", "lowest")
def start_and_goal(draw: Draw) -> Drawn:
    return dict.fromkeys(("x", "lowest"), Operand((number(draw, 1, 4),)))


def looking_ahead(args: Args) -> Source:
    made = calling("{same}", ["inner_optimizer=inner"], keywords(args, LOOKING_AHEAD))
    return source(*PARAMETER, DESCENT, f"optimizer = {made}", STEPS % "optimizer.step()", "p")


def bowl(args: Args) -> Source:
    """It finds the lowest point of a quadratic function in a few steps."""
    made = calling("{same}", ["parameters=[p]"], keywords(args, SEARCHING))
    loss = "((p - lowest).square() * (1 + paddle.arange(len(p), dtype=p.dtype) / 4)).sum()"
    closure = f"def closure():\n    optimizer.clear_grad()\n    loss = {loss}\n    loss.backward()\n    return loss"
    return source(
        *PARAMETER, f"optimizer = {made}", closure, "optimizer.step(closure)", "(p - lowest).abs().max() < 0.01"
    )


def wrapper(name: str, strategy: Arguments, paddle: Spelling, torch: Spelling, **traits: Any) -> Operator:
    traits = {"dtypes": ("float32", "float64"), "accumulates": True, "unspecified": is_immoderate, **traits}
    return Operator(name, "optimizer", strategy, torch, paddle, builds=True, differentiable=False, **traits)


LOOKING_AHEAD: dict[str, tuple[Any, ...]] = {"alpha": (0.5, 0.25, 1.0), "k": (5, 1, 2)}
AVERAGED = source(
    *PARAMETER,
    DESCENT,
    "averaging = {same}(average_window_rate=0.5, parameters=[p], min_average_window=100, max_average_window=100)",
    STEPS % "inner.step()\n    averaging.step()",
    "with averaging.apply():\n    average = p.clone()",
    "average, p",
)
SEARCHING: dict[str, tuple[Any, ...]] = {
    **{"learning_rate": (1.0, 0.75), "max_iter": (20, 40), "max_eval": (None, 60), "history_size": (100, 3)},
    **{"tolerance_grad": (1e-7, 1e-4), "tolerance_change": (1e-9, 1e-12), "line_search_fn": (None, "strong_wolfe")},
}

OPERATORS = [
    wrapper(
        "incubate.LookAhead",
        parameter_and_gradients,
        looking_ahead,
        lambda _: inlined(look_ahead),
        options=LOOKING_AHEAD,
    ),
    wrapper(
        "incubate.ModelAverage",
        parameter_and_gradients,
        AVERAGED,
        lambda _: inlined(model_average),
    ),
    wrapper(
        "optimizer.LBFGS",
        start_and_goal,
        bowl,
        "(x - lowest).isfinite().all()",
        options=SEARCHING,
        excused=dict.fromkeys(("weight_decay", "grad_clip"), "it would move the lowest point, or the way to it"),
        exact=True,
    ),
]
