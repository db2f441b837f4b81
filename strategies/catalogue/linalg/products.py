"""Matrix and tensor products, and distances."""

from itertools import pairwise
from typing import Any

from strategies.answers.unspecified import is_not_finite, is_out_of_scale, squares_can_overflow
from strategies.catalogue.manipulation.shape import same_shapes
from strategies.catalogue.math.binary import broadcast_pair
from strategies.draw.matrices import batch, side
from strategies.draw.shapes import axis, broadcastable_to, chance, choice, number, resized, sample, shape, size
from strategies.model.call_forms import IN_PLACE
from strategies.model.case import INFINITY, MINUS_INFINITY, Shape
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXES, AXIS, EQUATION, FLAG, STARRED_TENSORS, TENSORS, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand

LETTERS = "ijkl"


def length(draw: Draw) -> int:
    """Of a contracted axis, where kernels unroll and accumulate."""
    return choice(draw, (33, 257)) if chance(draw, 4) else side(draw)


def factors(transposes: bool) -> Arguments:
    @arguments("x", "y")
    def drawn(draw: Draw) -> Drawn:
        batches, inner = batch(draw), length(draw)
        x = (inner,) if chance(draw, 15) else (*broadcastable_to(draw, batches), side(draw), inner)
        y = (inner,) if chance(draw, 15) else (*broadcastable_to(draw, batches), inner, side(draw))
        flips = {f"transpose_{name}": transposes and chance(draw, 25) for name in "xy"}
        x, y = (swapped(each) if flip else each for each, flip in zip((x, y), flips.values(), strict=True))
        return {"x": Operand(x), "y": Operand(y), **(flips if transposes else {})}

    return drawn


def swapped(sizes: Shape) -> Shape:
    return (*sizes[:-2], *sizes[-2:][::-1])


def by_letters(**terms: str) -> Arguments:
    """Each operand's shape as letters, of which k is the contracted one. A term that starts with * may broadcast."""

    @arguments(*terms, rank=max(len(term.lstrip("*")) for term in terms.values()))
    def drawn(draw: Draw) -> Drawn:
        sizes = {
            letter: length(draw) if letter == "k" else side(draw) for letter in sorted(set("".join(terms.values())))
        }
        shapes = {name: tuple(sizes[letter] for letter in term.lstrip("*")) for name, term in terms.items()}
        return {name: Operand(broadcastable_to(draw, x) if terms[name][0] == "*" else x) for name, x in shapes.items()}

    return drawn


@arguments("x", "y")
def vectors_or_rows(draw: Draw) -> Drawn:
    x = shape(draw, 1, 2)
    return {"x": Operand(x), "y": Operand(x)}


@arguments("x", "y")
def same_last_axis(draw: Draw) -> Drawn:
    x = shape(draw, max_rank=3)
    return {"x": Operand(x), "y": Operand((*shape(draw, max_rank=2, wide=False), *x[-1:]))}


@arguments("x", "y")
def any_two(draw: Draw) -> Drawn:
    return {"x": Operand(shape(draw, max_rank=3, wide=False)), "y": Operand(shape(draw, max_rank=3, wide=False))}


def along_one_axis(triples: bool) -> Arguments:
    @arguments("x", "y", axis=AXIS)
    def drawn(draw: Draw) -> Drawn:
        x = shape(draw, 1, 4, wide=not triples)
        along = axis(draw, len(x))
        x = resized(x, along, 3) if triples else x
        return {"x": Operand(x), "y": Operand(x), "axis": 9 if triples and chance(draw, 25) else along}

    return drawn


@arguments("x", "y", axes=AXES)
def contracted(draw: Draw) -> Drawn:
    shared, left, right = (tuple(min(size(draw), 3) for _ in range(number(draw, 0, 2))) for _ in range(3))
    x, y = left + shared, shared + right
    if not shared or chance(draw, 40):
        return {"x": Operand(x), "y": Operand(y), "axes": len(shared)}
    x_order, y_order = (sample(draw, range(len(each)), len(each)) for each in (x, y))
    x_axes = tuple(x_order.index(len(left) + i) for i in range(len(shared)))
    y_axes = tuple(y_order.index(i) - len(y) * chance(draw, 15) for i in range(len(shared)))
    x, y = tuple(x[i] for i in x_order), tuple(y[i] for i in y_order)
    axes = choice(draw, (x_axes, (x_axes,), (x_axes, y_axes[:1]))) if x_axes == y_axes else (x_axes, y_axes)
    return {"x": Operand(x), "y": Operand(y), "axes": axes}


def tensordot(args: Args) -> str:
    """The shorter list of axes is completed from the longer one, and a flat list is that of x."""
    if isinstance(args.axes, int):
        return "{same}({x}, {y}, {axes})"
    lists = args.axes if args.axes and isinstance(args.axes[0], tuple) else (args.axes,)
    ours, theirs = (*lists, ())[:2]
    return f"{{same}}({{x}}, {{y}}, {[[*ours, *theirs[len(ours) :]], [*theirs, *ours[len(theirs) :]]]})"


@arguments("equation", "operands", equation=EQUATION, operands=STARRED_TENSORS)
def equations(draw: Draw) -> Drawn:
    sizes, batches = {letter: min(size(draw), 4) for letter in LETTERS}, batch(draw) if chance(draw, 25) else None
    terms, operands = [], []
    for _ in range(choice(draw, (1, 2, 2, 2, 3))):
        count = number(draw, 0, 3)
        letters = [choice(draw, LETTERS) for _ in range(count)] if chance(draw, 15) else sample(draw, LETTERS, count)
        leading = None if batches is None else broadcastable_to(draw, batches)
        terms.append(("" if leading is None else "...") + "".join(letters))
        own = sizes | ({choice(draw, letters): 1} if letters and chance(draw, 25) else {})  # it broadcasts
        operands.append(Operand((*(leading or ()), *(own[letter] for letter in letters))))
    used = sorted(set("".join(terms)) - {"."})
    output = ("->" if batches is None else "->...") + "".join(sample(draw, used, number(draw, 0, len(used))))
    return {"equation": ",".join(terms) + (output if chance(draw, 80) else ""), "operands": tuple(operands)}


@arguments("x", x=TENSORS, rank=2)
def chain(draw: Draw) -> Drawn:
    sizes = [side(draw) for _ in range(number(draw, 3, 5))]
    shapes: list[Shape] = list(pairwise(sizes))
    if chance(draw, 20):  # either end may be a vector
        shapes[0] = shapes[0][1:]
    if chance(draw, 20):
        shapes[-1] = shapes[-1][:1]
    return {"x": tuple(map(Operand, shapes))}


@arguments("x", "y", breaks=("mode",), rank=2)
def point_sets(draw: Draw) -> Drawn:
    """Past 25 points, both frameworks switch to a matrix product."""
    batches, width = batch(draw), side(draw)
    x, y = ((*broadcastable_to(draw, batches), 33 if chance(draw, 5) else side(draw), width) for _ in range(2))
    return {"x": Operand(x), "y": Operand(y)}


def product(name: str, strategy: Arguments, torch: Spelling = "", **traits: Any) -> Operator:
    return Operator(name, "product", strategy, torch, **{"accumulates": True, "unspecified": is_out_of_scale, **traits})


def matmul(args: Args) -> str:
    x = "{x}.mT" if args.transpose_x and args.x.rank > 1 else "{x}"
    y = "{y}.mT" if args.transpose_y and args.y.rank > 1 else "{y}"
    return f"torch.matmul({x}, {y})"


def expands_squares(args: Args) -> bool:
    """By a matrix product, the distance between near points cancels to a rounding error's square root."""
    many = max(args.x.shape[-2], args.y.shape[-2]) > 25 and args.compute_mode.endswith("if_necessary")
    return (args.p == 2 and (many or args.compute_mode == "use_mm_for_euclid_dist")) or squares_can_overflow(args)


def distances(usual: str, differences: str) -> Spelling:
    """Where a difference is NaN, PyTorch's kernel for distances contradicts its norm: with p=inf it drops the NaN."""
    by_the_norm = f"torch.linalg.vector_norm({differences}, {{p}}, -1)"
    return lambda args: by_the_norm if is_not_finite(args) and args.p in (0, INFINITY) else usual


CDIST = distances("{same}({x}, {y}, {p}, {compute_mode})", "{x}.unsqueeze(-2) - {y}.unsqueeze(-3)")
PDIST = distances("{same}({x}, {p})", "torch.sub(*{x}[torch.triu_indices(len(x), len(x), 1)])")
SCALES = {"beta": (1.0, 0.0, -2.0, 0.5), "alpha": (1.0, 0.0, 3.0, 1.5)}
ORDERS = (2.0, 1.0, 0.0, 3.0, 0.5, INFINITY)
COMPUTE_MODES = ("use_mm_for_euclid_dist_if_necessary", "use_mm_for_euclid_dist", "donot_use_mm_for_euclid_dist")

OPERATORS = [
    product(
        "matmul",
        factors(transposes=True),
        matmul,
        options={"transpose_x": FLAG, "transpose_y": FLAG},
        symbol="{x} @ {y}",
        dunders=("matmul", "rmatmul"),
        out=True,
        aliases=("linalg.matmul",),
    ),
    product("mm", factors(transposes=False), "torch.matmul({x}, {y})"),
    product("bmm", by_letters(x="bik", y="bkj"), out=True),
    product("mv", by_letters(x="ik", vec="k")),
    product("addmm", by_letters(input="*ij", x="ik", y="kj"), options=SCALES, **IN_PLACE),
    product("baddbmm", by_letters(input="*bij", x="bik", y="bkj"), options=SCALES, **IN_PLACE),
    product(
        "dot",
        vectors_or_rows,
        lambda args: "torch.dot({x}, {y})" if args.x.rank == 1 else "({x} * {y}).sum(1, dtype=x.dtype)",
        integer_gradients=True,
        out=True,
    ),
    product("inner", same_last_axis),
    product(
        "outer", any_two, "torch.outer({x}.flatten(), {y}.flatten())", unspecified=None, out=True, aliases=("ger",)
    ),
    product(
        "kron", any_two, "torch.kron({x}.contiguous(), {y}.contiguous())", unspecified=None, integer_gradients=True
    ),
    product(
        "vecdot",
        along_one_axis(False),
        "torch.linalg.vecdot({x}, {y}, dim={axis})",
        options={"axis": (-1,)},
        method=False,
        aliases=("linalg.vecdot",),
    ),
    product(
        "cross",
        along_one_axis(triples=True),
        # 9 stands for the first axis of length 3.
        lambda args: "torch.cross({x}, {y})" if args.axis == 9 else "torch.cross({x}, {y}, {axis})",
        options={"axis": (9,)},
        integer_gradients=True,
        aliases=("linalg.cross",),
    ),
    product("tensordot", contracted, tensordot, options={"axes": (2,)}),
    product(
        "einsum",
        equations,
        "torch.einsum({equation}, *{operands})",
        paddle="paddle.einsum({equation}, *{operands})",
        method=False,
    ),
    product("linalg.multi_dot", chain),
    product("add_n", same_shapes, "torch.stack({x}).sum(0, dtype=x0.dtype)", method=False),
    product(
        "dist", broadcast_pair(mixes=False), options={"p": (*ORDERS, MINUS_INFINITY)}, unspecified=squares_can_overflow
    ),
    product(
        "cdist", point_sets, CDIST, options={"p": ORDERS, "compute_mode": COMPUTE_MODES}, unspecified=expands_squares
    ),
    product("pdist", by_letters(x="ij"), PDIST, options={"p": ORDERS}, method=False, unspecified=squares_can_overflow),
]
