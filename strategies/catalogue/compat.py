"""`paddle.compat`: PyTorch's own signatures for calls that Paddle spells in another way."""

from typing import Any

from strategies.answers.unspecified import any_index_among_ties, has_nan
from strategies.catalogue.manipulation.shape import cuts
from strategies.catalogue.math.comparison import mostly_same_shape
from strategies.draw.shapes import axis, chance, number, shape
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXIS, FLAG, KEEPDIM, LENGTH, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import LEFT_OUT, Drawn, Operand


@arguments("x", dim=AXIS)
def along_dim(draw: Draw) -> Drawn:
    x = shape(draw)
    return {"x": Operand(x), "dim": axis(draw, len(x))}


@arguments("x", dim=AXIS)
def along_dim_or_all(draw: Draw) -> Drawn:
    drawn = along_dim.draw(draw)
    return drawn if chance(draw, 75) else drawn | {"dim": None}


@arguments("x", dim=AXIS)
def over_dim_or_nothing(draw: Draw) -> Drawn:
    """To reduce all elements, PyTorch's signature takes no `dim` and no `keepdim`, not even at their defaults."""
    drawn = along_dim.draw(draw)
    return drawn if chance(draw, 75) else drawn | {"dim": LEFT_OUT, "keepdim": LEFT_OUT}


@arguments("x", "split_size_or_sections", split_size_or_sections=LENGTH, dim=AXIS)
def size_or_sections(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    along = axis(draw, len(x))
    edges = cuts(draw, x[along])
    sections = tuple(b - a for a, b in zip([0, *edges], [*edges, x[along]], strict=True))
    return {
        "x": Operand(x),
        "split_size_or_sections": sections if chance(draw, 50) else number(draw, 1, 4),
        "dim": along,
    }


def compat(name: str, strategy: Arguments, torch: Spelling, **traits: Any) -> Operator:
    return Operator(f"compat.{name}", "compat", strategy, torch, exact=True, **traits)


def selection(name: str) -> Operator:
    def spelling(args: Args) -> str:
        x = "{x}.contiguous()" if args.x.layout == "expanded" else "{x}"  # see `median` among the reductions
        return (
            f"torch.{name}({x})"
            if args.dim is None and not args.keepdim
            else f"torch.{name}({x}, {{dim}}, {{keepdim}})"
        )

    return compat(
        name,
        over_dim_or_nothing,
        spelling,
        options={"dim": (None,), "keepdim": KEEPDIM},
        selects=True,
        out=True,
        equivalent=any_index_among_ties(1, skips_nan=name == "nanmedian"),
    )


OPERATORS = [
    *map(selection, ("max", "min", "median", "nanmedian")),
    compat(
        "sort",
        along_dim,
        "torch.sort({x}, dim={dim}, descending={descending}, stable={stable})",
        options={"dim": (-1,), "descending": FLAG, "stable": FLAG},
        selects=True,
        equivalent=any_index_among_ties(1, distinct=True),
        out=True,
    ),
    compat(
        "split",
        size_or_sections,
        "torch.split({x}, {split_size_or_sections}, {dim})",
        options={"dim": (0,)},
        only_moves=True,
    ),
    compat(
        "unique",
        along_dim_or_all,
        "torch.unique({x}, True, {return_inverse}, {return_counts}, {dim})",
        options={"sorted": (True, False), "return_inverse": FLAG, "return_counts": FLAG, "dim": (None,)},
        selects=True,
        unspecified=lambda args: has_nan(args.x) and (args.dim is not None or args.return_inverse),
    ),
    compat("equal", mostly_same_shape, "torch.tensor(torch.equal({x}, {y}))", answers_in_python=True),
]
