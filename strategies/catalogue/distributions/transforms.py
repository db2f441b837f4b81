"""Transforms of random variables: both directions, and the logarithms of their Jacobians' determinants."""

from typing import Any

import numpy as np

from strategies.answers.unspecified import is_immoderate
from strategies.catalogue.distributions.queries import FORMULAS
from strategies.draw.domains import between_0_and_1, distribution, positive
from strategies.draw.shapes import broadcastable_to, shape
from strategies.model.dtypes import Values
from strategies.model.operator import Operator
from strategies.model.parameter_types import Args
from strategies.model.parameters import Arguments, Domain, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Source, source

IN_TORCH = {
    "forward": "t({x})",
    "inverse": "t.inv({x})",
    "forward_log_det_jacobian": "t.log_abs_det_jacobian({x}, t({x}))",
    "inverse_log_det_jacobian": "-t.log_abs_det_jacobian(t.inv({x}), {x})",
}
IN_PADDLE = {query: f"t.{query}({{x}})" for query in IN_TORCH}


def points(parameters: tuple[str, ...], rank: int) -> Arguments:
    @arguments("x", *parameters, broadcasts=bool(parameters), rank=max(rank, 1))
    def drawn(draw: Draw) -> Drawn:
        x = shape(draw, rank, 3, wide=False)
        return {"x": Operand(x)} | {name: Operand(broadcastable_to(draw, x)) for name in parameters}

    return drawn


def is_inverse(args: Args) -> bool:
    return str(args.query).startswith("inverse")


def within_1(values: Values, args: Args) -> Values:
    return np.where(values < 0, -1, 1) * between_0_and_1(values, args)


def on_the_edge(args: Args) -> bool:
    """PyTorch keeps its results a little inside their range."""
    return is_immoderate(args) or bool(
        (args.x.values == 0).any() if is_inverse(args) else (abs(args.x.values) > 8).any()
    )


def transform(
    name: str,
    given: str = "",
    *parameters: str,
    image: Domain | None = None,
    domain: Domain | None = None,
    rank: int = 0,
    queries: tuple[str, ...] = tuple(IN_TORCH),
    torch: str = "",
    own: dict[str, str] | None = None,
    **traits: Any,
) -> Operator:
    """`given` has the constructor's arguments, where `{module}` is that of the library's transforms."""

    def asking(args: Args, constructor: str, module: str, answers: dict[str, str]) -> Source:
        if args.query not in queries:
            raise ValueError("there is no such question")
        return source(f"t = {constructor.replace('{module}', module)}", answers[args.query])

    def inside(values: Values, args: Args) -> Values:
        wanted = image if is_inverse(args) else domain
        return wanted(values, args) if wanted else values

    in_torch = f"{{module}}.{'Compose' if name == 'Chain' else name}Transform({torch or given})"
    return Operator(
        f"distribution.{name}Transform",
        "distribution",
        points(parameters, rank),
        lambda args: asking(args, in_torch, "torch.distributions", IN_TORCH | (own or {})),
        lambda args: asking(args, f"{{same}}({given})", "paddle.distribution", IN_PADDLE),
        builds=True,
        options={"query": queries},
        required=("query",),
        domains={"x": inside} | {each: positive for each in parameters if each != "loc"},
        **FORMULAS | traits,
    )


NO_JACOBIAN = ("forward", "inverse")

OPERATORS = [
    transform("Exp", image=positive),
    transform("Sigmoid", image=between_0_and_1, unspecified=on_the_edge),
    transform("Tanh", image=within_1),
    transform("Abs", image=positive, queries=NO_JACOBIAN, own={"inverse": "-{x}, {x}"}),
    transform("Power", "power={power}", "power", image=positive, domain=positive, torch="{power}"),
    transform(
        "Affine",
        "loc={loc}, scale={scale}",
        "loc",
        "scale",
        # Paddle leaves it to the caller to broadcast these.
        own={"forward_log_det_jacobian": "{scale}.log()", "inverse_log_det_jacobian": "-{scale}.log()"},
    ),
    transform("Softmax", image=positive, rank=1, queries=NO_JACOBIAN),
    transform("StickBreaking", image=distribution, rank=1, unspecified=on_the_edge),
    transform(
        "Independent",
        "base={module}.ExpTransform(), reinterpreted_batch_rank=1",
        image=positive,
        rank=1,
        torch="{module}.ExpTransform(), 1",
    ),
    transform(
        "Reshape",
        "in_event_shape=x.shape[-1:], out_event_shape=x.shape[-1:]",
        rank=1,
        torch="x.shape[-1:], x.shape[-1:]",
    ),
    transform(
        "Stack",
        "transforms=[{module}.ExpTransform()] * x.shape[-1], axis=-1",
        image=positive,
        rank=1,
        torch="[{module}.ExpTransform()] * x.shape[-1], -1",
    ),
    transform(
        "Chain",
        "transforms=[{module}.TanhTransform(), {module}.ExpTransform()]",
        image=lambda values, args: np.where((values > 0.5) & (values < 2), values, 1.5),
        torch="[{module}.TanhTransform(), {module}.ExpTransform()]",
    ),
]
