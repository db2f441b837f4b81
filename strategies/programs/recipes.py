"""How each kind of program is drawn. A recipe lists moves, and one that finds nothing to act on is skipped."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from strategies.catalogue.programs import actions
from strategies.catalogue.programs.blocks import BLOCKS
from strategies.draw.shapes import chance, choice, number
from strategies.model import program as kinds
from strategies.model.case import Array, Program
from strategies.model.dtypes import INEXACT
from strategies.model.operator import Operator
from strategies.model.parameters import Draw
from strategies.model.program import KEEPS_COPIES, NO_GRAD, count_calls
from strategies.programs.building import Builder, Memory, Value, is_real, sources_of
from strategies.programs.links import Link, Purpose, Repertoire, signature

Move = Callable[[Builder], object]

LENGTHS = (2, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9, 11)  # the last move may add one more call
LONGER = (10, 12, 14, 17, 20)


def call(builder: Builder, within: str = "") -> None:
    if value := builder.pick():
        builder.apply("call", value, within)


def view(builder: Builder) -> None:
    if value := builder.pick():
        builder.apply("view", value)


def writable_view(builder: Builder) -> None:
    if value := builder.pick(lambda each: not (each.memory.is_closed or each.memory.is_leaf)) or builder.pick():
        builder.apply("view", value, suits=lambda link: not link.sharing_is_open)


def write(builder: Builder) -> None:
    """A leaf is written as an optimizer writes it."""
    anywhere = chance(builder.draw, 15)
    value = builder.pick(lambda each: not each.memory.is_closed and (anywhere or not each.memory.is_leaf))
    if value and chance(builder.draw, 10):
        _copy_into(builder, value)
    elif value:
        builder.apply("write", value, NO_GRAD if value.memory.is_leaf or chance(builder.draw, 5) else "")


def overwrite(builder: Builder) -> None:
    """A call, then a write to what its backward pass may need: its operand or its result."""
    operand = _tracked(builder, lambda each: not each.memory.is_closed)
    if operand and (results := builder.apply("call", operand)) and results[0].tracked:
        target = choice(builder.draw, (operand, results[0]))
        builder.apply("write", target, NO_GRAD if target.memory.is_leaf else "")
        builder.act(actions.BACKWARD, results[0], builder.upstream(results[0]))


def call_on_a_view(builder: Builder) -> None:
    if (value := builder.pick()) and (views := builder.apply("view", value, suits=builder.leads_on)):
        builder.apply("call", choice(builder.draw, views))


def _copy_into(builder: Builder, value: Value) -> None:
    source = builder.pick(
        lambda each: signature(each.like) == signature(value.like) and each.memory is not value.memory
    )
    if not value.memory.is_leaf:
        source = source or builder.upstream(value)
        builder.act(choice(builder.draw, actions.COPIES), value, source)
        value.memory.sources |= source.memory.sources


def _tracked(builder: Builder, suits: Callable[[Value], object] = lambda _: True) -> Value | None:
    return builder.pick(lambda each: each.tracked and suits(each))


def backward(builder: Builder) -> None:
    if value := _tracked(builder, lambda each: not each.memory.is_leaf) or _tracked(builder):
        if is_real(value) and chance(builder.draw, 25):
            builder.act(actions.BACKWARD_OF_SUM, value)
        else:
            builder.act(actions.BACKWARD, value, builder.upstream(value))


def derivative(builder: Builder) -> None:
    y = _tracked(builder, lambda each: not each.memory.is_leaf)
    x = y and builder.pick(lambda each: each.name in y.memory.sources)
    if not (x and y):
        return
    if (
        x.like.rank == 1
        and x.like.size
        and 0 < y.like.size <= 6
        and is_real(x)
        and is_real(y)
        and chance(builder.draw, 60)
    ):
        action, rows = choice(builder.draw, ((actions.JACOBIAN, y.like.size), (actions.HESSIAN, x.like.size)))
        matrix = Array.of(np.zeros((rows, x.like.size)), x.like.dtype)
        builder.act(action, y, x, results=[(matrix, Memory(is_closed=True))])
    else:
        again = chance(builder.draw, 50)
        # The result may be the upstream gradient itself, so it is never written.
        result = x.like, Memory(y.memory.sources if again else frozenset(), is_closed=True)
        builder.act(
            actions.GRAD_WITH_GRAPH if again else actions.GRAD,
            y,
            x,
            builder.upstream(y, tracked=again),
            results=[result],
        )


def detach(builder: Builder) -> None:
    if value := _tracked(builder):
        builder.act(actions.DETACH, value, results=[(value.like, Memory(is_closed=value.memory.is_closed))])


def freeze(builder: Builder) -> None:
    if value := _tracked(builder, lambda each: not (each.memory.is_leaf or each.memory.is_closed)):
        builder.act(actions.FREEZE, value)
        value.memory.sources, value.memory.is_closed = frozenset(), True


def track(builder: Builder) -> None:
    def is_constant(value: Value) -> bool:
        return value.name[0] == "y" and value.like.dtype in INEXACT and not (value.tracked or value.memory.is_closed)

    if value := builder.pick(is_constant):
        builder.act(actions.TRACK, value)
        value.memory.sources, value.memory.is_leaf = frozenset([value.name]), True


def hook(builder: Builder) -> None:
    if value := _tracked(builder):
        builder.act(choice(builder.draw, actions.HOOKS), value)


def retain(builder: Builder) -> None:
    if value := _tracked(builder, lambda each: not each.memory.is_leaf):
        builder.act(actions.RETAIN, value)


def clear(builder: Builder) -> None:
    if value := _tracked(builder, lambda each: each.memory.is_leaf):
        builder.act(actions.CLEAR, value)


def layer(builder: Builder) -> None:
    if value := _tracked(builder, is_real):
        action, results = choice(builder.draw, list(actions.LAYERS.items()))
        other = _tracked(builder, lambda each: signature(each.like) == signature(value.like)) or value
        sources = sources_of([value, other][: len(action.arguments.positional)])
        is_closed = action is actions.RETURNING  # its result lies in the input's memory in Paddle alone
        value.memory.is_closed |= is_closed
        made = [(value.like, Memory(sources if flows else frozenset(), is_closed=is_closed)) for flows in results]
        builder.act(action, value, other, results=made)


def _keeps_its_form(link: Link) -> bool:
    return list(map(signature, link.results)) == [signature(link.call.receiver[1])]


def in_a_block(builder: Builder) -> None:
    if value := builder.pick(lambda each: each.like.dtype != "bool"):
        builder.apply("call", value, choice(builder.draw, list(BLOCKS)), _keeps_its_form)


class Recipe(NamedTuple):
    purposes: tuple[Purpose, ...]  # of the links that it needs, each as often as it needs them
    moves: tuple[Move, ...]
    first: tuple[Move, ...] = ()
    gradient_percent: int = 70


RECIPES: dict[Operator, Recipe] = {
    kinds.VIEWS: Recipe(
        ("view", "view", "write", "write", "call"),
        (writable_view, writable_view, writable_view, write, write, write, call, call, view),
        first=(writable_view,),
        gradient_percent=50,
    ),
    kinds.AUTOGRAD: Recipe(
        ("call", "call", "write"),
        (
            *(call,) * 6,
            *(write, write, overwrite, backward, backward, derivative, derivative, hook, hook, layer, layer),
            *(detach, freeze, track, retain, clear, lambda builder: call(builder, NO_GRAD)),
        ),
        gradient_percent=100,
    ),
    kinds.CHAINS: Recipe(("call", "call", "call", "view"), (call, call, call_on_a_view, view)),
    kinds.CONTROL_FLOW: Recipe(("call",), (in_a_block, in_a_block, call), first=(in_a_block,), gradient_percent=50),
}


def draw_program(
    draw: Draw, kind: Operator, repertoire: Repertoire, lengths: tuple[int, ...] = LENGTHS, *, gradients: bool = True
) -> Program | None:
    """None if the repertoire had too little for two calls."""
    recipe = RECIPES[kind]
    tracks = gradients and chance(draw, recipe.gradient_percent)
    builder, length = Builder(draw, repertoire, tracks=tracks), choice(draw, lengths)
    if (opening := _opening(builder, repertoire, tracks)) is None:
        return None
    builder.add(opening, {})
    for move in (*recipe.first, *(choice(draw, recipe.moves) for _ in range(2 * length))):
        if len(builder) >= length:
            break
        move(builder)
    backward(builder)
    program = builder.program(kind.name)
    if tracks and any(step.role == "write" for step in program.steps):
        program = replace(program, modes=(KEEPS_COPIES,))
    return program if len(builder) > 1 and count_calls(program) else None


def _opening(builder: Builder, repertoire: Repertoire, tracks: bool) -> Link | None:
    """A call whose result other links take."""
    for _ in range(20 if repertoire.links else 0):
        link = repertoire.links[number(builder.draw, 0, len(repertoire.links) - 1)]
        if link.role == "call" and builder.leads_on(link) and (link.backward == "agrees" or not tracks):
            return link
    return None
