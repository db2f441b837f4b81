"""Shapes and axes. Each list of choices starts with the simplest, which is where Hypothesis shrinks to."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import TYPE_CHECKING, TypeVar

from strategies.model.case import Shape
from strategies.model.parameters import Draw

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")

MAX_RANK = 6
RANKS = (1, 1, 1, 1, 2, 2, 2, 2, 2, 0, 0, 3, 3, 3, 4, 4, 5, 6)
SIZES = (1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5)
# One past the widths of vector registers, warps, blocks and tiles, where kernels switch to their remainder loops.
WIDE_SIZES = (17, 33, 257, 1025)
# Most shapes stay within the first bound, since a bug rarely needs more. One with a wide axis gets the second.
SMALL_ELEMENTS, WIDE_ELEMENTS = 96, 2100
# What a search favours once it has exhausted the small and usual cases.
LARGE, RARE = "large", "rare"
LARGER_SIZES = (1, 2, 3, 4, 6, 7, 8, 9, 12, 16, 17, 24, 32, 33, 64, 65)
TINY_RANKS, TINY_SIZES = (1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 0), (1, 2, 2, 2, 3, 3, 3, 4)


@lru_cache(maxsize=1024)  # ten times as fast as the lookup in Hypothesis's own cache
def _integers(low: int, high: int) -> "SearchStrategy[int]":
    from hypothesis.strategies import integers  # queries read the catalogue too, and never draw

    return integers(low, high)


@dataclass(frozen=True)
class Favouring:
    """A `Draw` under which most sketches have these `traits`: those of a focus, `LARGE` or `RARE`."""

    draw: Draw
    traits: Collection[str]

    def __call__(self, strategy: "SearchStrategy[T]") -> T:
        return self.draw(strategy)  # type: ignore[no-any-return]


class Tiny:
    """A `Draw` for the calls of programs, whose shapes are tiny and recur. It takes its numbers straight from `random`.

    The first shape that is drawn is the `wanted` one, if the strategy takes that rank.
    """

    def __init__(self, random: Random, wanted: Shape | None = None) -> None:
        self.random, self._wanted = random, wanted

    def __call__(self, strategy: "SearchStrategy[T]") -> T:
        raise TypeError("only the functions of this module can draw from it")

    def shape(self, min_rank: int, max_rank: int) -> Shape:
        wanted, self._wanted = self._wanted, None
        if wanted is not None and min_rank <= len(wanted) <= max_rank:
            return wanted
        rank = min(max(choice(self, TINY_RANKS), min_rank), max_rank)
        return tuple(choice(self, TINY_SIZES if rank < 4 else (1, 2, 2)) for _ in range(rank))


def favours(draw: Draw, trait: str) -> bool:
    return isinstance(draw, Favouring) and trait in draw.traits


def number(draw: Draw, low: int, high: int) -> int:
    """An integer from `low` to `high`, both included."""
    if isinstance(draw, Tiny):
        return low + int(draw.random.random() * (high - low + 1))
    return low if low == high else int(draw(_integers(low, high)))


def choice(draw: Draw, choices: Sequence[T]) -> T:
    if favours(draw, RARE):  # a usual choice is listed several times
        choices = [each for place, each in enumerate(choices) if each not in choices[:place]]
    return choices[number(draw, 0, len(choices) - 1)]


def chance(draw: Draw, percent: int) -> bool:
    """True about `percent` times in 100. It shrinks to False."""
    if favours(draw, RARE) and 0 < percent < 100:
        percent = (percent + 50) // 2
    return number(draw, 0, 99) >= 100 - percent


def sample(draw: Draw, choices: Sequence[T], count: int) -> tuple[T, ...]:
    left = list(choices)
    return tuple(left.pop(number(draw, 0, len(left) - 1)) for _ in range(count))


def size(draw: Draw) -> int:
    """One more dimension, such as the length of an index."""
    if chance(draw, 25 if favours(draw, "empty") else 10):
        return 0
    return choice(draw, LARGER_SIZES if favours(draw, LARGE) else SIZES)


def shape(draw: Draw, min_rank: int = 0, max_rank: int = MAX_RANK, wide: bool = True) -> Shape:
    if isinstance(draw, Tiny):
        return draw.shape(min_rank, max_rank)
    if favours(draw, "0-d") and not min_rank and chance(draw, 60):
        return ()
    rank = choice(draw, [rank for rank in RANKS if min_rank <= rank <= max_rank])
    if favours(draw, LARGE) and wide:
        sizes = [choice(draw, LARGER_SIZES) for _ in range(rank)]
        while math.prod(sizes) > WIDE_ELEMENTS:
            sizes[sizes.index(max(sizes))] //= 2
        return tuple(sizes)
    sizes = [choice(draw, SIZES) for _ in range(rank)]
    if rank:
        limit = SMALL_ELEMENTS
        if wide and chance(draw, 8):
            sizes[number(draw, 0, rank - 1)], limit = choice(draw, WIDE_SIZES), WIDE_ELEMENTS
        while math.prod(sizes) > limit:
            sizes[sizes.index(max(size for size in sizes if size not in WIDE_SIZES))] -= 1
        if chance(draw, 70 if favours(draw, "empty") else 27):
            for _ in range(choice(draw, (1, 1, 1, 2))):
                sizes[number(draw, 0, rank - 1)] = 0
    return tuple(sizes)


def broadcastable_to(draw: Draw, full: Shape) -> Shape:
    """`full` with leading axes dropped and others set to 1, its 0-size axes too."""
    if not chance(draw, 45 if all(full) else 65):
        return full
    kept = full[number(draw, 0, len(full)) :] if chance(draw, 50) else full
    return tuple(1 if chance(draw, 45) else size for size in kept)


def resized(base: Shape, axis: int, size: int) -> Shape:
    sizes = list(base)
    sizes[axis] = size
    return tuple(sizes)


def axis(draw: Draw, rank: int) -> int:
    """A valid axis, counted from either end. Both frameworks take 0 and -1 on a 0-d tensor."""
    return _from_either_end(draw, number(draw, 0, max(rank, 1) - 1), max(rank, 1))


def axis_or_none(draw: Draw, rank: int) -> int | None:
    return axis(draw, rank) if chance(draw, 75) else None


def axes(draw: Draw, rank: int, count: int | None = None) -> tuple[int, ...]:
    """Distinct axes in any order: `count` of them, or else any number from none to all."""
    count = number(draw, 0, rank) if count is None else count
    return tuple(_from_either_end(draw, picked, rank) for picked in sample(draw, range(rank), count))


def axis_or_axes(draw: Draw, rank: int) -> int | tuple[int, ...]:
    return axes(draw, rank) if chance(draw, 40) else axis(draw, rank)


def _from_either_end(draw: Draw, axis: int, rank: int) -> int:
    return axis - rank if chance(draw, 40) else axis
