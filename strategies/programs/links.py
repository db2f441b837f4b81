"""A link is a tiny call that is right alone, with its results. Programs are chained from links by dtype and shape."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from random import Random
from typing import Literal, NamedTuple

from strategies.catalogue import OPERATORS, step_operator
from strategies.draw.fanout import Filler, Variant
from strategies.draw.shapes import Tiny
from strategies.draw.sketch import Sketch, valid_arguments
from strategies.model.case import Array, Case, Shape, StepRole
from strategies.model.operator import Operator
from strategies.model.placeholders import Operand, placeholders

Signature = tuple[str, Shape]
Purpose = Literal["call", "view", "write"]
# Whether both sides give the same gradient, both give none, or they differ.
Backward = Literal["agrees", "none", "differs"]

MOST_ELEMENTS = 64  # of any one tensor
VALUE_CLASSES = ("ordinary", "ordinary", "positive", "positive", "unit", "halves")
# Models are mostly made of these, so they are drawn more often than one operator among hundreds would be.
COMMON = {
    "call": ("add", "subtract", "multiply", "matmul", "sum", "mean", "tanh", "exp", "scale", "concat", "where", "cast"),
    "view": ("Tensor.__getitem__", "Tensor.__getitem__", "transpose", "reshape"),
    "write": ("Tensor.__setitem__", "Tensor.__setitem__", "add", "multiply", "scale", "Tensor.zero_", "Tensor.fill_"),
}
COMMON_SHARE = 0.3
SUSPECT_WEIGHT = 3
MOVER_SHARE = 0.25  # among views: calls that should copy, and are tempted not to where they have nothing to move


class Link(NamedTuple):
    call: Case
    role: StepRole
    results: tuple[Array, ...]
    backward: Backward
    sharing_is_open: bool = False  # one side gives a view and the other a copy, and both are right


def signature(array: Array) -> Signature:
    return array.dtype, array.shape


class Repertoire:
    def __init__(self) -> None:
        self.links: list[Link] = []
        self._taking: defaultdict[tuple[Purpose, Signature], list[tuple[Link, str]]] = defaultdict(list)

    def add(self, links: Iterable[Link]) -> None:
        for link in links:
            self.links.append(link)
            purpose: Purpose = "call" if link.role == "call" else "write" if link.role == "write" else "view"
            for name in open_operands(link.call)[: None if purpose == "call" else 1]:
                if purpose == "call" or name == link.call.receiver[0]:
                    # A link that shares when it should not, or the reverse, is rare, and shows only beside a write.
                    weight = SUSPECT_WEIGHT if link.role in ("alias", "copy") else 1
                    self._taking[purpose, signature(dict(link.call.tensors)[name])] += [(link, name)] * weight

    def taking(self, purpose: Purpose, given: Signature) -> Sequence[tuple[Link, str]]:
        """Each with the name of its tensor that such a value can be."""
        return self._taking.get((purpose, given), ())


def open_operands(call: Case) -> list[str]:
    """The tensors that any values will do for."""
    limited = step_operator(call.op).parameters.domains
    return [name for name, t in call.tensors if t.role == "data" and t.layout != "scalar" and name not in limited]


@cache
def operators_for(purpose: Purpose) -> list[Operator]:
    def suits(op: Operator) -> bool:
        if purpose == "write":
            return "inplace" in op.forms and not (op.calls.reshapes or op.calls.retypes or op.results.random)
        return op.forms[0] != "inplace" and (op.results.sharing != "never") == (purpose == "view")

    usable = (op for op in OPERATORS.values() if op.arguments.has_operands and not op.results.answers_in_python)
    # Detaching is one of autograd's actions, and has a role of its own.
    return [op for op in usable if op.calls.fits_a_graph and suits(op) and op.name != "Tensor.detach"]


def pick_operator(random: Random, purpose: Purpose) -> Operator:
    if (chance := random.random()) < COMMON_SHARE:
        return OPERATORS[random.choice(COMMON[purpose])]
    return random.choice(_movers() if purpose == "view" and chance > 1 - MOVER_SHARE else operators_for(purpose))


@cache
def _movers() -> list[Operator]:
    return [op for op in operators_for("call") if op.results.only_moves]


def draw_call(random: Random, op: Operator, purpose: Purpose, dtype: str, shape: Shape | None) -> Case | None:
    """A valid call, on a first operand of that shape if the operator takes one. None if it is not tiny."""
    args = valid_arguments(Tiny(random, shape), op)
    args.pop("requires_grad", None)  # only a step of its own asks for a gradient
    if any(math.prod(each.shape) > MOST_ELEMENTS for each in placeholders(args)):
        return None
    scalars = [name for name, drawn in args.items() if isinstance(drawn, Operand) and drawn.scalar]
    forms = [form for form in op.forms if form not in ("inplace", "out")]
    variant = Variant(
        dtype,
        random.choice(VALUE_CLASSES),
        dtype,
        "inplace" if purpose == "write" else random.choice(forms),
        scalar=random.choice(scalars) if scalars and random.random() < 0.3 else None,
    )
    call = Filler(op, Sketch(args, None, seed=random.getrandbits(32))).case(variant)
    is_random = op.results.random and op.results.random(op.bind(call))
    return None if is_random or (call.form == "inplace") != (purpose == "write") else call
