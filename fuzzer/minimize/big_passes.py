"""The reducer's passes over a big call."""

from collections.abc import Iterator
from random import Random

from fuzzer.minimize.call_passes import plainer_arguments
from fuzzer.minimize.shape_passes import fewer_axes, shorter_axes
from fuzzer.minimize.value_passes import plainer_fills
from strategies.draw.tiling import INDEX_LIMIT, MOST_ELEMENTS, SATURATION, copies_within, in_copies, with_recipe
from strategies.model.case import BigCall
from strategies.model.operator import Operator

FEW_COPIES = 3  # in which a big call is known to be right
CLOSE_ENOUGH = 0.02  # to the size at which a failure begins


def fewer_copies(op: Operator, case: BigCall) -> Iterator[BigCall]:
    """A bisection, since the next is asked for only if this one passed. It first tries both sides of each limit, where
    most such failures begin. Its bounds are fixed, so that a second round offers only sizes that have been tried.
    """
    passes, fails = FEW_COPIES, copies_within(case, MOST_ELEMENTS)
    guesses = [copies_within(case, limit) + step for limit in (INDEX_LIMIT - 1, SATURATION) for step in (0, 1)]
    while guesses or fails - passes > max(CLOSE_ENOUGH * fails, 1):
        copies = guesses.pop(0) if guesses else max(round((passes * fails) ** 0.5), passes + 1)
        if copies >= case.recipe.copies:
            fails = min(fails, copies)
        elif copies > passes:
            yield in_copies(case, passes := copies)


def plainer_pattern(op: Operator, case: BigCall) -> Iterator[BigCall]:
    """Changes the small call under the recipe. It runs a quarter larger, since each has its own threshold."""
    size = min(case.largest * 5 // 4, INDEX_LIMIT + SATURATION)
    for simplify in (plainer_arguments, fewer_axes, shorter_axes, plainer_fills):
        for small in map(op.conform, simplify(op, case.small)):
            if small != case.small and (big := with_recipe(small, case.recipe.memory, Random(0))):
                yield in_copies(big, copies_within(big, size) + 1)
