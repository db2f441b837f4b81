"""The chains of calls that models are made of, and that compilers fuse. Chance would seldom draw one."""

from collections.abc import Sequence
from functools import cache

from strategies.catalogue import OPERATORS
from strategies.draw.shapes import chance, choice
from strategies.model.case import Program
from strategies.model.operator import Operator
from strategies.model.parameters import Draw
from strategies.model.program import CHAINS, count_calls
from strategies.programs.building import Builder
from strategies.programs.links import Link, Repertoire
from strategies.programs.recipes import backward

SKIP_PERCENT = 30  # of the stages

F = "nn.functional."
CONVOLUTION = (f"{F}conv2d", f"{F}conv2d", f"{F}conv2d", f"{F}conv2d_transpose", f"{F}conv1d", f"{F}conv3d")
PRODUCT = ("matmul", "matmul", f"{F}linear")
NORM = (f"{F}batch_norm", f"{F}batch_norm", f"{F}layer_norm", f"{F}group_norm")
SCALE, ADD, SOFTMAX = ("scale", "scale", "multiply", "divide"), ("add",), (f"{F}softmax",)
ARITHMETIC = ("add", "subtract", "multiply", "divide", "concat")
RESHAPE = ("reshape", "transpose", "transpose", "squeeze", "unsqueeze", "flatten", "cast")
ACTIVATION = ("activation", "activation", "activation", "tanh", "abs", "clip", "sqrt")

# Each stage has the names of operators or of families. A second `ADD` is often a residual.
PATTERNS = (
    (CONVOLUTION, ADD, NORM, ACTIVATION, ADD),
    (CONVOLUTION, NORM, ADD, ACTIVATION, ("pooling",)),
    (PRODUCT, SCALE, ADD, SOFTMAX, PRODUCT),
    (PRODUCT, ADD, ACTIVATION, ADD, NORM),
    (RESHAPE, RESHAPE, SCALE, PRODUCT, RESHAPE, RESHAPE),
    (ARITHMETIC, ACTIVATION, SCALE, RESHAPE, ACTIVATION),
)


@cache
def operators_named(name: str) -> list[Operator]:
    return [OPERATORS[name]] if name in OPERATORS else [op for op in OPERATORS.values() if op.family == name]


def draw_pattern(draw: Draw, stages: Sequence[Repertoire], *, gradients: bool) -> Program | None:
    """Takes a link of most stages in turn. None if fewer than two fit."""
    openings: list[Link] = stages[0].links
    if not openings:
        return None
    builder = Builder(draw, stages[0], tracks=gradients and chance(draw, 50))
    value = builder.add(choice(draw, openings), {})[0]
    for stage in stages[1:]:
        builder.repertoire = stage
        if not chance(draw, SKIP_PERCENT):
            value = (builder.apply("call", value) or builder.apply("view", value) or [value])[0]
    backward(builder)
    program = builder.program(CHAINS.name)
    return program if count_calls(program) > 1 else None
